import type { Failures } from '../../../base/failures.ts';
import { childrenOf, maybeHookedIn, type NodeState } from '../../../engine/node-state.ts';
import { pathOf } from '../../../engine/paths.ts';
import { hookFailed } from '../../errors.ts';
import type { Ledger } from '../ledger.ts';
import { Outlook } from './outlook.ts';
import type { PieceStore } from './piece-store.ts';
import { canSleep, sleepersOf } from './sleepers.ts';

/** Decides which branches sleep through one capture and its hooks. */
export class SleepRound {
  /** The tops of those that it passes over. */
  readonly asleep: Set<NodeState> = new Set();
  readonly #asked = new Set<NodeState>();
  readonly #ledger: Ledger;
  readonly #failures: Failures;
  readonly #rounds: boolean | undefined;

  /** `rounds` is for a capture of the world. Any other visits all its nodes. */
  constructor(ledger: Ledger, failures: Failures, rounds?: boolean) {
    this.#ledger = ledger;
    this.#failures = failures;
    this.#rounds = rounds;
  }

  /** The nodes of a branch that are awake, or at least those of them that have hooks, in tree order. */
  readonly awakeIn = (top: NodeState): NodeState[] => {
    const store = this.#store;
    if (!store && this.asleep.size === 0) return maybeHookedIn(top);
    const awake: NodeState[] = [];
    for (const stack = [top]; stack.length > 0;) {
      const state = stack.pop()!;
      if (canSleep(state) && this.#sleeps(state, store)) continue;
      awake.push(state);
      for (let children = childrenOf(state), i = children.length; i-- > 0;) stack.push(children[i]!);
    }
    return awake;
  };

  /** Returns the branches that it has passed over, and that game code or the capture has woken since. */
  takeWoken(): NodeState[] {
    if (this.asleep.size === 0) return [];
    const store = this.#store;
    for (const top of this.asleep) this.#ask(top);
    const pieces = Array.from(this.asleep, (top) => store?.pieces.get(top)).filter((piece) => !!piece);
    for (const top of new Outlook(this.#ledger).outdatedIn(pieces)) this.#ledger.core.sleepers!.wake(top);
    const woken = [...this.asleep].filter((top) => !store?.pieces.has(top));
    for (const top of woken) this.asleep.delete(top);
    return woken;
  }

  /** An `afterSave` may mark a branch as unchanged, so those that say otherwise now lose every manager's records. */
  askBeforeAfterSave(top: NodeState, hooked: readonly NodeState[]): void {
    if (!this.#ledger.core.sleepers) return;
    for (const state of hooked) if (canSleep(state)) this.#ask(state);
    for (let above = top.parent; above; above = above.parent) this.#ask(above);
  }

  get #store(): PieceStore | undefined {
    const rounds = this.#rounds;
    return rounds === undefined ? undefined : sleepersOf(this.#ledger.core)?.find(this.#ledger, rounds);
  }

  #sleeps(top: NodeState, store: PieceStore | undefined): boolean {
    if (this.#asked.has(top)) return this.asleep.has(top);
    this.#asked.add(top);
    this.#ask(top);
    return !!store?.pieces.has(top) && !!this.asleep.add(top);
  }

  #ask(top: NodeState): void {
    try {
      sleepersOf(this.#ledger.core)!.ask(top);
    } catch (error) {
      this.#failures.errors.push(hookFailed(`in branchNeedsSave of ${pathOf(top)}`, error));
    }
  }
}
