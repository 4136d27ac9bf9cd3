import { fingerprint } from '../../base/fingerprint.ts';
import { Failures } from '../../base/failures.ts';
import { addChild, assertCanFree, assertEditable, destroy } from '../../engine/hierarchy.ts';
import { ADDED_LATE, isWithin, type NodeState, QUEUED, RETIRED } from '../../engine/node-state.ts';
import { type Node, stateOf } from '../../engine/node.ts';
import { nameAtBirth, setOrigin, stepOf } from '../../engine/origin.ts';
import { pathOf } from '../../engine/paths.ts';
import { openScene } from '../../engine/scene-swap.ts';
import type { SceneChange } from '../../engine/tree-core.ts';
import { quote, SaveError } from '../errors.ts';
import { hasPoolOrigin } from '../model/pools.ts';
import type { RememberedLevel } from '../model/remembered-levels.ts';
import type { Restoration } from '../restore/restoration.ts';
import { MOVED_HERE } from '../snapshot/snapshot.ts';
import { verifyLevel } from '../snapshot/verify.ts';
import { carriedOutOf, freeCarriedOut } from './carried-out.ts';
import type { Context } from './context.ts';
import { leaveLevel } from './leave-level.ts';
import { type LevelView, peekLevel } from './peek-level.ts';
import { copyLevel, returnLevel } from './return-level.ts';
import { withRolls } from './rolls.ts';
import { beginWait, drop } from './waiting.ts';

export interface ChunkOptions {
  /** The default is the current scene, or else the root. */
  parent?: Node;
  /** What the chunk is remembered by. The default is its scene's path. */
  key?: string;
}

/** The levels and chunks that the player has left, as they were left. */
export class Levels {
  readonly #context: Context;
  /** By key: the chunks that start-up code has unloaded, which stay until its restore has ended. */
  readonly #leaving = new Map<string, Node>();
  /** The path of the level whose exit code is running. */
  #exiting: string | undefined;
  /** By restoration: the chunks that its start-up code has been given. */
  readonly #given = new WeakMap<Restoration, Set<NodeState>>();

