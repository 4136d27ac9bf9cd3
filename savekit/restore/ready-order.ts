import type { Failures } from '../../base/failures.ts';
import { Lifecycle } from '../../engine/lifecycle.ts';
import * as S from '../../engine/node-state.ts';
import type { NodeState } from '../../engine/node-state.ts';
import { startUp } from '../../engine/start-up.ts';
import { onFirstUse } from './first-need.ts';
import { type RowNodes, TAKEN_OVER, UNCHANGED } from './row-nodes.ts';

/**
 * A node that play added, a _latecomer_, met a level that was ready. A restore lets both enter at once, so that every
 * `_ready` finds every node. But a latecomer gets its own `_ready` afterwards, or when start-up code needs it. The
 * handlers that were connected meanwhile hear of its entry, unless the code that connected them has found it.
 */
export class ReadyOrder {
  readonly #bound: RowNodes;
  readonly #failures: Failures;
  /** The latecomers that have been passed over, each with the next serial number after its entry. */
  readonly #postponed = new Map<NodeState, number>();
  /** Those that start-up code has needed, and that have got ready before their turn. */
  readonly #early = new Set<NodeState>();
  /** The nodes that start-up code has looked up too soon, each with what ends the watch for its first use. */
  readonly #watched = new Map<NodeState, () => void>();
  /** By node: what its start-up code has reached, as far as that has been asked. */
  readonly #reached = new Map<NodeState, [length: number, states: Set<NodeState>]>();
  #hasReadyCode: boolean | undefined;
  /** The latecomer that is getting ready. What play added after it was not there for its `_ready`, and must wait. */
  #current: NodeState | null = null;

  constructor(bound: RowNodes, failures: Failures) {
    this.#bound = bound;
    this.#failures = failures;
  }

  postpones(state: NodeState, enteredAt: number): boolean {
    if (!this.#isLatecomer(state)) return false;
    // One that has waited for its level enters first, and gets its `_ready` in a restore of its own.
    const isUnready = !(state.flags & S.SETTLED) || state.flags & S.OWED_READY;
    const isOwed = this.#early.has(state) ? !this.#postponed.has(state) : isUnready;
    if (isOwed) this.#postponed.set(state, enteredAt);
    return true;
  }

  /** Announces and readies those that have been passed over so far. Returns whether there were any. */
  readyNext(): boolean {
    for (const state of this.#watched.keys()) this.#endWatch(state);
    const tops = [...this.#postponed];
    for (const [top, enteredAt] of tops) {
      if (!this.#postponed.delete(top)) continue;
      const isUnheard = this.#early.delete(top) || !(top.flags & S.SETTLED);
      this.#within(top, (lifecycle) => {
        if (isUnheard) this.#announce(top, enteredAt, lifecycle);
        if (top.parent && top.parent.flags & S.SETTLED) lifecycle.resume(top, enteredAt);
      });
    }
    return tops.length > 0;
  }

  /** For a node that start-up code has looked up. While an ancestor still owes its `_ready`, only a use of it counts. */
  noteLookUp(state: NodeState): void {
    const [top] = this.#watched.has(state) ? [] : this.#latecomersAround(state);
    if (!top) return;
    if (!owesReadyAbove(top)) return this.readyAround(state);
    const start = (): void => {
      this.#endWatch(state);
      this.readyAround(state);
      this.#bound.ledger.core.observer!.noteResumed();
    };
    const plan = this.#bound.resolved.specs[this.#bound.rowOf(state)]?.binding?.plan;
    this.#watched.set(state, onFirstUse(state.node, plan, start));
  }

  /** Readies the latecomers that a node is or is within. */
  readyAround(state: NodeState): void {
    for (const top of this.#latecomersAround(state)) if (!(top.flags & S.SETTLED)) this.#readyEarly(top);
  }

  /** For a placed node that play has moved. It was ready before the `_ready` that asks for it, wherever it is now. */
  readyMoved(state: NodeState): void {
    if (!isAskedByReady() || !state.tree || state.flags & S.SETTLED) return;
    let top = state;
    while (!(top.parent!.flags & S.SETTLED)) top = top.parent!;
    this.#readyEarly(top);
  }

  #isLatecomer(state: NodeState): boolean {
    const bound = this.#bound;
    this.#hasReadyCode ??= hasReadyCode(bound);
    const row = this.#hasReadyCode && state.flags & S.ADDED_LATE ? bound.rowOf(state) : -1;
    const arrival = bound.resolved.index.origins[row]?.arrival;
    return row >= 0 && bound.how[row] !== TAKEN_OVER && arrival !== 'spawned' && arrival !== 'booted';
  }

  /** The unready ones that the running code may have met, from the outermost on. */
  #latecomersAround(state: NodeState): NodeState[] {
    const tops: NodeState[] = [];
    const current = this.#current;
    for (let each: NodeState | null = state; each?.tree && !(each.flags & S.SETTLED); each = each.parent) {
      const isDue = this.#postponed.has(each) || (isAskedByReady() && this.#bound.rowOf(each) > 0);
      if (isDue && this.#isLatecomer(each) && (!current || S.isWithin(each, current))) tops.push(each);
    }
    return tops.reverse();
  }

  #readyEarly(top: NodeState): void {
    const branch = S.branchOf(top);
    // An `_enterTree` in it has set off the code that asks, which did not find it ready the first time either.
    if (branch.some(({ flags }) => flags & S.ENTERING)) return;
    if (this.#isLatecomer(top)) this.#early.add(top);
    if (this.#watched.size > 0) for (const state of branch) this.#endWatch(state);
    this.#within(top, (lifecycle) => lifecycle.resume(top, this.#postponed.get(top)));
  }

  #announce(top: NodeState, enteredAt: number, lifecycle: Lifecycle): void {
    lifecycle.announce(top, enteredAt, ({ serial, maker }, state) => {
      if (serial < Math.max(enteredAt, state.serial)) return false;
      return (
        !maker || !(S.isWithin(maker, top) || this.#hasReached(maker, top) || this.#hasReached(maker, state))
      );
    });
  }

  #within(top: NodeState, work: (lifecycle: Lifecycle) => void): void {
    const outer = this.#current;
    this.#current = top;
    work(new Lifecycle(this.#bound.ledger.core, this.#failures, false));
    this.#current = outer;
  }

  #hasReached(maker: NodeState, state: NodeState): boolean {
    const reached = maker.extras?.reached ?? [];
    const [length, states] = this.#reached.get(maker) ?? [0, new Set()];
    for (const each of reached.slice(length)) states.add(each);
    this.#reached.set(maker, [reached.length, states]);
    return states.has(state);
  }

  #endWatch(state: NodeState): void {
    this.#watched.get(state)?.();
    this.#watched.delete(state);
  }
}

/** False of `_enterTree`, which finds no node ready. */
function isAskedByReady(): boolean {
  return !!startUp.running && !!(startUp.running.flags & S.SETTLED);
}

function owesReadyAbove({ parent }: NodeState): boolean {
  for (let each = parent; each; each = each.parent)
    if (each.flags & S.OWED_READY && each.node._ready) return true;
  return false;
}

function hasReadyCode({ nodes, how }: RowNodes): boolean {
  for (let row = 0; row < nodes.length; row++)
    if (how[row] !== UNCHANGED && nodes[row]?.node._ready) return true;
  return false;
}
