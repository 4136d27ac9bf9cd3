import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { FrameInput } from '../binary/frames.ts';
import type { Fields } from '../envelope.ts';
import type { Steps } from '../steps.ts';

/** A row's flags say which of its parts are not the expected ones. */
const OTHER_ID = 1;
const CHILD_OF_LAST = 2;
const OTHER_PARENT = 4;
const HAS_GAP = 8;
const HAS_ORIGIN = 16;
const IS_PLACED = 32;
const OTHER_OWNER = 64;
const HAS_SPAWNER = 128;

const ROWS_PER_STEP = 1024;
/** Bytes of memory. */
const LINE_SIZE = 200;

/** Reads the four frames of version 1's rows into lines. `kinds` has the keys of a line for each kind. */
export function* readRows(
  input: FrameInput,
  kinds: readonly Fields[],
  stems: readonly string[],
  strings: readonly string[],
  budget: MemoryBudget,
): Steps<{ lines: Fields[]; kindOf: number[] }> {
  const allFlags = input.frame();
  const [kindStream, details, names] = [0, 1, 2].map(() => new FrameInput(input.frame())) as [
    FrameInput,
    FrameInput,
    FrameInput,
  ];
  const lastNames = kinds.map(() => ({ stem: '', number: 0 }));
  const lines: Fields[] = [];
  const kindOf: number[] = [];
  let [id, parent, placed, owner] = [-1, -1, -1, -1];
  for (const [row, flags] of allFlags.entries()) {
    const kind = kindStream.below(kinds.length);
    const line: Fields = { id: (id += flags & OTHER_ID ? details.int() : 1), ...kinds[kind] };
    parent = flags & OTHER_PARENT ? row - details.uint() : flags & CHILD_OF_LAST ? row - 1 : parent;
    if (parent >= 0) line.parent = parent;
    else if (row > 0) line.unloaded = true;
    if (flags & HAS_GAP) line.gap = details.uint();
    if (flags & HAS_ORIGIN) line.origin = details.uint();
    if (flags & IS_PLACED) line.placed = strings[(placed += details.int())];
    const distance = flags & OTHER_OWNER ? details.int() : undefined;
    if (distance !== undefined) owner = distance === 0 ? -1 : row + distance;
    if (owner >= 0) line.owner = owner;
    if (flags & HAS_SPAWNER) line.spawner = row + details.int();
    const last = lastNames[kind]!;
    const code = names.uint();
    if (code & 1) [last.stem, last.number] = [stems[code >>> 1] ?? '', names.uint() - 1];
    else last.number += (code >>> 2) ^ -((code >>> 1) & 1);
    const name = last.number < 0 ? last.stem : last.stem + last.number;
    if (name !== '') line.name = name;
    budget.charge(LINE_SIZE + name.length);
    lines.push(line);
    kindOf.push(kind);
    if (row % ROWS_PER_STEP === 0) yield;
  }
  for (const stream of [kindStream, details, names]) stream.finish();
  // These are rows so far, and a line has ids.
  for (const line of lines) {
    for (const key of ['parent', 'owner', 'spawner']) {
      if (line[key] === undefined) continue;
      if (!lines[line[key] as number]) throw corrupt('a node does not fit into the tree.');
      line[key] = lines[line[key] as number]!.id;
    }
  }
  return { lines, kindOf };
}
