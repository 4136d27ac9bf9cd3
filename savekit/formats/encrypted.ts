import { xchacha20poly1305 } from '@noble/ciphers/chacha.js';
import { concatBytes, randomBytes } from '@noble/hashes/utils.js';
import { SaveError } from '../errors.ts';
import { MemoryBudget } from '../snapshot/memory-budget.ts';
import { isSameList } from '../snapshot/same.ts';
import { corrupt } from '../snapshot/verify.ts';
import { dataViewOf } from './byte-views.ts';
import { Container, type Parts } from './container.ts';
import type { Format, FormatOptions } from './format.ts';
import { COST, isAffordable, PasswordKeys, SALT_SIZE } from './password-keys.ts';
import { join, piecesOf, runAtOnce, runInSlices, type Steps } from './steps.ts';
import { wrap } from './wrapper.ts';

const container = /* @__PURE__ */ new Container([0x89, 0x53, 0x41, 0x45]);
/** The head is the salt, the random part of the nonces, the count of chunks, and the cost of the key. */
const COUNT_AT = 32;
const COST_AT = 36;
const COST_OF_VERSION_1 = [14, 8, 1];
const CHUNK_SIZE = 1 << 14;
const TAG_SIZE = 16;

/** Each chunk's nonce ends in its position, and its tag covers the head, so none can be moved or dropped. */
function cipherOf(key: Uint8Array, head: Uint8Array, position: number): ReturnType<typeof xchacha20poly1305> {
  const nonce = new Uint8Array(24);
  nonce.set(head.subarray(SALT_SIZE, SALT_SIZE + 16));
  dataViewOf(nonce).setUint32(16, position, true);
  return xchacha20poly1305(key, nonce, head);
}

/** Undefined for a head of the wrong size. */
function costOf({ version, head }: Parts): readonly number[] | undefined {
  if (version === 1) return head.length === COST_AT ? COST_OF_VERSION_1 : undefined;
  return head.length === COST_AT + COST.length ? [...head.subarray(COST_AT)] : undefined;
}

function recipeOf(salt: Uint8Array, cost: readonly number[]): Uint8Array {
  return Uint8Array.of(...salt.subarray(0, SALT_SIZE), ...cost);
}

/** Undefined unless the bytes start with a sound head. */
function partsOf(start: Uint8Array): Parts | undefined {
  try {
    const parts = container.peek(start);
    return parts && isAffordable(costOf(parts) ?? []) ? parts : undefined;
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
    await this.#keys.prepare(recipeOf(this.#saltToWrite, COST));
    return runInSlices(this.pack(bytes));
  }

  async prepare(start: Uint8Array): Promise<void> {
    const parts = partsOf(start);
    if (parts) await this.#keys.prepare(recipeOf(parts.head, costOf(parts)!));
  }

  *pack(bytes: Uint8Array): Steps<Uint8Array> {
    const salt = this.#saltToWrite;
    const key = this.#keys.get(recipeOf(salt, COST));
    const head = concatBytes(salt, randomBytes(16), new Uint8Array(4), Uint8Array.from(COST));
    const chunks: Uint8Array[] = [];
    dataViewOf(head).setUint32(COUNT_AT, Math.ceil(bytes.length / CHUNK_SIZE), true);
    for (const piece of piecesOf(bytes, CHUNK_SIZE)) {
      chunks.push(cipherOf(key, head, chunks.length).encrypt(piece));
      yield;
    }
    return yield* container.write(head, chunks);
  }

  *unpack(bytes: Uint8Array): Steps<Uint8Array> {
    const parts = yield* container.read(bytes);
    const { head, body } = parts;
    const cost = costOf(parts);
    const count = cost ? dataViewOf(head).getUint32(COUNT_AT, true) : 0;
    if (count === 0 || count !== Math.ceil(body.length / (CHUNK_SIZE + TAG_SIZE)))
      throw corrupt('its encrypted part has the wrong length.');
    if (cost!.includes(0)) throw corrupt('the cost of its key is wrong.');
    if (!isAffordable(cost!))
      throw new SaveError('too-large', "The save's key costs more to derive than this build allows.");
    new MemoryBudget().charge(0, body.length * 2);
    const chunks = yield* this.#open(parts);
    // The checksum has ruled out damage.
    if (chunks.length === 0)
      throw new SaveError('wrong-password', 'The save was encrypted with another password.');
    if (chunks.length < count) throw corrupt('its encrypted content has been changed.');
    return yield* join(chunks);
  }

  peek(start: Uint8Array): Uint8Array {
    const parts = partsOf(start);
    return concatBytes(...(parts ? runAtOnce(this.#open(parts)) : []));
  }

  /** The chunks before the first that fails. */
  *#open(parts: Parts): Steps<Uint8Array[]> {
    const { head, body } = parts;
    const cost = costOf(parts)!;
    const recipe = recipeOf(head, cost);
    const key = this.#keys.get(recipe);
    const chunks: Uint8Array[] = [];
    for (const piece of piecesOf(body, CHUNK_SIZE + TAG_SIZE)) {
      try {
        chunks.push(cipherOf(key, head, chunks.length).decrypt(piece));
      } catch {
        break;
      }
      // One player's saves come to share a salt, so listing them takes one key.
      if (isSameList(cost, COST)) this.#salt = recipe.subarray(0, SALT_SIZE);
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
