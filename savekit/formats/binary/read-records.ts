import * as C from '../../snapshot/cells.ts';
import { listSize, TYPED_ARRAY } from '../../snapshot/heap-sizes.ts';
import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { checkTableSize } from '../../snapshot/records-builder.ts';
import * as R from '../../snapshot/records.ts';
import { TYPED_ARRAYS, type TypedArray, viewOf } from '../../snapshot/typed-arrays.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { isCount, isFields, isText, isTexts, need } from '../envelope.ts';
import type { Steps } from '../steps.ts';
import { ByteReader } from './bytes.ts';
import { CellReader } from './cell-streams.ts';
import { RowReader } from './row-streams.ts';
import { readTexts } from './text-stream.ts';
import { HAS_ID, hasDetail, ITEMS_PER_STEP } from './write-records.ts';

const CODES_PER_STEP = 1 << 14;
/** Bytes of memory. Checking and resolving a save make several tables from each class and kind of its outline. */
const RECORDS_SIZE = 3000;
const PER_OUTLINE_BYTE = 16;
const NAME_SIZE = 56;

function listOf<T>(value: unknown, test: (item: unknown) => item is T, place: string): T[] {
  return need(
    value,
    (list): list is T[] => Array.isArray(list) && list.every((item) => test(item)),
    place,
    'well formed',
  );
}

const isNamedList = (value: unknown): value is [string, ...string[]] => isTexts(value) && value.length > 0;

function readKind(entry: unknown[], layoutCount: number): R.Kind {
  const [role, layout, type, scene, home, groups, late] = entry;
  const isSound =
    (role === 'saved'
      ? isCount(layout) && layout < layoutCount
      : layout === -1 && (role === 'structure' || role === 'held')) &&
    [type, scene, home].every(isText) &&
    (groups === null || isTexts(groups)) &&
    typeof late === 'boolean';
  if (!isSound) throw corrupt('a kind of node is wrong.');
  return { role, layout, type, scene, home, groups, late } as R.Kind;
}

function readArray(type: number, bytes: Uint8Array, budget: MemoryBudget): TypedArray {
  if (bytes.length % (TYPED_ARRAYS[type]?.BYTES_PER_ELEMENT ?? NaN) !== 0)
    throw corrupt('a typed array is wrong.');
  budget.charge(TYPED_ARRAY, bytes.length);
  return viewOf(type, new Uint8Array(bytes).buffer);
}

/** Lays the objects out from `cellCount` on, and returns the count after them. */
function readObjects(
  stream: ByteReader,
  objects: Int32Array,
  layouts: readonly R.Layout[],
  cellCount: number,
  codeCount: number,
): number {
  for (let at = 0; at < objects.length; at += R.OBJECT_SIZE) {
    const head = stream.byte();
    const shape = head & ~HAS_ID;
    let length = shape === R.INSTANCE ? 0 : stream.uint() >>> 0;
    const detail = hasDetail(shape) ? stream.uint() : 0;
    // Only a record can omit cells.
    if ((codeCount -= length) < 0) throw corrupt('it counts more values than it has.');
    if (shape === R.INSTANCE) length = (layouts[detail]?.fields.length ?? 0) + R.RECORD_TAIL;
    objects[at + R.SHAPE] = shape;
    objects[at + R.FIRST] = cellCount;
    objects[at + R.LENGTH] = length;
    objects[at + R.DETAIL] = detail;
    if (head & HAS_ID) objects[at + R.RESOURCE_ID] = stream.uint();
    cellCount += length;
  }
  stream.finish();
  return cellCount;
}

/** No table is made larger than the bytes could fill. `mostNodes` is what the save's header has left. */
export function* readRecords(input: ByteReader, mostNodes: number, budget: MemoryBudget): Steps<R.Records> {
  const outlineStart = input.position;
  const outline = need(input.json(budget), isFields, 'its outline', 'an object');
  budget.charge(RECORDS_SIZE + (input.position - outlineStart) * PER_OUTLINE_BYTE);
  const [looseCount = 0, objectCount = 0, floatCount = 0] = listOf(outline.counts, isCount, 'its counts');
  let cellCount = 0;
  const layouts = listOf(outline.classes, isNamedList, 'its classes').map(([name, ...fields]): R.Layout => {
    cellCount += fields.length;
    return { name, fields, defaults: cellCount - fields.length };
  });
  const looseStart = cellCount;
  const kinds = listOf(outline.kinds, Array.isArray, 'its kinds').map((entry) =>
    readKind(entry, layouts.length),
  );
  const destroyed = new Map(
    listOf(outline.destroyed, isNamedList, 'its destroyed nodes').map(([scene, ...ids]) => [scene, ids]),
  );
  const stems = yield* readTexts(input.frame(), budget);
  const strings = yield* readTexts(input.frame(), budget);
  const frames = (count: number): Uint8Array[] => Array.from({ length: count }, () => input.frame());
  const rowStreams = frames(4);
  const objectStream = input.frame();
  const cellStreams = frames(4);
  const arrays = listOf(outline.arrays, isCount, 'its typed arrays').map((type) =>
    readArray(type, input.frame(), budget),
  );
  const rowCount = rowStreams[0]!.length;
  const codeCount = cellStreams[0]!.length;
  if (rowCount > mostNodes || objectCount > objectStream.length || looseCount > codeCount)
    throw corrupt('its counts are wrong.');

  budget.charge(listSize(rowCount), (rowCount * R.ROW_SIZE + objectCount * R.OBJECT_SIZE) * 4);
  const rows = new RowReader(
    rowStreams,
    stems,
    kinds.map((kind) => R.recordLength(layouts, kind)),
    looseStart + looseCount,
  );
  for (let from = 0; from < rowCount; from += ITEMS_PER_STEP) {
    budget.charge(Math.min(rowCount - from, ITEMS_PER_STEP) * NAME_SIZE);
    rows.read(from, Math.min(from + ITEMS_PER_STEP, rowCount));
    yield;
  }
  rows.finish();
  const objects = new Int32Array(objectCount * R.OBJECT_SIZE);
  cellCount = readObjects(new ByteReader(objectStream), objects, layouts, rows.cellCount, codeCount);
  checkTableSize(cellCount);
  budget.charge(0, cellCount * 4 + Math.min(floatCount, input.bytes.length) * 8);
  const bounds = new Int32Array(C.MATH).fill(strings.length, C.STRING, C.NODE_PATH + 1);
  bounds[C.CONSTANT] = (C.TRUE >> C.TAG_BITS) + 1;
  bounds[C.NODE] = rowCount;
  bounds[C.OBJECT] = objectCount;
  bounds[C.LINK] = C.MAX_PAYLOAD;
  const cells = new CellReader(cellStreams, cellCount, floatCount, bounds);
  while (cells.progress < 1) {
    cells.read(CODES_PER_STEP);
    yield cells.progress;
  }
  cells.finish();
  return {
    layouts,
    kinds,
    rows: rows.rows,
    names: rows.names,
    objects,
    cells: cells.cells,
    floats: cells.floats,
    strings,
    arrays,
    looseStart,
    looseCount,
    destroyed,
    tags: cells.tags,
  };
}
