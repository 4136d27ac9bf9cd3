export type JsonValue =
  | null
  | boolean
  | number
  | string
  | readonly JsonValue[]
  | { readonly [key: string]: JsonValue };

/** How deep `meta` may nest. Whatever copies or prints it goes by recursion. */
export const MAX_META_DEPTH = 64;

/** What a save says about itself. Formats put it first, so that a list of slots reads little. */
export interface SaveHeader {
  /** Milliseconds since 1970. */
  savedAt: number;
  /** When the slot was first written, in milliseconds since 1970. */
  createdAt: number;
  /** Seconds of game time. */
  playTime: number;
  gameVersion: string;
  meta: JsonValue | undefined;
  thumbnail: Uint8Array | undefined;
}
