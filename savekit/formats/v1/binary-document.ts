import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { TYPED_ARRAYS } from '../../snapshot/typed-arrays.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { readKindList } from '../binary/binary-tables.ts';
import { FrameInput } from '../binary/frames.ts';
import { readTexts } from '../binary/text-stream.ts';
import { type Fields, isCount, isFields, isList, isText, isTexts, listOf, need } from '../envelope.ts';
import { escapeKey } from '../json/tags.ts';
import type { Steps } from '../steps.ts';
import { CellReader } from './cells.ts';
import { readRows } from './rows.ts';

/** By shape. */
const TAGS = [
  '',
  '$bare',
  '$Map',
  '$Array',
  '$Set',
  '$Date',
  'typed',
  '$view',
  'math',
  '$part',
  '$class',
  '$codec',
];
/** Added to the shape of an object that has a resource id. */
const HAS_ID = 16;
const PER_STEP = 1024;
/** Bytes of memory. */
const SECTION_SIZE = 3000;
const CELL_SIZE = 100;

const isNamedList = (value: unknown): value is [string, ...string[]] => isTexts(value) && value.length > 0;

/** The document that the JSON format of version 1 had for a binary save, but with every object in the table. */
export function* documentOfBinary(
  input: FrameInput,
  info: Fields,
  nodeCount: number,
  budget: MemoryBudget,
): Steps<Fields> {
  const {
    currentScene,
    levels: keys,
    ...state
  } = need(input.json(budget), isFields, 'its state', 'an object');
  const { loose, ...world } = yield* readSection(input, nodeCount, budget);
  const levels: Fields[] = [];
  for (const key of listOf(keys, isText, 'its levels')) {
    const { loose: _, ...level } = yield* readSection(input, nodeCount, budget);
    levels.push({ key, ...level });
  }
  input.finish();
  const scene = currentScene === -1 ? undefined : (world.nodes[currentScene as number]?.id ?? null);
  return {
    savekit: 1,
    info,
    state,
    currentScene: scene,
    globals: loose[0],
    links: loose.slice(1),
    ...world,
    levels,
  };
}

function* readSection(
  input: FrameInput,
  mostNodes: number,
  budget: MemoryBudget,
): Steps<Fields & { nodes: Fields[]; loose: unknown[] }> {
  const start = input.at;
  const outline = need(input.json(budget), isFields, 'its outline', 'an object');
  budget.charge(SECTION_SIZE + (input.at - start) * 16);
  const [looseCount = 0, objectCount = 0] = listOf(outline.counts, isCount, 'its counts');
  const layouts = listOf(outline.classes, isNamedList, 'its classes').map(([name, ...fields]) => ({
    name,
    fields: fields.map(escapeKey),
  }));
  const kinds = listOf(outline.kinds, isList, 'its kinds').map((list) => readKindList(list, layouts.length));
  const kindKeys = kinds.map(({ role, layout, type, scene, home, groups, late }) => ({
    class: layout < 0 ? type : String(layout),
    role,
    scene,
    in: home,
    late,
    ...(groups && { groups }),
  }));
  const stems = yield* readTexts(input.frame(), budget);
  const strings = yield* readTexts(input.frame(), budget);
  const rowsStart = input.at;
  if (input.frame().length > mostNodes) throw corrupt('its counts are wrong.');
  input.at = rowsStart;
  const { lines, kindOf } = yield* readRows(input, kindKeys, stems, strings, budget);
  const shapes = new FrameInput(input.frame());
  const cells = new CellReader(input, strings, (row) => lines[row]?.id);
  const arrays = listOf(outline.arrays, isCount, 'its typed arrays').map((type): Fields | undefined => ({
    [`$${TYPED_ARRAYS[type]?.name}`]: input.frame(),
  }));

  const next = (): unknown => {
    budget.charge(CELL_SIZE);
    return cells.next();
  };
  const list = (count: number): unknown[] => {
    const items: unknown[] = [];
    while (items.length < count) items.push(next());
    return items;
  };
  const fieldsOf = (keys: readonly string[]): Fields => {
    const values: Fields = {};
    for (let at = 0; (at += cells.skip(keys.length - at)) < keys.length; at++) values[keys[at]!] = next();
    return values;
  };
  const readRecord = (into: Fields, layout: number): Fields =>
    Object.assign(into, { props: fieldsOf(layouts[layout]!.fields) }, fieldsOf(['dict', 'kept']));
  const readObject = (): unknown => {
    const head = shapes.byte();
    const tag = TAGS[head & ~HAS_ID];
    const length = tag === '$class' ? 0 : shapes.uint();
    const detail =
      tag === 'typed' || tag === '$view'
        ? shapes.uint()
        : tag === '$class'
          ? shapes.below(layouts.length)
          : 0;
    const id = head & HAS_ID ? shapes.uint() : 0;
    budget.charge(CELL_SIZE);
    if (tag === '$class') return readRecord({ $class: String(detail), id }, detail);
    // Each array serves once.
    if (tag === 'typed') return arrays.splice(detail, 1, undefined)[0];
    return objectOf(tag, list(length), detail);
  };

  const classes = layouts.map(({ name, fields }) => ({
    name,
    fields: Object.fromEntries(fields.map((field) => [field, 'any'])),
    defaults: fieldsOf(fields),
  }));
  const loose = list(looseCount);
  for (const [row, line] of lines.entries()) {
    const { role, layout } = kinds[kindOf[row]!]!;
    if (role === 'saved') readRecord(line, layout);
    else if (role === 'held') line.link = (next() as Fields | null)?.$link;
    if (row % PER_STEP === 0) yield;
  }
  const objects: Record<number, unknown> = {};
  for (let object = 0; object < objectCount && !shapes.isDone; object++) {
    objects[object] = readObject();
    if (object % PER_STEP === 0) yield;
  }
  shapes.finish();
  cells.finish();
  const destroyed = listOf(outline.destroyed, isNamedList, 'its destroyed nodes');
  return {
    classes: Object.fromEntries(classes.entries()),
    destroyed: Object.fromEntries(destroyed.map(([scene, ...ids]) => [escapeKey(scene), ids])),
    nodes: lines,
    objects,
    loose,
  };
}

function objectOf(tag: string | undefined, items: unknown[], detail: number): unknown {
  const pairs = (): unknown[][] =>
    Array.from({ length: items.length / 2 }, (_, i) => items.slice(i * 2, i * 2 + 2));
  switch (tag) {
    case undefined:
      throw corrupt('an object is of no known type.');
    case '':
    case '$bare': {
      const entries = pairs().map(([key, value]) => [escapeKey(need(key, isText, 'a key', 'text')), value]);
      return tag ? { $bare: Object.fromEntries(entries) } : Object.fromEntries(entries);
    }
    case '$Map':
      return { $Map: pairs() };
    case '$Date':
      return { $Date: new Date(typeof items[0] === 'number' ? items[0] : NaN).toJSON() };
    case '$view':
      return { $view: [TYPED_ARRAYS[detail]?.name, ...items] };
    case 'math':
      return items[0];
    default:
      return { [tag]: items };
  }
}
