import type { Class } from '../../base/class-info.ts';
import { methodAt, type Methods, methodsOf } from '../../base/methods.ts';
import type { Registry } from '../../base/registry.ts';
import type { SaveDict } from './hooks.ts';

/**
 * A save names a method in a field of its own holder as `patrol`. Anywhere else, as in a list of states, it
 * names the class too: `Guard.patrol`. A registered class itself is `class Guard`.
 */

export const CLASS_PREFIX = 'class ';

/** The name under which a save may have one of a holder's methods. */
export function nameOfMethod(holder: object, method: Function, { names }: Methods): string | undefined {
  if (names.has(method.name) && (holder as SaveDict)[method.name] === method) return method.name;
  for (const name of names.keys()) if ((holder as SaveDict)[name] === method) return name;
  return undefined;
}

/** The method of a holder that a save names, if it may. */
export function ownMethod(
  holder: object,
  savedName: string,
  methods: Methods,
  needsListing: boolean,
): Function | undefined {
  const name = methods.presentName(savedName);
  return methods.allows(name, needsListing) ? methodAt(holder, name) : undefined;
}

/** The same for a name with its class. */
export function classMethod(
  project: Registry,
  fullName: string,
  needsListing: boolean,
): Function | undefined {
  const named = (name: string): Class | undefined =>
    project.classNamed(project.presentName('class', name))?.type;
  const whole = fullName.startsWith(CLASS_PREFIX) && named(fullName.slice(CLASS_PREFIX.length));
  if (whole) return whole;
  const dot = fullName.lastIndexOf('.');
  const type = dot < 0 ? undefined : named(fullName.slice(0, dot));
  return type && ownMethod(type.prototype, fullName.slice(dot + 1), methodsOf(project, type), needsListing);
}

/** A registered class whose instances inherit the function, and its name there. One that may name it comes first. */
export function findClassMethod(
  project: Registry,
  method: Function,
  needsListing: boolean,
): { className: string; name: string; methods: Methods } | undefined {
  const { name } = method;
  const found = project.contents.class.flatMap((className) => {
    const { type } = project.classNamed(className)!;
    return methodAt(type.prototype, name) === method
      ? { className, name, methods: methodsOf(project, type) }
      : [];
  });
  return found.find(({ methods }) => methods.allows(name, needsListing)) ?? found[0];
}
