import { gunzip, gunzipInBackground, gunzipStart, gzip as pack, gzipInBackground } from '#zlib';
import type { Format, FormatOptions } from '../format.ts';
import { wrap } from '../wrapper.ts';

const MAGIC = [0x1f, 0x8b];

/** Compresses another format as standard gzip. */
export function gzip(format: Format, { extension = '.sav' }: FormatOptions = {}): Format {
  const wrapping = {
    recognizes: (start: Uint8Array) => start.subarray(0, 2).every((byte, at) => byte === MAGIC[at]),
    pack,
    packInBackground: gzipInBackground,
    unpack: gunzip,
    unpackInBackground: gunzipInBackground,
    peek: gunzipStart,
  };
  return wrap(format, wrapping, extension, format?.isSealed ?? false);
}
