import { type Class, type ClassInfo, fieldsOf } from '../../base/class-info.ts';
import { methodsOf } from '../../base/methods.ts';
import { engineFieldsOf, isData, isPublic } from '../../base/protocol.ts';
import type { Registry } from '../../base/registry.ts';
import { picksFunction } from '../../base/tables.ts';
import { nameOfMethod } from './method-values.ts';

/** What the options of a class and of its bases add up to. */
export interface FieldChoice {
  /** Whether each field that a new instance has is saved. */
  readonly saved: Map<string, boolean>;
  /** By key: the name of the method that a saved field starts as. */
  readonly defaultMethods: Map<string, string>;
  /** The fields that would be saved, but start as a function that a save cannot name. */
  readonly functionKeys: readonly string[];
  /** The fields that are a library's business. */
  readonly hidden: ReadonlySet<string>;
  readonly precision: Map<string, number>;
  /** From an old name to the present one. */
  readonly renamed: Map<string, string>;
  /** The names of its registered bases, the nearest first. */
  readonly bases: readonly string[];
}

function inheritedFields(project: Registry, type: Class): string[] {
  for (let base = Object.getPrototypeOf(type); base.prototype; base = Object.getPrototypeOf(base)) {
    try {
      return fieldsOf(project.spareOf(base));
    } catch {
      // A base that needs arguments cannot show its fields, so they count as the subclass's own.
    }
  }
  return [];
}

export function chooseFields(project: Registry, info: ClassInfo): FieldChoice {
  const spare = info.spare as Record<string, unknown>;
  const saved = new Map(fieldsOf(spare).map((key) => [key, isPublic(key)]));
  const hidden = new Set(project.sceneGraph?.hiddenKeysOf(spare));
  for (const key of hidden) saved.set(key, false);
  for (const key of info.accessors.keys()) saved.set(key, true);
  const precision = new Map<string, number>();
  const renamed = new Map<string, string>();
  const set = (keys: Iterable<string> | undefined, value: boolean): void => {
    for (const key of keys ?? []) if (saved.has(key)) saved.set(key, value);
  };

  const lineage = project.lineageOf(info.type).reverse();
  for (const { type, options, spare: own } of lineage) {
    if (options.only) {
      const inherited = new Set(inheritedFields(project, type));
      set(
        fieldsOf(own).filter((key) => !inherited.has(key)),
        false,
      );
    }
    for (const [keys, value] of [
      [options.only, true],
      [options.also, true],
      [options.never, false],
    ] as const) {
      set(keys, value);
      // These are two views of one turn.
      if (
        engineFieldsOf(own).includes('quaternion') &&
        keys?.some((key) => key === 'rotation' || key === 'quaternion')
      ) {
        set(['rotation', 'quaternion'], value);
      }
    }
    for (const [key, step] of Object.entries(options.precision ?? {})) precision.set(key, step!);
    for (const [old, key] of Object.entries(options.renamed ?? {})) renamed.set(old, key);
  }

  const defaultMethods = new Map<string, string>();
  const functionKeys: string[] = [];
  for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(spare))) {
    if (isData(value) || !saved.get(key) || project.pathOfAsset(value) || project.classOf(value)) continue;
    const methods = typeof value === 'function' ? methodsOf(project, info.type) : undefined;
    const name = methods && !methods.names.has(key) ? nameOfMethod(spare, value, methods) : undefined;
    if (name !== undefined) defaultMethods.set(key, name);
    else if (methods && picksFunction(spare, key, project)) continue;
    else if (saved.set(key, false) && methods) functionKeys.push(key);
  }
  return {
    saved,
    defaultMethods,
    functionKeys,
    hidden,
    precision,
    renamed,
    bases: lineage
      .map(({ name }) => name)
      .reverse()
      .slice(1),
  };
}
