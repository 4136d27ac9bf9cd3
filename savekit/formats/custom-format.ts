import { describeError } from '../../base/failures.ts';
import { hookFailed, SaveError } from '../errors.ts';
import type { JsonValue } from '../snapshot/header.ts';
import type { Limits } from '../snapshot/limits.ts';
import { MemoryBudget } from '../snapshot/memory-budget.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { isBytes } from '../snapshot/typed-arrays.ts';
import { corrupt } from '../snapshot/verify.ts';
import { textOf } from './byte-views.ts';
import { type Format, formatFromSteps } from './format.ts';
import { readDocument } from './json/read-document.ts';
import { writeJson } from './json/write-json.ts';
import type { Steps } from './steps.ts';

/** A save as JSON data of a small depth: what parsing the JSON format gives, less its checksum. */
export type PlainSave = Record<string, JsonValue>;

export interface CustomFormat {
  /** Of its files, with the dot. */
  extension: string;
  encode(save: PlainSave): Uint8Array;
  /** Gives back what `encode` was given. It may throw for damaged bytes, and need not check its result. */
  decode(bytes: Uint8Array): unknown;
  /** Whether a file that starts like this is of this format. It is needed to tell two custom formats apart. */
  recognizes?(start: Uint8Array): boolean;
}

/** Makes a format from two functions over plain data. */
export function customFormat(custom: CustomFormat): Format {
  function* write(snapshot: Snapshot): Steps<Uint8Array> {
    const text = textOf(yield* writeJson(snapshot, { bytes: Infinity, nodes: Infinity }));
    const { checksum: _, ...save } = JSON.parse(text) as PlainSave;
    yield;
    try {
      const bytes = custom.encode(save);
      if (!isBytes(bytes)) throw new TypeError('It must return a Uint8Array.');
      // Encoders often use their buffer again.
      return new Uint8Array(bytes);
    } catch (error) {
      throw hookFailed("in the format's encode", error);
    }
  }

  function* read(bytes: Uint8Array, limits: Limits): Steps<Snapshot> {
    let save: unknown;
    try {
      save = custom.decode(bytes);
    } catch (error) {
      throw error instanceof SaveError ? error : corrupt(describeError(error));
    }
    return (yield* readDocument(save, limits, new MemoryBudget())).snapshot;
  }

  return { ...formatFromSteps(custom.extension, write, read), recognizes: custom.recognizes?.bind(custom) };
}
