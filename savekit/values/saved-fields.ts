import { type Class, type ClassInfo, fieldsOf } from '../../base/class-info.ts';
import { engineFieldsOf, isData, isPublic } from '../../base/protocol.ts';
import type { Registry } from '../../base/registry.ts';

/** What the options of a class and of its bases add up to. */
export interface FieldChoice {
  /** Whether each field that a new instance has is saved. */
  readonly saved: Map<string, boolean>;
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
  const precision = new Map<string, number>();
  const renamed = new Map<string, string>();
  const set = (keys: Iterable<string> | undefined, value: boolean): void => {
    for (const key of keys ?? []) if (saved.has(key)) saved.set(key, value);
  };

  const lineage: ClassInfo[] = [];
  for (let type = info.type; type; type = Object.getPrototypeOf(type)) {
    const registered = project.classOf(type);
    if (registered) lineage.unshift(registered);
  }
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

  for (const [key, field] of Object.entries(Object.getOwnPropertyDescriptors(spare))) {
    if ('value' in field && !isData(field.value)) saved.set(key, false);
  }
  return {
    saved,
    precision,
    renamed,
    bases: lineage
      .map(({ name }) => name)
      .reverse()
      .slice(1),
  };
}
