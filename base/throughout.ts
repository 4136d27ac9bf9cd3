import { dataAt, isPlainObject, prototypeOf } from './built-ins.ts';
import { opaqueBaseOf } from './class-problems.ts';
import { hasPrivateFields } from './class-source.ts';
import { isNode, isObject } from './protocol.ts';
import type { Registry } from './registry.ts';

/**
 * Whether `top` and all that it leads to pass a test. `open` gives what an item leads to, or null if it fails.
 * `verdicts` gets those of all that was visited, so that many questions about one graph take one walk.
 */
export function holdsThroughout<Item>(
  top: Item,
  open: (item: Item) => Iterable<Item> | null,
  verdicts: Map<Item, boolean>,
): boolean {
  if (verdicts.has(top)) return verdicts.get(top)!;
  const holders = new Map<Item, Item[]>([[top, []]]);
  const failed: Item[] = [];
  for (const item of holders.keys()) {
    const inner = open(item);
    if (!inner) failed.push(item);
    for (const each of inner ?? []) {
      if (verdicts.get(each) === false) failed.push(item);
      else if (!verdicts.has(each) && !holders.get(each)?.push(item)) holders.set(each, [item]);
    }
  }
  for (const item of holders.keys()) verdicts.set(item, true);
  for (const item of failed) {
    if (verdicts.get(item)) for (const holder of holders.get(item)!) failed.push(holder);
    verdicts.set(item, false);
  }
  return verdicts.get(top)!;
}

const hiding = new WeakMap<Function, boolean>();

/** Whether instances hold what no field shows, as a map, a date or a `#private` field does. Freezing does not stop that from changing. */
export function hidesState(type: Function): boolean {
  if (!hiding.has(type)) hiding.set(type, opaqueBaseOf(type) !== undefined || hasPrivateFields(type));
  return hiding.get(type)!;
}

/** Tells the objects that nothing can change, and that therefore need no copy. */
export class Immutables {
  readonly #verdicts = new Map<object, boolean>();
  readonly #project: Registry;

  constructor(project: Registry) {
    this.#project = project;
  }

  /** Whether it is frozen throughout. */
  has(object: object): boolean {
    return Object.isFrozen(object) && holdsThroughout(object, this.#open, this.#verdicts);
  }

  readonly #open = (object: object): object[] | null => {
    if (this.#project.pathOfAsset(object) !== undefined) return [];
    if (!Object.isFrozen(object) || isNode(object)) return null;
    const isData = isPlainObject(object) || prototypeOf(object) === Array.prototype;
    if (!isData && hidesState(object.constructor)) return null;
    return Object.keys(object)
      .map((key) => dataAt(object, key))
      .filter(isObject);
  };
}
