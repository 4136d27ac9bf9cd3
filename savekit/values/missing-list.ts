import { quote, SaveError } from '../errors.ts';

/** Gathers what a save names and this build lacks, so that one error can name all of it. */
export class MissingList {
  readonly classes: Set<string> = new Set();
  readonly scenes: Set<string> = new Set();
  readonly assets: Set<string> = new Set();

  get isEmpty(): boolean {
    return this.classes.size + this.scenes.size + this.assets.size === 0;
  }

  toError(): SaveError {
    const missing = {
      classes: [...this.classes].sort(),
      scenes: [...this.scenes].sort(),
      assets: [...this.assets].sort(),
    };
    const lists = Object.entries(missing).flatMap(([sort, names]) =>
      names.length > 0 ? `${sort} ${names.map(quote).join(', ')}` : [],
    );
    return new SaveError(
      'missing-content',
      `The save needs content that this build lacks: ${lists.join('; ')}. ` +
        'Register or define it, or name it in formerly if it was renamed.',
      { missing },
    );
  }
}
