import { numberStart, validName } from '../../../engine/names.ts';
import { objectList } from '../../snapshot/object-list.ts';
import * as R from '../../snapshot/records.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { ByteReader, ByteWriter, MAX_VARINT_SIZE } from './bytes.ts';

/** A row's flags say which of its columns are not the expected ones, and so stand in `details`. */
const OTHER_ID = 1;
const CHILD_OF_LAST = 2;
const OTHER_PARENT = 4;
const HAS_GAP = 8;
const HAS_ORIGIN = 16;
const IS_PLACED = 32;
const OTHER_OWNER = 64;
const HAS_SPAWNER = 128;

/** A name is a stem and a number. A longer stem is never used twice, so a small file stays a small job. */
const MAX_SHARED_STEM = 256;
const MAX_NAME_DIGITS = 8;
const NO_NUMBER = -1;

/** The number that follows `stem` in `name`, `NO_NUMBER` if they are equal, or -2 if it is another name. */
function numberAfter(name: string, stem: string): number {
  const digits = name.length - stem.length;
  if (digits < 0 || digits > MAX_NAME_DIGITS) return -2;
  for (let at = 0; at < stem.length; at++) if (name.charCodeAt(at) !== stem.charCodeAt(at)) return -2;
  if (digits === 0) return NO_NUMBER;
  let number = 0;
  for (let at = stem.length; at < name.length; at++) {
    const digit = name.charCodeAt(at) - 48;
    if (digit >>> 0 > 9 || (number === 0 && at > stem.length)) return -2;
    number = number * 10 + digit;
  }
  return number;
}

/** What both sides expect of the next row. Names are expected by kind: `Wall7` after `Wall6`. */
class Expectation {
  id = -1;
  parent = -1;
  placed = -1;
  owner = -1;
  readonly stems: (string | null)[];
  readonly numbers: Int32Array;

  constructor(kindCount: number) {
    this.stems = Array<null>(kindCount).fill(null);
    this.numbers = new Int32Array(kindCount);
  }
}

export class RowWriter {
  readonly flags: ByteWriter = new ByteWriter();
  readonly kinds: ByteWriter = new ByteWriter();
  readonly details: ByteWriter = new ByteWriter();
  readonly names: ByteWriter = new ByteWriter();
  readonly stems: string[] = objectList();
  readonly #records: R.Records;
  readonly #last: Expectation;
  readonly #stemIndex = new Map<string, number>();

  constructor(records: R.Records) {
    this.#records = records;
    this.#last = new Expectation(records.kinds.length);
  }

  write(from: number, to: number): void {
    const { rows, names } = this.#records;
    const { details } = this;
    const last = this.#last;
    this.flags.reserve(to - from);
    this.kinds.reserve((to - from) * 4);
    this.names.reserve((to - from) * 2 * MAX_VARINT_SIZE);
    details.reserve((to - from) * 7 * MAX_VARINT_SIZE);
    for (let row = from, at = from * R.ROW_SIZE; row < to; row++, at += R.ROW_SIZE) {
      const id = rows[at + R.ID]!;
      const parent = rows[at + R.PARENT]!;
      const placed = rows[at + R.PLACED]!;
      const owner = rows[at + R.OWNER]!;
      const flags =
        (id === last.id + 1 ? 0 : OTHER_ID) |
        (parent === last.parent ? 0 : parent === row - 1 ? CHILD_OF_LAST : OTHER_PARENT) |
        (rows[at + R.GAP] ? HAS_GAP : 0) |
        (rows[at + R.ORIGIN] ? HAS_ORIGIN : 0) |
        (placed < 0 ? 0 : IS_PLACED) |
        (owner === last.owner ? 0 : OTHER_OWNER) |
        (rows[at + R.SPAWNER]! < 0 ? 0 : HAS_SPAWNER);
      if (flags & OTHER_ID) details.int(id - last.id);
      if (flags & OTHER_PARENT) details.uint(row - parent);
      if (flags & HAS_GAP) details.uint(rows[at + R.GAP]!);
      if (flags & HAS_ORIGIN) details.uint(rows[at + R.ORIGIN]!);
      if (flags & IS_PLACED) details.int(placed - last.placed);
      if (flags & OTHER_OWNER) details.int(owner < 0 ? 0 : owner - row);
      if (flags & HAS_SPAWNER) details.int(rows[at + R.SPAWNER]! - row);
      last.id = id;
      last.parent = parent;
      last.owner = owner;
      if (placed >= 0) last.placed = placed;
      this.flags.byte(flags);
      this.kinds.uint(rows[at + R.KIND]!);
      this.#writeName(names[row]!, rows[at + R.KIND]!);
    }
  }

