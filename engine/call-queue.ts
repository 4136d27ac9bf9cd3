import type { Failures } from './failures.ts';
import { FREED, type NodeState } from './node-state.ts';
import { startUp } from './start-up.ts';

interface Call {
  readonly order: number;
  /** The call is dropped if this node is freed first. */
  readonly target: NodeState | null;
  readonly starter: NodeState | null;
  action: (() => void) | null;
}

let callsMade = 0;

/** Calls that wait for a flush, first in, first out. */
export class CallQueue {
  #calls: Call[] = [];
  #next = 0;
  readonly #strays: CallQueue | undefined;

  /** `strays` holds the calls on nodes outside any tree, which a flush of this queue also runs. */
  constructor(strays?: CallQueue) {
    this.#strays = strays;
  }

  push(target: NodeState | null, action: () => void): void {
    this.#calls.push({ order: callsMade++, target, starter: startUp.running, action });
  }

  /** Runs every call, also those added meanwhile, and returns how many there were. */
  flush(failures: Failures): number {
    for (let count = 0; ; count++) {
      const own = this.#calls[this.#next];
      const stray = this.#strays && this.#strays.#calls[this.#strays.#next];
      const call = stray && (!own || stray.order < own.order) ? stray : own;
      if (!call) return count;
      (call === own ? this : this.#strays!).#advance();
      run(call, failures);
    }
  }

  /** Runs only the calls that the start-up code of nodes inside `tree` deferred. */
  finishStartUp(tree: NodeState['tree'], failures: Failures): void {
    const pending = (queue: CallQueue | undefined): Call[] =>
      queue ? queue.#calls.filter((call) => call.action && call.starter?.tree === tree) : [];
    for (;;) {
      const calls = [...pending(this), ...pending(this.#strays)].sort((a, b) => a.order - b.order);
      if (calls.length === 0) return;
      for (const call of calls) run(call, failures);
    }
  }

  /** Appends the calls that still wait in another queue. */
  takeOver(other: CallQueue): void {
    for (const call of other.#calls.slice(other.#next)) this.#calls.push(call);
  }

  #advance(): void {
    if (++this.#next < this.#calls.length) return;
    this.#calls = [];
    this.#next = 0;
  }
}

function run(call: Call, failures: Failures): void {
  const { action, target } = call;
  call.action = null;
  if (!action || (target && target.flags & FREED)) return;
  const outer = startUp.running;
  startUp.running = call.starter;
  failures.attempt(action);
  startUp.running = outer;
}

export const strayCalls: CallQueue = new CallQueue();
export const strayDeletions: CallQueue = new CallQueue();

export function defer(target: NodeState | null, action: () => void): void {
  (target?.tree?.calls ?? strayCalls).push(target, action);
}
