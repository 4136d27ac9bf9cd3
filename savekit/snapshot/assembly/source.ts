import { Cursor } from '../cursor.ts';
import type { RecordsIndex } from '../records-index.ts';
import type { KindSlot } from '../records-writer.ts';
import type { Part } from './assembly.ts';

/** A part that is being copied. */
export class Source {
  readonly part: Part;
  readonly index: RecordsIndex;
  readonly cursor: Cursor;
  /** By key: where the assembly's `shared` has the value that takes its place. */
  readonly shared: ReadonlyMap<number, number> | undefined;
  /** The row that its first has in the whole. */
  readonly start: number;
  /** By object: its number in the whole plus 1, once it has been mentioned. */
  readonly numbers: Int32Array;
  /** By kind. */
  readonly slots: (KindSlot | undefined)[] = [];

  constructor(part: Part, index: RecordsIndex, shared: Source['shared'], start: number) {
    this.part = part;
    this.index = index;
    this.cursor = new Cursor(index.records);
    this.shared = shared;
    this.start = start;
    this.numbers = new Int32Array(index.objectCount);
  }
}
