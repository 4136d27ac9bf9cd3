import type { Failures } from '../../engine/failures.ts';
import { destroy, detach } from '../../engine/hierarchy.ts';
import { branchOf, DYING, FREED, type NodeState } from '../../engine/node-state.ts';
import type { Node } from '../../engine/node.ts';
import type { Signal } from '../../engine/signal.ts';
import type { Survey } from '../model/survey.ts';
import type { Cast } from './cast.ts';
import type { Placements } from './placements.ts';

export interface RemoveOptions {
  /** The nodes that rows may reuse, and that go if they are saveable and have none. The first plays row 0. */
  readonly live?: Survey;
  /** The same, for nodes that wait outside the tree. */
  readonly waiting?: readonly NodeState[];
  /** A node that goes unless a row reuses it, saveable or not. */
  readonly outgoing?: NodeState | null;
  /** A branch that is left alone. */
  readonly spared?: NodeState | null;
  readonly onRemove?: Signal<[Node]>;
}

/** Finds and frees the nodes that the records do not have. */
export class Remover {
  readonly #cast: Cast;
  readonly #placements: Placements;
  readonly #options: RemoveOptions;
  readonly #failures: Failures;

  constructor(cast: Cast, placements: Placements, options: RemoveOptions, failures: Failures) {
    this.#cast = cast;
    this.#placements = placements;
    this.#options = options;
    this.#failures = failures;
  }

  /** Those that go before anything is created. `unclaimed` are the live nodes that no row reuses. */
  outgoing(unclaimed: readonly NodeState[]): NodeState[] {
    const { live, outgoing, spared, waiting = [] } = this.#options;
    if (!live) return [];
    // Which nodes are spared follows from their ancestors, claimed or not.
    const absent = this.absentAmong(spared ? live.nodes.concat(waiting) : unclaimed);
    // What is left of a level goes with it, saveable or not.
    const tops = [outgoing, ...waiting.filter((state) => !state.parent)];
    const unsaved = tops.filter((state) => state && this.#cast.rowOf(state) < 0) as NodeState[];
    return unsaved.length > 0 ? [...new Set([...unsaved, ...absent])] : absent;
  }

  absentAmong(nodes: readonly NodeState[], guests?: ReadonlySet<NodeState>): NodeState[] {
    const {
      held,
      isWorld,
      ledger: { bystanders },
    } = this.#cast;
    const { spared } = this.#options;
    const sparesChunks = bystanders.size > 0 && !isWorld;
    return this.#placements.absentAmong(
      nodes,
      (state) =>
        state === spared ||
        guests?.has(state) ||
        (held.size > 0 && held.has(state)) ||
        (sparesChunks && bystanders.has(state)),
    );
  }

  announce(states: readonly NodeState[]): void {
    const { onRemove } = this.#options;
    for (const state of onRemove?.hasConnections ? states : []) {
      this.#cast.ledger.core.gameCalls++;
      if (!(state.flags & FREED)) this.#failures.attempt(() => onRemove!.emit(state.node));
    }
  }

  /** A level exits as it does in a scene change, with the player in it. Only then are the nodes that stay taken out. */
  freeLevel(): void {
    const cast = this.#cast;
    const level = this.#options.outgoing;
    if (!level?.tree || cast.rowOf(level) >= 0) return;
    level.flags |= DYING;
    detach(level, this.#failures);
    for (const state of branchOf(level))
      if (cast.rowOf(state) >= 0 && cast.rowOf(state.parent) < 0) detach(state, this.#failures);
    this.free([level]);
  }

  free(states: readonly NodeState[]): void {
    for (const state of states) if (!(state.flags & FREED)) destroy(state, this.#failures);
  }
}
