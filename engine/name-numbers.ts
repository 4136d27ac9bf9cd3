import { numberStart } from './names.ts';

const MAX_TRACKED_NUMBER = 1 << 24;

/** The numbers known to be in use after one stem. Every number from 2 up to `lowestFree` is. */
interface Stem {
  used: boolean[];
  lowestFree: number;
}

/**
 * Finds the lowest free numbered name among siblings (`A2`, `A3`) without trying each in turn. The
 * answer depends only on the names in use, so a loaded game names new nodes as the original would.
 */
export class NameNumbers {
  readonly #stems = new Map<string, Stem>();

  next(wanted: string, isTaken: (name: string) => boolean): string {
    const start = numberStart(wanted);
    const stem = wanted.slice(0, start);
    const width = wanted.length - start;
    let number = width === 0 ? 2 : Number(wanted.slice(start)) + 1;

    // Zero-padded and very large numbers are not tracked.
    while (number < 2 || number >= MAX_TRACKED_NUMBER || String(number).length < width) {
      const name = stem + String(number++).padStart(width, '0');
      if (!isTaken(name)) return name;
    }

    let known = this.#stems.get(stem);
    if (!known) this.#stems.set(stem, (known = { used: [true, true], lowestFree: 2 }));
    const fromLowest = number <= known.lowestFree;
    for (number = Math.max(number, known.lowestFree); ; number++) {
      if (known.used[number]) continue;
      const name = stem + number;
      if (!isTaken(name)) {
        if (fromLowest) known.lowestFree = number;
        return name;
      }
      known.used[number] = true;
    }
  }

  release(name: string): void {
    const start = numberStart(name);
    const known = this.#stems.get(name.slice(0, start));
    const number = Number(name.slice(start));
    if (!known?.used[number] || number < 2) return;
    known.used[number] = false;
    known.lowestFree = Math.min(known.lowestFree, number);
  }
}
