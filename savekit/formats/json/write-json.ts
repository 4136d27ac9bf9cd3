import * as C from '../../snapshot/cells.ts';
import type { Limits } from '../../snapshot/limits.ts';
import * as R from '../../snapshot/records.ts';
import { FORMAT_VERSION, type Snapshot } from '../../snapshot/snapshot.ts';
import { checkByteCount, countNodes, shapeOf } from '../../snapshot/verify.ts';
import { headerToFields, stateToFields } from '../envelope.ts';
import { checksumOf, join, type Steps } from '../steps.ts';
import { keyText } from './keys.ts';
import { describeSorts, sortOf } from './sorts.ts';
import { ValueText } from './value-text.ts';

/** Engines make no longer string, and reading the save needs one. */
export const MAX_JSON_BYTES = 2 ** 29 - 24;
const CHUNK_LENGTH = 1 << 16;
const CELLS_PER_STEP = 1 << 17;
const ROWS_PER_STEP = 1 << 12;

const encoder = new TextEncoder();
/** Remembered levels do not change, so their text is made once. */
const levelTexts = new WeakMap<R.Records, Uint8Array[]>();

/** The lines before the ones that the checksum covers. */
export function preamble(checksum: number): string {
  return `{\n"savekit": ${FORMAT_VERSION},\n"checksum": "${checksum.toString(16).padStart(8, '0')}",\n`;
}

class Output {
  readonly chunks: Uint8Array[] = [];
  readonly #limits: Limits;
  #text = '';
  #size = 0;

  constructor(limits: Limits) {
    this.#limits = { ...limits, bytes: Math.min(limits.bytes, MAX_JSON_BYTES) };
  }

