import { scrypt, scryptAsync } from '@noble/hashes/scrypt.js';
import { bytesToHex } from '@noble/hashes/utils.js';

const SCRYPT = { N: 2 ** 14, r: 8, p: 1, dkLen: 32 };
const MAX_KEYS = 256;
const SLICE_MILLISECONDS = 4;
/** A hidden tab may slow each slice to one a second. It has no frames to spare, and may soon be closed. */
const PATIENCE_MILLISECONDS = 1000;

/** The keys of one password, by salt. Deriving one is slow on purpose. */
export class PasswordKeys {
  readonly #password: string;
  readonly #keys = new Map<string, Uint8Array>();
  readonly #deriving = new Map<string, Promise<void>>();

  constructor(password: string) {
    // The same password can reach a game in either Unicode form.
    this.#password = password.normalize('NFC');
  }

  /** It blocks unless the key is known. */
  get(salt: Uint8Array): Uint8Array {
    const id = bytesToHex(salt);
    return this.#keys.get(id) ?? this.#keep(id, scrypt(this.#password, salt, SCRYPT));
  }

  /** Derives the key between frames, for `get` to find. If that takes too long, it leaves the work to `get`. */
  async prepare(salt: Uint8Array): Promise<void> {
    const id = bytesToHex(salt);
    if (!this.#keys.has(id) && !this.#deriving.has(id)) {
      const end = performance.now() + PATIENCE_MILLISECONDS;
      const onProgress = (): void => {
        if (performance.now() > end) throw new Error('The slices come too slowly.');
      };
      const deriving = scryptAsync(this.#password, salt, {
        ...SCRYPT,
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
