import { derived } from '../../snapshot/derived.ts';
import type { Kind, Layout, SceneTable } from '../../snapshot/records.ts';
import { classText } from '../tables/classes.ts';
import { FileTables } from '../tables/file-tables.ts';
import { columnsText } from '../tables/scenes.ts';
import { describeSorts, sortOfDefault } from './sorts.ts';
import { escapeKey } from './tags.ts';
import type { TextOutput } from './text-output.ts';

const sortsOfDefaults = derived(({ defaults }: Layout) => defaults.map(sortOfDefault));

/** Keys for the entries of a table: the name, or `Bag#2` for the second of that name. */
class Keys {
  readonly byPosition: string[] = [];
  readonly #counts = new Map<string, number>();

  at(position: number, name: string): string {
    return (this.byPosition[position] ??= this.#newKey(name));
  }

  #newKey(name: string): string {
    let key = name;
    for (let count = this.#counts.get(name) ?? 0; this.#counts.has(key);) {
      this.#counts.set(name, ++count);
      key = `${name}#${count}`;
    }
    this.#counts.set(key, 1);
    return key;
  }
}

/** The `classes` and `scenes` of a JSON file. Each has its key from when it is first used. */
export class JsonTables {
  readonly #tables = new FileTables();
  readonly #classKeys = new Keys();
  readonly #sceneKeys = new Keys();
  /** By class and field. */
  readonly #sorts: number[][] = [];

  classKey(layout: Layout): string {
    return this.#classKeys.at(this.#tables.layouts.positionOf(layout), layout.name);
  }

  sceneKey(table: SceneTable): string {
    return this.#sceneKeys.at(this.#tables.scenes.positionOf(table), table.path);
  }

  addSorts(layout: Layout, found: readonly number[]): void {
    const sorts = (this.#sorts[this.#tables.layouts.positionOf(layout)] ??= [...sortsOfDefaults(layout)]);
    for (let i = 0; i < sorts.length; i++) sorts[i]! |= found[i]!;
  }

  write(out: TextOutput): void {
    const { layouts, scenes } = this.#tables;
    const sceneEntries = scenes.items.map((table): Entry => {
      const key = this.sceneKey(table);
      const path = key === table.path ? '' : `"path":${JSON.stringify(table.path)},`;
      const kinds = table.kinds.map((kind) => `{${kindText(kind, this, table.path).slice(1)}}`);
      return [key, `{${path}"kinds":[${kinds.join()}],`, columnsText(table), '}'];
    });
    const classEntries = layouts.items.map((layout, position): Entry => {
      const key = this.classKey(layout);
      const sorts = this.#sorts[position] ?? sortsOfDefaults(layout);
      return [key, classText(layout, key, (field) => describeSorts(sorts[field]!))];
    });
    writeEntries(out, 'classes', classEntries);
    writeEntries(out, 'scenes', sceneEntries);
  }
}

type Entry = [key: string, ...text: string[]];

/** A key of the file, unless it is empty. It has a line for each entry, in the order of their keys. */
export function writeEntries(out: TextOutput, name: string, entries: Entry[]): void {
  entries.sort(([a], [b]) => (a < b ? -1 : 1));
  entries.forEach(([key, ...texts], i) => {
    out.text(`${i === 0 ? `,\n"${name}": {` : ','}\n${JSON.stringify(escapeKey(key))}:`);
    for (const text of texts) out.text(text);
  });
  if (entries.length > 0) out.text('\n}');
}

/** The keys of a line that say what kind of node it is, each after a comma. */
export function kindText(
  { role, layout, type, scene, home, groups, late }: Kind,
  classes: { classKey(layout: Layout): string },
  usualHome = '',
): string {
  const field = (key: string, value: unknown): string => (value ? `,"${key}":${JSON.stringify(value)}` : '');
  return (
    field('in', home !== usualHome && home) +
    field('class', layout ? classes.classKey(layout) : type) +
    field('scene', scene) +
    field('role', role !== 'saved' && role) +
    field('groups', groups) +
    (late === (home === '') ? '' : `,"late":${late}`)
  );
}
