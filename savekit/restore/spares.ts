import { build } from '../../engine/build-scene.ts';
import type { Failures } from '../../base/failures.ts';
import { addChild, destroy, detach, linkAs } from '../../engine/hierarchy.ts';
import { Lifecycle } from '../../engine/lifecycle.ts';
import * as S from '../../engine/node-state.ts';
import type { NodeState } from '../../engine/node-state.ts';
import { birthUnder } from '../../engine/names.ts';
import { Node, stateOf } from '../../engine/node.ts';
import { originOf } from '../../engine/origin.ts';
import type { Template } from '../../engine/scene.ts';
import type { TreeCore } from '../../engine/tree-core.ts';
import { onFirstNeed } from './first-need.ts';

/** The nodes of all spares. */
export const spareNodes: WeakSet<NodeState> = new WeakSet();

/** What a node's scene places under it by that name. */
export function placedUnder({ template }: NodeState, name: string): Template | undefined {
  const isNamed = (child: Template): boolean => child.name === name;
  return template?.children.find(isNamed) ?? template?.instanceOf?.root.children.find(isNamed);
}

interface Spare {
  readonly top: NodeState;
  readonly parent: NodeState;
  readonly endWatches: (() => void)[];
}

/**
 * Start-up code is written for a new game, so it asks for placed nodes that play has since destroyed, renamed or
 * moved. It gets the node where it is now, or else a spare that goes with the restore. A spare stays outside the
 * tree if it can, so that its own start-up code leaves no trace.
 */
export class Spares {
  readonly #core: TreeCore;
  readonly #failures: Failures;
  readonly #spares = new Map<NodeState, Map<Template | NodeState, Spare>>();
  readonly #byNode = new Map<NodeState, Spare>();
  /** The instance that each node of a spare would belong to. A spare has none, so that it takes no node's place. */
  readonly #instances = new Map<NodeState, NodeState | null>();

  constructor(core: TreeCore, failures: Failures) {
    this.#core = core;
    this.#failures = failures;
  }

  find(parent: NodeState, name: string): NodeState | undefined {
    const placed = placedUnder(parent, name);
    if (!placed) return undefined;
    const instance = placed.parent!.parent ? (parent.owner ?? this.#instances.get(parent) ?? null) : parent;
    const spares = this.#spares.get(parent) ?? new Map();
    const known = S.placedIn(instance, placed) ?? spares.get(placed)?.top;
    if (known) return known;
    const spare: Spare = { top: build(this.#core.tree.project, placed, null), parent, endWatches: [] };
    for (const state of S.branchOf(spare.top)) {
      // With a birth it does not count as spawned, and a later load can tell that its node has been asked for.
      state.birth = birthUnder((state.parent ?? parent).birth, state.name, state.template);
      spareNodes.add(state);
      this.#byNode.set(state, spare);
      spare.endWatches.push(onFirstNeed(state.node, () => this.putInPlace(state)));
    }
    for (const state of S.branchOf(spare.top).filter((each) => !each.owner && each.template?.parent)) {
      this.#instances.set(state, instance);
      Object.assign(originOf(state), { maker: instance && originOf(instance) });
      // A path through the spare leads on to those of its children that live elsewhere.
      if (S.placedIn(instance, state.template) && !(state.flags & S.FREED)) destroy(state, this.#failures);
    }
    this.#spares.set(parent, spares.set(placed, spare));
    return spare.top;
  }

  /** The same for one of the nodes that boot code has added, such as a hero who has died. It stays outside the tree. */
  findBooted(parent: NodeState, name: string, atStart: readonly NodeState[]): NodeState | undefined {
    const dead = atStart.find(
      (each) =>
        each.flags & S.FREED &&
        each.name === name &&
        each.birth === birthUnder(parent.birth, name, each.template),
    );
    if (!dead) return undefined;
    const { project } = this.#core.tree;
    const spares = this.#spares.get(parent) ?? new Map();
    if (!spares.has(dead)) {
      const top = dead.template
        ? build(project, dead.template, null)
        : stateOf(project.classOf(dead.type)!.make(() => ({})) as Node);
      for (const state of S.branchOf(top)) spareNodes.add(state);
      this.#spares.set(
        parent,
        spares.set(dead, { top: Object.assign(top, { name }), parent, endWatches: [] }),
      );
    }
    return spares.get(dead)!.top;
  }

  /** The parent that a node had at its start-up. If that is gone, an empty node stands in, which has its scene's spares. */
  firstParentOf(state: NodeState): NodeState | null {
    const { template, origin, parent } = state;
    if (parent && !(state.flags & S.DISPLACED)) return parent;
    if (!template?.parent) return origin?.maker?.node ?? parent;
    const instance = state.owner ?? this.#instances.get(state) ?? null;
    const placed = S.placedIn(instance, template.parent);
    if (placed) return placed;
    const empty = Object.assign(stateOf(new Node()), { template: template.parent });
    this.#instances.set(empty, instance);
    return empty;
  }

  /** Lets the spare that a node is part of enter the tree, as in a new game. Like a spawn, it is freed if it stays there. */
  putInPlace(member: NodeState): void {
    const spare = this.#byNode.get(member);
    if (!spare) return;
    const { top, parent, endWatches } = spare;
    for (const endWatch of endWatches.splice(0)) endWatch();
    if (top.parent || top.flags & S.FREED || !parent.tree) return;
    this.#spares.get(parent)!.delete(top.template!);
    for (const state of S.branchOf(top)) {
      spareNodes.delete(state);
      this.#byNode.delete(state);
      state.owner ??= this.#instances.get(state) ?? null;
      if (state.owner) S.enlistPlaced(state);
    }
    linkAs(parent, top, top.name);
    new Lifecycle(this.#core, this.#failures, false).attach([top]);
  }

  free(hasRow: (state: NodeState) => boolean): void {
    const failures = this.#failures;
    for (const spares of this.#spares.values()) {
      for (const { top, parent, endWatches } of spares.values()) {
        for (const endWatch of endWatches) endWatch();
        // Start-up code may have put real nodes into it. Those with a row get their places from the records.
        for (const state of S.branchOf(top).filter(
          (each) => this.#isReal(each) && !this.#isReal(each.parent),
        )) {
          detach(state, failures);
          if (parent.tree && !hasRow(state)) failures.attempt(() => addChild(parent, state));
        }
        if (!(top.flags & S.FREED)) destroy(top, failures, S.RETIRED, this.#core);
      }
    }
    this.#spares.clear();
    this.#byNode.clear();
  }

  /** Whether it is neither part of a spare, nor made by one. */
  #isReal(state: NodeState | null | undefined): boolean {
    const maker = state?.origin?.arrival === 'spawned' ? state.origin.maker?.node : state?.owner;
    return !spareNodes.has(state!) && (!maker || this.#isReal(maker));
  }
}
