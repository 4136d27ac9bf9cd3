import { extrasOf } from './node-state.ts';
import { Node, stateOf } from './node.ts';
import { misuse } from './paths.ts';
import { type Signal, watchedSignal } from './signal.ts';
import { wake } from './sleepers.ts';

export function isWaitTime(value: unknown): boolean {
  return typeof value === 'number' && value > 0;
}

/** Counts game time down in the process pass, and emits `timeout` at most once per step. */
export class Timer extends Node {
  readonly timeout: Signal = watchedSignal(() => {
    wake(stateOf(this));
    stateOf(this).tree?.observer?.noteTimer(stateOf(this));
  });
  oneShot = false;
  /** Starts the timer when it gets ready, and then turns false. */
  autostart = false;
  /** Holds the count. `start` does not clear it. */
  paused = false;
  /** The raw count, or null when stopped. It is below zero when a step was longer than `waitTime`. */
  countdown: number | null = null;
  #waitTime = 1;

  constructor() {
    super();
    const extras = extrasOf(stateOf(this));
    extras.isTimer = true;
    extras.tick = (delta) => this.#tick(delta);
    extras.prepare = () => {
      if (this.autostart) this.#setCountdown(this.waitTime);
      this.autostart = false;
    };
  }

  get waitTime(): number {
    return this.#waitTime;
  }

  set waitTime(seconds: number) {
    if (!isWaitTime(seconds)) {
      throw misuse(
        stateOf(this),
        `waitTime must be more than 0, not ${typeof seconds === 'number' ? seconds : `a value of the type ${typeof seconds}`}.`,
      );
    }
    this.#waitTime = seconds;
    wake(stateOf(this));
  }

  /** 0 when stopped. */
  get timeLeft(): number {
    return Math.max(this.countdown ?? 0, 0);
  }

  /** Starts the count again. A positive `seconds` becomes `waitTime`. */
  start(seconds = -1): void {
    if (!this.isInsideTree()) {
      throw misuse(stateOf(this), 'a timer can start only inside the tree. Add it first, or set autostart.');
    }
    if (seconds > 0) this.waitTime = seconds;
    this.#setCountdown(this.waitTime);
  }

  stop(): void {
    this.#setCountdown(null);
    this.autostart = false;
  }

  isStopped(): boolean {
    return this.countdown === null;
  }

  #setCountdown(countdown: number | null): void {
    const state = stateOf(this);
    const core = state.tree;
    if (core?.inProcessPass && !core.timersAtPassStart.has(state)) {
      core.timersAtPassStart.set(state, this.countdown !== null);
    }
    this.countdown = countdown;
    wake(state);
  }

  #tick(delta: number): void {
    if (this.countdown === null || this.paused) return;
    // A timer that this very pass started has not waited for `delta`.
    const state = stateOf(this);
    if (state.tree!.timersAtPassStart.get(state) === false) return;
    this.countdown -= delta;
    wake(state);
    if (this.countdown >= 0) return;
    if (this.oneShot) this.stop();
    else this.countdown += this.waitTime;
    this.timeout.emit();
  }
}
