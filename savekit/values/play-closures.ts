import { methodsIn, sourceBesideMethods } from '../../base/class-source.ts';
import { derived } from '../snapshot/derived.ts';
import type { Catalogue } from './catalogue.ts';
import { spellingOf, nameOf } from './closure-source.ts';
import { eachHeld } from './held-objects.ts';
import { kitItems } from './kit.ts';
import type { Plan } from './plan.ts';
import { FOR_CALLBACK, OF_CALLBACK } from './remedies.ts';
import { warnOnce } from './warnings.ts';

/** Tells a callback that play has set, which a restart would lose, from one that is set again on each start. */

/** The methods that run again for a restart and a load. */
const RUN_AGAIN = ['_enterTree', '_ready', 'afterLoad', 'afterReturn', 'loadFromDict'];
/** Such a call runs when its closure does, mostly as a handler. */
const LATER_CALL = /=>\s*\{?\s*[\w$.]+\(/g;

const ofBoot = new WeakSet<object>();

/** Call it when boot code has had the holder. That may call any method. */
export function noteBootCallbacks(holder: object, plan: Plan | undefined): void {
  eachHeld(holder, plan, (value) => typeof value === 'function' && ofBoot.add(value));
}

/** The code of the game's classes that constructors and those methods may lead to. */
const startUpOf = derived(({ gameClasses: types }: Catalogue) => {
  const methods = types.flatMap(methodsIn);
  const reached = new Set(RUN_AGAIN);
  let source = '';
  const add = (more: string): void => {
    source += more;
    for (const [, name] of more.replace(LATER_CALL, '').matchAll(/\.([\w$]+)(?:\?\.)?\(/g))
      reached.add(name!);
  };
  for (const type of types) add(sourceBesideMethods(type));
  for (const name of reached) for (const [key, method] of methods) if (key === name) add(method);
  return { source, verdicts: new Map<string, boolean>() };
});

/** Whether the code has a statement that gives a field a value, and says a name after that. */
function assigns(source: string, key: string, name: string): boolean {
  for (const [, field, value] of source.matchAll(/\.([\w$]+)\s*(?:\?\?|\|\|)?=(?![=>])(?=([^;]*))/g))
    if (field === key && value!.split(/[^#\w$]+/).includes(name)) return true;
  return false;
}

/** Whether start-up code or boot code has been seen to give its holder this very function. */
export function isSetAtStart(value: Function): boolean {
  return ofBoot.has(value) || !!kitItems.byValue?.has(value);
}

/** Whether the source of start-up code has the function, or gives it to such a field by name. That may be in a handler. */
export function mayBeSetAtStart(value: Function, key: string, catalogue: Catalogue): boolean {
  const { source, verdicts } = startUpOf(catalogue);
  const [code, name] = [spellingOf(value), nameOf(value)];
  const id = `${key} ${name} ${code}`;
  // The source has each #private method, and may bind a method for any use.
  const isClosure = name === value.name && name[0] !== '#';
  if (!verdicts.has(id))
    verdicts.set(id, (isClosure && source.includes(code)) || (!!name && assigns(source, key, name)));
  return verdicts.get(id)!;
}

export function warnOfCallback({ info, catalogue }: Plan, key: string): void {
  const field = `${info.name}.${key}`;
  warnOnce(catalogue, field, () => `${field} ${OF_CALLBACK} ${FOR_CALLBACK}`);
}
