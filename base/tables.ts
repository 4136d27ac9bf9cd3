import { dataAt, isMap, isPlainObject, isSet } from './built-ins.ts';
import { Memento } from './memento.ts';
import { isObject } from './protocol.ts';
import type { Registry } from './registry.ts';

/** A field that leads to more values is taken for data. */
export const MAX_VALUES = 1000;

export function isTable(value: unknown): value is object {
  return isObject(value) && (Array.isArray(value) || isPlainObject(value) || isMap(value) || isSet(value));
}

/** The tables and functions that a value is or leads to through tables, less those that have names. */
export function codeAndTablesIn(value: unknown, project: Registry): Set<object> {
  const found = new Set<object>();
  const add = (each: unknown): unknown =>
    (typeof each === 'function' || isTable(each)) &&
    !project.asContent(each) &&
    !project.classOf(each) &&
    found.add(each);
  let count = 0;
  add(value);
  for (const each of found) {
    if (!isObject(each)) continue;
    count += Array.isArray(each) ? each.length : isMap(each) || isSet(each) ? each.size : 1;
    if (count > MAX_VALUES) return new Set();
    new Memento(each).eachObject(add);
  }
  return found;
}

/** Whether a field only points at a function that an instance has elsewhere, as `act = this.acts.idle` does. */
export function picksFunction(instance: object, key: string, project: Registry): boolean {
  const picked = dataAt(instance, key) as Function;
  const keys = Object.keys(instance);
  return keys.some((other, position) => {
    const value = dataAt(instance, other);
    // A function takes its name from the field or key where it is written.
    const isElsewhere =
      position < keys.indexOf(key) || (isObject(value) && !!picked.name && picked.name !== key);
    return isElsewhere && codeAndTablesIn(value, project).has(picked);
  });
}
