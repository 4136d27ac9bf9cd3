import { isMap, isSet } from '../../base/built-ins.ts';
import { isObject } from '../../base/protocol.ts';
import { componentsOf } from './components.ts';
import { type KitItem, kitOf } from './kit.ts';

/** The items of a holder and its components that stand in for what its start-up code has yet to make. */
export function owedItemsOf(holder: object): KitItem[] {
  const own = [...(kitOf(holder)?.byPath.values() ?? [])].filter(({ settle }) => settle);
  return own.concat([...(componentsOf(holder)?.values() ?? [])].flatMap(owedItemsOf));
}

/** Once that code has run: gives each new table the content of its stand-in. Returns the new items by their stand-ins. */
export function succeedOwedItems(owed: readonly KitItem[]): Map<unknown, unknown> {
  const pairs = owed
    .map((item) => [item, kitOf(item.holder)!.byPath.get(item.path)!] as const)
    .filter(([item, made]) => item.value.constructor === made.value.constructor && item !== made);
  const successors = new Map<unknown, unknown>(pairs.map(([item, made]) => [item.value, made.value]));
  for (const [{ value, isIncomplete }, made] of pairs) {
    if (!isObject(value) || Object.isFrozen(made.value)) continue;
    refill(made.value, value, (each) => successors.get(each) ?? each);
    if (!isIncomplete) made.complete();
  }
  return successors;
}

function refill(table: object, source: object, next: (value: unknown) => unknown): void {
  if (isMap(table) || isSet(table)) table.clear();
  else
    for (const key of Object.keys(table)) if (!Object.hasOwn(source, key)) Reflect.deleteProperty(table, key);
  if (Array.isArray(table)) table.length = (source as unknown[]).length;
  if (isMap(table)) (source as typeof table).forEach((value, key) => table.set(key, next(value)));
  else if (isSet(table)) (source as typeof table).forEach((value) => table.add(next(value)));
  else for (const [key, value] of Object.entries(source)) Reflect.set(table, key, next(value));
}
