import { quote, SaveError } from '../errors.ts';
import * as C from './cells.ts';
import { codecOrder } from './codec-order.ts';
import type { Limits } from './limits.ts';
import { MemoryBudget } from './memory-budget.ts';
import { Places } from './places.ts';
import { RecordsBuilder } from './records-builder.ts';
import * as R from './records.ts';
import type { Snapshot } from './snapshot.ts';
import { TYPED_ARRAYS } from './typed-arrays.ts';

export function corrupt(problem: string): SaveError {
  return new SaveError('corrupt', `The save is damaged: ${problem}`);
}

export function checkNodeCount(count: number, limits: Limits): void {
  if (count <= limits.nodes) return;
  throw new SaveError(
    'too-large',
    `The save has ${count} nodes or more, but limits.nodes is ${limits.nodes}.`,
  );
}

export function checkByteCount(size: number, limits: Limits): void {
  if (size <= limits.bytes) return;
  throw new SaveError(
    'too-large',
    `The save has ${size} bytes or more, but limits.bytes is ${limits.bytes}.`,
  );
}

export function countNodes({ records, levels }: Snapshot): number {
  return levels.reduce((count, level) => count + level.records.names.length, records.names.length);
}

/**
 * Checks everything in a decoded snapshot that a load relies on and that needs no game code. Readers
 * lay out records and objects themselves, and check that cells stay within their tables.
 */
export function verifySnapshot(snapshot: Snapshot, limits: Limits): Snapshot {
  const { records, levels, scope, currentScene } = snapshot;
  checkNodeCount(countNodes(snapshot), limits);
  const isWorld = scope === 'world';
  specimens[0] ??= new Verifier(new RecordsBuilder(0).build(), '', 0);
  new Verifier(records, isWorld ? '/root' : '.', 0).verify(isWorld);
  if (records.looseCount !== (isWorld ? levels.length + 1 : 0))
    throw corrupt('it lacks its globals or its links.');
  const loose = (i: number, shape: number): number => {
    const cell = records.cells[records.looseStart + i]!;
    if (shapeOf(records, cell) !== shape)
      throw corrupt(i === 0 ? 'globals must be an object.' : 'links must be an array.');
    return records.objects[(cell >> C.TAG_BITS) * R.OBJECT_SIZE + R.LENGTH]!;
  };
  if (isWorld) loose(0, R.PLAIN);
  else if (levels.length > 0) throw corrupt('a branch cannot hold levels.');
  levels.forEach((level, i) => new Verifier(level.records, level.key, loose(i + 1, R.ARRAY)).verify(false));
  if (new Set(levels.map((level) => level.key)).size < levels.length)
    throw corrupt('two levels have the same key.');
  if (currentScene !== -1 && records.rows[currentScene * R.ROW_SIZE + R.PARENT] !== 0) {
    throw corrupt('the current scene must be a child of the root.');
  }
  return snapshot;
}

/** The shape of the object that a cell refers to, or -1. */
export function shapeOf({ objects }: R.Records, cell: number): number {
  return (cell & C.TAG_MASK) === C.OBJECT ? objects[(cell >> C.TAG_BITS) * R.OBJECT_SIZE + R.SHAPE]! : -1;
}

/** Keeps the compiled code of `Verifier` alive between loads. */
const specimens: Verifier[] = [];

class Verifier {
  readonly #records: R.Records;
  readonly #places: Places;
  readonly #linkCount: number;

  constructor(records: R.Records, topPath: string, linkCount: number) {
    this.#records = records;
    this.#places = new Places(records, topPath);
    this.#linkCount = linkCount;
  }

