import { MAX_DIGITS, numberStart } from './names.ts';
import { NumberSet } from './number-set.ts';

/**
 * Finds the lowest free numbered name among siblings (`A2`, `A3`) without trying each in turn. The
 * answer depends only on the names in use, so a loaded game names new nodes as the original would.
 */
export class NameNumbers {
  /** The numbers seen to be taken, by stem and then by count of digits: `A02` is not `A2`. */
  readonly #taken = new Map<string, (NumberSet | undefined)[]>();

  next(wanted: string, isTaken: (name: string) => boolean): string {
    const start = numberStart(wanted);
    const stem = wanted.slice(0, start);
    let digits = Math.max(wanted.length - start, 1);
    let number = start === wanted.length ? 2 : Number(wanted.slice(start)) + 1;
    let limit = 10 ** digits;
    let sets = this.#taken.get(stem);
    for (;;) {
      number = sets?.[digits]?.nextGap(number) ?? number;
      if (number === limit) {
        digits++;
        limit *= 10;
        continue;
      }
      const name = stem + String(number).padStart(digits, '0');
      if (!isTaken(name)) return name;
      // `release` would read a longer number as part of the stem.
      if (digits <= MAX_DIGITS) {
        if (!sets) this.#taken.set(stem, (sets = []));
        (sets[digits] ??= new NumberSet()).add(number);
      }
      number++;
    }
  }

  release(name: string): void {
    const start = numberStart(name);
    const stem = name.slice(0, start);
    const sets = this.#taken.get(stem);
    const numbers = sets?.[name.length - start];
    if (!sets || !numbers) return;
    numbers.delete(Number(name.slice(start)));
    if (numbers.isEmpty && sets.every((set) => !set || set.isEmpty)) this.#taken.delete(stem);
  }
}
