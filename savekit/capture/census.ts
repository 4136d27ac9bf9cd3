import { DISPLACED, type NodeState } from '../../engine/node-state.ts';
import type { Scene, Template } from '../../engine/scene.ts';
import type { Ledger } from '../model/ledger.ts';
import type { Survey } from '../model/survey.ts';

/** Whether a template, or anything in it, starts in the group. */
export function holdsSaveable(template: Template, group: string): boolean {
  const inner = template.parent ? (template.instanceOf?.root.children ?? []) : [];
  return (
    template.groups.has(group) ||
    [...inner, ...template.children].some((child) => holdsSaveable(child, group))
  );
}

/**
 * Finds which placed nodes are gone from the scene instances of a survey, and adds them to
 * `destroyed`. Returns the instances that need a row even if no saved node is below them.
 */
export function takeCensus(
  placements: Survey['placements'],
  { group, keptDestroyed }: Ledger,
  destroyed: Map<string, readonly string[]>,
): Set<NodeState> {
  const needRows = new Set<NodeState>();
  const present = new Map<NodeState, Uint8Array>();
  const placed: NodeState[] = [];
  for (const state of placements) {
    const scene = state.template!.instanceOf;
    if (scene?.placed.length) present.set(state, new Uint8Array(scene.placed.length));
    if (state.owner) placed.push(state);
  }

  for (const state of placed) {
    const template = state.template!;
    const marks = present.get(state.owner!);
    if (!marks) continue;
    marks[template.index] = 1;
    const isSaved = state.groups.has(group);
    // Without a row, it would look like a node that a patch has added.
    if (!isSaved && template.groups.has(group)) needRows.add(state);
    if (state.flags & DISPLACED && (isSaved || holdsSaveable(template, group))) needRows.add(state.owner!);
  }

  const gone = new Map<Scene, Set<string>>();
  const goneFrom = (scene: Scene): Set<string> => {
    if (!gone.has(scene))
      gone.set(scene, new Set(destroyed.get(scene.path) ?? keptDestroyed.get(scene.path)));
    return gone.get(scene)!;
  };
  for (const [instance, marks] of present) {
    const scene = instance.template!.instanceOf!;
    const ids = goneFrom(scene);
    for (let index = marks.indexOf(0); index >= 0; index = marks.indexOf(0, index + 1)) {
      ids.add(scene.placed[index]!.id);
      if (instance.owner) needRows.add(instance);
    }
  }
  for (const [scene, ids] of gone) if (ids.size > 0) destroyed.set(scene.path, [...ids].sort());
  return needRows;
}
