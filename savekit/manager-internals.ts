import type { Front } from './front/front.ts';
import type { Context } from './playthrough/context.ts';

/** What the functions that take a manager need of it. */
export interface Internals {
  readonly context: Context;
  readonly front: Front;
}

export const internals: WeakMap<object, Internals> = new WeakMap();

export function internalsOf(saves: object): Internals {
  const found = internals.get(saves);
  if (!found) throw new TypeError('The first argument must be a SaveManager.');
  return found;
}
