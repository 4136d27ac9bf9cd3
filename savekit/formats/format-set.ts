import { SaveError } from '../errors.ts';
import type { SaveHeader } from '../snapshot/header.ts';
import type { Limits } from '../snapshot/limits.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { checkByteCount } from '../snapshot/verify.ts';
import { decodeInBackground, encodeInBackground, type Format, verifyWith } from './format.ts';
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

  /** The format of a save, from its first bytes. */
  formatOf(head: Uint8Array): Format {
    if (head.length === 0) throw new SaveError('corrupt', 'The save is empty.');
    const format =
      this.reads.find((each) => each.recognizes?.(head)) ?? this.reads.find((each) => !each.recognizes);
    if (format) return format;
    throw new SaveError(
      'unknown-format',
      'This is not a save, or not in a format that this manager reads. Further formats go in alsoReads.',
    );
  }

  checkSize(size: number): void {
    checkByteCount(size, this.limits);
  }

  encode(snapshot: Snapshot): Uint8Array {
    const bytes = this.writes.encode(snapshot, this.limits);
    this.checkSize(bytes.length);
    return bytes;
  }

  decode(bytes: Uint8Array): Snapshot {
    if (!(bytes instanceof Uint8Array))
      throw new TypeError(
        'A save must be a Uint8Array. Wrap an ArrayBuffer in one, and pass text through a TextEncoder.',
      );
    this.checkSize(bytes.length);
    return this.formatOf(bytes).decode(bytes, this.limits);
  }

  /** Like `encode`, but leaves the frame loop running. */
  async encodeInBackground(snapshot: Snapshot): Promise<Uint8Array> {
    const { writes, limits } = this;
    const bytes = await encodeInBackground(writes, snapshot, limits);
    this.checkSize(bytes.length);
    return bytes;
  }

  async decodeInBackground(bytes: Uint8Array, onProgress?: (fraction: number) => void): Promise<Snapshot> {
    this.checkSize(bytes.length);
    return decodeInBackground(this.formatOf(bytes), bytes, this.limits, onProgress);
  }

  /** Throws unless the bytes are a whole save. It needs none of the game's classes. */
  async verify(bytes: Uint8Array): Promise<void> {
    this.checkSize(bytes.length);
    await verifyWith(this.formatOf(bytes), bytes, this.limits);
  }

  /** The header of a save of `size` bytes. Undefined means that `head` is too short: read more. */
  readHeader(head: Uint8Array, size: number): SaveHeader | undefined {
    this.checkSize(size);
    return (
      this.formatOf(head).readHeader?.(head) ?? (head.length < size ? undefined : this.decode(head).header)
    );
  }
}
