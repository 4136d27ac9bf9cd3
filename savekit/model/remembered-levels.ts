import type { Level, LevelKey } from '../snapshot/snapshot.ts';

export interface RememberedLevel extends Level {
  /** The live nodes and objects that it shares with the world. Only `RememberedLevels` changes them. */
  readonly links: unknown[];
}

const idOf = ({ key, within }: LevelKey): string => JSON.stringify([key, within]);

/** The levels and chunks that the player has left, in the order in which they were left. */
export class RememberedLevels {
  readonly #levels = new Map<string, RememberedLevel>();
  readonly #byKey = new Map<string, Map<string | null, RememberedLevel>>();
  /** All that the levels link to, with how many links each has. Thousands of chunks can link to one hero. */
  readonly #linked = new Map<unknown, number>();

  constructor(levels: readonly RememberedLevel[] = []) {
    for (const level of levels) this.add(level);
  }

  all(): RememberedLevel[] {
    return [...this.#levels.values()];
  }

  /** The one that a key means in the level `within`: that level's own, or else one that belongs to none. */
  find(key: string, within: string): RememberedLevel | undefined {
    for (const each of [within, '', null]) {
      const level = this.#byKey.get(key)?.get(each);
      if (level) return level;
    }
    return undefined;
  }

  findAnywhere(key: string): RememberedLevel | undefined {
    return this.#byKey.get(key)?.values().next().value;
  }

  /** It takes the place of one with the same key. */
  add(level: RememberedLevel): void {
    this.#count(this.#levels.get(idOf(level))?.links ?? [], -1);
    this.#levels.set(idOf(level), level);
    this.#byKey.set(level.key, (this.#byKey.get(level.key) ?? new Map()).set(level.within, level));
    this.#count(level.links, 1);
  }

  remove(level: RememberedLevel): void {
    if (!this.#levels.delete(idOf(level))) return;
    this.#count(level.links, -1);
    if (this.#byKey.get(level.key)!.delete(level.within) && this.#byKey.get(level.key)!.size === 0)
      this.#byKey.delete(level.key);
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

  #count(targets: readonly unknown[], step: number): void {
    for (const target of targets) {
      const count = (this.#linked.get(target) ?? 0) + step;
      if (count > 0) this.#linked.set(target, count);
      else this.#linked.delete(target);
    }
  }
}
