import { build } from '../../engine/build-scene.ts';
import type { Failures } from '../../base/failures.ts';
import { addChild, destroy, detach } from '../../engine/hierarchy.ts';
import { branchOf, FREED, type NodeState, placedIn, RETIRED } from '../../engine/node-state.ts';
import { birthUnder } from '../../engine/names.ts';
import { originOf } from '../../engine/origin.ts';
import type { Template } from '../../engine/scene.ts';
import type { TreeCore } from '../../engine/tree-core.ts';

/** The nodes of all spares. */
export const spareNodes: WeakSet<NodeState> = new WeakSet();

/**
 * Start-up code is written for a new game, so it asks for placed nodes that play has since destroyed, renamed or
 * moved. It gets the node where it is now, or else a spare that stays outside the tree and goes with the restore.
 */
export class Spares {
  readonly #core: TreeCore;
  readonly #failures: Failures;
  readonly #spares = new Map<NodeState, Map<Template, NodeState>>();
  /** The instance that each node of a spare would belong to. A spare has none, so that it takes no node's place. */
  readonly #instances = new Map<NodeState, NodeState | null>();

  constructor(core: TreeCore, failures: Failures) {
    this.#core = core;
    this.#failures = failures;
  }

  find(parent: NodeState, name: string): NodeState | undefined {
    const { template } = parent;
    const isNamed = (child: Template): boolean => child.name === name;
    const placed = template?.children.find(isNamed) ?? template?.instanceOf?.root.children.find(isNamed);
    if (!placed) return undefined;
    const instance = placed.parent!.parent ? (parent.owner ?? this.#instances.get(parent) ?? null) : parent;
    const spares = this.#spares.get(parent) ?? new Map<Template, NodeState>();
    const known = placedIn(instance, placed) ?? spares.get(placed);
    if (known) return known;
    const spare = build(this.#core.tree.project, placed, null);
    for (const state of branchOf(spare)) {
      // With a birth it does not count as spawned, and a later load can tell that its node has been asked for.
      state.birth = birthUnder((state.parent ?? parent).birth, state.name, state.template);
      spareNodes.add(state);
    }
    for (const state of branchOf(spare).filter((each) => !each.owner && each.template?.parent)) {
      this.#instances.set(state, instance);
      Object.assign(originOf(state), { maker: instance && originOf(instance) });
      // A path through the spare leads on to those of its children that live elsewhere.
      if (placedIn(instance, state.template) && !(state.flags & FREED)) destroy(state, this.#failures);
    }
    this.#spares.set(parent, spares.set(placed, spare));
    return spare;
  }

  free(hasRow: (state: NodeState) => boolean): void {
    const failures = this.#failures;
    for (const [parent, spares] of this.#spares) {
      for (const spare of spares.values()) {
        // Start-up code may have put real nodes into it. Those with a row get their places from the records.
        for (const state of branchOf(spare).filter(
          (each) => this.#isReal(each) && !this.#isReal(each.parent),
        )) {
          detach(state, failures);
          if (parent.tree && !hasRow(state)) failures.attempt(() => addChild(parent, state));
        }
        if (!(spare.flags & FREED)) destroy(spare, failures, RETIRED, this.#core);
      }
    }
    this.#spares.clear();
  }

  /** Whether it is neither part of a spare, nor made by one. */
  #isReal(state: NodeState | null | undefined): boolean {
    const maker = state?.origin?.arrival === 'spawned' ? state.origin.maker?.node : state?.owner;
    return !spareNodes.has(state!) && (!maker || this.#isReal(maker));
  }
}
