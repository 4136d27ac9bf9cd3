import type { RandomState } from '../base/tree-terms.ts';

export type { RandomState };

/** A seeded generator (sfc32) whose whole state can be read and written. */
export class Random {
  readonly #words = new Uint32Array(4);

  constructor(seed: number) {
    this.seed(seed);
  }

  get state(): RandomState {
    return [...this.#words] as [number, number, number, number];
  }

  set state(state: RandomState) {
    this.#words.set(state);
  }

  /** Starts the sequence that belongs to `seed`, which can be any number. */
  seed(seed: number): void {
    const bits = new DataView(new ArrayBuffer(8));
    bits.setFloat64(0, seed);
    this.#words.set([0x9e3779b9, bits.getUint32(0), bits.getUint32(4), 1]);
    // Similar seeds give similar first words.
    for (let i = 0; i < 16; i++) this.#nextWord();
  }

  /** A number from 0 up to, but not including, 1. */
  next(): number {
    return ((this.#nextWord() >>> 5) * 2 ** 26 + (this.#nextWord() >>> 6)) / 2 ** 53;
  }

  #nextWord(): number {
    const words = this.#words;
    const b = words[1]!;
    const c = words[2]!;
    const result = (words[0]! + b + words[3]!) >>> 0;
    words[0] = b ^ (b >>> 9);
    words[1] = c + (c << 3);
    words[2] = ((c << 21) | (c >>> 11)) + result;
    words[3]!++;
    return result;
  }
}
