import { dataAt } from '../../base/built-ins.ts';
import type { SaveDict } from './hooks.ts';
import type { Plan } from './plan.ts';

const NO_KEYS: readonly string[] = [];

/**
 * Whether `test` is true of any object or function in a holder's own data fields. No getter runs. `isSaved` is
 * false also for a field that a new instance lacks.
 */
export function someHeld(
  holder: object,
  plan: Plan | undefined,
  test: (value: object, key: string, isSaved: boolean) => unknown,
): boolean {
  // Reading a field within this loop is quick, and asking for its descriptor is not.
  const usualKeys = plan?.hasOnlyData ? plan.ownKeys : NO_KEYS;
  let usual = 0;
  for (const key in holder) {
    const isUsual = usual < usualKeys.length && key === usualKeys[usual];
    const value: unknown = isUsual ? (holder as SaveDict)[key] : dataAt(holder, key);
    if (isUsual) usual++;
    if (typeof value === 'object' ? value === null : typeof value !== 'function') continue;
    if (test(value as object, key, isUsual && plan!.ownSlots[usual - 1]! >= 0)) return true;
  }
  return false;
}

/** The same, to visit them all. */
export function eachHeld(
  holder: object,
  plan: Plan | undefined,
  visit: (value: object, key: string, isSaved: boolean) => void,
): void {
  someHeld(holder, plan, (value, key, isSaved) => {
    visit(value, key, isSaved);
    return false;
  });
}