  /** Returns whether it is time to pause. */
  add(text: string): boolean {
    this.#text += text;
    if (this.#text.length < CHUNK_LENGTH) return false;
    this.flush();
    return true;
  }

  flush(more: readonly Uint8Array[] = []): void {
    for (const chunk of [encoder.encode(this.#text), ...more]) {
      this.chunks.push(chunk);
      checkByteCount((this.#size += chunk.length), this.#limits);
    }
    this.#text = '';
  }
}

export function* writeJson(snapshot: Snapshot, limits: Limits): Steps<Uint8Array> {
  const { records, levels, currentScene } = snapshot;
  const out = new Output(limits);
  out.add(
    `"nodeCount": ${countNodes(snapshot)},\n"info": ${JSON.stringify(headerToFields(snapshot.header))},\n`,
  );
  out.add(`"state": ${JSON.stringify(stateToFields(snapshot))},\n`);
  if (currentScene >= 0) out.add(`"currentScene": ${records.rows[currentScene * R.ROW_SIZE + R.ID]},\n`);
  yield* writeRecords(records, out);
  for (const [i, level] of levels.entries()) {
    out.add(`${i === 0 ? ',\n"levels": [' : ','}\n{\n"key": ${JSON.stringify(level.key)},\n`);
    let chunks = levelTexts.get(level.records);
    if (!chunks) {
      const own = new Output(limits);
      yield* writeRecords(level.records, own);
      own.flush();
      levelTexts.set(level.records, (chunks = own.chunks));
    }
    out.flush(chunks);
    out.add(i === levels.length - 1 ? '\n}\n]' : '\n}');
  }
  out.add('\n}\n');
  out.flush();
  const checksum = yield* checksumOf(out.chunks);
  return yield* join([encoder.encode(preamble(checksum)), ...out.chunks]);
}

function* writeRecords(records: R.Records, out: Output): Steps<void> {
  const { cells, names, looseStart, looseCount, destroyed } = records;
  const text = new ValueText(records);
  for (let at = 0; at < cells.length; at += CELLS_PER_STEP) {
    text.countReferences(at, Math.min(at + CELLS_PER_STEP, cells.length));
    yield;
  }
  if (looseCount > 0) {
    const [globals, ...links] = Array.from(cells.subarray(looseStart, looseStart + looseCount), (cell) =>
      text.cell(cell),
    );
    out.add(
      `"globals": ${globals},\n${globalSorts(records)}${links.length > 0 ? `"links": [${links.join()}],\n` : ''}`,
    );
  }
  out.add(`"classes": {${lines(yield* classLines(records, text))}},\n`);
  const scenes = [...destroyed.keys()]
    .sort()
    .map((scene) => keyText(scene) + JSON.stringify(destroyed.get(scene)));
  out.add(`"destroyed": {${lines(scenes)}},\n"nodes": [`);

  const kinds = records.kinds.map((kind) => kindText(kind, text));
  for (let row = 0; row < names.length; row++) if (out.add(nodeLine(records, row, kinds, text))) yield;
  out.add('\n],\n"objects": {');
  // Writing one object can add more.
  for (let i = 0; i < text.tabled.length; i++) {
    out.add(`${i > 0 ? ',' : ''}\n"${i + 1}":`);
    for (const piece of text.pieces(text.tabled[i]!)) if (out.add(piece)) yield;
  }
  out.add(text.tabled.length > 0 ? '\n}' : '}');
}

function lines(entries: readonly string[]): string {
  return entries.length > 0 ? `\n${entries.join(',\n')}\n` : '';
}

function kindText({ role, layout, type, scene, home, groups, late }: R.Kind, text: ValueText): string {
  const field = (key: string, value: unknown): string => (value ? `,"${key}":${JSON.stringify(value)}` : '');
  const name = layout < 0 ? field('class', type) : `,"class":${text.layouts[layout]!.key}`;
  const usuallyLate = home === '';
  return (
    field('in', home) +
    name +
    field('scene', scene) +
    field('role', role !== 'saved' && role) +
    field('groups', groups) +
    (late === usuallyLate ? '' : `,"late":${late}`)
  );
}

function nodeLine(
  { rows, names, kinds, cells }: R.Records,
  row: number,
  kindTexts: readonly string[],
  text: ValueText,
): string {
  const at = row * R.ROW_SIZE;
  const parent = rows[at + R.PARENT]!;
  const owner = rows[at + R.OWNER]!;
  const spawner = rows[at + R.SPAWNER]!;
  const { role, layout } = kinds[rows[at + R.KIND]!]!;
  let line = `${row > 0 ? ',\n{"id":' : '\n{"id":'}${rows[at + R.ID]}`;
  if (parent >= 0) line += `,"parent":${rows[parent * R.ROW_SIZE + R.ID]}`;
  else if (row > 0) line += ',"unloaded":true';
  if (names[row]) line += `,"name":${JSON.stringify(names[row])}`;
  if (rows[at + R.PLACED]! >= 0) line += `,"placed":${text.quoted(rows[at + R.PLACED]!)}`;
  line += kindTexts[rows[at + R.KIND]!]!;
  if (owner >= 0) line += `,"owner":${rows[owner * R.ROW_SIZE + R.ID]}`;
  if (spawner >= 0) line += `,"spawner":${rows[spawner * R.ROW_SIZE + R.ID]}`;
  if (rows[at + R.GAP]) line += `,"gap":${rows[at + R.GAP]}`;
  if (rows[at + R.ORIGIN]) line += `,"origin":${rows[at + R.ORIGIN]}`;
  if (role === 'saved') line += text.record(layout, rows[at + R.START]!, 0);
  else if (role === 'held') line += `,"link":${cells[rows[at + R.START]!]! >> C.TAG_BITS}`;
  return `${line}}`;
}

function globalSorts(records: R.Records): string {
  const { cells, objects, strings, looseStart } = records;
  const at = (cells[looseStart]! >> C.TAG_BITS) * R.OBJECT_SIZE;
  const entries: string[] = [];
  const length =
    shapeOf(records, cells[looseStart]!) === R.PLAIN ? Math.min(objects[at + R.LENGTH]!, CELLS_PER_STEP) : 0;
  for (let i = objects[at + R.FIRST]!, end = i + length; i < end; i += 2) {
    entries.push(
      `${keyText(strings[cells[i]! >> C.TAG_BITS]!)}"${describeSorts(sortOf(records, cells[i + 1]!))}"`,
    );
  }
  return entries.length > 0 ? `"globalFields": {${entries.sort().join()}},\n` : '';
}

/** Each class with the sorts of value that its fields hold, and its defaults. */
function* classLines(records: R.Records, text: ValueText): Steps<string[]> {
  const { layouts, kinds, rows, objects, cells } = records;
  const sorts = layouts.map(({ fields }) => new Int32Array(fields.length));
  const note = (layout: number, start: number): void => {
    const found = sorts[layout]!;
    for (let i = 0; i < found.length; i++)
      if (cells[start + i] !== C.OMITTED) found[i]! |= sortOf(records, cells[start + i]!);
  };
  layouts.forEach(({ defaults }, layout) => note(layout, defaults));
  for (let at = 0, count = 1; at < rows.length; at += R.ROW_SIZE, count++) {
    const { layout } = kinds[rows[at + R.KIND]!]!;
    if (layout >= 0) note(layout, rows[at + R.START]!);
    if (count % ROWS_PER_STEP === 0) yield;
  }
  for (let at = 0, count = 1; at < objects.length; at += R.OBJECT_SIZE, count++) {
    if (objects[at + R.SHAPE] === R.INSTANCE) note(objects[at + R.DETAIL]!, objects[at + R.FIRST]!);
    if (count % ROWS_PER_STEP === 0) yield;
  }
  return layouts
    .map(({ name, defaults }, layout) => {
      const { key, order, keys } = text.layouts[layout]!;
      const fields = order.map((i) => `${keys[i]}"${describeSorts(sorts[layout]![i]!)}"`);
      const values = order
        .filter((i) => cells[defaults + i] !== C.ABSENT && cells[defaults + i] !== C.OMITTED)
        .map((i) => keys[i]! + text.cell(cells[defaults + i]!));
      const alias = key === JSON.stringify(name) ? '' : `"name":${JSON.stringify(name)},`;
      return `${key}:{${alias}"fields":{${fields.join()}},"defaults":{${values.join()}}}`;
    })
    .sort();
}
