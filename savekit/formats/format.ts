import { pendingOf } from '../snapshot/assembly/pending-records.ts';
import type { SaveHeader } from '../snapshot/header.ts';
import type { Limits } from '../snapshot/limits.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { runAtOnce, runInSlices, type Steps } from './steps.ts';

/** Turns a snapshot into bytes and back. Every failure is a `SaveError`. */
export interface Format {
  /** With its dot. */
  extension: string;
  /** Whether it keeps players from reading and editing saves. A manager then refuses plain JSON. */
  readonly isSealed?: boolean;
  /** Whether bytes that start like this are of this format. Without it, it is tried on what no other claims. */
  recognizes?(head: Uint8Array): boolean;
  /** @internal How likely `recognizes` is to be wrong about these bytes. */
  doubt?(head: Uint8Array): Doubt;
  /** @internal Does between frames what would otherwise block the reading of these bytes. */
  prepare?(head: Uint8Array): Promise<void>;
  encode(snapshot: Snapshot, limits: Limits): Uint8Array;
  decode(bytes: Uint8Array, limits: Limits): Snapshot;
  /** The same as `encode` and `decode`, leaving the frame loop running. */
  encodeInBackground?(snapshot: Snapshot, limits: Limits): Promise<Uint8Array>;
  decodeInBackground?(
    bytes: Uint8Array,
    limits: Limits,
    onProgress: (fraction: number) => void,
  ): Promise<Snapshot>;
  /** Reads the header from the first bytes of a save. Undefined means that it needs more of them. */
  readHeader?(head: Uint8Array): SaveHeader | undefined;
  /**
   * Throws `corrupt` for damaged bytes. Without it, a manager decodes them to find out. Only for a save that
   * has been edited does it give a header: the one that `decode` would.
   */
  verify?(bytes: Uint8Array, limits: Limits): Promise<SaveHeader | void>;
}

/** The bytes have the format's own mark. */
export const SURE = 0;
/** The format cannot tell its files from others. */
const BLIND = 1;
/** The bytes only look like the format's, as a custom format's text may look like JSON. */
export const GUESS = 2;
export type Doubt = typeof SURE | typeof BLIND | typeof GUESS;

export function doubtOf(format: Format, head: Uint8Array): Doubt {
  return format.doubt?.(head) ?? (format.recognizes ? SURE : BLIND);
}

export interface FormatOptions {
  /** Of its files, with the dot. */
  extension?: string;
}

export function checkExtension(extension: string): string {
  if (/^(\.[\w-]{1,16}){1,2}$/.test(extension)) return extension;
  throw new TypeError(
    `An extension is a dot and up to 16 letters or digits, such as ".sav", not "${extension}".`,
  );
}

export async function encodeInBackground(
  format: Format,
  snapshot: Snapshot,
  limits: Limits,
): Promise<Uint8Array> {
  const pending = pendingOf(snapshot.records);
  if (pending) await runInSlices(pending.steps);
  return format.encodeInBackground?.(snapshot, limits) ?? format.encode(snapshot, limits);
}

export async function decodeInBackground(
  format: Format,
  bytes: Uint8Array,
  limits: Limits,
  onProgress: (fraction: number) => void = () => {},
): Promise<Snapshot> {
  return format.decodeInBackground?.(bytes, limits, onProgress) ?? format.decode(bytes, limits);
}

export async function verifyWith(
  format: Format,
  bytes: Uint8Array,
  limits: Limits,
): Promise<SaveHeader | void> {
  return format.verify?.(bytes, limits) ?? editedHeader(await decodeInBackground(format, bytes, limits));
}

export function editedHeader({ edited, header }: Snapshot): SaveHeader | undefined {
  return edited ? header : undefined;
}

/** A format whose work can pause, so that one piece of code serves both ways of running it. */
export function formatFromSteps(
  extension: string,
  write: (snapshot: Snapshot, limits: Limits) => Steps<Uint8Array>,
  read: (bytes: Uint8Array, limits: Limits) => Steps<Snapshot>,
): Format {
  return {
    extension: checkExtension(extension),
    encode: (snapshot, limits) => runAtOnce(write(snapshot, limits)),
    decode: (bytes, limits) => runAtOnce(read(bytes, limits)),
    encodeInBackground: (snapshot, limits) => runInSlices(write(snapshot, limits)),
    decodeInBackground: (bytes, limits, onProgress) => runInSlices(read(bytes, limits), onProgress),
  };
}
