import { SaveError } from '../errors.ts';
import type { SaveHeader } from '../snapshot/header.ts';
import type { Limits } from '../snapshot/limits.ts';
import { outOfMemory } from '../snapshot/memory-budget.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { isBytes } from '../snapshot/typed-arrays.ts';
import { checkByteCount, checkNodeCount, countNodes } from '../snapshot/verify.ts';
import {
  decodeInBackground,
  type Doubt,
  doubtOf,
  encodeInBackground,
  type Format,
  SURE,
  verifyWith,
} from './format.ts';
import { jsonFormat } from './json/json-format.ts';

const MAX_EARLIER_FORMATS = 32;

/** The formats that one manager reads, and the one that it writes, under its limits. */
export class FormatSet {
  readonly writes: Format;
  readonly reads: readonly Format[];
  readonly limits: Limits;
  #alsoReads: readonly Format[] = [];

  constructor(writes: Format, reads: readonly Format[], limits: Limits) {
    this.writes = writes;
    this.reads = reads;
    this.limits = limits;
  }

  /** Plain JSON is read as well, unless saves are sealed: it would be a way round the seal. */
  static of(
    writes: Format,
    alsoReads: readonly Format[],
    limits: Limits,
    earlier: readonly Format[] = [],
  ): FormatSet {
    const open = [...earlier, jsonFormat()].filter((format) => format.isSealed || !writes.isSealed);
    const set = new FormatSet(writes, [...new Set([writes, ...alsoReads, ...open])], limits);
    set.#alsoReads = alsoReads;
    return set;
  }

  /** The same, but writing another format. What this one wrote can still be read. */
  writing(format: Format): FormatSet {
    return FormatSet.of(format, this.#alsoReads, this.limits, this.reads.slice(0, MAX_EARLIER_FORMATS));
  }

  checkSize(size: number): void {
    checkByteCount(size, this.limits);
  }

  encode(snapshot: Snapshot): Uint8Array {
    return this.#checked(this.writes.encode(snapshot, this.limits), snapshot);
  }

  decode(bytes: Uint8Array): Snapshot {
    if (!isBytes(bytes))
      throw new TypeError(
        'A save must be a Uint8Array. Wrap an ArrayBuffer in one, and pass text through a TextEncoder.',
      );
    this.checkSize(bytes.length);
    return this.#read(bytes, (format) => format.decode(bytes, this.limits));
  }

  /** Like `encode`, but leaves the frame loop running. */
  async encodeInBackground(snapshot: Snapshot): Promise<Uint8Array> {
    return this.#checked(await encodeInBackground(this.writes, snapshot, this.limits), snapshot);
  }

  decodeInBackground(bytes: Uint8Array, onProgress?: (fraction: number) => void): Promise<Snapshot> {
    return this.#readInBackground(bytes, (format) =>
      decodeInBackground(format, bytes, this.limits, onProgress),
    );
  }

  /** Throws unless the bytes are a whole save. It needs none of the game's classes. An edited save gives its header. */
  verify(bytes: Uint8Array): Promise<SaveHeader | void> {
    return this.#readInBackground(bytes, (format) => verifyWith(format, bytes, this.limits));
  }

  /** The header of a save of `size` bytes. Undefined means that `head` is too short: read more. */
  readHeader(head: Uint8Array, size: number): SaveHeader | undefined {
    this.checkSize(size);
    return this.#read(
      head,
      (format) =>
        format.readHeader?.(head) ??
        (head.length < size ? undefined : format.decode(head, this.limits).header),
    );
  }

  /** The format that a sound save is of. */
  formatOf(bytes: Uint8Array): Format {
    return this.#read(
      bytes,
      (format) => (format.readHeader?.(bytes) ?? format.decode(bytes, this.limits)) && format,
    );
  }

  /** Writing has decoded the levels that came from JSON, so only now are all nodes counted. */
  #checked(bytes: Uint8Array, snapshot: Snapshot): Uint8Array {
    checkNodeCount(countNodes(snapshot), this.limits);
    this.checkSize(bytes.length);
    return bytes;
  }

  /** The formats to try on a save: one that is sure of its first bytes, or else all that it may be of. */
  #candidates(head: Uint8Array): Format[] {
    if (head.length === 0) throw new SaveError('corrupt', 'The save is empty.');
    const doubtful: [Format, Doubt][] = [];
    for (const format of this.reads) {
      if (format.recognizes && !format.recognizes(head)) continue;
      const doubt = doubtOf(format, head);
      if (doubt === SURE) return [format];
      doubtful.push([format, doubt]);
    }
    if (doubtful.length > 0) return doubtful.sort((a, b) => a[1] - b[1]).map(([format]) => format);
    throw new SaveError(
      'unknown-format',
      'This is not a save, or not in a format that this manager reads. Further formats go in alsoReads.',
    );
  }

  /** If no candidate reads the save, the likeliest one says why. */
  #read<T>(head: Uint8Array, read: (format: Format) => T): T {
    const failures: SaveError[] = [];
    for (const format of this.#candidates(head)) {
      try {
        return read(format);
      } catch (error) {
        failures.push(asMismatch(error));
      }
    }
    throw failures[0];
  }

  async #readInBackground<T>(bytes: Uint8Array, read: (format: Format) => Promise<T>): Promise<T> {
    this.checkSize(bytes.length);
    // Each further password costs a key, so this stops where `candidates` will.
    for (const format of this.reads) {
      if (!format.prepare) continue;
      await format.prepare(bytes);
      if (format.recognizes?.(bytes)) break;
    }
    const failures: SaveError[] = [];
    for (const format of this.#candidates(bytes)) {
      try {
        return await read(format);
      } catch (error) {
        failures.push(asMismatch(error));
      }
    }
    throw failures[0];
  }
}

/** Throws any failure but one that a save of another format could cause. */
function asMismatch(error: unknown): SaveError {
  if (error instanceof SaveError && (error.code === 'corrupt' || error.code === 'unknown-format'))
    return error;
  // These are an engine's ways to refuse an allocation. Firefox throws a string.
  throw error instanceof RangeError || error === 'out of memory' ? outOfMemory(error) : error;
}
