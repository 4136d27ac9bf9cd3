import { methodAt } from '../../base/methods.ts';
import type { Catalogue } from './catalogue.ts';
import { spellingOf, nameOf } from './closure-source.ts';
import type { SaveDict } from './hooks.ts';
import { isSetAtStart, mayBeSetAtStart, warnOfCallback } from './play-closures.ts';

function isMethodOf(holder: object, value: Function): boolean {
  const name = nameOf(value);
  return (
    name[0] === '#' || (name === value.name ? methodAt(holder, name) === value : !!methodAt(holder, name))
  );
}

/**
 * For a field that is not saved, as it starts as a function that a save cannot name: whether play has switched it from one
 * method to another, as a state machine does. Any other function may be a callback that the game sets again, so it only warns.
 */
export function holdsOtherFunction(
  holder: object,
  key: string,
  start: Function,
  catalogue: Catalogue,
): boolean {
  const now: unknown = (holder as SaveDict)[key];
  if (typeof now !== 'function' || now.name === start.name || spellingOf(now) === spellingOf(start))
    return false;
  if (isSetAtStart(now)) return false;
  const isSwitch = isMethodOf(holder, start) && isMethodOf(holder, now);
  const mayBeSetAgain = mayBeSetAtStart(now, key, catalogue);
  if (isSwitch && !mayBeSetAgain) return true;
  if (isSwitch || !mayBeSetAgain) warnOfCallback(catalogue.planOf(holder.constructor)!, key);
  return false;
}
