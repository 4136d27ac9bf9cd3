import { asStartUpOf } from '../../../engine/start-up.ts';
import { Node } from 'savekit/engine';
import { wiring } from '../../../engine/wiring.ts';
import type { Scope } from '../steps/kind.ts';
import { branchWithPools, chunkKeyOf, isWithin, originOf } from '../world/nodes.ts';
import type { World } from '../world/world.ts';
import {
  ANYTHING,
  assertHolds,
  type Facts,
  failWith,
  type Fields,
  fieldsOf,
  pictureOf,
  reachedFrom,
} from './picture.ts';
import { firstOtherSight, type Outlook } from './sights.ts';
import { sceneryOf, unsavedDifferencesOf, unsavedFactsOf } from './unsaved.ts';

/** A level or chunk that was left. Its old nodes keep their fields when they are freed, so they are the model. */
interface Memory {
  readonly top: Node;
  /** Of each of its nodes. Freeing takes these away. */
  readonly children: Map<Node, Node[]>;
  readonly pooled: Set<Node>;
  /** Of each of its nodes. One that is unsaved counts as wiring, which an edit while the node waits changes. */
  readonly friends: Map<Node, unknown>;
  /** What start-up code had made, unless something has happened that it cannot make again. */
  wiring?: { path: string; facts: Facts; outlook: Outlook };
  readonly scenery: Facts;
  /** The level that a chunk was unloaded from. It goes when that starts afresh, whoever shares its key. */
  within?: string;
  /** A node that has never had its `_ready` has been added to one that waits. */
  hasUnborn?: boolean;
  /** Something has happened whose outcome the model does not foresee. */
  isUnsure: boolean;
}

/** Checks that a level or chunk comes back as it was left, in a world that never loads. */
export class Returns {
  readonly #world: World;
  readonly #memories = new Map<string, Memory>();
  /** Those that are leaving or coming back right now. */
  #moving: Memory[] = [];
  #outsiders = new Set<object>();
  #hasCopies = false;

  constructor(world: World) {
    this.#world = world;
    world.tree.sceneChanged.connect(() => world.runner.reach('afterLoad'));
  }

  /** Call it last in `sceneChanging`. */
  changeLevel(path: string, isReload: boolean): void {
    const world = this.#world;
    const { tree, content } = world;
    const next = path.slice(path.lastIndexOf('/') + 1);
    this.#moving = [];
    if (isReload) this.forget(next);
    else if (tree.currentScene && !world.isInMenu)
      this.#remember(content.sceneOf(tree.currentScene), tree.currentScene);
    const [left] = this.#moving;
    const check = this.#expect(next) ?? ((level) => this.#checkFresh(level));
    world.runner.lookBefore('afterLoad', () => {
      check(tree.currentScene!);
      if (left && !left.isUnsure) this.#checkEnded(left);
      this.#moving = [];
    });
  }

  leaveChunk(chunk: Node, key: string, isShared: boolean): void {
    const isInRestore = this.#world.saves.isLoading;
    this.#doubtMoving();
    const memory = this.#remember(this.#idOf(key, isShared), chunk);
    const level = this.#world.tree.currentScene;
    memory.isUnsure = isInRestore;
    if (level && isWithin(chunk, level)) memory.within = this.#world.content.sceneOf(level);
  }

  /** Gives a function to call with the chunk once it is loaded. */
  expectChunk(key: string, isShared: boolean): (chunk: Node) => void {
    const world = this.#world;
    const id = this.#idOf(key, isShared);
    const memory = this.#memories.get(id);
    const isInRestore = world.saves.isLoading;
    this.#doubtMoving();
    const check = this.#expect(id);
    const { tellings } = world.runner;
    return (chunk) => {
      // In a restore, the chunk may be one of the level's own records.
      const isSure = memory ? !memory.isUnsure && !world.changes.hasFought : !isInRestore;
      if (isSure && (chunkKeyOf(chunk) === undefined) === (memory !== undefined))
        world.runner.fail(
          'chunk',
          'key',
          `${id} is ${memory ? 'new, though it was unloaded' : 'remembered, though it was not unloaded here'}`,
        );
      if (!isInRestore && tellings === world.runner.tellings) check?.(chunk);
      this.#moving = this.#moving.filter((each) => each !== memory);
    };
  }

