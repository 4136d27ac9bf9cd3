import { quote } from '../../errors.ts';
import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { keyStep } from '../../snapshot/places.ts';
import type { Kind, Layout, SceneTable } from '../../snapshot/records.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { checkKeys, type Fields, isFields, isList, isText, need } from '../envelope.ts';
import { type ReadClass, readClass } from '../tables/classes.ts';
import { readTable } from '../tables/scenes.ts';
import { type NodeLine, problemOf } from './node-line.ts';
import { checkDefaultSorts } from './sorts.ts';
import { unescapeKey } from './tags.ts';

/** Bytes of memory, with what a writer keeps to find a kind again. */
const KIND_SIZE = 700;
const SCENE_KEYS = ['path', 'kinds', 'ids', 'kindOf', 'parentOf', 'gaps'];

function entriesOf(document: Fields, name: string): [string, unknown][] {
  const entries = Object.entries(need(document[name] ?? {}, isFields, name, 'an object'));
  return entries.map(([key, value]) => [unescapeKey(key) ?? key, value]);
}

/** The `classes` and `scenes` of a document. */
export class DocumentTables {
  readonly budget: MemoryBudget;
  readonly #classes = new Map<string, ReadClass>();
  readonly #byLayout = new Map<Layout, ReadClass>();
  readonly #undescribed = new Set<Layout>();
  readonly #scenes = new Map<string, SceneTable>();

  constructor(document: Fields, budget: MemoryBudget) {
    this.budget = budget;
    for (const [key, entry] of entriesOf(document, 'classes')) this.#addClass(key, entry);
    for (const [key, entry] of entriesOf(document, 'scenes'))
      this.#scenes.set(key, this.#readScene(key, entry));
  }

  get scenes(): SceneTable[] {
    return [...this.#scenes.values()];
  }

  /** A player may name a class that the file does not describe. */
  layoutOf(key: string): Layout {
    const known = this.#classes.get(key)?.layout;
    if (known) return known;
    const layout = { ...this.#addClass(key, { bases: null }).layout };
    this.#classes.set(key, { layout, sorts: [] });
    this.#undescribed.add(layout);
    return layout;
  }

  isDescribed(layout: Layout): boolean {
    return !this.#undescribed.has(layout);
  }

  classOf(layout: Layout): ReadClass {
    return this.#byLayout.get(layout) ?? { layout, sorts: [] };
  }

  sceneOf(key: string): SceneTable {
    const table = this.#scenes.get(key);
    if (!table) throw corrupt(`"tables" has ${quote(key)}, which is not among "scenes".`);
    return table;
  }

  /** What the line does not say is as in `usual`. Undefined if it lacks a class. */
  kindOf(line: NodeLine, usual: Partial<Kind> = {}): Kind | undefined {
    const { role = usual.role ?? 'saved', scene = usual.scene ?? '', in: home = usual.home ?? '' } = line;
    const { groups = usual.groups ?? null, late = usual.late ?? home === '' } = line;
    const layout = role !== 'saved' ? null : line.class ? this.layoutOf(line.class) : usual.layout;
    const type = role === 'saved' ? '' : (line.class ?? usual.type ?? '');
    if (role === 'saved' ? !layout : role === 'structure' && !type && !scene && !home) return undefined;
    this.budget.charge(KIND_SIZE + (groups?.length ?? 0) * 32);
    return { role, layout: layout ?? null, type, scene, home, groups, late };
  }

  checkSorts(): void {
    for (const [key, read] of this.#classes) checkDefaultSorts(key, read);
  }

  #addClass(key: string, entry: unknown): ReadClass {
    const read = readClass(entry, key, this.budget);
    this.#classes.set(key, read);
    this.#byLayout.set(read.layout, read);
    return read;
  }

  #readScene(key: string, value: unknown): SceneTable {
    const place = `scenes${keyStep(key)}`;
    const entry = need(value, isFields, place, 'an object');
    checkKeys(entry, SCENE_KEYS, place);
    const home = need(entry.path ?? key, isText, `${place}.path`, 'text');
    const kinds = need(entry.kinds, isList, `${place}.kinds`, 'a list').map((line, i) => {
      const problem = problemOf(line);
      const kind = problem ? undefined : this.kindOf(line as NodeLine, { home });
      if (!kind) throw corrupt(`${place}.kinds[${i}] ${problem ?? 'needs a class.'}`);
      return kind;
    });
    return readTable(home, kinds, entry, this.budget);
  }
}
