import { ByteInput, ByteOutput } from '../bytes.ts';

/**
 * Writes how to make a target from a source. The target is a row of runs, each copied from the source or else
 * taken from the delta's own items, its literals.
 */
export class RunWriter {
  /** Where in the target the last copy ended. */
  end = 0;
  literalCount = 0;
  /** How many items both start with. */
  commonStart = 0;
  #sourceEnd = 0;
  readonly #out = new ByteOutput(0);

  get size(): number {
    return this.#out.at;
  }

  /** All between the last copy and this one is literal. The last copy must reach the target's end, and may be empty. */
  copy(at: number, from: number, length: number): void {
    const out = this.#out;
    const skipped = at - this.end;
    const shift = from - this.#sourceEnd - skipped;
    out.reserve(0);
    out.uint(skipped * 2 + Number(shift !== 0));
    if (shift !== 0) out.int(shift);
    out.uint(length);
    if (at === 0 && from === 0) this.commonStart = length;
    this.literalCount += skipped;
    this.end = at + length;
    this.#sourceEnd = from + length;
  }

  finish(): Uint8Array {
    return this.#out.bytes.slice(0, this.#out.at);
  }
}

/** Two numbers for each run: where it starts in the source, or `~` where it starts among the literals; and its length. */
export type Runs = Int32Array;

/** Reads what a `RunWriter` wrote. Its literals count from `firstLiteral`. */
export function unpack(packed: Uint8Array, firstLiteral = 0): Runs {
  const input = new ByteInput(packed);
  const runs = new Int32Array(packed.length * 2);
  let size = 0;
  for (let from = 0, literal = firstLiteral; input.at < packed.length; size += 4) {
    const head = input.uint();
    runs[size] = ~literal;
    literal += runs[size + 1] = head >>> 1;
    runs[size + 2] = from += (head >>> 1) + (head & 1 ? input.int() : 0);
    from += runs[size + 3] = input.uint();
  }
  return runs.subarray(0, size);
}

/** The runs that do in one step what these do one after another. Pairing them up keeps that near linear. */
export function compose(steps: readonly Runs[]): Runs {
  if (steps.length === 1) return steps[0]!;
  const half = steps.length >> 1;
  return composeTwo(compose(steps.slice(0, half)), compose(steps.slice(half)));
}

function composeTwo(first: Runs, second: Runs): Runs {
  const starts = new Int32Array(first.length / 2 + 1);
  for (let run = 0; run * 2 < first.length; run++) starts[run + 1] = starts[run]! + first[run * 2 + 1]!;
  let runs = new Int32Array(first.length + second.length * 2);
  let size = 0;
  const add = (from: number, length: number): void => {
    if (size === runs.length) {
      const full = runs;
      (runs = new Int32Array(size * 2)).set(full);
    }
    runs[size++] = from;
    runs[size++] = length;
  };
  for (let i = 0, run = 0; i < second.length; i += 2) {
    let from = second[i]!;
    const end = from + second[i + 1]!;
    if (from === end) continue;
    if (from < 0) {
      add(from, end - from);
      continue;
    }
    if (from < starts[run]! || from >= starts[run + 1]!) run = runAt(starts, from);
    for (; ; run++) {
      const source = first[run * 2]!;
      const offset = from - starts[run]!;
      const length = Math.min(end, starts[run + 1]!) - from;
      if (length > 0) add(source < 0 ? source - offset : source + offset, length);
      if ((from += length) === end) break;
    }
  }
  return runs.subarray(0, size);
}

/** The last run that starts at or before a position. */
function runAt(starts: Int32Array, position: number): number {
  let low = 0;
  for (let high = starts.length - 1; high - low > 1;) {
    const middle = (low + high) >> 1;
    if (starts[middle]! <= position) low = middle;
    else high = middle;
  }
  return low;
}
