import { isPlainObject, prototypeOf } from '../../base/built-ins.ts';
import { holderOfObject } from '../snapshot/records-index.ts';
import * as R from '../snapshot/records.ts';
import { typeOfArray } from '../snapshot/typed-arrays.ts';
import type { ResolvedValues } from './resolved-values.ts';

/** By shape. */
const TYPES = [undefined, undefined, Map, Array, Set, Date];

/** Whether a live object can take the state of a saved one. */
export function canHold(resolved: ResolvedValues, object: number, live: object): boolean {
  const { index, catalogue } = resolved;
  const shape = index.shapeOf(object);
  if (shape <= R.BARE) return isPlainObject(live);
  if (shape === R.INSTANCE) return resolved.bindingOf(object)?.plan.info.type === live.constructor;
  if (shape === R.SHARED_MATH)
    return catalogue.math.of(live)?.tag === index.open(holderOfObject(object)).next();
  if (shape !== R.TYPED) return TYPES[shape]?.prototype === prototypeOf(live);
  const array = index.records.arrays[index.detailOf(object)]!;
  const type = 'outer' in array ? array.type : typeOfArray(array);
  return type === typeOfArray(live) && array.length === (live as Uint8Array).length;
}
