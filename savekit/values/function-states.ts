import { ownLineage } from '../../base/class-source.ts';
import { isReserved, methodAt } from '../../base/methods.ts';
import { isPublic } from '../../base/protocol.ts';
import type { Catalogue } from './catalogue.ts';
import type { SaveDict } from './hooks.ts';
import { DOES_NOTHING, isPlayClosure } from './play-closures.ts';

const BOUND = 'bound ';

/**
 * For a field that is not saved, as it starts as a function that a save cannot name: whether play has switched it
 * as a state machine does or to a closure of its own, so that state would be lost. Any other is set again on each start.
 */
export function holdsOtherFunction(
  holder: object,
  key: string,
  start: Function,
  catalogue: Catalogue,
): boolean {
  const now: unknown = (holder as SaveDict)[key];
  if (typeof now !== 'function' || now.name === start.name) return false;
  if (isPlayClosure(now, catalogue)) return true;
  const isBound = now.name.startsWith(BOUND) && start.name.startsWith(BOUND);
  const name = isBound ? now.name.slice(BOUND.length) : now.name;
  if (name === key) return false;
  if (isBound) return isPublic(key) && !!methodAt(holder, name);
  if (methodAt(holder, name) === now) return true;
  if (DOES_NOTHING.test(String(start)) || String(now) === String(start)) return false;
  const isNamed = (each: Function): boolean => each.name !== key && /^[#\w$]+$/.test(each.name);
  return (isNamed(start) && isNamed(now)) || isMadeInPlay(holder, String(now));
}

/** Whether a closure's code stands in a method of the holder, other than the constructor or a hook. */
function isMadeInPlay(holder: object, code: string): boolean {
  return ownLineage(holder.constructor).some(({ prototype }) =>
    Object.getOwnPropertyNames(prototype).some((name) => {
      const isOfPlay = !isReserved(name) || name === '_process' || name === '_physicsProcess';
      return isOfPlay && String(methodAt(prototype, name)).includes(code);
    }),
  );
}
