import type { Registry } from '../../../base/registry.ts';

/** The names of a class and of its bases: as registered, or else as written. */
export function lineageOf(project: Registry, prototype: object | null): string[] {
  const names: string[] = [];
  for (; prototype && prototype !== Object.prototype; prototype = Object.getPrototypeOf(prototype)) {
    const type = prototype.constructor as { name?: string } | undefined;
    names.push(project.classOf(type)?.name ?? (type?.name || 'nameless class'));
  }
  return names;
}
