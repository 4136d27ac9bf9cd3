import { setOwn } from '../../base/copy-value.ts';
import { isPlainObject } from '../snapshot/plain-object.ts';
import { bytesOf } from '../snapshot/typed-arrays.ts';
import type { Catalogue } from './catalogue.ts';
import { peek } from './content.ts';
import type { SaveDict } from './hooks.ts';
import { FixedMath } from './math.ts';
import type { Plan } from './plan.ts';

/** Notes what some nodes and objects hold, each without what is inside that. Returns the function that puts it back. */
export function journal(holders: Iterable<object>, catalogue: Catalogue): () => void {
  const undos = Array.from(holders, (holder) =>
    Object.isFrozen(holder) ? undefined : note(holder, catalogue),
  );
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
        void (holder instanceof Map ? holder.set(key, item) : holder.add(key));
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
