import { SaveError } from '../errors.ts';
import type { SaveHeader } from '../snapshot/header.ts';
import type { Limits } from '../snapshot/limits.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { Format } from './format.ts';

/** The formats that one manager reads, and the one that it writes, under its limits. */
export class FormatSet {
  readonly writes: Format;
  readonly reads: readonly Format[];
  readonly limits: Limits;

  constructor(writes: Format, reads: readonly Format[], limits: Limits) {
    this.writes = writes;
    this.reads = reads;
    this.limits = limits;
  }

  /** The format of a save, from its first bytes. */
  formatOf(head: Uint8Array): Format {
    if (head.length === 0) throw new SaveError('corrupt', 'The save is empty.');
    const format = this.reads.find((each) => each.recognizes(head));
    if (format) return format;
    throw new SaveError(
      'unknown-format',
      'This is not a save, or not in a format that this manager reads. Further formats go in alsoReads.',
    );
  }

  checkSize(size: number): void {
    if (size <= this.limits.bytes) return;
    throw new SaveError('too-large', `The save has ${size} bytes, but limits.bytes is ${this.limits.bytes}.`);
  }

  encode(snapshot: Snapshot): Uint8Array {
    const bytes = this.writes.encode(snapshot, this.limits);
    this.checkSize(bytes.length);
    return bytes;
  }

  decode(bytes: Uint8Array): Snapshot {
    this.checkSize(bytes.length);
    return this.formatOf(bytes).decode(bytes, this.limits);
  }

  /** Like `encode`, but leaves the frame loop running. */
  async encodeInBackground(snapshot: Snapshot): Promise<Uint8Array> {
    return this.encode(snapshot);
  }

  /** Throws unless the bytes are a whole save. It needs none of the game's classes. */
  async verify(bytes: Uint8Array): Promise<void> {
    this.checkSize(bytes.length);
    const format = this.formatOf(bytes);
    if (format.verify) format.verify(bytes, this.limits);
    else format.decode(bytes, this.limits);
  }

  /** The header of a save of `size` bytes. Undefined means that `head` is too short: read more. */
  readHeader(head: Uint8Array, size: number): SaveHeader | undefined {
    this.checkSize(size);
    return (
      this.formatOf(head).readHeader?.(head) ?? (head.length < size ? undefined : this.decode(head).header)
    );
  }
}
