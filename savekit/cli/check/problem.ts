import type { ChangedDefault } from './changed-defaults.ts';

export interface Problem {
  /** What `--allow` knows it by, such as `Wolf.hp` or `res://forest#Gate`. */
  readonly name: string;
  readonly message: string;
  readonly remedy: string;
}

/** The check of one release or archived save, or the audit of the build. */
export interface Result {
  readonly file: string;
  readonly about: string;
  readonly visited?: string[];
  readonly problems: Problem[];
  readonly changedDefaults?: ChangedDefault[];
  /** The fields that old saves fill, and that nothing in this build was seen to. */
  readonly unchecked?: string[];
  readonly notes?: string[];
  readonly skipped?: string;
}

/** Keeps the first problem of each name. */
export class Problems {
  readonly #byName = new Map<string, Problem>();

  add(name: string, message: string, remedy: string): void {
    if (!this.#byName.has(name)) this.#byName.set(name, { name, message, remedy });
  }

  list(): Problem[] {
    return [...this.#byName.values()];
  }
}
