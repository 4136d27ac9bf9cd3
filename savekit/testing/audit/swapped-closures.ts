import { dataAt } from '../../../base/built-ins.ts';
import { keyStep } from '../../snapshot/places.ts';
import { mayBeExtra } from '../../values/extra-fields.ts';
import { nameOfMethod } from '../../values/method-values.ts';
import { kitItems } from '../../values/kit.ts';
import { FOR_CALLBACK, OF_CALLBACK } from '../../values/remedies.ts';
import type { Suspicion } from './finding.ts';
import { fieldOf, type Holdings, pathTo } from './holdings.ts';

/** Functions in fields which a save passes over. A save warns only of those that no start-up code seems to set. */
export function swappedClosures({ saved, catalogue }: Holdings): Suspicion[] {
  return [...saved.values()].flatMap((held) => {
    const plan = catalogue.planOrNone(held.value.constructor);
    if (!plan || plan.info.isEngines || plan.info.isHollow || 'saveToDict' in held.value) return [];
    const isSwapped = (key: string): boolean => {
      const now = dataAt(held.value, key);
      if (typeof now !== 'function' || kitItems.byValue?.has(now)) return false;
      if (plan.choice.functionKeys.includes(key)) return String(now) !== String(dataAt(plan.info.spare, key));
      const isAdded = mayBeExtra(plan, key);
      return isAdded && nameOfMethod(held.value, now, plan.methods) === undefined;
    };
    return Object.keys(held.value)
      .filter(isSwapped)
      .map((key) => ({
        held: fieldOf(held, key),
        path: pathTo(held) + keyStep(key),
        problem: `It ${OF_CALLBACK}`,
        remedy: FOR_CALLBACK,
      }));
  });
}
