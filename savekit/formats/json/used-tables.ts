import type { Layout, SceneTable } from '../../snapshot/records.ts';
import type { JsonTables } from './json-tables.ts';
import { type ClassFields, fieldsOf } from './phrases.ts';

interface UsedClass extends Omit<ClassFields, 'positions'> {
  readonly key: string;
  /** By position: those so far. */
  readonly sorts: number[];
}

/** What the text of the world, or of one level, takes from the file's tables and adds to them. */
export class UsedTables {
  /** The file that is being written. */
  #file: JsonTables | undefined;
  /** In the order of their first use. */
  readonly #uses: (readonly [Layout | SceneTable, string])[] = [];
  readonly #classes = new Map<Layout, UsedClass>();

  constructor(file: JsonTables) {
    this.#file = file;
  }

  classOf(layout: Layout): UsedClass {
    let used = this.#classes.get(layout);
    if (!used) {
      const { keys, mathTags } = fieldsOf(layout);
      used = { key: this.#file!.classKey(layout), keys, mathTags, sorts: keys.map(() => 0) };
      this.#classes.set(layout, used);
      this.#uses.push([layout, used.key]);
    }
    return used;
  }

  classKey(layout: Layout): string {
    return this.classOf(layout).key;
  }

  sceneKey(table: SceneTable): string {
    const key = this.#file!.sceneKey(table);
    this.#uses.push([table, key]);
    return key;
  }

  /** Adds all of it to a file. Returns false if a key is another there, so that the text must be written again. */
  addTo(file: JsonTables): boolean {
    this.#file = undefined;
    for (const [entry, key] of this.#uses)
      if (key !== ('path' in entry ? file.sceneKey(entry) : file.classKey(entry))) return false;
    for (const [layout, { sorts }] of this.#classes) file.addSorts(layout, sorts);
    return true;
  }
}
