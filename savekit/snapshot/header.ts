export type JsonValue =
  | null
  | boolean
  | number
  | string
  | readonly JsonValue[]
  | { readonly [key: string]: JsonValue };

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
