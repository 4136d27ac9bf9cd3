import { dataAt } from '../../../base/built-ins.ts';
import { keyStep } from '../../snapshot/places.ts';
import { mayBeExtra } from '../../values/extra-fields.ts';
import { nameOfMethod } from '../../values/method-values.ts';
import { kitItems } from '../../values/kit.ts';
import { isPlayClosure } from '../../values/play-closures.ts';
import type { Suspicion } from './finding.ts';
import { fieldOf, type Holdings, pathTo } from './holdings.ts';

/** Closures from outside the game's classes, in fields which a save passes over. A save cannot tell them from boot code's. */
export function swappedClosures({ saved, catalogue }: Holdings): Suspicion[] {
  return [...saved.values()].flatMap((held) => {
    const plan = catalogue.planOrNone(held.value.constructor);
    if (!plan || plan.info.isEngines || plan.info.isHollow || 'saveToDict' in held.value) return [];
    const isSwapped = (key: string): boolean => {
      const now = dataAt(held.value, key);
      if (typeof now !== 'function' || kitItems.byValue?.has(now) || isPlayClosure(now, catalogue))
        return false;
      if (plan.choice.functionKeys.includes(key)) return String(now) !== String(dataAt(plan.info.spare, key));
      const isAdded = mayBeExtra(plan, key);
      return isAdded && nameOfMethod(held.value, now, plan.methods) === undefined;
    };
    return Object.keys(held.value)
      .filter(isSwapped)
      .map((key) => ({
        held: fieldOf(held, key),
        path: pathTo(held) + keyStep(key),
        problem:
          'It is a function that neither a constructor nor _ready has put there, so a restart loses it.',
        remedy:
          'Keep the choices in a table that the constructor makes, and start the field as one of them. ' +
          'If boot code sets it again, start its name with _.',
      }));
  });
}
