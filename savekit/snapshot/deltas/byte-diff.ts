import type { RunWriter } from './runs.ts';
import type { Medium } from './version.ts';

/** A copy of fewer bytes saves nothing. */
const MIN_COPY = 8;
/** So many equal bytes show that two places belong together. */
const WINDOW = 64;
/** After so many bytes without such a match, the content is taken to have moved. */
const PATIENCE = 4 * WINDOW;
const MAX_LANDMARKS = 1 << 15;
const FACTOR = 0x01000193;
/** What the first byte of a window counts for in its hash. */
const FIRST_WEIGHT = Array.from({ length: WINDOW - 1 }).reduce<number>((n) => Math.imul(n, FACTOR), 1);

export const BYTES: Medium<Uint8Array> = {
  itemSize: 1,
  make: (length) => new Uint8Array(length),
  copy(target, at, source, from, length) {
    if (length > 64) target.set(source.subarray(from, from + length), at);
    else for (let i = 0; i < length; i++) target[at + i] = source[from + i]!;
  },
  diff: (target, source, runs, limit) => new ByteDiff(target, source, runs).run(limit),
};

export function areSameBytes(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && matchLength(viewOf(a), 0, viewOf(b), 0) === a.length;
}

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

function matchLength(a: DataView, at: number, b: DataView, from: number, most = Infinity): number {
  const limit = Math.min(a.byteLength - at, b.byteLength - from, most) | 0;
  let length = 0;
  while (length + 4 <= limit && a.getInt32(at + length, true) === b.getInt32(from + length, true))
    length += 4;
  while (length < limit && a.getUint8(at + length) === b.getUint8(from + length)) length++;
  return length;
}

function hashAt(bytes: Uint8Array, at: number): number {
  let hash = 0;
  for (let i = 0; i < WINDOW; i++) hash = (Math.imul(hash, FACTOR) + bytes[at + i]!) | 0;
  return hash;
}

/**
 * Goes through both side by side. Where something has been inserted or removed, it finds its place again by a
 * landmark: a window of the source whose hash it has noted.
 */
class ByteDiff {
  readonly #target: Uint8Array;
  readonly #source: Uint8Array;
  readonly #targetView: DataView;
  readonly #sourceView: DataView;
  readonly #runs: RunWriter;
  /** The distance between landmarks. */
  readonly #stride: number;
  /** By hash: a landmark's position plus 1. */
  #landmarks: Int32Array | undefined;
  /** What to add to a position in the target to get that in the source: now, and from the next anchor on. */
  #shift = 0;
  #nextShift = 0;

  constructor(target: Uint8Array, source: Uint8Array, runs: RunWriter) {
    this.#target = target;
    this.#source = source;
    this.#targetView = viewOf(target);
    this.#sourceView = viewOf(source);
    this.#runs = runs;
    this.#stride = Math.max(WINDOW, Math.ceil(source.length / MAX_LANDMARKS));
  }

  run(limit: number): void {
    const runs = this.#runs;
    const { length } = this.#target;
    for (let at = 0; at < length && runs.literalCount + runs.size <= limit;) {
      const anchor = this.#findAnchor(at);
      this.#copyShortMatches(at, anchor, limit);
      if (anchor === length) return;
      const from = anchor + (this.#shift = this.#nextShift);
      runs.copy(anchor, from, matchLength(this.#targetView, anchor, this.#sourceView, from));
      at = runs.end;
    }
  }

  /** Where the next long match starts, or else the target's length. */
  #findAnchor(start: number): number {
    const { length } = this.#target;
    for (let at = start, end; at < length; at = end + ((end - start) >> 2)) {
      // It leaps ahead further each time, so that content which is all new costs little.
      end = Math.min(at + PATIENCE + this.#stride, length);
      let found = this.#findBeside(at, end);
      // A window that begins before the difference still tells it from the repeated bytes around it.
      if (found < 0) found = this.#findMoved(Math.max(at - WINDOW + 1, 0), end);
      if (found < 0) continue;
      const shift = this.#nextShift;
      while (found > start && this.#target[found - 1] === this.#source[found - 1 + shift]) found--;
      return Math.max(found, start);
    }
    return length;
  }

  #findBeside(at: number, end: number): number {
    const shift = (this.#nextShift = this.#shift);
    for (; at < end; at += 4) {
      const length = matchLength(this.#targetView, at, this.#sourceView, at + shift, WINDOW);
      if (length === WINDOW) return at;
      at += length;
    }
    return -1;
  }

  #findMoved(at: number, end: number): number {
    const target = this.#target;
    const landmarks = (this.#landmarks ??= this.#noteLandmarks());
    const spare = Math.clz32(landmarks.length - 1);
    end = Math.min(end, target.length - WINDOW);
    for (let hash = at < end ? hashAt(target, at) : 0; at < end; at++) {
      const from = landmarks[Math.imul(hash, 0x9e3779b1) >>> spare]! - 1;
      if (from >= 0 && matchLength(this.#targetView, at, this.#sourceView, from, WINDOW) === WINDOW) {
        this.#nextShift = from - at;
        return at;
      }
      hash = (Math.imul(hash - Math.imul(target[at]!, FIRST_WEIGHT), FACTOR) + target[at + WINDOW]!) | 0;
    }
    return -1;
  }

  #noteLandmarks(): Int32Array {
    const source = this.#source;
    const spare = Math.clz32((source.length / this.#stride + 1) * 4);
    const landmarks = new Int32Array(2 ** (32 - spare));
    for (let from = 0; from + WINDOW <= source.length; from += this.#stride)
      landmarks[Math.imul(hashAt(source, from), 0x9e3779b1) >>> spare] ||= from + 1;
    return landmarks;
  }

  /** Between two anchors, values that have changed can stand close to others that have not. */
  #copyShortMatches(at: number, end: number, limit: number): void {
    const runs = this.#runs;
    const shift = this.#shift;
    while (at < end && at - runs.end + runs.literalCount + runs.size <= limit + MIN_COPY) {
      const length = matchLength(this.#targetView, at, this.#sourceView, at + shift, end - at);
      if (length >= MIN_COPY || length === end - at) runs.copy(at, at + shift, length);
      at += length + 1 + ((at - Math.min(runs.end, at)) >> 7);
    }
  }
}
