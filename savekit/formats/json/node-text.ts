import { listSize } from '../../snapshot/heap-sizes.ts';
import { checkTableSize } from '../../snapshot/records-builder.ts';
import { join, type Steps } from '../steps.ts';
import { Cursor } from './cursor.ts';
import type { JsonMeter } from './json-meter.ts';
import { FIRST_KEY } from './line-keys.ts';
import { Phrase } from './phrase.ts';
import { NODES_START } from './write-records.ts';

/** The node lines of the world or of a level, within a save's bytes. */
export interface NodeText {
  readonly bytes: Uint8Array;
  /** Where the first line's break is. */
  readonly from: number;
  /** By line, since a reference can come before its node. */
  readonly ids: number[];
  readonly meter: JsonMeter;
}

const LINE_BREAK = 10;
const BYTES_PER_STEP = 1 << 19;
/** What one `NodeText` takes before it has ids. */
const TEXT_SIZE = 400;
const NODES = new Phrase(NODES_START);

/** Finds the node lines in a save that is as the game wrote it. `rest` is the save without them. */
export function* splitOffNodes(
  bytes: Uint8Array,
  meter: JsonMeter,
): Steps<{ texts: NodeText[]; rest: Uint8Array }> {
  const cursor = new Cursor(bytes, meter);
  const texts: NodeText[] = [];
  const rest: Uint8Array[] = [];
  let restStart = 0;
  while ((cursor.at = bytes.indexOf(LINE_BREAK, cursor.at + 1)) >= 0) {
    if (!cursor.accept(NODES)) continue;
    const text: NodeText = { bytes, from: cursor.at, ids: [], meter };
    meter.budget.charge(TEXT_SIZE);
    rest.push(bytes.subarray(restStart, cursor.at));
    while (readSomeIds(cursor, text.ids)) {
      checkTableSize(text.ids.length);
      meter.budget.keepFree(listSize(text.ids.length) * 1.5);
      meter.budget.charge(BYTES_PER_STEP);
      yield;
    }
    restStart = cursor.at;
    texts.push(text);
  }
  meter.budget.charge(0, bytes.length - restStart);
  return { texts, rest: yield* join([...rest, bytes.subarray(restStart)]) };
}

/** Returns whether there may be more. */
function readSomeIds(cursor: Cursor, ids: number[]): boolean {
  for (const end = cursor.at + BYTES_PER_STEP; cursor.at < end;) {
    if (!cursor.accept(FIRST_KEY)) return false;
    ids.push(cursor.count());
    cursor.at = cursor.bytes.indexOf(LINE_BREAK, cursor.at);
    if (cursor.at < 0) cursor.giveUp();
  }
  return true;
}