  /** @internal */
  constructor(context: Context) {
    this.#context = context;
    if (context.ownsWorld)
      context.core.sceneKeeper = { has: (path) => this.has(path), swap: (...args) => this.#swap(...args) };
  }

  /** The keys of what is remembered: a level's is its scene's path. */
  list(): string[] {
    return [...new Set(this.#context.ledger.levels.all().map(({ key }) => key))].filter(
      (key) => key !== MOVED_HERE,
    );
  }

  /** A chunk's key belongs to the level that it was unloaded from. */
  has(key: string): boolean {
    return this.#find(key, this.#context.core.currentScene) !== undefined;
  }

  /** What is remembered of a level or chunk, for a map or a quest marker. None of its nodes is built. Null unless it is remembered. */
  peek(key: string): LevelView | null {
    const level = this.#find(key, this.#context.core.currentScene);
    return level ? peekLevel(this.#context, level) : null;
  }

  /** Makes a level, with its unloaded chunks, start afresh at the next visit. Returns whether it was remembered. */
  forget(key: string): boolean {
    const { activities, ledger, core } = this.#context;
    const level = this.#find(key, core.currentScene);
    if (activities.answer('forget', ledger) !== 'overruled')
      this.#forget([...(level ? [level] : []), ...this.#chunksOf(this.#present(key))]);
    return level !== undefined;
  }

  /**
   * Adds an instance of a scene to the tree, as it was when it was unloaded under the same key. A chunk's
   * root joins the save group, so that saves know where it stands and whether it is loaded. If the parent
   * has the chunk of this `key` already, that one is the result.
   */
  load<T extends Node = Node>(path: string, options: ChunkOptions = {}): T {
    const { parent, key = path } = options;
    const { core, ledger, activities } = this.#owner();
    const host = parent ? stateOf(parent) : (core.currentScene ?? core.root);
    if (host.tree !== core)
      throw new SaveError('conflict', `The parent for ${quote(key)} must be inside the tree.`);
    const staying = this.#leaving.get(key);
    this.#leaving.delete(key);
    if (staying?.isInsideTree()) return staying as T;
    let level = this.#find(key, host);
    let chunk: NodeState | null | undefined;
    if (!level) chunk = this.#loaded(key, host, options.key !== undefined);
    if (!chunk) level ??= ledger.levels.find(MOVED_HERE, this.#present(path));
    if (level && activities.ask('addBranch', ledger) !== 'overruled') chunk = this.#recall(level, key, host);
    // The save has it as unloaded, so start-up code gets one that the load frees again.
    else if (level && !this.#isScene(path)) chunk = copyLevel(this.#context, level, host);
    return (chunk ?? this.#addFresh(path, key, host)).node as T;
  }

  /** Remembers a chunk under `key`, the one that `load` will ask for, and frees it. */
  unload(chunk: Node, key: string): void {
    const { core, ledger, activities } = this.#owner();
    const answer = activities.ask('unload', ledger);
    // The save has the last word on which chunks are loaded.
    if (answer === 'overruled') return;
    // A saved list of chunks still has one that a return's start-up code unloaded.
    if (!chunk.isInsideTree() && this.has(key)) return;
    if (answer === 'beforeHooks') return this.#unloadLater(chunk, key);
    const state = stateOf(chunk);
    const refuse = (problem: string): never => {
      throw new SaveError('conflict', `${pathOf(state)} cannot be unloaded: ${problem}`);
    };
    if (state.tree !== core || state === core.root) refuse('it is not a branch inside the tree.');
    if (typeof key !== 'string' || key === '') refuse('it needs a key, the one to load it by.');
    if (this.#find(key, state))
      refuse(`another chunk is remembered as ${quote(key)}. Give each its own key.`);
    assertCanFree(state);
    const wasSaveable = chunk.isInGroup(ledger.group);
    const failures = new Failures();
    chunk.addToGroup(ledger.group);
    try {
      leaveLevel(
        this.#context,
        state,
        { key: this.#present(key), within: this.#scopeOf(state) },
        'leave',
        failures,
      );
    } catch (error) {
      if (!wasSaveable) chunk.removeFromGroup(ledger.group);
      throw error;
    } finally {
      core.settle(failures);
    }
    failures.rethrow();
  }

  #swap({ path, isReload }: SceneChange, fresh: NodeState | null, failures: Failures): NodeState | null {
    const context = this.#context;
    const { core, ledger, tree, activities } = context;
    // One that is still undecoded may be damaged, and the player must then stay where they are.
    const next = !isReload && ledger.levels.find(path, '');
    if (next && next.records.outline) verifyLevel(next.records);
    const old = core.currentScene;
    const oldPath = (this.#exiting = old?.node.sceneFilePath ?? '');
    const kind = tree.project.menus.has(path) ? 'leave for a menu' : 'leave';
    try {
      if (old && (isReload || oldPath === '' || tree.project.menus.has(oldPath)))
        activities.enter({ kind, ledger, phase: 'change' }, () =>
          destroy(old, failures, isReload ? RETIRED : 0),
        );
      else if (old) leaveLevel(context, old, { key: oldPath, within: '' }, kind, failures);
    } finally {
      this.#exiting = undefined;
    }
    // Boot code holds these, and may add them to a later level.
    for (const state of [...ledger.booted.keys(), ...ledger.atStart])
      if (
        state.birth !== 0 &&
        !state.parent &&
        !state.tree &&
        !state.node.isFreed() &&
        !hasPoolOrigin(state) &&
        !ledger.waiting.has(state)
      )
        beginWait(ledger, state, null);
    if (isReload) this.#forget(this.#chunksOf(path));
    const level = isReload
      ? undefined
      : (ledger.levels.find(path, '') ?? ledger.levels.find(MOVED_HERE, path));
    const returned = level && returnLevel(context, level, core.root, true, failures);
    if (returned && level.key === path) return returned;
    const scene = returned ?? fresh ?? stateOf(tree.project.instantiate(path));
    if (!returned) openScene(core, scene, failures);
    if (ledger.forgotten.delete(path) || isReload) freeCarriedOut(ledger, scene, failures);
    return scene;
  }

  #forget(levels: readonly RememberedLevel[]): void {
    const { ledger, tree } = this.#context;
    if (levels.length === 0) return;
    const startsOf = ({ key }: RememberedLevel): string[] => {
      const root = this.#isScene(key) && tree.project.sceneAt(key).root;
      return [
        stepOf({ arrival: 'chunk', name: this.#firstKey(key), nthOfName: 0 }),
        ...(root ? [nameAtBirth({ name: root.name, template: root })] : []),
      ];
    };
    for (const level of levels) drop(ledger, level);
    const stories = [...carriedOutOf(ledger, levels.flatMap(startsOf))];
    for (const level of levels)
      if (
        stories.some(
          (story) => story[0] === '?' || startsOf(level).some((start) => story.startsWith(`${start}/`)),
        )
      )
        ledger.forgotten.add(level.key);
  }

  #chunksOf(path: string): RememberedLevel[] {
    return this.#isScene(path)
      ? this.#context.ledger.levels.all().filter(({ within }) => within === path)
      : [];
  }

  #unloadLater(chunk: Node, key: string): void {
    const { activities, ledger } = this.#context;
    this.#leaving.set(key, chunk);
    activities.whenAllowed('unload', ledger, () => {
      if (this.#leaving.get(key) !== chunk) return;
      this.#leaving.delete(key);
      if (chunk.isInsideTree()) this.unload(chunk, key);
    });
  }

  #recall(level: RememberedLevel, key: string, host: NodeState): NodeState | null {
    const failures = new Failures();
    assertEditable(host);
    const chunk = returnLevel(this.#context, level, host, false, failures);
    // It may have been generated, or loaded under another key.
    if (chunk) this.#markAsChunk(chunk, key);
    chunk?.node.addToGroup(this.#context.ledger.group);
    failures.rethrow();
    return chunk;
  }

  #addFresh(path: string, key: string, host: NodeState): NodeState {
    const { tree, ledger, activities } = this.#context;
    if (!this.#isScene(path)) {
      const elsewhere = ledger.levels.all().find((level) => level.key === key)?.within;
      const hint = elsewhere
        ? ` One of that key belongs to ${quote(elsewhere)}: to take it along, unload it from beside the level.`
        : '';
      throw new SaveError(
        'missing-content',
        `No chunk is remembered as ${quote(key)}, and no scene is defined at ${quote(path)}.${hint}`,
        {
          missing: { classes: [], scenes: [path], assets: [] },
        },
      );
    }
    const chunk = stateOf(tree.project.instantiate(path));
    chunk.node.addToGroup(ledger.group);
    chunk.flags |= ADDED_LATE;
    this.#markAsChunk(chunk, key);
    const isOverruled = activities.answer('addBranch', ledger) === 'overruled';
    for (const { restoration } of activities.stack) restoration?.broughtIn.add(chunk);
    if (isOverruled) addChild(host, chunk);
    else withRolls(this.#context, () => addChild(host, chunk));
    const failures = new Failures();
    if (!isOverruled && ledger.forgotten.delete(this.#present(key))) freeCarriedOut(ledger, chunk, failures);
    failures.rethrow();
    return chunk;
  }

  /** The chunk of this key that is loaded, or that a running restore has. Without a key of its own, a scene can be loaded many times. */
  #loaded(key: string, host: NodeState, hasOwnKey: boolean): NodeState | undefined {
    const { ledger, activities } = this.#context;
    const name = this.#firstKey(key);
    const chunks = [...(ledger.chunks.get(this.#birthOf(key)) ?? [])].filter(
      ({ origin, flags }) => [name, ''].includes(origin!.name) && !(flags & QUEUED),
    );
    for (const { restoration, phase } of activities.stack.toReversed()) {
      if (!restoration || phase !== 'change') continue;
      const { bound } = restoration;
      const given = this.#given.get(restoration) ?? new Set();
      const parentOf = (chunk: NodeState): NodeState | null =>
        bound.rowOf(chunk) > 0 && !given.has(chunk)
          ? bound.nodeAt(bound.resolved.parentOf(bound.rowOf(chunk)))
          : null;
      const chunk =
        chunks.find((each) => parentOf(each) === host) ?? (hasOwnKey ? chunks.find(parentOf) : undefined);
      if (!chunk) continue;
      this.#given.set(restoration, given.add(chunk));
      return restoration.bringIn(bound.rowOf(chunk));
    }
    return hasOwnKey ? chunks.find(({ parent }) => parent === host) : undefined;
  }

  #markAsChunk(chunk: NodeState, key: string): void {
    const { ledger } = this.#context;
    ledger.dropChunk(chunk);
    setOrigin(
      chunk,
      { maker: null, arrival: 'chunk', name: this.#firstKey(key), nthOfName: 0, nthOfClass: 0 },
      this.#birthOf(key),
    );
    ledger.noteChunk(chunk);
  }

  #find(key: string, place: NodeState | null): RememberedLevel | undefined {
    const { levels } = this.#context.ledger;
    const found = levels.find(this.#present(key), this.#scopeOf(place));
    // A key that is a scene's path means the same everywhere.
    return found ?? (this.#isScene(key) ? levels.findAnywhere(this.#present(key)) : undefined);
  }

  /** The path of the level that a chunk at this place belongs to, or `''`. */
  #scopeOf(place: NodeState | null): string {
    const { currentScene } = this.#context.core;
    if (!currentScene) return this.#exiting ?? '';
    return place !== currentScene && !isWithin(place, currentScene) ? '' : currentScene.node.sceneFilePath;
  }

  #isScene(path: string): boolean {
    return this.#context.tree.project.hasScene(this.#present(path));
  }

  /** A scene's first path outlasts a renaming. */
  #firstKey(key: string): string {
    return this.#isScene(key) ? this.#context.tree.project.sceneAt(key).firstPath : key;
  }

  #birthOf(key: string): number {
    return fingerprint(fingerprint(0, this.#firstKey(key)), '/chunk');
  }

  #present(key: string): string {
    return this.#context.tree.project.presentName('scene', key);
  }

  #owner(): Context {
    if (this.#context.ownsWorld) return this.#context;
    throw new SaveError('conflict', 'A manager with world: false leaves levels to the first.');
  }
}
