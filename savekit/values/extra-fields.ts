import { isReserved } from '../../base/methods.ts';
import { isData, isPublic } from '../../base/protocol.ts';
import { keyStep } from '../snapshot/places.ts';
import type { SaveDict } from './hooks.ts';
import { nameOfMethod, ownMethod } from './method-values.ts';
import { kitItems } from './kit.ts';
import type { Plan } from './plan.ts';
import { isSetAtStart, mayBeSetAtStart, warnOfCallback } from './play-closures.ts';
import { Refusal } from './problems.ts';
import { SavedMethod } from './stand-ins.ts';

/** An extra field is one that a new instance lacks: play or a mod has added it. */

/** Whether a file may give an instance an extra field of this name. */
export function mayBeExtra({ info, choice }: Plan, key: string): boolean {
  return !info.options.only && !isReserved(key) && !choice.saved.has(key) && !(key in info.type.prototype);
}

function isState(target: object, plan: Plan, key: string): boolean {
  const value: unknown = (target as SaveDict)[key];
  if (typeof value !== 'function') return isData(value);
  return (
    mayBeExtra(plan, key) &&
    (!!kitItems.byValue?.has(value) || nameOfMethod(target, value, plan.methods) !== undefined)
  );
}

/** Undefined if there are none. `onOther` hears of each added field that is no state. */
export function extraKeysOf(
  target: object,
  plan: Plan,
  onOther?: (key: string) => void,
): string[] | undefined {
  if (plan.info.options.only) return undefined;
  const { ownKeys } = plan;
  let keys: string[] | undefined;
  let i = 0;
  for (const key in target) {
    if (key === ownKeys[i]) i++;
    else if (isPublic(key) && !plan.choice.saved.has(key) && Object.hasOwn(target, key)) {
      if (isState(target, plan, key)) (keys ??= []).push(key);
      else onOther?.(key);
    }
  }
  return keys;
}

export function readExtras(target: object, plan: Plan): SaveDict | undefined {
  const keys = extraKeysOf(target, plan, (key) => {
    const value: unknown = (target as SaveDict)[key];
    const isCallback = typeof value === 'function' && mayBeExtra(plan, key);
    if (isCallback && !isSetAtStart(value) && !mayBeSetAtStart(value, key, plan.catalogue))
      warnOfCallback(plan, key);
  });
  const hiding = keys?.find((key) => !mayBeExtra(plan, key));
  if (hiding !== undefined)
    throw new Refusal(
      `has the name of a hook or of a member of ${plan.info.name}, which a save must not replace. Give the field another name.`,
      keyStep(hiding),
    );
  return keys && Object.fromEntries(keys.map((key) => [key, (target as SaveDict)[key]]));
}

/** Gives an instance just these extra fields. */
export function fillExtras(
  target: object,
  plan: Plan,
  extras: SaveDict | undefined,
  needsListing: boolean,
): void {
  const { isHollow, bornKeys } = plan.info;
  const wanted = Object.keys(extras ?? {});
  let next = 0;
  for (const key of extraKeysOf(target, plan) ?? []) {
    if (key === wanted[next]) next++;
    // One that is out of order comes back at the end. Without a spare instance, the class's own fields are among them.
    else if (!isHollow || bornKeys?.includes(key) === false) Reflect.deleteProperty(target, key);
  }
  for (const key of wanted) {
    const saved: unknown = extras![key];
    const value =
      saved instanceof SavedMethod ? ownMethod(target, saved.name, plan.methods, needsListing) : saved;
    const isFree = !Object.hasOwn(target, key) || isState(target, plan, key);
    if (isFree && (value || !(saved instanceof SavedMethod))) (target as SaveDict)[key] = value;
  }
}
