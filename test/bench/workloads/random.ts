/** The benchmark's own generator, so that a change to the engine's never changes a workload. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  /** From 0 up to 1. All 53 bits are random, as in a position that physics has worked on. */
  float(): number {
    return ((this.#word() >>> 5) * 2 ** 26 + (this.#word() >>> 6)) / 2 ** 53;
  }

  between(low: number, high: number): number {
    return low + this.float() * (high - low);
  }

  below(limit: number): number {
    return Math.floor(this.float() * limit);
  }

  chance(share: number): boolean {
    return this.float() < share;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!;
  }

  #word(): number {
    let bits = (this.#state = (this.#state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return bits ^ (bits >>> 16);
  }
}