  /** An even code is the change of the number, with the kind's last stem. An odd one is a stem, and the number follows. */
  #writeName(name: string, kind: number): void {
    const { stems, numbers } = this.#last;
    let stem = stems[kind]!;
    let number = stem === null ? -2 : numberAfter(name, stem);
    if (number >= NO_NUMBER) {
      const change = number - numbers[kind]!;
      this.names.uint(((change << 1) ^ (change >> 31)) << 1);
    } else {
      let start = Math.max(numberStart(name), name.length - MAX_NAME_DIGITS);
      while (start < name.length - 1 && name[start] === '0') start++;
      stem = name.slice(0, start);
      number = numberAfter(name, stem);
      const isShared = stem.length <= MAX_SHARED_STEM;
      let index = isShared ? this.#stemIndex.get(stem) : undefined;
      if (index === undefined) index = this.stems.push(stem) - 1;
      if (isShared) this.#stemIndex.set(stem, index);
      this.names.uint((index << 1) | 1);
      this.names.uint(number + 1);
      stems[kind] = isShared ? stem : null;
    }
    numbers[kind] = number;
  }
}

export class RowReader {
  readonly rows: Int32Array;
  readonly names: string[];
  /** Where the next row's record starts. */
  cellCount: number;
  readonly #flags: Uint8Array;
  readonly #kinds: ByteReader;
  readonly #details: ByteReader;
  readonly #names: ByteReader;
  readonly #stems: (string | undefined)[];
  readonly #lengths: readonly number[];
  readonly #last: Expectation;

  /** `lengths` has the length of a record of each kind. */
  constructor(
    streams: readonly Uint8Array[],
    stems: string[],
    lengths: readonly number[],
    firstCell: number,
  ) {
    const [flags, kinds, details, names] = streams as [Uint8Array, Uint8Array, Uint8Array, Uint8Array];
    if (stems.some((stem) => validName(stem) !== stem))
      throw corrupt("a node's name has a forbidden character.");
    this.rows = new Int32Array(flags.length * R.ROW_SIZE);
    this.names = Array<string>(flags.length).fill('');
    this.cellCount = firstCell;
    this.#flags = flags;
    this.#kinds = new ByteReader(kinds);
    this.#details = new ByteReader(details);
    this.#names = new ByteReader(names);
    this.#stems = stems;
    this.#lengths = lengths;
    this.#last = new Expectation(lengths.length);
  }

  read(from: number, to: number): void {
    const { rows } = this;
    const details = this.#details;
    const last = this.#last;
    for (let row = from, at = from * R.ROW_SIZE; row < to; row++, at += R.ROW_SIZE) {
      const flags = this.#flags[row]!;
      const kind = this.#kinds.uint();
      if (kind >>> 0 >= this.#lengths.length) throw corrupt('a node is of no kind.');
      rows[at + R.ID] = last.id = (last.id + (flags & OTHER_ID ? details.int() : 1)) | 0;
      if (flags & OTHER_PARENT) last.parent = (row - details.uint()) | 0;
      else if (flags & CHILD_OF_LAST) last.parent = row - 1;
      rows[at + R.PARENT] = last.parent;
      if (flags & HAS_GAP) rows[at + R.GAP] = details.uint();
      if (flags & HAS_ORIGIN) rows[at + R.ORIGIN] = details.uint();
      rows[at + R.PLACED] = flags & IS_PLACED ? (last.placed = (last.placed + details.int()) | 0) : -1;
      if (flags & OTHER_OWNER) {
        const distance = details.int();
        last.owner = distance === 0 ? -1 : (row + distance) | 0;
      }
      rows[at + R.OWNER] = last.owner;
      rows[at + R.SPAWNER] = flags & HAS_SPAWNER ? row + details.int() : -1;
      rows[at + R.KIND] = kind;
      rows[at + R.START] = this.cellCount;
      this.cellCount += this.#lengths[kind]!;
      this.names[row] = this.#readName(kind);
    }
  }

  finish(): void {
    for (const stream of [this.#kinds, this.#details, this.#names]) stream.finish();
  }

  #readName(kind: number): string {
    const { stems, numbers } = this.#last;
    const code = this.#names.uint();
    let stem = stems[kind];
    if (code & 1) {
      stem = this.#stems[code >>> 1];
      numbers[kind] = this.#names.uint() - 1;
      const isShared = stem !== undefined && stem.length <= MAX_SHARED_STEM;
      stems[kind] = isShared ? stem! : null;
      if (!isShared && stem) this.#stems[code >>> 1] = undefined;
    } else numbers[kind]! += (code >>> 2) ^ -((code >>> 1) & 1);
    if (typeof stem !== 'string') throw corrupt('a node has no name.');
    const number = numbers[kind]!;
    return number < 0 ? stem : stem + number;
  }
}
