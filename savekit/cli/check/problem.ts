export interface Problem {
  /** What `--allow` knows it by, such as `Wolf.hp` or `res://forest#Gate`. */
  readonly name: string;
  readonly message: string;
  readonly remedy: string;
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
