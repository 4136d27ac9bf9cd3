import { build } from '../../engine/build-scene.ts';
import type { Failures } from '../../engine/failures.ts';
import { addChild, destroy, detach } from '../../engine/hierarchy.ts';
import { branchOf, FREED, type NodeState } from '../../engine/node-state.ts';
import type { Template } from '../../engine/scene.ts';
import type { Directory } from './directory.ts';

/**
 * Start-up code is written for a new game, so it asks for placed nodes that play has since destroyed, renamed or
 * moved. It gets the node where it is now, or else a spare that stays outside the tree and goes with the restore.
 */
export class Absentees {
  readonly #directory: Directory;
  readonly #spares = new Map<NodeState, Map<Template, NodeState>>();

  constructor(directory: Directory) {
    this.#directory = directory;
  }

  find(parent: NodeState, name: string): NodeState | undefined {
    const { template } = parent;
    const isNamed = (child: Template): boolean => child.name === name;
    const placed = template?.children.find(isNamed) ?? template?.instanceOf?.root.children.find(isNamed);
    if (!placed) return undefined;
    const owner = placed.parent!.parent ? parent.owner : parent;
    const { cast, failures } = this.#directory.ownerOf(parent);
    const living = (each: Template | null): NodeState | undefined => {
      const state = cast.placedIn(owner, each);
      return state && !(state.flags & FREED) ? state : undefined;
    };
    const spares = this.#spares.get(parent) ?? new Map<Template, NodeState>();
    const known = living(placed) ?? spares.get(placed);
    if (known) return known;
    const spare = build(cast.resolved.catalogue.project, placed, owner);
    // A path through the spare leads on to those of its children that live elsewhere.
    for (const state of branchOf(spare))
      if (state.owner === owner && living(state.template)) destroy(state, failures);
    this.#spares.set(parent, spares.set(placed, spare));
    return spare;
  }

  free(failures: Failures): void {
    for (const [parent, spares] of this.#spares) {
      for (const spare of spares.values()) {
        // Start-up code may have put real nodes into it. Those with a row get their places from the last word.
        for (const state of branchOf(spare).filter((each) => each.birth !== 0 && each.parent?.birth === 0)) {
          detach(state, failures);
          if (parent.tree && !this.#directory.hasRow(state)) failures.attempt(() => addChild(parent, state));
        }
        if (!(spare.flags & FREED)) destroy(spare, failures);
      }
    }
  }
}
