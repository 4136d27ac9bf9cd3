import { dataAt, isSet } from '../../base/built-ins.ts';
import { isNode, isObject } from '../../base/protocol.ts';
import { isTable } from '../../base/tables.ts';
import { present } from '../../engine/callable.ts';
import type { NodeState } from '../../engine/node-state.ts';

type List = unknown[] | Set<unknown>;

const isList = (value: unknown): value is List => Array.isArray(value) || (isObject(value) && isSet(value));

/** The arrays and sets of nodes that a node has now, in its fields and in the plain objects and arrays that those hold. */
export class KeeperLists {
  /** By path: the list, and what it is to hold. */
  readonly #lists = new Map<string, [list: List, nodes: Set<unknown>]>();
  readonly #paths = new Map<unknown, string[]>();
  readonly #changed = new Set<string>();

  constructor({ node }: NodeState) {
    for (const field of Object.keys(node)) {
      const value = dataAt(node, field);
      if (!isTable(value)) continue;
      this.#add(field, value);
      if (Array.isArray(value) && !isList(value[0])) continue;
      for (const key of Object.keys(value)) this.#add(`${field}/${key}`, dataAt(value, key));
    }
  }

  /** The paths of the lists that held a node at first. */
  holding(node: object): readonly string[] {
    return this.#paths.get(node) ?? [];
  }

  has(path: string): boolean {
    return this.#lists.has(path);
  }

  /** Takes effect with `write`. */
  set(path: string, node: object, isHeld: boolean): void {
    const [, nodes] = this.#lists.get(path) ?? [];
    if (!nodes || nodes.has(node) === isHeld) return;
    nodes[isHeld ? 'add' : 'delete'](node);
    this.#changed.add(path);
  }

  /** In a list that has changed, the nodes of `order` come first. */
  write(order: readonly object[]): void {
    const ranks = new Map<unknown, number>(order.map((node, rank) => [node, rank]));
    const rankOf = (node: unknown): number => ranks.get(node) ?? ranks.size;
    for (const path of this.#changed) {
      const [list, nodes] = this.#lists.get(path)!;
      if (isSet(list)) list.clear();
      else list.length = 0;
      for (const node of [...nodes].sort((a, b) => rankOf(a) - rankOf(b)))
        if (isSet(list)) list.add(node);
        else list.push(node);
    }
  }

  /** In a list with anything else in it, such as empty slots, positions count. */
  #add(path: string, list: unknown): void {
    if (!isList(list)) return;
    const nodes = new Set<unknown>();
    for (const item of list) {
      // A closure may have put in the object of a node that has been replaced.
      const node = isObject(item) && isNode(item) && present(item);
      if (!node || nodes.size === nodes.add(node).size) return;
    }
    this.#lists.set(path, [list, nodes]);
    for (const node of nodes) if (!this.#paths.get(node)?.push(path)) this.#paths.set(node, [path]);
  }
}
