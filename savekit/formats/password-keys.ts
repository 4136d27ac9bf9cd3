import { scrypt, scryptAsync } from '@noble/hashes/scrypt.js';
import { bytesToHex } from '@noble/hashes/utils.js';

/** A recipe for a key is a salt, and then scrypt's cost: the logarithm of N, r and p. */
export const SALT_SIZE = 16;
export const COST: readonly number[] = [14, 8, 1];
/** The most that a file can ask for, as N times r times p. It is eight times today's, and takes 128 MB. */
const MAX_WORK = 2 ** 20;
const MAX_KEYS = 256;
const SLICE_MILLISECONDS = 4;
/** A hidden tab may slow each slice to one a second. It has no frames to spare, and may soon be closed. */
const PATIENCE_MILLISECONDS = 1000;

export function isAffordable([logN, r, p]: Iterable<number>): boolean {
  return Math.min(logN!, r!, p!) >= 1 && 2 ** logN! * r! * p! <= MAX_WORK;
}

function optionsOf(recipe: Uint8Array): { N: number; r: number; p: number; dkLen: number } {
  const [logN, r, p] = recipe.subarray(SALT_SIZE);
  return { N: 2 ** logN!, r: r!, p: p!, dkLen: 32 };
}

/** The keys of one password, by recipe. Deriving one is slow on purpose. */
export class PasswordKeys {
  readonly #password: string;
  readonly #keys = new Map<string, Uint8Array>();
  readonly #deriving = new Map<string, Promise<void>>();

  constructor(password: string) {
    // The same password can reach a game in either Unicode form.
    this.#password = password.normalize('NFC');
  }

  /** It blocks unless the key is known. */
  get(recipe: Uint8Array): Uint8Array {
    const id = bytesToHex(recipe);
    return (
      this.#keys.get(id) ??
      this.#keep(id, scrypt(this.#password, recipe.subarray(0, SALT_SIZE), optionsOf(recipe)))
    );
  }

  /** Derives the key between frames, for `get` to find. If that takes too long, it leaves the work to `get`. */
  async prepare(recipe: Uint8Array): Promise<void> {
    const id = bytesToHex(recipe);
    if (!this.#keys.has(id) && !this.#deriving.has(id)) {
      const end = performance.now() + PATIENCE_MILLISECONDS;
      const onProgress = (): void => {
        if (performance.now() > end) throw new Error('The slices come too slowly.');
      };
      const deriving = scryptAsync(this.#password, recipe.subarray(0, SALT_SIZE), {
        ...optionsOf(recipe),
        asyncTick: SLICE_MILLISECONDS,
        onProgress,
      })
        .then(
          (key) => void this.#keep(id, key),
          () => {},
        )
        .finally(() => this.#deriving.delete(id));
      this.#deriving.set(id, deriving);
    }
    await this.#deriving.get(id);
  }

  #keep(id: string, key: Uint8Array): Uint8Array {
    if (this.#keys.size === MAX_KEYS) this.#keys.clear();
    this.#keys.set(id, key);
    return key;
  }
}
