import type { WorldNode } from './world.ts';

/** What may differ: a `field`, a `Class`, a `Class.field`, or a path to a node or to a value. */
export class Ignored {
  readonly #rules: ReadonlySet<string>;
  readonly #paths: readonly string[];
  readonly #fieldsByType = new Map<readonly string[], Set<string>>();

  constructor(rules: readonly string[] = []) {
    if (!Array.isArray(rules) || rules.some((rule) => typeof rule !== 'string'))
      throw new TypeError("ignore must be an array of names, such as ['Sparks', 'Wolf._path', '/root/Hud'].");
    this.#rules = new Set(rules);
    this.#paths = rules;
  }

  get isEmpty(): boolean {
    return this.#rules.size === 0;
  }

  /** With all that is below them. Parents must come before their children. */
  nodesAmong(nodes: readonly WorldNode[]): Set<WorldNode> {
    const found = new Set<WorldNode>();
    for (const node of this.isEmpty ? [] : nodes) {
      const { parent, types, path } = node;
      if ((parent && found.has(parent)) || this.hasType(types) || this.hasPlace(path)) found.add(node);
    }
    return found;
  }

  hasType(types: readonly string[] | undefined): boolean {
    return !this.isEmpty && types !== undefined && types.some((type) => this.#rules.has(type));
  }

  hasField(types: readonly string[] | undefined, key: string): boolean {
    if (this.isEmpty) return false;
    return this.#rules.has(key) || (types !== undefined && this.#fieldsOf(types).has(key));
  }

  hasPlace(place: string): boolean {
    // Hashing every path of a deep tree would take quadratic time.
    return this.#paths.includes(place);
  }

  #fieldsOf(types: readonly string[]): Set<string> {
    if (!this.#fieldsByType.has(types)) {
      const fields = types.flatMap((type) =>
        [...this.#rules]
          .filter((rule) => rule.startsWith(`${type}.`))
          .map((rule) => rule.slice(type.length + 1)),
      );
      this.#fieldsByType.set(types, new Set(fields));
    }
    return this.#fieldsByType.get(types)!;
  }
}
