import { methodsIn, sourceBesideMethods } from '../../base/class-source.ts';
import { derived } from '../snapshot/derived.ts';
import type { Catalogue } from './catalogue.ts';
import { codeOf } from './closure-source.ts';
import { eachHeld } from './held-objects.ts';
import { kitItems } from './kit.ts';
import type { Plan } from './plan.ts';

/** Tells a callback that play has set, which a restart would lose, from one that is set again on each start. */

export const DOES_NOTHING: RegExp = /\)\s*(=>\s*)?(\{\s*}|undefined|void 0)$/;

/** The methods that run again for a restart and a load. */
const RUN_AGAIN = ['_enterTree', '_ready', 'afterLoad', 'afterReturn', 'loadFromDict'];
/** Such a call runs when its closure does, mostly as a handler. */
const LATER_CALL = /=>\s*\{?\s*[\w$.]+\(/g;

const ofBoot = new WeakSet<object>();

/** Call it when boot code has had the holder. That may call any method. */
export function noteBootCallbacks(holder: object, plan: Plan | undefined): void {
  eachHeld(holder, plan, (value) => typeof value === 'function' && ofBoot.add(value));
}

/** The code of the game's classes, in two: what constructors and those methods may lead to, and the rest. */
const sourcesOf = derived(({ gameClasses: types }: Catalogue) => {
  const methods = types.flatMap(methodsIn);
  const reached = new Set(RUN_AGAIN);
  let start = '';
  const add = (source: string): void => {
    start += source;
    for (const [, name] of source.replace(LATER_CALL, '').matchAll(/\.([\w$]+)\(/g)) reached.add(name!);
  };
  for (const type of types) add(sourceBesideMethods(type));
  for (const name of reached) for (const [key, source] of methods) if (key === name) add(source);
  return { start, all: methods.join(), verdicts: new Map<string, boolean>() };
});

/** Whether a closure is written in a method of a registered class that only play calls. */
export function isPlayClosure(closure: Function, catalogue: Catalogue): boolean {
  if (ofBoot.has(closure) || kitItems.byValue?.has(closure)) return false;
  const { start, all, verdicts } = sourcesOf(catalogue);
  const code = codeOf(closure);
  // A method's own code is in there too.
  const isClosure = (): boolean => /^(async )?(function\b|\(|[\w$]+\s*=>)|\.bind\($/.test(code);
  if (!verdicts.has(code))
    verdicts.set(
      code,
      isClosure() && !DOES_NOTHING.test(code) && all.includes(code) && !start.includes(code),
    );
  return verdicts.get(code)!;
}
