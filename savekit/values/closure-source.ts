import { classSourceOf, ownLineage } from '../../base/class-source.ts';
import { methodAt } from '../../base/methods.ts';
import { derived } from '../snapshot/derived.ts';

/** Nothing tells when a closure was made, so this goes by where it is written. */

const BOUND = 'bound ';

const textOf = (each: Function): string => Function.prototype.toString.call(each);

/** Of a bound function, the name of what it binds. */
export const nameOf = ({ name }: Function): string =>
  name.startsWith(BOUND) ? name.slice(BOUND.length) : name;

/** How a function stands in the source of the class that makes it. */
export const spellingOf: (each: Function) => string = derived((each: Function) =>
  each.name.startsWith(BOUND) ? `${nameOf(each)}.bind(` : textOf(each),
);

const sourceOf = derived(classSourceOf);

/** That of `_enterTree`, of `_ready`, and of the methods that they lead to. */
const startUpSourceOf = derived((type: Function): string => {
  const prototypes = ownLineage(type).map(({ prototype }): object => prototype);
  const names = new Set(['_enterTree', '_ready']);
  let source = '';
  for (const name of names) {
    for (const method of prototypes.flatMap((each) => methodAt(each, name) ?? [])) {
      source += textOf(method);
      for (const [, called] of textOf(method).matchAll(/\b(?:this|super)\.(#?[\w$]+)\(/g)) {
        // Only the whole class shows a #private method.
        if (called![0] === '#') return sourceOf(type);
        names.add(called!);
      }
    }
  }
  return source;
});

/** Whether the start-up code of a class has a closure, a bound method, or a method in a plain object. */
export const mayMakeClosures: (type: Function) => boolean = derived((type: Function) =>
  /=>|\bfunction\b|\.bind\(|[=:]\s*\{\s*[\w$]+\(/.test(startUpSourceOf(type)),
);

/** Whether the start-up code of `maker` has a function, or the class of another holder that this code may have called. */
export function isFromStartUp(each: Function, maker: object, holder: object): boolean {
  const code = spellingOf(each);
  return (
    startUpSourceOf(maker.constructor).includes(code) ||
    (holder !== maker && sourceOf(holder.constructor).includes(code))
  );
}
