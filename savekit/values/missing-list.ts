import { type MissingContent, quote, SaveError } from '../errors.ts';

/** Gathers what a save names and this build lacks, so that one error can name all of it. */
export class MissingList {
  readonly classes: Set<string> = new Set();
  readonly scenes: Set<string> = new Set();
  readonly assets: Set<string> = new Set();

  readonly #holders = new Map<string, () => string>();

  /** Notes a place that needs something, for the message. The first one counts. */
  noteHolder(sort: keyof MissingContent, name: string, place: () => string): void {
    if (this[sort].has(name) && !this.#holders.has(`${sort} ${name}`))
      this.#holders.set(`${sort} ${name}`, place);
  }

  get isEmpty(): boolean {
    return this.classes.size + this.scenes.size + this.assets.size === 0;
  }

  toError(): SaveError {
    const missing = {
      classes: [...this.classes].sort(),
      scenes: [...this.scenes].sort(),
      assets: [...this.assets].sort(),
    };
    const withHolder = (sort: string, name: string): string => {
      const place = this.#holders.get(`${sort} ${name}`)?.();
      return quote(name) + (place ? ` (at ${place})` : '');
    };
    const lists = Object.entries(missing).flatMap(([sort, names]) =>
      names.length > 0 ? `${sort} ${names.map((name) => withHolder(sort, name)).join(', ')}` : [],
    );
    return new SaveError(
      'missing-content',
      `The save needs content that this build lacks: ${lists.join('; ')}. ` +
        'Register or define it, name it in formerly if it was renamed, or replace or remove it in a migration.',
      { missing },
    );
  }
}
