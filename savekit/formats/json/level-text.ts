import { SaveError } from '../../errors.ts';
import { type Outline, type Records, recordsOf } from '../../snapshot/records.ts';
import { runAtOnce, type Steps } from '../steps.ts';

type Decoder = (text: string) => Steps<Records>;

/** The records of a level that is still text. Asking for any part but `outline` decodes it. */
class LevelText {
  outline: Outline | undefined;
  #source: { text: string; decode: Decoder } | undefined;
  #records: Records | undefined;

  constructor(outline: Outline, text: string, decode: Decoder) {
    this.outline = outline;
    this.#source = { text, decode };
  }

  static {
    for (const key of Object.keys(recordsOf({} as Records)) as (keyof Records)[])
      Object.defineProperty(this.prototype, key, {
        get(this: LevelText) {
          // A level's claims are asked for at each load.
          if (key === 'claims' && this.outline) return this.outline.claims;
          return (this.#records ?? runAtOnce(this.#decode()))[key];
        },
      });
  }

  /** The records, or else their text if it is damaged. */
  *decoded(): Steps<Records | string> {
    try {
      return this.#records ?? (yield* this.#decode());
    } catch (error) {
      if (error instanceof SaveError && error.code === 'corrupt') return this.#source!.text;
      throw error;
    }
  }

  *#decode(): Steps<Records> {
    const { text, decode } = this.#source!;
    const records = yield* decode(text);
    this.outline = this.#source = undefined;
    return (this.#records ??= records);
  }
}

export function undecodedLevel(outline: Outline, text: string, decode: Decoder): Records {
  return new LevelText(outline, text, decode) as unknown as Records;
}

/** Decodes a level with pauses, if it is still text. One that is damaged stays that, so that the game can still be saved. */
export function* decoded(records: Records): Steps<Records | string> {
  return records instanceof LevelText ? yield* records.decoded() : records;
}