  forget(level: string): void {
    for (const [id, { within }] of this.#memories)
      if (id === level || within === level) this.#memories.delete(id);
  }

  /** Code that runs as a level leaves changes its nodes after they are captured. */
  noteScript({ phase }: Scope): void {
    // What the very first `_ready` of a node does stands, so the level is looked at before that.
    if (
      phase === 'ready' &&
      !wiring.isInLoadHook &&
      this.#moving.some(({ hasUnborn }) => hasUnborn) &&
      this.#world.saves.isLoading
    ) {
      this.#world.runner.reach('afterLoad');
      this.#world.runner.tellings++;
    }
    const isLeaving = ({ top }: Memory): boolean => top.isInsideTree() && !this.#world.saves.isLoading;
    if (phase !== 'construct' && this.#moving.some(isLeaving)) this.#doubtMoving();
  }

  /** A script has added a new node outside the tree, perhaps to one that waits. */
  noteUnborn(added: Node): void {
    const waits = ({ top, children, pooled }: Memory): boolean =>
      !top.isInsideTree() && [...children.keys()].some((node) => !pooled.has(node) && isWithin(added, node));
    // Only the twin looks, so this must not count as a look-up of the script's.
    for (const memory of this.#memories.values()) memory.hasUnborn ||= asStartUpOf(null, () => waits(memory));
  }

  /** A script has freed or moved the node. */
  noteDeparture(node: Node): void {
    if (this.#outsiders.has(node)) this.#doubtMoving();
    for (const memory of this.#memories.values()) {
      if (!memory.children.has(node)) continue;
      if (node === memory.top || memory.pooled.has(node) || this.#world.isStartingUp) memory.isUnsure = true;
      memory.wiring = undefined;
      memory.scenery.clear();
      for (const [parent, children] of memory.children)
        memory.children.set(
          parent,
          children.filter((child) => child !== node),
        );
    }
  }

  giveUpOn(node: Node): void {
    for (const memory of this.#memories.values()) if (memory.children.has(node)) memory.isUnsure = true;
  }

  /** From now on, two nodes can have one origin. */
  noteCopy(): void {
    this.#hasCopies = true;
  }

  stop(): void {
    this.#world.returns = undefined;
  }

  #idOf(key: string, isShared: boolean): string {
    const { content, tree } = this.#world;
    return isShared ? `/${key}` : `${content.sceneOf(tree.currentScene!)}/${key}`;
  }

  #doubtMoving(): void {
    for (const memory of this.#moving) memory.isUnsure = true;
  }

  #remember(id: string, top: Node): Memory {
    const world = this.#world;
    this.#refresh();
    // A return is checked before `sceneChanged` has wired it.
    const isAsStarted = world.changes.isEmpty && !world.game.sceneChanged && !isWithin(world.hero, top);
    const nodes = branchWithPools(top);
    const memory: Memory = {
      top,
      pooled: new Set(nodes.filter((node) => !node.getParent())),
      friends: new Map(nodes.map((node: any) => [node, node.friend])),
      children: new Map(nodes.map((node) => [node, node.getChildren()])),
      wiring: isAsStarted
        ? { path: top.getPath(), facts: unsavedFactsOf(world, top), outlook: world.sights.outlookOf(top) }
        : undefined,
      scenery: sceneryOf(world, top),
      isUnsure: false,
    };
    this.#memories.set(id, memory);
    this.#moving.push(memory);
    return memory;
  }

  /** Play can add to a waiting branch, which may be freed at any change of level. */
  #refresh(): void {
    for (const memory of this.#memories.values())
      for (const [node, children] of memory.children) {
        if (node.isFreed() || node.isInsideTree()) continue;
        const now = node.getChildren();
        if ((node as any).friend !== memory.friends.get(node)) memory.wiring = undefined;
        if (now.length !== children.length || now.some((child, index) => child !== children[index]))
          memory.wiring = undefined;
        memory.children.set(node, now);
        for (const child of now) if (!memory.children.has(child)) memory.children.set(child, []);
      }
  }

  /** The nodes that the memory still has, as they are to come back. */
  #readNodes({ top, pooled, children }: Memory, earlier = new Map<object, Fields>()): Map<object, Fields> {
    const nodes = [top, ...pooled];
    for (const node of nodes) {
      const own = children.get(node)!.filter((child) => child !== this.#world.hero);
      earlier.set(node, { ...fieldsOf(this.#world, node), children: own });
      for (const child of own) nodes.push(child);
    }
    return earlier;
  }

  /** Gives the check for a level or chunk that is about to come back, if it is remembered. */
  #expect(id: string): ((top: Node) => void) | undefined {
    const world = this.#world;
    const memory = this.#memories.get(id);
    if (!memory) return undefined;
    this.#refresh();
    this.#memories.delete(id);
    this.#moving.push(memory);
    const earlier = this.#readNodes(memory);
    const others = new Map<object, Fields>();
    for (const other of this.#memories.values()) this.#readNodes(other, others);
    const roots = [
      world.tree.root,
      world.globals,
      world.chest,
      // The root of another level may have been moved into this one.
      ...[...others.keys()].filter((node) => !earlier.has(node)),
      ...(world.hero ? [world.hero] : []),
    ];
    const outsiders = (this.#outsiders = reachedFrom(world, roots, (thing) => earlier.has(thing), others));
    for (const thing of reachedFrom(world, [memory.top], (each) => outsiders.has(each), earlier))
      if (!(thing instanceof Node)) earlier.set(thing, fieldsOf(world, thing));
    const lasting = world.changes.lasting.length;
    return (top) => {
      if (memory.isUnsure || world.changes.hasFought) return;
      if (top === memory.top)
        world.runner.fail('return', 'root', `${id} has its old root, whose _ready has not run again`);
      const view = { outside: this.#labeller(outsiders), without: (child: Node) => child === world.hero };
      assertHolds(
        world,
        'return',
        pictureOf(world, memory.top, { ...view, earlier, pooled: memory.pooled }),
        pictureOf(world, top, view),
      );
      if (world.changes.lasting.length === lasting)
        assertHolds(world, 'return', memory.scenery, sceneryOf(world, top));
      if (world.changes.isEmpty) this.#checkWiring(memory, top);
    };
  }

  /** What the rest of the world holds must come back as that very thing. A component is its node's own. */
  #labeller(outsiders: ReadonlySet<object>): (thing: object) => string | undefined {
    const labels = new Map<object, string>();
    return (thing) => {
      if (thing instanceof Node) return thing.isInsideTree() ? thing.getPath() : `waiting ${thing.name}`;
      if (!outsiders.has(thing)) return undefined;
      if (!labels.has(thing)) labels.set(thing, `shared object ${labels.size + 1}`);
      return this.#world.content.typeOf(thing) === 'Part' ? ANYTHING : labels.get(thing);
    };
  }

  #checkWiring({ wiring }: Memory, top: Node): void {
    const world = this.#world;
    if (wiring?.path !== top.getPath() || isWithin(world.hero, top)) return;
    const differences = unsavedDifferencesOf(wiring.facts, unsavedFactsOf(world, top));
    if (differences.length > 0 && !firstOtherSight(wiring.outlook, world.sights.outlookOf(top)))
      failWith(world, 'return', differences);
  }

  /** What a level's start-up code connected ends with the level, also without an owner. */
  #checkEnded(memory: Memory): void {
    const nodes = new Set([...memory.children.values()].flat()).add(memory.top);
    for (const wire of this.#world.wires.orphans((maker) => nodes.has(maker)))
      this.#world.runner.fail('leaving', 'connection', `${wire} is still connected`);
  }

  /** A level that starts afresh lacks the placed nodes that were carried out of it. */
  #checkFresh(level: Node): void {
    const world = this.#world;
    if (this.#hasCopies) return;
    const prefix = `${world.content.sceneOf(level)}/`;
    const origins = world
      .nodes()
      .flatMap((node) => (node.isInGroup('saveable') && originOf(node)) || [])
      .filter((origin) => origin.startsWith(prefix));
    const doubled = origins.find((origin, index) => origins.indexOf(origin) < index);
    if (doubled) world.runner.fail('afresh', 'doubled', `there are two of ${doubled}`);
  }
}
