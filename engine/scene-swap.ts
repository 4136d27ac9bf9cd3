import type { Failures } from '../base/failures.ts';
import { serials } from '../base/protocol.ts';
import { destroy, linkAs } from './hierarchy.ts';
import { Lifecycle } from './lifecycle.ts';
import { ADDED_LATE, extrasOf, type NodeState } from './node-state.ts';
import { stateOf } from './node.ts';
import { asRepeatedHookOf } from './repeated-hooks.ts';
import { asStartUpOf } from './start-up.ts';
import type { SceneChange, TreeCore } from './tree-core.ts';

/** A title screen may wire the game for good, so what it has connected outlasts it. */
export function isMenu(state: NodeState | null | undefined, { tree }: TreeCore): boolean {
  return tree.project.menus.has(state?.template?.instanceOf?.path ?? '');
}

/** Adds a new instance to the tree as its current scene, and runs its start-up code. */
export function openScene(core: TreeCore, scene: NodeState, failures: Failures): void {
  scene.flags |= ADDED_LATE;
  linkAs(core.root, scene, scene.name);
  core.currentScene = scene;
  new Lifecycle(core, failures).attach([scene]);
  core.flush(failures);
}

/** Emits `sceneChanged`. It comes once for each new root of a level, so its handlers count as that one's start-up code. */
export function announceScene(core: TreeCore, scene: NodeState): void {
  const { sceneChanged } = core.tree;
  if (sceneChanged.hasConnections) core.noteGameCall(null);
  extrasOf(scene).announcedAt = serials.next;
  asStartUpOf(scene, () => asRepeatedHookOf(scene, () => sceneChanged.emit(scene.node)));
}

export function swapScene(core: TreeCore, change: SceneChange, failures: Failures): void {
  const { path, isReload } = change;
  const { tree } = core;
  const keeper = core.sceneKeeper;
  // Built first, so that a scene that cannot be built leaves the current one in place.
  const fresh = !isReload && keeper?.has(path) ? null : stateOf(tree.project.instantiate(path));
  // To the handlers it is still pending, so a save has it, and a load or another change replaces it.
  core.nextScene = { ...change, isAnnounced: true };
  if (!change.isAnnounced) core.announcements = tree.sceneChanging.callsFor(path);
  while (core.announcements.length > 0) failures.attempt(core.announcements.shift()!);
  if (core.nextScene?.path !== path) return;
  core.nextScene = null;
  core.isSwapping = true;
  const old = core.currentScene;
  let scene = fresh;
  if (keeper) scene = keeper.swap(change, fresh, failures);
  else {
    if (old) destroy(old, failures);
    openScene(core, fresh!, failures);
  }
  // Its start-up code may have started a load, which announces its own scene.
  if (scene && core.currentScene === scene) announceScene(core, scene);
}
