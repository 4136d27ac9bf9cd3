import { isObject } from '../../../base/protocol.ts';
import { Callable } from '../../../engine/callable.ts';
import { EASES, TRANSITIONS } from '../../../engine/easing.ts';
import * as T from '../../../engine/tweeners.ts';
import { areAlike, copyOf, isMathValue, type Tweenable } from '../../../engine/tween-values.ts';
import { isPlainObject } from '../../snapshot/plain-object.ts';
import type { SaveDict } from '../../values/hooks.ts';
import { mathTypeOf } from '../math-types.ts';

const KINDS = new Map<unknown, new () => T.Tweener>([
  ['interval', T.Tweener],
  ['property', T.PropertyTweener],
  ['callback', T.CallbackTweener],
  ['method', T.MethodTweener],
  ['await', T.AwaitTweener],
]);
const BLANKS = new Map<unknown, [kind: unknown, blank: SaveDict]>(
  Array.from(KINDS, ([kind, type]) => [type, [kind, new type()]]),
);

const isBoolean = (value: unknown): boolean => typeof value === 'boolean';
const isTweenable = (value: unknown): boolean =>
  typeof value === 'number' || (isMathValue(value) && mathTypeOf(value) !== undefined);

/** The key in a save, the tweener's field, and what that accepts. A key is left out while it has its default. */
const FIELDS: readonly [key: string, field: string, accepts: (value: any) => boolean][] = [
  ['target', 'target', (value) => typeof value === 'object'],
  ['name', 'key', (value) => typeof value === 'string'],
  ['call', 'listener', (value) => value instanceof Callable],
  ['from', 'origin', isTweenable],
  ['to', 'goal', isTweenable],
  ['seconds', 'duration', T.isSeconds],
  ['delay', 'delay', T.isSeconds],
  ['trans', 'trans', (value) => TRANSITIONS.includes(value)],
  ['ease', 'ease', (value) => EASES.includes(value)],
  ['fixedFrom', 'hasFixedOrigin', isBoolean],
  ['relative', 'isRelative', isBoolean],
  ['incomplete', 'isIncomplete', isBoolean],
  ['elapsed', 'elapsed', T.isSeconds],
  ['done', 'isDone', isBoolean],
  ['heard', 'hasHeard', isBoolean],
];

/** Only a tweener that `isUnderWay` has progress. One that `isIncomplete` is written without its function and target. */
export function stepRecordOf(tweener: T.Tweener, isUnderWay: boolean, isIncomplete: boolean): SaveDict {
  const [kind, blank] = BLANKS.get(tweener.constructor)!;
  const live = tweener as SaveDict;
  const record: SaveDict = { do: kind };
  for (const [key, field] of FIELDS) {
    const value: unknown = live[field];
    const isProgress =
      ['elapsed', 'done', 'heard'].includes(key) || (key === 'from' && live.hasFixedOrigin === false);
    if (Object.is(value, blank[field]) || (isProgress && !isUnderWay)) continue;
    if (isIncomplete && (key === 'target' || key === 'call')) continue;
    record[key] = key === 'from' || key === 'to' ? copyOf(value as Tweenable) : value;
  }
  return isIncomplete ? Object.assign(record, { name: tweener.word, incomplete: true }) : record;
}

/** Null unless the record is one that the game could have written. The tweener is inert until its names are checked. */
export function tweenerOf(record: unknown): T.Tweener | null {
  const type = isPlainObject(record) ? KINDS.get(record.do) : undefined;
  if (!type) return null;
  const tweener = new type();
  tweener.isInert = true;
  for (const [key, field, accepts] of FIELDS) {
    const value: unknown = (record as SaveDict)[key];
    if (value === undefined) continue;
    if (!(field in tweener) || !accepts(value)) return null;
    Reflect.set(
      tweener,
      field,
      isObject(value) && (key === 'from' || key === 'to') ? copyOf(value as Tweenable) : value,
    );
  }
  const takesCall = tweener instanceof T.CallbackTweener || tweener instanceof T.MethodTweener;
  if (takesCall ? !tweener.listener && !tweener.isIncomplete : tweener.listener) return null;
  if (!(tweener instanceof T.CurvedTweener)) return tweener;
  const mayLackOrigin = tweener instanceof T.PropertyTweener && !tweener.hasFixedOrigin;
  return areAlike(tweener.goal, tweener.origin ?? (mayLackOrigin && tweener.goal))
    ? tweener.setEase(tweener.ease)
    : null;
}
