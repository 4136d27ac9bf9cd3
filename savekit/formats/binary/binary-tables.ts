import { derived } from '../../snapshot/derived.ts';
import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import type { Kind, Layout, SceneTable } from '../../snapshot/records.ts';
import { isSameList } from '../../snapshot/same.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { textOf } from '../byte-views.ts';
import { isBoolean, isCount, isList, isText, isTexts, listOf } from '../envelope.ts';
import { roomToParse } from '../json/json-meter.ts';
import { join, runAtOnce } from '../steps.ts';
import { layoutText, readClass, recentLayout } from '../tables/classes.ts';
import type { FileTables } from '../tables/file-tables.ts';
import { readTable, recentTable } from '../tables/scenes.ts';
import { FrameInput, FrameOutput } from './frames.ts';
import { readTexts, writeTexts } from './text-stream.ts';

/** Bytes of memory, with the tables that a load makes from a kind. */
const KIND_SIZE = 500;
/** An entry's number is twice that of its kind, plus this if its parent and gap follow. */
const HAS_PLACE = 1;

export interface Tables {
  readonly layouts: readonly Layout[];
  readonly kinds: readonly Kind[];
  readonly scenes: readonly SceneTable[];
  /** Of assets, codecs and listed scenes. */
  readonly names: readonly string[];
}

const entriesOf = derived(({ ids, parents, kindIndexes, gaps }: SceneTable): Uint8Array => {
  const out = new FrameOutput(ids.length);
  out.frame(runAtOnce(writeTexts(ids)));
  for (let entry = 0; entry < ids.length; entry++) {
    const hasPlace = gaps[entry] !== 0 || parents[entry] !== (parents[entry - 1] ?? -1);
    out.count(kindIndexes[entry]! * 2 + (hasPlace ? HAS_PLACE : 0));
    if (hasPlace) for (const number of [entry - parents[entry]!, gaps[entry]!]) out.uint(number);
  }
  return runAtOnce(join(out.chunks()));
});

export function writeTables(out: FrameOutput, tables: FileTables, names: readonly string[]): void {
  const kinds = tables.kinds.items.map((kind) => tables.kindText(kind));
  const scenes = tables.scenes.items.map((table) => tables.sceneText(table));
  out.text(tables.layouts.items.map(layoutText).join('\n'));
  out.text(`[[${kinds.join()}],[${scenes.join()}],${JSON.stringify(names)}]`);
  for (const table of tables.scenes.items) out.frame([entriesOf(table)]);
}

export function readTables(input: FrameInput, budget: MemoryBudget): Tables {
  const layouts = readLayouts(input.frame(), budget);
  const [kindLists, sceneLists, names] = listOf(input.json(budget), isList, 'its tables');
  const kinds = listOf(kindLists, isList, 'its kinds').map((list): Kind => {
    budget.charge(KIND_SIZE);
    const kind = readKindList(list, layouts.length);
    return { ...kind, layout: layouts[kind.layout] ?? null };
  });
  const scenes = listOf(sceneLists, isList, 'its scenes').map(([path, ...positions]) => {
    if (!isText(path) || !positions.every((kind) => isCount(kind) && kind < kinds.length))
      throw corrupt('the table of a scene is wrong.');
    return readScene(
      path,
      positions.map((kind) => kinds[kind as number]!),
      input.frame(),
      budget,
    );
  });
  return { layouts, kinds, scenes, names: listOf(names, isText, 'its names') };
}

/** A kind, with the position of its class. Version 1 has the same list. */
export function readKindList(
  list: unknown[],
  layoutCount: number,
): Omit<Kind, 'layout'> & { layout: number } {
  const [role, layout, type, scene, home, groups, late] = list;
  const isSound =
    (role === 'saved'
      ? isCount(layout) && layout < layoutCount
      : layout === -1 && (role === 'structure' || role === 'held')) &&
    [type, scene, home].every(isText) &&
    (groups === null || (isTexts(groups) && !groups.includes(''))) &&
    isBoolean(late);
  if (!isSound) throw corrupt('a kind of node is wrong.');
  return { role, layout, type, scene, home, groups, late } as ReturnType<typeof readKindList>;
}

function readLayouts(bytes: Uint8Array, budget: MemoryBudget): Layout[] {
  const layouts: Layout[] = [];
  for (let at = 0, end; at < bytes.length; at = end + 1) {
    if ((end = bytes.indexOf(10, at)) < 0) end = bytes.length;
    const line = bytes.subarray(at, end);
    budget.charge(line.length * 2);
    const text = textOf(line);
    const known = recentLayout(text);
    if (!known) roomToParse(line, budget);
    layouts.push(known ?? readClass(JSON.parse(text), '', budget).layout);
  }
  return layouts;
}

function readScene(
  path: string,
  kinds: readonly Kind[],
  bytes: Uint8Array,
  budget: MemoryBudget,
): SceneTable {
  const last = recentTable(path, kinds);
  if (last && isSameList(entriesOf(last), bytes)) return last;
  const input = new FrameInput(bytes);
  const ids = runAtOnce(readTexts(input.frame(), budget));
  const [kindOf, parentOf, gaps]: [number[], number[], number[]] = [[], [], []];
  budget.charge(ids.length * 40);
  for (let entry = 0; entry < ids.length; entry++) {
    const code = input.uint();
    kindOf.push(code >> 1);
    parentOf.push(code & HAS_PLACE ? entry - input.uint() : (parentOf[entry - 1] ?? -1));
    gaps.push(code & HAS_PLACE ? input.uint() : 0);
  }
  input.finish();
  return readTable(path, kinds, { ids, kindOf, parentOf, gaps }, budget);
}
