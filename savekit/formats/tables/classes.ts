import { quote } from '../../errors.ts';
import { derived } from '../../snapshot/derived.ts';
import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { keyStep } from '../../snapshot/places.ts';
import { type Default, type Layout, NOTHING } from '../../snapshot/records.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { checkKeys, isFields, isList, isText, isTexts, need } from '../envelope.ts';
import { defaultText, readDefault } from './defaults.ts';
import { ENGINE_FIELDS } from './engine-fields.ts';
import { Recent } from './recent.ts';

/** Bytes of memory, with the tables that a load makes from a class. */
const CLASS_SIZE = 1000;
const FIELD_SIZE = 400;
const KEY_SIZE = 100;
const CLASS_KEYS = ['name', 'bases', 'engine', 'without', 'defaults', 'fields', 'keys'];

/** The text of how a layout starts with the engine's fields, and how many those are. */
const engineStartOf = derived(({ fields, defaults }: Layout) => {
  let best = { text: '', count: 0, score: 0 };
  for (const [engine, usual] of ENGINE_FIELDS) {
    const without: string[] = [];
    const others: string[] = [];
    let count = 0;
    for (const [field, value] of usual) {
      if (fields[count] !== field) without.push(field);
      else if (!Object.is(defaults[count++], value)) {
        const text = defaultText(defaults[count - 1]);
        if (text !== defaultText(value)) others.push(`"${field}":${text}`);
      }
    }
    const score = count - others.length * 1.5 - without.length;
    if (score <= best.score) continue;
    const text =
      `"engine":${JSON.stringify(engine)},` +
      (without.length > 0 ? `"without":${JSON.stringify(without)},` : '') +
      (others.length > 0 ? `"defaults":{${others.join()}},` : '');
    best = { text, count, score };
  }
  return best;
});

/** The text of a class before its fields, and that of each field on both sides of its sorts. */
const piecesOf = derived((layout: Layout) => {
  const { bases, fields, defaults } = layout;
  const { text, count } = engineStartOf(layout);
  return {
    start: (bases?.length === 0 ? '' : `"bases":${JSON.stringify(bases)},`) + text,
    fields: fields.slice(count).map((field, i) => ({
      position: count + i,
      before: `[${JSON.stringify(field)},"`,
      after: defaults[count + i] === NOTHING ? '"]' : `",${defaultText(defaults[count + i])}]`,
    })),
  };
});

/** A class as JSON. It has its name unless `key` is that. */
export function classText(layout: Layout, key?: string, sortsOf?: (position: number) => string): string {
  const { start, fields } = piecesOf(layout);
  const name = key === layout.name ? '' : `"name":${JSON.stringify(layout.name)},`;
  const list = fields.map(({ position, before, after }) => before + (sortsOf?.(position) ?? '') + after);
  const keys = layout.keys?.length ? `,"keys":${JSON.stringify(layout.keys)}` : '';
  return `{${name}${start}"fields":[${list.join()}]${keys}}`;
}

/** Equal layouts have equal text. */
export const layoutText: (layout: Layout) => string = derived((layout) => classText(layout));

const recent = new Recent<Layout>(1 << 19);

export function recentLayout(text: string): Layout | undefined {
  return recent.get(text);
}

export interface ReadClass {
  readonly layout: Layout;
  /** By position. The engine's fields have none. */
  readonly sorts: readonly (string | undefined)[];
}

export function readClass(value: unknown, key: string, budget: MemoryBudget): ReadClass {
  const place = `classes${keyStep(key)}`;
  const entry = need(value, isFields, place, 'an object');
  checkKeys(entry, CLASS_KEYS, place);
  const own = need(entry.fields ?? [], isList, `${place}.fields`, 'a list');
  const without = need(entry.without ?? [], isTexts, `${place}.without`, 'a list of names');
  const others = need(entry.defaults ?? {}, isFields, `${place}.defaults`, 'an object');
  const engine = entry.engine === undefined ? [] : ENGINE_FIELDS.get(entry.engine);
  if (!engine) throw corrupt(`${place}.engine must be Node, Node2D or Node3D.`);
  budget.charge(CLASS_SIZE + own.length * FIELD_SIZE);
  const fields: string[] = [];
  const defaults: Default[] = [];
  const sorts: (string | undefined)[] = [];
  const add = (field: string, usual: Default, data: unknown, sort?: string): void => {
    fields.push(field);
    defaults.push(data === undefined ? usual : readDefault(data, () => defaultPlace(key, field)));
    sorts.push(sort);
  };
  for (const [field, usual] of engine) if (!without.includes(field)) add(field, usual, others[field]);
  checkKeys(others, fields, `${place}.defaults`);
  for (const field of own) {
    if (!isList(field) || !isText(field[0]) || !isText(field[1]) || field.length > 3)
      throw corrupt(`each of ${place}.fields must be a list of a name, its sorts and any default.`);
    add(field[0], NOTHING, field[2], field[1]);
  }
  const name = need(entry.name ?? key, isText, `${place}.name`, 'text');
  if (new Set(fields).size < fields.length) throw corrupt(`the class ${quote(name)} has a field twice.`);
  const bases =
    entry.bases === null ? null : need(entry.bases ?? [], isTexts, `${place}.bases`, 'a list of names');
  const keys = need(entry.keys ?? [], isTexts, `${place}.keys`, 'a list of paths');
  budget.charge(keys.length * KEY_SIZE);
  const layout: Layout = { name, bases, fields, defaults, ...(keys.length > 0 && { keys }) };
  const text = layoutText(layout);
  return { layout: recent.get(text) ?? recent.keep(text, layout), sorts };
}

export function defaultPlace(key: string, field: string): string {
  return `the default of classes${keyStep(key)}${keyStep(field)}`;
}
