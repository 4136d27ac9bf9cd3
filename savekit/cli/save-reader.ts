import { readStart } from '../storage/files/file-system.ts';
import { quote, SaveError, within } from '../errors.ts';
import { binaryFormat } from '../formats/binary/binary-format.ts';
import { encrypted } from '../formats/encrypted.ts';
import { FormatSet } from '../formats/format-set.ts';
import type { Format } from '../formats/format.ts';
import { gzip } from '../formats/gzip/gzip-format.ts';
import { jsonFormat } from '../formats/json/json-format.ts';
import type { SaveHeader } from '../snapshot/header.ts';
import { limitsFrom } from '../snapshot/limits.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { corrupt, verifyLevel } from '../snapshot/verify.ts';
import { HEAD_BYTES } from '../storage/storage.ts';
import { readNamedFile } from './named-files.ts';

export interface ReadOptions {
  password?: string | undefined;
  maxBytes?: number;
  maxNodes?: number;
}

export interface SaveFile {
  readonly snapshot: Snapshot;
  readonly size: number;
  /** Such as `encrypted(gzip(binary))`. */
  readonly format: string;
  /** The innermost format, and the size of the save in it. */
  readonly content: { readonly format: string; readonly size: number };
}

const MOST_LAYERS = 4;

export function formatName(layers: readonly string[]): string {
  return layers.reduceRight((inner, layer) => `${layer}(${inner})`);
}

/** Reads every built-in format, however they are nested, by their first bytes. */
export class SaveReader {
  readonly #password: string | undefined;
  readonly #formats: FormatSet;
  readonly #any: Format;
  readonly #open: Record<string, Format>;
  readonly #encrypted: Format;
  /** Of the save that is being read, from the outside in. */
  #layers: { format: string; size: number }[] = [];

  constructor({ password, maxBytes, maxNodes }: ReadOptions) {
    const json = jsonFormat();
    const any: Format = (this.#any = {
      ...json,
      recognizes: undefined,
      doubt: undefined,
      decodeInBackground: undefined,
      decode: (bytes, limits) => this.#enter(bytes).decode(bytes, limits),
      readHeader: (head) => (head.length > 0 ? this.#enter(head).readHeader?.(head) : undefined),
    });
    this.#password = password || undefined;
    this.#open = { json, binary: binaryFormat(), gzip: gzip(any) };
    // Any password serves to recognise a file.
    this.#encrypted = encrypted(any, this.#password ?? 'none');
    this.#formats = new FormatSet(any, [any], limitsFrom({ bytes: maxBytes, nodes: maxNodes }));
  }

  async read(path: string): Promise<SaveFile> {
    try {
      const bytes = await readNamedFile(path, (size) => this.#formats.checkSize(size));
      this.#layers = [];
      const snapshot = this.#formats.decode(bytes);
      // Decoding leaves the remembered levels unchecked until they are needed.
      for (const level of snapshot.levels) verifyLevel(level.records);
      return { snapshot, size: bytes.length, format: this.#name(), content: this.#layers.at(-1)! };
    } catch (error) {
      throw within(quote(path), error);
    }
  }

  /** Reads only the start of the file, unless the header is not there. */
  async readHeader(path: string): Promise<{ header: SaveHeader; format: string }> {
    const { bytes } = await readStart(path, () => HEAD_BYTES);
    this.#layers = [];
    const header = this.#any.readHeader!(bytes) ?? (await this.read(path)).snapshot.header;
    return { header, format: this.#name() };
  }

  #name(): string {
    return formatName(this.#layers.map(({ format }) => format));
  }

  #enter(bytes: Uint8Array): Format {
    if (this.#layers.length === MOST_LAYERS) throw corrupt('it is packed too many times over.');
    const [name, format] = Object.entries(this.#open).find(([, each]) => each.recognizes!(bytes)) ?? [
      'encrypted',
      this.#decrypter(bytes),
    ];
    this.#layers.push({ format: name, size: bytes.length });
    return format;
  }

  #decrypter(bytes: Uint8Array): Format {
    const format = this.#encrypted;
    // The magic bytes alone, so that no key is derived for the file.
    if (!format.recognizes!(bytes.subarray(0, 4)))
      throw new SaveError(
        'unknown-format',
        'This is not a save in the JSON, binary, gzip or encrypted format.',
      );
    if (this.#password) return format;
    throw new SaveError('wrong-password', 'The save is encrypted. Set SAVEKIT_PASSWORD, or pass --password.');
  }
}
