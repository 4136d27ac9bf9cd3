import { instantiateBranch, loadBranch, saveBranch, SaveKitResource } from 'savekit';
import { Node } from 'savekit/engine';
import { present } from '../../../engine/callable.ts';
import { branchOf, isWithin, tweensOf } from '../world/nodes.ts';
import type { World } from '../world/world.ts';
import { Runaway } from './fault.ts';
import { ANYTHING, assertHolds, type Facts, pictureOf, reachedFrom } from './picture.ts';

/** Gives a test of whether the rest of the world may hold an object of the branch too. */
function sharingAround(world: World, top: Node): (thing: object) => boolean {
  const held = reachedFrom(world, [world.tree.root, world.globals], (thing) => thing === top);
  const remembers = world.saves.levels.list().length > 0;
  return (thing) => held.has(thing) || (remembers && thing instanceof SaveKitResource);
}

/** A branch holds no tween or wire that leads out of it. */
function cutOutwardTies(top: Node): void {
  const isOutside = (target: any): boolean => target instanceof Node && !isWithin(present(target), top);
  for (const node of branchOf(top) as any[]) {
    const signal = node.fired ?? node.timeout;
    for (const call of signal?.getCallables() ?? []) if (isOutside(call.target)) signal.disconnect(call);
    for (const tween of tweensOf(node))
      if (tween._steps.flat().some(({ target, listener }: any) => isOutside(target ?? listener?.target)))
        tween.kill();
  }
}

/** One save of a branch. Each load of it is checked against the branch at the capture. */
export class BranchSave {
  readonly #world: World;
  readonly #top: Node;
  /** Undefined if its own hooks have taken the branch away, so that the save was refused. */
  readonly #bytes: Uint8Array | undefined;
  readonly #resources: object[] = [];
  #facts!: Facts;

  constructor(world: World, top: Node) {
    this.#world = world;
    this.#top = top;
    cutOutwardTies(top);
    try {
      this.#bytes = world.runner.watch(
        'afterSave',
        () => this.#look(),
        () => saveBranch(world.saves, top),
      );
    } catch (error) {
      if (top.isInsideTree() || !String(error).includes("is not inside the manager's tree")) throw error;
    }
  }

  instantiate(parent: Node): void {
    const bytes = this.#bytes;
    if (bytes) this.#check(undefined, () => instantiateBranch(this.#world.saves, bytes, parent).node, parent);
  }

  load(): void {
    const [top, bytes] = [this.#top, this.#bytes];
    if (!bytes) return;
    cutOutwardTies(top);
    // A resource that has been shared since keeps what it holds now.
    if (this.#resources.some(sharingAround(this.#world, top))) this.#facts.clear();
    // Such a script could take away the node that is to be loaded into.
    this.#world.runner.muted = ['beforeLoad'];
    this.#check(top, () => (loadBranch(this.#world.saves, bytes, top), top));
    this.#world.runner.muted = [];
  }

  /** What the branch shares with the rest is not its own to restore, and nor is its root's transform. */
  #look(): void {
    const isShared = sharingAround(this.#world, this.#top);
    const outside = (thing: object): string | undefined => {
      if (thing instanceof Node ? !isWithin(thing, this.#top) : isShared(thing)) return ANYTHING;
      if (thing instanceof SaveKitResource) this.#resources.push(thing);
      return undefined;
    };
    this.#facts = pictureOf(this.#world, this.#top, { outside });
    this.#facts.delete('top.transform');
  }

  /** A copy's root is not known before its `afterLoad` scripts have changed it, so such a copy goes unchecked. */
  #check(top: Node | undefined, load: () => Node, host = top!): void {
    const world = this.#world;
    const outsiders = new Set(branchOf(world.tree.root).filter((node) => !top || !isWithin(node, top)));
    const look = (): void => {
      // Start-up code may take in a node from outside the branch, which then stays.
      if (top && !world.changes.hasFought && !branchOf(top).some((node) => outsiders.has(node)))
        assertHolds(world, 'branch', this.#facts, pictureOf(world, top, {}));
    };
    world.returns?.noteCopy();
    world.beginRestore();
    try {
      world.runner.watch('afterLoad', look, () => (top = load()));
    } catch (error) {
      // A root that cannot be kept in the tree leaves nothing to give back.
      const isFreedByScript = world.changes.hasEdited && String(error).includes('was freed');
      if (!isFreedByScript) throw world.changes.hasFought || !host.isInsideTree() ? new Runaway() : error;
    }
  }
}
