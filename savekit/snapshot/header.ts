export type JsonValue =
  | null
  | boolean
  | number
  | string
  | readonly JsonValue[]
  | { readonly [key: string]: JsonValue };

/** How deep `meta` may nest. Whatever copies or prints it goes by recursion. */
export const MAX_META_DEPTH = 64;

/** A writer, and the number of its last write that a save descends from. */
export type Counter = readonly [writer: string, count: number];

/** Where a slot's save comes from. */
export interface Lineage {
  /** The same in all saves that go back to one new game. */
  readonly playthrough: string;
  /** What "newest first" goes by: the date, or more if the clock was behind an earlier save. */
  readonly order: number;
  /** The save's own writer first. A writer is one manager in one slot, so no copy of a device can pass for it. */
  readonly counters: readonly Counter[];
  /** The CRC-32 of all but the header. A format works it out as it writes. */
  readonly hash?: number;
}

/** What a save says about itself. Formats put it first, so that a list of slots reads little. */
export interface SaveHeader {
  /** Milliseconds since 1970. */
  savedAt: number;
  /** When the slot was first written, in milliseconds since 1970. */
  createdAt: number;
  /** Seconds of game time. */
  playTime: number;
  gameVersion: string;
  /** Only a slot's save has one, so that equal worlds in memory are equal bytes. */
  lineage?: Lineage | undefined;
  meta: JsonValue | undefined;
  thumbnail: Uint8Array | undefined;
}
