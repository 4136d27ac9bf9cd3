import { MAX_SHARED_TEXT } from '../value-output.ts';

/** Stands at a position that no value uses. */
const VACANT = '\0vacant';

/** Gives strings the positions that they had in earlier records. Otherwise one new word would change every later code. */
export class StringPlaces {
  readonly #length: number;
  readonly #positions = new Map<string, number>();
  /** The positions that were vacant, and those of long texts, each with the lowest last. */
  readonly #vacant: number[] = [];
  readonly #long: number[] = [];

  constructor(earlier: readonly string[]) {
    for (let position = earlier.length; position-- > 0;) {
      const text = earlier[position]!;
      if (text === VACANT) this.#vacant.push(position);
      else if (text.length > MAX_SHARED_TEXT) this.#long.push(position);
      else this.#positions.set(text, position);
    }
    this.#length = earlier.length;
    // A table that has mostly emptied starts again.
    if (this.#vacant.length < earlier.length * 0.75) return;
    this.#length = this.#vacant.length = this.#long.length = 0;
    this.#positions.clear();
  }

  place(text: string, strings: string[]): number {
    while (strings.length < this.#length) strings.push(VACANT);
    const earlier = text.length > MAX_SHARED_TEXT ? this.#long.pop() : this.#positions.get(text);
    const position = earlier ?? this.#vacant.pop() ?? strings.length;
    strings[position] = text;
    return position;
  }
}
