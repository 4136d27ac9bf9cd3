import { crc32 } from '#platform';
import { corrupt } from '../snapshot/verify.ts';
import { dataViewOf } from './byte-views.ts';
import { checkVersion } from './envelope.ts';
import { FORMAT_VERSION } from '../snapshot/snapshot.ts';
import { checksumOf, join, type Steps } from './steps.ts';

const MAGIC_SIZE = 4;
/** The magic bytes, and then as 32-bit numbers the version, the file's size and the size of its head. */
const PREFIX_SIZE = 16;
const CHECKSUM_SIZE = 4;

export interface Parts {
  readonly version: number;
  readonly head: Uint8Array;
  readonly body: Uint8Array;
  /** Of the whole file. */
  readonly size: number;
}

/** What every binary file of savekit is, in every version: a head and a body, each followed by a checksum. */
export class Container {
  readonly #magic: readonly number[];

  constructor(magic: readonly number[]) {
    this.#magic = magic;
  }

  recognizes(start: Uint8Array): boolean {
    return start.subarray(0, MAGIC_SIZE).every((byte, at) => byte === this.#magic[at]);
  }

  /** `checksum` is the body's, if the caller has it already. */
  *write(head: Uint8Array, body: readonly Uint8Array[], checksum?: number): Steps<Uint8Array> {
    const headEnd = PREFIX_SIZE + head.length;
    const front = new Uint8Array(headEnd + CHECKSUM_SIZE);
    const view = dataViewOf(front);
    const size = body.reduce((sum, chunk) => sum + chunk.length, front.length + CHECKSUM_SIZE);
    front.set(this.#magic);
    [FORMAT_VERSION, size, head.length].forEach((value, i) =>
      view.setUint32(MAGIC_SIZE + i * 4, value, true),
    );
    front.set(head, PREFIX_SIZE);
    view.setUint32(headEnd, crc32(front.subarray(0, headEnd)), true);
    const bytes = yield* join([front, ...body, new Uint8Array(CHECKSUM_SIZE)]);
    dataViewOf(bytes).setUint32(
      size - CHECKSUM_SIZE,
      checksum ?? (yield* checksumOf([bytes.subarray(front.length, -CHECKSUM_SIZE)])),
      true,
    );
    return bytes;
  }

  /** The checked head, and as much of the unchecked body as `start` has. Undefined if it lacks part of the head. */
  peek(start: Uint8Array): Parts | undefined {
    if (start.length < PREFIX_SIZE) return undefined;
    const view = dataViewOf(start);
    const headEnd = PREFIX_SIZE + view.getUint32(12, true);
    if (start.length < headEnd + CHECKSUM_SIZE) return undefined;
    if (crc32(start.subarray(0, headEnd)) !== view.getUint32(headEnd, true))
      throw corrupt('its header does not match its checksum.');
    const size = view.getUint32(8, true);
    return {
      version: checkVersion(view.getUint32(4, true)),
      head: start.subarray(PREFIX_SIZE, headEnd),
      body: start.subarray(headEnd + CHECKSUM_SIZE, size - CHECKSUM_SIZE),
      size,
    };
  }

  /** The head and the body of a whole file, both checked. */
  *read(bytes: Uint8Array): Steps<Parts> {
    const parts = this.peek(bytes);
    if (!parts || bytes.length < parts.size) throw corrupt(`it is cut short after ${bytes.length} bytes.`);
    if (bytes.length > parts.size)
      throw corrupt(`it has ${bytes.length} bytes, but should end after ${parts.size}.`);
    const checksum = dataViewOf(bytes).getUint32(bytes.length - CHECKSUM_SIZE, true);
    if ((yield* checksumOf([parts.body])) !== checksum)
      throw corrupt('its content does not match its checksum.');
    return parts;
  }
}
