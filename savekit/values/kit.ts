import { dataAt, isMap, isSet, setOwn } from '../../base/built-ins.ts';
import { Memento } from '../../base/memento.ts';
import { isObject, serials } from '../../base/protocol.ts';
import { ensureState, findState } from './object-state.ts';

/**
 * A kit item is a closure that a node or component came with, or a list or table around one. No save can hold a closure,
 * and none needs to: the same code makes it again, and the save names it by its holder and its path there.
 */
export class KitItem {
  readonly value: object;
  readonly holder: object;
  /** The field and the keys, with `*` for a position. `~1` marks the second to have come there. */
  readonly path: string;
  /** The node whose start-up code made it. Undefined if a constructor did. */
  readonly maker: object | undefined;
  /** Of a list or table that a constructor made. */
  readonly memento: Memento | undefined;
  /** The items that it came with, each with its key. */
  readonly inner: Map<KitItem, unknown> = new Map();
  /** Whether it started as it does in every new holder. */
  isUsual = false;
  /** Whether other holders have it too, as they do a module's. */
  isShared = false;
  /** Of a table that stands in: whether the one that was saved had lost items. */
  isIncomplete = false;
  /** Of one that only stands in for what start-up code has yet to make: tells it of that. */
  settle: ((closure: object | undefined) => void) | undefined;

  constructor(value: object, holder: object, path: string, maker: object | undefined) {
    this.maker = maker;
    this.value = value;
    this.holder = holder;
    this.path = path;
    this.memento = !maker && isObject(value) ? new Memento(value) : undefined;
  }

  /** It and the items in it, at any depth. */
  get all(): Set<KitItem> {
    const all = new Set<KitItem>([this]);
    for (const item of all) for (const inner of item.inner.keys()) all.add(inner);
    return all;
  }

  get hasCode(): boolean {
    return [...this.all].some(({ value }) => typeof value === 'function');
  }

  /** Whether it is as a constructor makes it throughout, so that a save needs none of its content. */
  isIntact(): boolean {
    for (const { isUsual, memento } of this.all) if (!isUsual || memento?.isIntact() === false) return false;
    return true;
  }

  /** Whether it still has all the items that it came with. */
  isComplete(): boolean {
    return !this.isIncomplete && [...this.inner].every(([{ value }, key]) => holds(this.value, key, value));
  }

  /** Puts back those that it lacks, and takes nothing away. `table` may be one that has replaced it. */
  complete(table: object = this.value): void {
    if (Object.isFrozen(table)) return;
    [...this.inner].forEach(([item, key], position) => {
      const { value } = item;
      if (holds(table, key, value) || !item.hasCode) return;
      if (Array.isArray(table)) table.splice(position, 0, value);
      else if (isSet(table)) table.add(value);
      else if (isMap(table)) table.set(key, table.get(key) ?? value);
      else setOwn(table, key as string, dataAt(table, key as string) ?? value);
    });
  }

  /** Undoes all that play has done to it. */
  restore(): void {
    for (const item of this.all) {
      item.memento?.restore();
      item.complete();
    }
  }
}

function holds(table: object, key: unknown, value: object): boolean {
  if (Array.isArray(table)) return table.includes(value);
  if (isSet(table)) return table.has(value);
  return (isMap(table) ? table.get(key) : dataAt(table, key as string)) === value;
}

/** The items of one holder. */
export class Kit {
  readonly byPath: Map<string, KitItem> = new Map();
  readonly byValue: Map<unknown, KitItem> = new Map();
  /** What each field came with. */
  readonly byField: Map<string, KitItem> = new Map();
}

/** `byValue` is there once any holder has items, so that other games look nothing up. */
export const kitItems: { byValue?: WeakMap<object, KitItem> } = {};

export function ensureKit(holder: object): Kit {
  kitItems.byValue ??= new WeakMap();
  return (ensureState(holder, serials.next++).kit ??= new Kit());
}

/** A node in a pool or away from its level gets `_ready` long after a load. Until then, this keeps the place of a closure, or `copy` that of a table. */
export function oweKitItem(holder: object, path: string, copy?: object): KitItem {
  let closure: object | undefined;
  const standIn = function (this: unknown, ...args: unknown[]): unknown {
    return closure && Reflect.apply(closure as Function, this, args);
  };
  const item = new KitItem(copy ?? standIn, holder, path, holder);
  item.settle = (made) => (closure = made);
  ensureKit(holder).byPath.set(path, item);
  kitItems.byValue!.set(item.value, item);
  return item;
}

export function kitOf(holder: object): Kit | undefined {
  return (kitItems.byValue && findState(holder)?.kit) ?? undefined;
}

/** Whether a field has the item that is named after it, as the constructor made that. */
export function holdsItsKitItem(holder: object, key: string, value: unknown): boolean {
  const item = kitOf(holder)?.byField.get(key);
  return !!item && item.value === value && item.path === key && item.isIntact() && item.hasCode;
}

/** In a save, one of these follows an item's path: for an item that only the game can make, and for one that a copy can stand in for. */
export const CODE = '()';
export const DATA = '{}';

export function isKitKey(key: unknown): key is string {
  return typeof key === 'string' && (key.endsWith(CODE) || key.endsWith(DATA));
}

/** Gives a holder that a load has made again, and its components, what the makers that `livesOn` picks had given the dead one. */
export function handOverKit(dead: object, next: object, livesOn: (maker: object) => boolean): void {
  findState(dead)?.components?.forEach((component, key) => {
    const successor = findState(next)?.components?.get(key);
    if (successor) handOverKit(component, successor, livesOn);
  });
  const old = kitOf(dead);
  const given = [...(old?.byPath.values() ?? [])].filter(
    ({ maker, settle }) => maker && !settle && livesOn(maker),
  );
  if (given.length === 0) return;
  const { byPath, byValue, byField } = ensureKit(next);
  for (const { value, path, maker } of given) {
    const item = new KitItem(value, next, path, maker);
    byPath.set(path, item);
    for (const items of [byValue, kitItems.byValue!]) items.set(value, item);
  }
  for (const [field, item] of old!.byField)
    if (given.includes(item)) byField.set(field, byPath.get(item.path)!);
  for (const outer of old!.byPath.values())
    for (const [item, key] of outer.inner)
      if (given.includes(item)) byPath.get(outer.path)?.inner.set(byPath.get(item.path)!, key);
}
