import { setOwn } from '../../base/built-ins.ts';
import { isPlainObject } from '../snapshot/plain-object.ts';
import { bytesOf } from '../snapshot/typed-arrays.ts';
import type { Catalogue } from './catalogue.ts';
import { type Reading, loadDict, readWithDict } from './dictionaries.ts';
import { isNode, isObject } from '../../base/protocol.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import { contentOf, peek } from './content.ts';
import type { SaveDict, SaveHooks } from './hooks.ts';
import { FixedMath } from './math.ts';
import type { Plan } from './plan.ts';

/**
 * Notes what some nodes and objects hold, each without what is inside that. For `dicts` among them it
 * notes their dictionaries too. Returns the function that puts all that back.
 */
export function journal(
  holders: Iterable<object>,
  catalogue: Catalogue,
  dicts: Iterable<object>,
): () => void {
  const undos = Array.from(holders, (holder) =>
    Object.isFrozen(holder) ? undefined : note(holder, catalogue),
  );
  for (const holder of dicts) undos.push(noteDict(holder, catalogue));
  return () => undos.forEach((undo) => undo?.());
}

function note(holder: object, catalogue: Catalogue): (() => unknown) | undefined {
  const plan = catalogue.planOf(holder.constructor);
  const math = catalogue.math.of(holder);
  if (plan) return noteFields(holder, plan);
  if (math) {
    const { floats } = FixedMath.of(math, holder);
    return () => math.write(holder, floats, 0);
  }
  if (holder instanceof Map || holder instanceof Set) {
    const entries = [...holder.entries()];
    return () => {
      holder.clear();
      for (const [key, item] of entries)
        if (holder instanceof Map) holder.set(key, item);
        else holder.add(key);
    };
  }
  if (holder instanceof Date) return holder.setTime.bind(holder, holder.getTime());
  if (ArrayBuffer.isView(holder)) {
    const bytes = bytesOf(holder).slice();
    return () => holder.byteLength > 0 && bytesOf(holder).set(bytes);
  }
  if (!Array.isArray(holder) && !isPlainObject(holder)) return undefined;
  const entries = Object.entries(holder);
  const { length } = holder as unknown[];
  return () => {
    const keys = Object.keys(holder);
    const isChanged = (key: string, i: number): boolean =>
      key !== entries[i]?.[0] || !Object.is((holder as SaveDict)[key], entries[i][1]);
    if (Object.isFrozen(holder) || (keys.length === entries.length && !keys.some(isChanged))) return;
    for (const key of keys) Reflect.deleteProperty(holder, key);
    if (Array.isArray(holder)) holder.length = length;
    for (const [key, value] of entries) setOwn(holder, key, value);
  };
}

function noteFields(holder: object, plan: Plan): () => void {
  const { nodes } = plan.catalogue;
  const values: unknown[] = [];
  const engine: SaveDict = {};
  if (plan.engineCount > 0) nodes.read(holder, plan, values);
  values.forEach((value, slot) => {
    const fixed = plan.catalogue.fix(value);
    if (typeof value !== 'symbol')
      engine[plan.keys[slot]!] = fixed instanceof FixedMath ? fixed.make() : value;
  });
  const fields = plan.keys.slice(plan.engineCount).map((key) => [key, peek(holder, key)] as const);
  return () => {
    if (plan.engineCount > 0) nodes.apply(holder, plan, engine);
    for (const [key, value] of fields)
      if (!Object.is(peek(holder, key), value)) Reflect.set(holder, key, value);
  };
}

function noteDict(holder: SaveHooks, catalogue: Catalogue): (() => void) | undefined {
  const plan = holder.saveToDict && holder.loadFromDict && catalogue.planOf(holder.constructor);
  if (!plan) return undefined;
  const read = (): Reading | undefined => {
    try {
      return readWithDict(holder, plan);
    } catch {
      // It may need a `beforeSave`, which is a save's to call.
      return undefined;
    }
  };
  const before = read();
  return before && (() => areEqual(before.dict, read()?.dict, catalogue) || loadDict(holder, plan, before));
}

/** A dictionary mostly holds copies, so those are compared by their content. */
function areEqual(a: unknown, b: unknown, catalogue: Catalogue): boolean {
  const seen = new Set<unknown>();
  const pairs = [[a, b]];
  const itemsOf = (object: object): unknown[] =>
    ArrayBuffer.isView(object)
      ? [...bytesOf(object)]
      : object instanceof Date
        ? [object.getTime()]
        : isPlainObject(object)
          ? Object.entries(object).flat()
          : contentOf(object);
  for (const [one, other] of pairs) {
    if (Object.is(one, other) || (isObject(one) && !isFirstSight(seen, one))) continue;
    if (!isObject(one) || !isObject(other) || one.constructor !== other.constructor) return false;
    if (isNode(one) || catalogue.planOf(one.constructor)) return false;
    const [ours, theirs] = [itemsOf(one), itemsOf(other)];
    if (ours.length !== theirs.length) return false;
    ours.forEach((item, i) => Object.is(item, theirs[i]) || pairs.push([item, theirs[i]]));
  }
  return true;
}
