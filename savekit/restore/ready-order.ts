import type { Failures } from '../../base/failures.ts';
import { serials } from '../../base/protocol.ts';
import { Lifecycle } from '../../engine/lifecycle.ts';
import { isWithin, type NodeState, SETTLED } from '../../engine/node-state.ts';
import { startUp } from '../../engine/start-up.ts';
import { type RowNodes, TAKEN_OVER, UNCHANGED } from './row-nodes.ts';

/**
 * A node that play added met a parent that was ready. A restore lets both enter at once, so that every `_ready` finds
 * every node. But such a node gets its own `_ready` afterwards, or when start-up code looks it up. Unless it was looked
 * up, the handlers that have been connected meanwhile hear of its entry first.
 */
export class ReadyOrder {
  readonly #bound: RowNodes;
  readonly #failures: Failures;
  /** The tops of the branches that have been passed over, each with the next serial number after its entry. */
  readonly #postponed = new Map<NodeState, number>();
  #hasReadyCode: boolean | undefined;
  /** The top of the branch that is getting ready. What play added after it was not there for its `_ready`, and must wait. */
  #current: NodeState | null = null;

  constructor(bound: RowNodes, failures: Failures) {
    this.#bound = bound;
    this.#failures = failures;
  }

  postpones(state: NodeState, enteredAt: number): boolean {
    const bound = this.#bound;
    this.#hasReadyCode ??= hasReadyCode(bound);
    const row = this.#hasReadyCode ? bound.rowOf(state) : -1;
    if (row < 0 || bound.how[row] === TAKEN_OVER) return false;
    const arrival = bound.resolved.index.origins[row]?.arrival;
    if (arrival === 'spawned' || arrival === 'booted') return false;
    this.#postponed.set(state, enteredAt);
    return true;
  }

  /** Readies those that have been passed over so far. Returns whether there were any. */
  readyNext(): boolean {
    const tops = [...this.#postponed.keys()];
    for (const top of tops) this.#ready(top, true);
    return tops.length > 0;
  }

  /** Readies the branches that a node is in, from the outermost on. */
  readyAround(state: NodeState): void {
    const unready: NodeState[] = [];
    for (let each: NodeState | null = state; each?.tree && !(each.flags & SETTLED); each = each.parent)
      unready.push(each);
    for (const each of unready.reverse())
      if (!this.#current || isWithin(each, this.#current)) this.#ready(each, false);
  }

  /** For a placed node that play has moved. It was ready before the `_ready` that asks for it, wherever it is now. */
  readyMoved(state: NodeState): void {
    const asker = startUp.running;
    if (!asker || !(asker.flags & SETTLED) || !state.tree || state.flags & SETTLED) return;
    let top = state;
    while (!(top.parent!.flags & SETTLED)) top = top.parent!;
    if (!this.#postponed.has(top)) this.#postponed.set(top, serials.next);
    this.#ready(top, false);
  }

  #ready(top: NodeState, announces: boolean): void {
    const enteredAt = this.#postponed.get(top);
    if (enteredAt === undefined) return;
    this.#postponed.delete(top);
    const outer = this.#current;
    this.#current = top;
    new Lifecycle(this.#bound.ledger.core, this.#failures, false).resume(top, enteredAt, announces);
    this.#current = outer;
  }
}

function hasReadyCode({ nodes, how }: RowNodes): boolean {
  for (let row = 0; row < nodes.length; row++)
    if (how[row] !== UNCHANGED && nodes[row]?.node._ready) return true;
  return false;
}
