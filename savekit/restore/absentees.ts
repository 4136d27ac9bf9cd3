import { build } from '../../engine/build-scene.ts';
import type { Failures } from '../../engine/failures.ts';
import { destroy } from '../../engine/hierarchy.ts';
import { FREED, type NodeState } from '../../engine/node-state.ts';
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
    const { cast } = this.#directory.ownerOf(parent);
    const moved = cast.placedIn(owner, placed);
    if (moved && !(moved.flags & FREED)) return moved;
    const spares = this.#spares.get(parent) ?? new Map<Template, NodeState>();
    const spare = spares.get(placed) ?? build(cast.resolved.catalogue.project, placed, null);
    this.#spares.set(parent, spares.set(placed, spare));
    return spare;
  }

  free(failures: Failures): void {
    for (const spares of this.#spares.values())
      for (const spare of spares.values()) if (!(spare.flags & FREED)) destroy(spare, failures);
  }
}