  verify(isWorld: boolean): void {
    const { cells, layouts } = this.#records;
    this.#verifyRows(isWorld);
    this.#verifyCells();
    this.#verifyTails();
    for (const { name, fields, defaults } of layouts) {
      const tags = [...cells.subarray(defaults, defaults + fields.length)].map((cell) => cell & C.TAG_MASK);
      if (new Set(fields).size < fields.length || tags.some((tag) => tag > C.ASSET && tag < C.MATH)) {
        throw corrupt(`the fields or defaults of the class ${quote(name)} are wrong.`);
      }
    }
    if (this.#verifyObjects())
      codecOrder(this.#records, (index) => this.#refuseObject(index, 'contains itself.'), new MemoryBudget());
  }

  #verifyRows(isWorld: boolean): void {
    const { rows, names, kinds, strings } = this.#records;
    const count = names.length;
    if (count === 0) throw corrupt('it has no nodes.');
    for (const { groups } of kinds) if (groups?.includes('')) throw corrupt('a group has no name.');
    for (let row = 0, at = 0; row < count; row++, at += R.ROW_SIZE) {
      const parent = rows[at + R.PARENT]!;
      const placed = rows[at + R.PLACED]!;
      const kind = kinds[rows[at + R.KIND]!]!;
      const name = names[row]!;
      const isSound =
        parent < row &&
        parent >= (row === 0 || isWorld ? -1 : 0) &&
        (rows[at + R.ID]! | rows[at + R.GAP]! | rows[at + R.ORIGIN]!) >= 0 &&
        (kind.home === '' ? placed === -1 : placed >= 0 && placed < strings.length) &&
        (rows[at + R.OWNER]! + 1) >>> 0 <= count &&
        (rows[at + R.SPAWNER]! + 1) >>> 0 <= count &&
        (kind.role !== 'held' || this.#linkCount > 0);
      if (!isSound) throw corrupt(`the node ${quote(name)} does not fit into the tree.`);
      if (name === '' && placed < 0) throw corrupt('a node has no name.');
    }
  }

  #verifyCells(): void {
    const { cells, strings, tags } = this.#records;
    if (!(tags & ((1 << C.BIGINT) | (1 << C.LINK)))) return;
    for (let at = 0; at < cells.length; at++) {
      const tag = cells[at]! & C.TAG_MASK;
      const payload = cells[at]! >> C.TAG_BITS;
      if (tag === C.LINK && payload >= this.#linkCount)
        throw corrupt(`${this.#places.ofCell(at)} refers to a link that is not there.`);
      if (tag === C.BIGINT && !/^-?\d+$/.test(strings[payload]!))
        throw corrupt(`${this.#places.ofCell(at)} is not a whole number.`);
    }
  }

  #verifyTails(): void {
    const { rows, kinds, layouts, cells } = this.#records;
    const lengths = kinds.map((kind) => R.recordLength(layouts, kind));
    for (let at = 0; at < rows.length; at += R.ROW_SIZE) {
      const length = lengths[rows[at + R.KIND]!]!;
      const start = rows[at + R.START]!;
      const isSound =
        length === 1
          ? (cells[start]! & C.TAG_MASK) === C.LINK
          : length === 0 || this.#endsInTail(start + length);
      if (!isSound) throw corrupt(`the record of ${this.#places.ofRow(at / R.ROW_SIZE)} is wrong.`);
    }
  }

  #endsInTail(end: number): boolean {
    for (let at = end - R.RECORD_TAIL; at < end; at++) {
      const cell = this.#records.cells[at]!;
      if (cell !== C.OMITTED && shapeOf(this.#records, cell) !== R.PLAIN) return false;
    }
    return true;
  }

  /** Returns whether any has a codec. */
  #verifyObjects(): boolean {
    const { objects } = this.#records;
    let hasCodec = false;
    for (let at = 0; at < objects.length; at += R.OBJECT_SIZE) {
      const shape = objects[at + R.SHAPE]!;
      hasCodec ||= shape === R.CODED;
      if (!this.#isSound(shape, objects[at + R.FIRST]!, objects[at + R.LENGTH]!, objects[at + R.DETAIL]!)) {
        this.#refuseObject(at / R.OBJECT_SIZE, 'is not a value that a save can hold.');
      }
    }
    return hasCodec;
  }

  #isSound(shape: number, first: number, length: number, detail: number): boolean {
    const { cells, layouts, arrays } = this.#records;
    const tag = cells[first]! & C.TAG_MASK;
    switch (shape) {
      case R.PLAIN:
      case R.BARE:
        for (let at = first; at < first + length; at += 2)
          if ((cells[at]! & C.TAG_MASK) !== C.STRING) return false;
        return length % 2 === 0;
      case R.MAP:
        return length % 2 === 0;
      case R.ARRAY:
      case R.SET:
        return true;
      case R.DATE:
        return length === 1 && (tag === C.INTEGER || tag === C.FLOAT);
      case R.TYPED:
        return arrays[detail] !== undefined;
      case R.VIEW:
        return length === 3 && this.#isView(first, TYPED_ARRAYS[detail]?.BYTES_PER_ELEMENT);
      case R.SHARED_MATH:
        return length === 1 && tag >= C.MATH;
      case R.PART:
        return length === 2 && tag === C.NODE && (cells[first + 1]! & C.TAG_MASK) === C.STRING;
      case R.INSTANCE:
        return (
          length === (layouts[detail]?.fields.length ?? NaN) + R.RECORD_TAIL &&
          this.#endsInTail(first + length)
        );
      default:
        return shape === R.CODED && length === 2 && tag === C.STRING;
    }
  }

  #isView(first: number, itemSize = NaN): boolean {
    const { cells, objects, arrays, floats } = this.#records;
    if (shapeOf(this.#records, cells[first]!) !== R.TYPED) return false;
    const outer = arrays[objects[(cells[first]! >> C.TAG_BITS) * R.OBJECT_SIZE + R.DETAIL]!];
    const [offset = NaN, count = NaN] = [...cells.subarray(first + 1, first + 3)].map((cell) => {
      const tag = cell & C.TAG_MASK;
      return tag === C.INTEGER ? cell >> C.TAG_BITS : tag === C.FLOAT ? floats[cell >> C.TAG_BITS]! : NaN;
    });
    const isWhole = offset >= 0 && offset % itemSize === 0 && count >= 0 && Number.isInteger(count);
    return isWhole && offset + count * itemSize <= (outer?.byteLength ?? -1);
  }

  #refuseObject(index: number, problem: string): never {
    throw corrupt(`${this.#places.ofObject(index)} ${problem}`);
  }
}
