const WIDTH = 32;
const FULL = -1;

/** A sparse set of whole numbers that finds the next gap without visiting the members before it. */
export class NumberSet {
  /** A bit for each number, in words of 32. */
  readonly #words = new Map<number, number>();
  /** The positions of the words that have no gap. */
  #fullWords: NumberSet | null = null;

  get isEmpty(): boolean {
    return this.#words.size === 0;
  }

  add(number: number): void {
    const at = Math.floor(number / WIDTH);
    const word = (this.#words.get(at) ?? 0) | (1 << (number % WIDTH));
    this.#words.set(at, word);
    if (word === FULL) (this.#fullWords ??= new NumberSet()).add(at);
  }

  delete(number: number): void {
    const at = Math.floor(number / WIDTH);
    const before = this.#words.get(at) ?? 0;
    const word = before & ~(1 << (number % WIDTH));
    if (word === 0) this.#words.delete(at);
    else this.#words.set(at, word);
    if (before === FULL) this.#fullWords!.delete(at);
  }

  /** The lowest number, `from` or above, that is not in the set. */
  nextGap(from: number): number {
    let at = Math.floor(from / WIDTH);
    let gaps = ~(this.#words.get(at) ?? 0) & (FULL << (from % WIDTH));
    if (gaps === 0) {
      at = this.#fullWords ? this.#fullWords.nextGap(at + 1) : at + 1;
      gaps = ~(this.#words.get(at) ?? 0);
    }
    return at * WIDTH + (WIDTH - 1 - Math.clz32(gaps & -gaps));
  }
}
