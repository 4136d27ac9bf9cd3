import { dataAt, isSet } from '../../base/built-ins.ts';
import { isObject } from '../../base/protocol.ts';
import { isTable } from '../../base/tables.ts';
import { present } from '../../engine/callable.ts';
import type { NodeState } from '../../engine/node-state.ts';

type List = unknown[] | Set<unknown>;

const isList = (value: unknown): value is List => Array.isArray(value) || (isObject(value) && isSet(value));

/** The arrays and sets that a node has now, in its fields and in the plain objects and arrays that those hold. */
export class KeeperLists {
  readonly #lists = new Map<string, List>();
  /** By list: what it is to hold. */
  readonly #items = new Map<string, Set<unknown>>();
  readonly #changed = new Set<string>();

  constructor({ node }: NodeState) {
    for (const field of Object.keys(node)) {
      const value = dataAt(node, field);
      if (!isTable(value)) continue;
      if (isList(value)) this.#lists.set(field, value);
      if (Array.isArray(value) && !isList(value[0])) continue;
      for (const key of Object.keys(value))
        if (isList(dataAt(value, key))) this.#lists.set(`${field}/${key}`, dataAt(value, key) as List);
    }
  }

  /** The paths of the lists that hold a node. */
  holding(node: object): string[] {
    return [...this.#lists.keys()].filter((path) => this.#itemsOf(path).has(node));
  }

  has(path: string): boolean {
    return this.#lists.has(path);
  }

  /** Takes effect with `write`. */
  set(path: string, node: object, isHeld: boolean): void {
    if (!this.has(path) || this.#itemsOf(path).has(node) === isHeld) return;
    this.#itemsOf(path)[isHeld ? 'add' : 'delete'](node);
    this.#changed.add(path);
  }

  /** In a list that has changed, the nodes of `order` come first. */
  write(order: readonly object[]): void {
    for (const path of this.#changed) {
      const [list, items] = [this.#lists.get(path)!, this.#itemsOf(path)];
      if (isSet(list)) list.clear();
      else list.length = 0;
      for (const item of new Set([...order.filter((node) => items.has(node)), ...items]))
        if (isSet(list)) list.add(item);
        else list.push(item);
    }
  }

  #itemsOf(path: string): Set<unknown> {
    // A closure may have put in the object of a node that has been replaced.
    if (!this.#items.has(path)) this.#items.set(path, new Set(Array.from(this.#lists.get(path)!, present)));
    return this.#items.get(path)!;
  }
}
