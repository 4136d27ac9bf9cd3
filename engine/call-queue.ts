import type { Failures } from '../base/failures.ts';
import { FREED, type NodeState, RETIRED } from './node-state.ts';
import { startUp } from './start-up.ts';
import type { TreeCore } from './tree-core.ts';

interface Call {
  readonly order: number;
  /** The call is dropped if this node is freed first. */
  readonly target: NodeState | null;
  readonly starter: NodeState | null;
  action: (() => void) | null;
}

export type CallFilter = (call: Pick<Call, 'target' | 'starter'>) => boolean;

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

  push(target: NodeState | null, action: () => void, starter: NodeState | null = startUp.running): void {
    this.#calls.push({ order: callsMade++, target, starter, action });
  }

  get isEmpty(): boolean {
    return !this.#calls.findLast(isLive) && (this.#strays?.isEmpty ?? true);
  }

  /** Runs every call, or those that are due, also those added meanwhile. Returns how many there were. */
  flush(failures: Failures, core: TreeCore, isDue?: CallFilter): number {
    if (isDue) return this.#flushSome(failures, core, isDue);
    for (let count = 0; ; count++) {
      const own = this.#calls[this.#next];
      const stray = this.#strays && this.#strays.#calls[this.#strays.#next];
      const call = stray && (!own || stray.order < own.order) ? stray : own;
      if (!call) return count;
      (call === own ? this : this.#strays!).#advance();
      run(call, failures, core);
    }
  }

  #flushSome(failures: Failures, core: TreeCore, isDue: CallFilter): number {
    const pending = (queue: CallQueue | undefined): Call[] =>
      queue ? queue.#calls.filter((call) => isLive(call) && isDue(call)) : [];
    for (let count = 0; ;) {
      const calls = [...pending(this), ...pending(this.#strays)].sort((a, b) => a.order - b.order);
      if (calls.length === 0) return count;
      for (const call of calls) run(call, failures, core);
      count += calls.length;
    }
  }

  /** Runs `work`, and gives the calls that it has pushed in a queue of their own. */
  divert(work: () => void): CallQueue {
    const diverted = new CallQueue();
    const { length } = this.#calls;
    try {
      work();
    } finally {
      diverted.#calls = this.#calls.splice(length);
    }
    return diverted;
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

function isLive({ action, target }: Call): boolean {
  return action !== null && !(target && target.flags & FREED);
}

function run(call: Call, failures: Failures, core: TreeCore): void {
  const action = isLive(call) && call.action;
  call.action = null;
  // A node that a load has replaced would otherwise do its start-up a second time.
  if (!action || (call.starter && call.starter.flags & RETIRED)) return;
  const { running, isOwnCode } = startUp;
  core.noteGameCall(call.starter);
  startUp.running = call.starter;
  startUp.isOwnCode = true;
  startUp.depth++;
  core.deferredCalls++;
  failures.attempt(action);
  core.deferredCalls--;
  startUp.depth--;
  startUp.running = running;
  startUp.isOwnCode = isOwnCode;
}

export const strayCalls: CallQueue = new CallQueue();
export const strayDeletions: CallQueue = new CallQueue();

export function defer(target: NodeState | null, action: () => void): void {
  (target?.tree?.calls ?? strayCalls).push(target, action);
}
