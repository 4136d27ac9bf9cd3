import { SaveError } from '../errors.ts';
import type { Limits } from '../snapshot/limits.ts';
import { checkByteCount } from '../snapshot/verify.ts';
import {
  checkExtension,
  decodeInBackground,
  doubtOf,
  encodeInBackground,
  type Format,
  verifyWith,
} from './format.ts';

/** How much `peek` need unpack. A start is read for its header, which is never longer. */
export const MAX_PEEK_SIZE = 1 << 24;

/** Turns the bytes of a save into others and back. */
interface Wrapping {
  recognizes(start: Uint8Array): boolean;
  pack(bytes: Uint8Array): Uint8Array;
  packInBackground(bytes: Uint8Array): Promise<Uint8Array>;
  /** Stops at `limits.bytes`. */
  unpack(bytes: Uint8Array, limits: Limits): Uint8Array;
  unpackInBackground(bytes: Uint8Array, limits: Limits): Promise<Uint8Array>;
  /** As much of the content as the first bytes give. That is nothing if they are damaged. */
  peek(start: Uint8Array): Uint8Array;
  /** Does between frames what would block `peek` and `unpack`. */
  prepare?(start: Uint8Array): Promise<void>;
}

export function wrap(inner: Format, wrapping: Wrapping, extension: string, isSealed: boolean): Format {
  if (typeof inner?.encode !== 'function')
    throw new TypeError('Pass a format to wrap, such as binaryFormat().');
  const isInner = (content: Uint8Array): boolean =>
    content.length === 0 || (inner.recognizes?.(content) ?? true);
  const written = (content: Uint8Array, limits: Limits): Uint8Array => {
    checkByteCount(content.length, limits);
    return content;
  };
  const opened = (content: Uint8Array): Uint8Array => {
    if (isInner(content)) return content;
    throw new SaveError('unknown-format', 'Once unpacked, this is not in a format that this manager reads.');
  };
  const innerStart = (start: Uint8Array): Uint8Array => wrapping.peek(start.subarray(0, 1 << 15));
  return {
    extension: checkExtension(extension),
    isSealed,
    // Several formats can share one wrapping.
    recognizes: (start) => wrapping.recognizes(start) && isInner(innerStart(start)),
    doubt: (start) => doubtOf(inner, innerStart(start)),
    async prepare(start) {
      if (!wrapping.recognizes(start)) return;
      await wrapping.prepare?.(start);
      await inner.prepare?.(innerStart(start));
    },
    encode: (snapshot, limits) => wrapping.pack(written(inner.encode(snapshot, limits), limits)),
    decode: (bytes, limits) => inner.decode(opened(wrapping.unpack(bytes, limits)), limits),
    encodeInBackground: async (snapshot, limits) =>
      wrapping.packInBackground(written(await encodeInBackground(inner, snapshot, limits), limits)),
    decodeInBackground: async (bytes, limits, onProgress) =>
      decodeInBackground(inner, opened(await wrapping.unpackInBackground(bytes, limits)), limits, onProgress),
    readHeader: (start) => inner.readHeader?.(wrapping.peek(start.subarray(0, 1 << 20))),
    verify: async (bytes, limits) =>
      verifyWith(inner, opened(await wrapping.unpackInBackground(bytes, limits)), limits),
  };
}
