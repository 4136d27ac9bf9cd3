const MAX_REMEMBERED_ADDITIONS = 64;

/** An immutable, sorted set of group names. Nodes that joined the same groups share one. */
export class GroupSet {
  static readonly EMPTY: GroupSet = new GroupSet([]);

  readonly names: readonly string[];
  readonly #additions = new Map<string, GroupSet>();

  private constructor(names: readonly string[]) {
    this.names = names;
  }

  static of(names: readonly string[]): GroupSet {
    return names.length <= 1
      ? names.reduce((set, name) => set.with(name), GroupSet.EMPTY)
      : GroupSet.#sorted(names);
  }

  static #sorted(names: readonly string[]): GroupSet {
    return new GroupSet([...new Set(names)].sort());
  }

  has(name: string): boolean {
    return this.names.includes(name);
  }

  equals(other: GroupSet): boolean {
    if (this === other) return true;
    return this.names.length === other.names.length && this.names.every((name, i) => name === other.names[i]);
  }

  with(name: string): GroupSet {
    let larger = this.#additions.get(name);
    if (!larger) {
      if (this.#additions.size === MAX_REMEMBERED_ADDITIONS) this.#additions.clear();
      larger = GroupSet.#sorted([...this.names, name]);
      this.#additions.set(name, larger);
    }
    return larger;
  }

  without(name: string): GroupSet {
    return GroupSet.of(this.names.filter((other) => other !== name));
  }
}
