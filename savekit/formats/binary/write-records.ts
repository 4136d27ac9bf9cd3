import * as R from '../../snapshot/records.ts';
import { bytesOf, typeOfArray } from '../../snapshot/typed-arrays.ts';
import type { Steps } from '../steps.ts';
import { ByteWriter, framed, framedJson, MAX_VARINT_SIZE } from './bytes.ts';
import { CellWriter } from './cell-streams.ts';
import { RowWriter } from './row-streams.ts';
import { writeTexts } from './text-stream.ts';

export const ITEMS_PER_STEP = 2048;
const CELLS_PER_STEP = 1 << 14;
/** An object's first byte is its shape, plus this if a resource id follows. */
export const HAS_ID = 16;

export function hasDetail(shape: number): boolean {
  return shape === R.TYPED || shape === R.VIEW || shape === R.INSTANCE;
}

/** Ranges of cells, as pairs of a start and an end. */
type Ranges = number[];

/** Neighbours merge. */
function addRange(ranges: Ranges, start: number, length: number): void {
  if (length === 0) return;
  if (ranges[ranges.length - 1] === start) ranges[ranges.length - 1] = start + length;
  else ranges.push(start, start + length);
}

function addRecords(
  { rows }: R.Records,
  lengths: readonly number[],
  ranges: Ranges,
  from: number,
  to: number,
): void {
  for (let at = from * R.ROW_SIZE; at < to * R.ROW_SIZE; at += R.ROW_SIZE)
    addRange(ranges, rows[at + R.START]!, lengths[rows[at + R.KIND]!]!);
}

function writeObjects(
  { objects }: R.Records,
  out: ByteWriter,
  ranges: Ranges,
  from: number,
  to: number,
): void {
  out.reserve((to - from) * (1 + 3 * MAX_VARINT_SIZE));
  for (let at = from * R.OBJECT_SIZE; at < to * R.OBJECT_SIZE; at += R.OBJECT_SIZE) {
    const shape = objects[at + R.SHAPE]!;
    const id = objects[at + R.RESOURCE_ID]!;
    out.byte(id === 0 ? shape : shape | HAS_ID);
    if (shape !== R.INSTANCE) out.uint(objects[at + R.LENGTH]!);
    if (hasDetail(shape)) out.uint(objects[at + R.DETAIL]!);
    if (id !== 0) out.uint(id);
    addRange(ranges, objects[at + R.FIRST]!, objects[at + R.LENGTH]!);
  }
}

/** Writes ranges from `next` until a step's worth is done, and returns where to go on. */
function writeSomeCells(cells: CellWriter, bounds: number[], next: number): number {
  for (let room = CELLS_PER_STEP; room > 0 && next < bounds.length;) {
    const from = bounds[next]!;
    const to = Math.min(bounds[next + 1]!, from + room);
    cells.write(from, to);
    room -= to - from;
    if (to === bounds[next + 1]) next += 2;
    else bounds[next] = to;
  }
  return next;
}

/** Cells go in a fixed order: defaults, loose values, the nodes' records, and the objects. */
export function* writeRecords(records: R.Records): Steps<Uint8Array[]> {
  const { layouts, kinds, names, arrays } = records;
  const objectCount = records.objects.length / R.OBJECT_SIZE;
  const lengths = kinds.map((kind) => R.recordLength(layouts, kind));
  const rows = new RowWriter(records);
  const objects = new ByteWriter();
  const cells = new CellWriter(records.cells, records.floats);
  const ranges: Ranges = [0, 0];
  for (const { defaults, fields } of layouts) addRange(ranges, defaults, fields.length);
  addRange(ranges, records.looseStart, records.looseCount);
  for (let from = 0; from < names.length; from += ITEMS_PER_STEP) {
    const to = Math.min(from + ITEMS_PER_STEP, names.length);
    rows.write(from, to);
    addRecords(records, lengths, ranges, from, to);
    yield;
  }
  for (let from = 0; from < objectCount; from += ITEMS_PER_STEP) {
    writeObjects(records, objects, ranges, from, Math.min(from + ITEMS_PER_STEP, objectCount));
    yield;
  }
  for (let next = 0; next < ranges.length; yield) {
    cells.reserve(Math.min(CELLS_PER_STEP, records.cells.length));
    next = writeSomeCells(cells, ranges, next);
  }

  const outline = {
    classes: layouts.map(({ name, fields }) => [name, ...fields]),
    kinds: kinds.map(({ role, layout, type, scene, home, groups, late }) => [
      role,
      layout,
      type,
      scene,
      home,
      groups,
      late,
    ]),
    destroyed: [...records.destroyed].map(([scene, ids]) => [scene, ...ids]),
    arrays: arrays.map(typeOfArray),
    counts: [records.looseCount, objectCount, cells.floatCount],
  };
  const streams = [
    rows.flags,
    rows.kinds,
    rows.details,
    rows.names,
    objects,
    cells.codes,
    cells.integers,
    cells.shortNumbers,
    cells.longNumbers,
  ];
  return [
    framedJson(outline),
    framed(yield* writeTexts(rows.stems)),
    framed(yield* writeTexts(records.strings)),
    ...streams.map((stream) => framed(stream.chunks())),
    ...arrays.map((array) => framed([bytesOf(array)])),
  ].flat();
}
