import { crc32 } from '#platform';
import { BYTES } from '../snapshot/deltas/byte-diff.ts';
import { RunWriter, unpack } from '../snapshot/deltas/runs.ts';
import { literalsOf } from '../snapshot/deltas/version.ts';

// A difference is three 32-bit numbers (the checksum of the earlier bytes, the length of the later ones, and the
// length of the runs), and then the runs and the literals of a `RunWriter`.
const HEAD = 12;

/** How to make `later` from `earlier`, unless that takes more than `mostBytes`. */
export function differenceOf(
  earlier: Uint8Array,
  later: Uint8Array,
  mostBytes: number,
): Uint8Array | undefined {
  const writer = new RunWriter();
  BYTES.diff(later, earlier, writer, mostBytes);
  writer.copy(later.length, 0, 0);
  const size = HEAD + writer.size + writer.literalCount;
  if (size > mostBytes) return undefined;
  const runs = writer.finish();
  const difference = new Uint8Array(size);
  new Uint32Array(difference.buffer, 0, 3).set([crc32(earlier), later.length, runs.length]);
  difference.set(runs, HEAD);
  difference.set(literalsOf(BYTES, later, unpack(runs), writer.literalCount), HEAD + runs.length);
  return difference;
}

/** The later bytes, or undefined if the difference is from other bytes than `earlier`. */
export function withDifference(earlier: Uint8Array, difference: Uint8Array): Uint8Array | undefined {
  const [checksum, length, runsLength] = new Uint32Array(
    Uint8Array.from(difference.subarray(0, HEAD)).buffer,
  );
  if (crc32(earlier) !== checksum) return undefined;
  const runs = unpack(difference.subarray(HEAD, HEAD + runsLength!));
  const literals = difference.subarray(HEAD + runsLength!);
  const later = new Uint8Array(length!);
  for (let i = 0, at = 0; i < runs.length; at += runs[i + 1]!, i += 2) {
    const from = runs[i]!;
    later.set((from < 0 ? literals.subarray(~from) : earlier.subarray(from)).subarray(0, runs[i + 1]), at);
  }
  return later;
}
