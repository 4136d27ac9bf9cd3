import { xchacha20poly1305 } from '@noble/ciphers/chacha.js';
import { concatBytes, randomBytes } from '@noble/hashes/utils.js';
import { SaveError } from '../errors.ts';
import { MemoryBudget } from '../snapshot/memory-budget.ts';
import { corrupt } from '../snapshot/verify.ts';
import { dataViewOf } from './byte-views.ts';
import { Container } from './container.ts';
import type { Format, FormatOptions } from './format.ts';
import { PasswordKeys } from './password-keys.ts';
import { join, piecesOf, runAtOnce, runInSlices, type Steps } from './steps.ts';
import { wrap } from './wrapper.ts';

const container = /* @__PURE__ */ new Container([0x89, 0x53, 0x41, 0x45]);
/** The head is the salt, the random part of the nonces, and the count of chunks. */
const SALT_SIZE = 16;
const HEAD_SIZE = 36;
const CHUNK_SIZE = 1 << 14;
const TAG_SIZE = 16;

/** Each chunk's nonce ends in its position, and its tag covers the head, so none can be moved or dropped. */
function cipherOf(key: Uint8Array, head: Uint8Array, position: number): ReturnType<typeof xchacha20poly1305> {
  const nonce = new Uint8Array(24);
  nonce.set(head.subarray(SALT_SIZE, SALT_SIZE + 16));
  dataViewOf(nonce).setUint32(16, position, true);
  return xchacha20poly1305(key, nonce, head);
}

/** Undefined unless the bytes start with a sound head. */
function partsOf(start: Uint8Array): { head: Uint8Array; body: Uint8Array } | undefined {
  try {
    const parts = container.peek(start);
    return parts?.head.length === HEAD_SIZE ? parts : undefined;
  } catch {
    return undefined;
  }
}

class Encryption {
  readonly #keys: PasswordKeys;
  #salt: Uint8Array | undefined;

  constructor(password: string) {
    this.#keys = new PasswordKeys(password);
  }

  /** It waits for the first save, since workerd gives no random values while a module loads. */
  get #saltToWrite(): Uint8Array {
    return (this.#salt ??= randomBytes(SALT_SIZE));
  }

  async packInBackground(bytes: Uint8Array): Promise<Uint8Array> {
    await this.#keys.prepare(this.#saltToWrite);
    return runInSlices(this.pack(bytes));
  }

  async prepare(start: Uint8Array): Promise<void> {
    const parts = partsOf(start);
    if (parts) await this.#keys.prepare(parts.head.subarray(0, SALT_SIZE));
  }

  *pack(bytes: Uint8Array): Steps<Uint8Array> {
    const salt = this.#saltToWrite;
    const key = this.#keys.get(salt);
    const head = concatBytes(salt, randomBytes(16), new Uint8Array(4));
    const chunks: Uint8Array[] = [];
    dataViewOf(head).setUint32(HEAD_SIZE - 4, Math.ceil(bytes.length / CHUNK_SIZE), true);
    for (const piece of piecesOf(bytes, CHUNK_SIZE)) {
      chunks.push(cipherOf(key, head, chunks.length).encrypt(piece));
      yield;
    }
    return yield* container.write(head, chunks);
  }

  *unpack(bytes: Uint8Array): Steps<Uint8Array> {
    const { head, body } = yield* container.read(bytes);
    const count = head.length === HEAD_SIZE ? dataViewOf(head).getUint32(HEAD_SIZE - 4, true) : 0;
    if (count === 0 || count !== Math.ceil(body.length / (CHUNK_SIZE + TAG_SIZE)))
      throw corrupt('its encrypted part has the wrong length.');
    new MemoryBudget().charge(0, body.length * 2);
    const chunks = yield* this.#open(head, body);
    // The checksum has ruled out damage.
    if (chunks.length === 0)
      throw new SaveError('wrong-password', 'The save was encrypted with another password.');
    if (chunks.length < count) throw corrupt('its encrypted content has been changed.');
    return yield* join(chunks);
  }

  peek(start: Uint8Array): Uint8Array {
    const parts = partsOf(start);
    return concatBytes(...(parts ? runAtOnce(this.#open(parts.head, parts.body)) : []));
  }

  /** The chunks before the first that fails. */
  *#open(head: Uint8Array, body: Uint8Array): Steps<Uint8Array[]> {
    const salt = new Uint8Array(head.subarray(0, SALT_SIZE));
    const key = this.#keys.get(salt);
    const chunks: Uint8Array[] = [];
    for (const piece of piecesOf(body, CHUNK_SIZE + TAG_SIZE)) {
      try {
        chunks.push(cipherOf(key, head, chunks.length).decrypt(piece));
      } catch {
        break;
      }
      // One player's saves come to share a salt, so listing them takes one key.
      this.#salt = salt;
      yield;
    }
    return chunks;
  }
}

/**
 * Encrypts and authenticates another format. A password that ships inside a game stops casual reading
 * and editing, but not a player who looks for it.
 */
export function encrypted(
  format: Format,
  password: string,
  { extension = '.sav' }: FormatOptions = {},
): Format {
  if (typeof password !== 'string' || password === '')
    throw new TypeError('encrypted needs a password that is not empty.');
  const encryption = new Encryption(password);
  const wrapping = {
    recognizes: (start: Uint8Array) => container.recognizes(start),
    pack: (bytes: Uint8Array) => runAtOnce(encryption.pack(bytes)),
    packInBackground: (bytes: Uint8Array) => encryption.packInBackground(bytes),
    unpack: (bytes: Uint8Array) => runAtOnce(encryption.unpack(bytes)),
    unpackInBackground: (bytes: Uint8Array) => runInSlices(encryption.unpack(bytes)),
    peek: (start: Uint8Array) => encryption.peek(start),
    prepare: (start: Uint8Array) => encryption.prepare(start),
  };
  return wrap(format, wrapping, extension, true);
}
