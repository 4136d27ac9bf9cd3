import { now } from '../../storage/time.ts';
import { Refusal } from './refusal.ts';

/** An allowance that fills up again within a minute. */
export class Rate {
  readonly #perMinute: number;
  readonly #what: string;
  #used = 0;
  #time = now();

  constructor(perMinute: number, what: string) {
    this.#perMinute = perMinute;
    this.#what = what;
  }

  /** Refuses if too little is left. More than a minute's worth passes when nothing has been used. */
  check(amount: number): void {
    if (this.#perMinute === Infinity) return;
    const time = now();
    const perSecond = this.#perMinute / 60;
    this.#used = Math.max(0, this.#used - (time - this.#time) * perSecond);
    this.#time = time;
    const excess = this.#used + Math.min(amount, this.#perMinute) - this.#perMinute;
    if (excess <= 0) return;
    const seconds = Math.ceil(excess / perSecond);
    throw new Refusal(
      429,
      'unavailable',
      `The server allows a player ${this.#perMinute} ${this.#what} a minute. Try again shortly.`,
      { 'retry-after': String(seconds) },
    );
  }

  use(amount: number): void {
    this.#used += amount;
  }

  take(amount: number): void {
    this.check(amount);
    this.use(amount);
  }
}
