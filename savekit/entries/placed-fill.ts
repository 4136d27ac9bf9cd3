import { setOwn } from '../../base/built-ins.ts';
import { isObject } from '../../base/protocol.ts';
import { holderOfObject } from '../snapshot/records-index.ts';
import * as R from '../snapshot/records.ts';
import { typeOfArray } from '../snapshot/typed-arrays.ts';
import type { SaveDict } from '../values/hooks.ts';
import { FixedMath, type MathTypes } from '../values/math.ts';
import type { ResolvedValues } from '../values/resolved-values.ts';
import type { ValueReader } from '../values/value-reader.ts';
import { ALWAYS, isKeyed, keysToSave, type Place } from './places.ts';

/** By shape. */
const TYPES = [undefined, undefined, Map, Array, Set, Date];

/** Whether a live object can take the state of a saved one. */
export function canHold(resolved: ResolvedValues, object: number, live: object, isTop = false): boolean {
  const { index, catalogue } = resolved;
  const shape = index.shapeOf(object);
  if (shape <= R.BARE)
    return isTop
      ? isKeyed(live, catalogue, true) || !!catalogue.planOf(live.constructor)
      : isKeyed(live, catalogue, false);
  if (shape === R.INSTANCE) return resolved.bindingOf(object)?.plan.info.type === live.constructor;
  if (shape === R.SHARED_MATH)
    return catalogue.math.of(live)?.tag === index.open(holderOfObject(object)).next();
  if (shape !== R.TYPED) return TYPES[shape] === live.constructor;
  const array = index.records.arrays[index.detailOf(object)]!;
  const type = 'outer' in array ? array.type : typeOfArray(array);
  return type === typeOfArray(live) && array.length === (live as Uint8Array).length;
}

/**
 * Gives a placed object the keys and values of a plain one. It writes only what differs, as a proxy may be
 * watching, and leaves the keys that `stays` picks.
 */
export function fillKeys(reader: ValueReader, object: number, place: Place, stays: readonly string[]): void {
  const { index } = reader;
  const target = place.object as SaveDict;
  const saved = index.keyLists[index.detailOf(object)]!;
  const wanted = new Set(saved);
  const keys = saved.filter((key) => place.fixtures?.get(key) !== ALWAYS);
  let next = 0;
  for (const key of keysToSave(place)) {
    const fixture = place.fixtures?.get(key);
    if (key === keys[next]) next++;
    else if (fixture && !wanted.has(key)) target[key] = fixture;
    // One that is out of order comes back at the end.
    else if (wanted.has(key) || !stays.includes(key)) delete target[key];
  }
  const cursor = index.open(holderOfObject(object));
  for (const key of saved) {
    const read = reader.value(cursor, cursor.next());
    const value = read === R.NOTHING ? undefined : read;
    const isOwn = Object.hasOwn(target, key);
    if (place.fixtures?.get(key) === ALWAYS || (isOwn && Object.is(target[key], value))) continue;
    // A file must not hide a method of the object's class.
    if (isOwn || !(key in target) || key in Object.prototype) setOwn(target, key, value);
  }
}

/** Puts a placed vector or the like back where a load has put an equal one. */
export function keepMath(
  math: MathTypes,
  holder: object,
  key: unknown,
  loaded: unknown,
  placed: object,
): void {
  const type = math.of(placed);
  if (loaded === placed || !type || !isObject(loaded) || math.of(loaded) !== type) return;
  type.write(placed, FixedMath.of(type, loaded).floats, 0);
  if (holder instanceof Map) holder.set(key, placed);
  else Reflect.set(holder, key as string, placed);
}
