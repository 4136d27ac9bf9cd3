import { idOfLevel, type Level } from '../snapshot/snapshot.ts';

export interface RememberedLevel extends Level {
  /** The live nodes and objects that it shares with the world. Only `RememberedLevels` changes them. */
  readonly links: unknown[];
}

/** The levels and chunks that the player has left, in the order in which they were left. */
export class RememberedLevels {
  readonly #levels = new Map<string, RememberedLevel>();
  /** All that the levels link to, with how many links each has. Thousands of chunks can link to one hero. */
  readonly #linked = new Map<unknown, number>();
  /** Each `within` that a level has had. */
  readonly #scopes = new Set<string | null>();

  all(): RememberedLevel[] {
    return [...this.#levels.values()];
  }

  /** The one that a key means in the level `within`: that level's own, or else one that belongs to none. */
  find(key: string, within: string): RememberedLevel | undefined {
    return this.#findIn(key, [within, '', null]);
  }

  findAnywhere(key: string): RememberedLevel | undefined {
    return this.#findIn(key, this.#scopes);
  }

  /** It takes the place of one with the same key. */
  add(level: RememberedLevel): void {
    const id = idOfLevel(level);
    const earlier = this.#levels.get(id);
    if (earlier) this.#count(earlier.links, -1);
    this.#levels.set(id, level);
    this.#scopes.add(level.within);
    this.#count(level.links, 1);
  }

  remove(level: RememberedLevel): void {
    if (this.#levels.delete(idOfLevel(level))) this.#count(level.links, -1);
  }

  /** Empties a link. */
  unlink({ links }: RememberedLevel, link: number): void {
    this.#count([links[link]], -1);
    links[link] = null;
  }

  replaceLinks(successors: ReadonlyMap<unknown, unknown>): void {
    if (![...successors.keys()].some((old) => this.#linked.has(old))) return;
    for (const { links } of this.#levels.values()) {
      this.#count(links, -1);
      links.forEach((target, link) => (links[link] = successors.get(target) ?? target));
      this.#count(links, 1);
    }
  }

  linked(): IterableIterator<[target: unknown, count: number]> {
    return this.#linked.entries();
  }

  #findIn(key: string, scopes: Iterable<string | null>): RememberedLevel | undefined {
    for (const within of scopes) {
      const level = this.#levels.get(idOfLevel({ key, within }));
      if (level) return level;
    }
    return undefined;
  }

  #count(targets: readonly unknown[], step: number): void {
    for (const target of targets) {
      const count = (this.#linked.get(target) ?? 0) + step;
      if (count > 0) this.#linked.set(target, count);
      else this.#linked.delete(target);
    }
  }
}
