import type { SaveHeader } from '../snapshot/header.ts';
import type { Limits } from '../snapshot/limits.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';

/** Turns a snapshot into bytes and back. Every failure is a `SaveError`. */
export interface Format {
  /** With its dot. */
  readonly extension: string;
  /** Whether it keeps players from reading and editing saves. A manager then refuses plain JSON. */
  readonly isSealed?: boolean;
  /** Whether bytes that start like this are of this format, whole or not. */
  recognizes(head: Uint8Array): boolean;
  encode(snapshot: Snapshot, limits: Limits): Uint8Array;
  decode(bytes: Uint8Array, limits: Limits): Snapshot;
  /** Reads the header from the first bytes of a save. Undefined means that it needs more of them. */
  readHeader?(head: Uint8Array): SaveHeader | undefined;
  /** Throws `corrupt` for damaged bytes. Without it, a manager decodes them to find out. */
  verify?(bytes: Uint8Array, limits: Limits): void;
}
