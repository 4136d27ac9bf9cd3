import { setOwn } from '../../base/built-ins.ts';
import { isObject } from '../../base/protocol.ts';
import { holderOfObject } from '../snapshot/records-index.ts';
import * as R from '../snapshot/records.ts';
import { addedToMath, dropAdded, setAdded } from '../values/added-properties.ts';
import { canHold } from '../values/can-hold.ts';
import type { Catalogue } from '../values/catalogue.ts';
import { peek } from '../values/content.ts';
import type { SaveDict } from '../values/hooks.ts';
import { FixedMath } from '../values/math.ts';
import type { ResolvedValues } from '../values/resolved-values.ts';
import type { ValueReader } from '../values/value-reader.ts';
import { ALWAYS, inheritedPairsOf, isKeyed, keysToSave, type Place } from './places.ts';

/** Whether the object of an entry can take the state of a saved one. */
export function canHoldTop(resolved: ResolvedValues, object: number, live: object): boolean {
  const { index, catalogue } = resolved;
  if (index.shapeOf(object) > R.BARE) return canHold(resolved, object, live);
  return isKeyed(live, catalogue, true) || !!catalogue.planOf(live.constructor);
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
  const pairs = inheritedPairsOf(target);
  const isLoaded = (key: string): boolean => place.fixtures?.get(key) !== ALWAYS;
  const keys = saved.filter((key) => isLoaded(key) && !pairs.includes(key));
  let next = 0;
  for (const key of keysToSave(place)) {
    const fixture = place.fixtures?.get(key);
    if (key === keys[next]) next++;
    else if (fixture && !wanted.has(key)) target[key] = fixture;
    // One that is out of order comes back at the end.
    else if (wanted.has(key) || !stays.includes(key)) delete target[key];
  }
  const cursor = index.open(holderOfObject(object));
  const values = saved.map(() => {
    const read = reader.value(cursor, cursor.next());
    return read === R.NOTHING ? undefined : read;
  });
  const writeData = (key: string, i: number): void => {
    const isOwn = Object.hasOwn(target, key);
    if (!isLoaded(key) || (isOwn && Object.is(target[key], values[i]))) return;
    // A file must not hide a method of the object's class.
    if (isOwn || !(key in target) || key in Object.prototype) setOwn(target, key, values[i]);
  };
  const writePair = (key: string, i: number): void => {
    if (pairs.includes(key) && isLoaded(key) && !Object.is(peek(target, key), values[i]))
      target[key] = values[i];
  };
  // One setter may limit another's value, or change a plain field.
  for (const write of pairs.length > 0 ? [writeData, writePair, writePair, writeData] : [writeData])
    saved.forEach(write);
}

/** Puts a placed vector or the like back where a load has put an equal one. */
export function keepMath(
  catalogue: Catalogue,
  holder: object,
  key: unknown,
  loaded: unknown,
  placed: object,
): void {
  const { math } = catalogue;
  const type = math.of(placed);
  if (loaded === placed || !type || !isObject(loaded) || math.of(loaded) !== type) return;
  type.write(placed, FixedMath.of(type, loaded).floats, 0);
  dropAdded(placed, catalogue);
  for (const key of addedToMath(loaded, type)) setAdded(placed, key, (loaded as SaveDict)[key], catalogue);
  if (holder instanceof Map) holder.set(key, placed);
  else Reflect.set(holder, key as string, placed);
}
