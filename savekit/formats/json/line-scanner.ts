import { validName } from '../../../engine/names.ts';
import * as C from '../../snapshot/cells.ts';
import { EULER, SIZE_OF_TAG } from '../../snapshot/math-kinds.ts';
import type { RecordsBuilder } from '../../snapshot/records-builder.ts';
import * as R from '../../snapshot/records.ts';
import { textOf } from '../byte-views.ts';
import type { Fields } from '../envelope.ts';
import { Cursor } from './cursor.ts';
import {
  FIRST_KEY,
  GAP,
  lineKey,
  LINK,
  NAME,
  ORIGIN,
  OWNER,
  PARENT,
  PLACED,
  PROPS,
  SPAWNER,
  UNLOADED,
} from './line-keys.ts';
import type { NodeText } from './node-text.ts';
import { Phrase } from './phrase.ts';
import type { ValueParser } from './value-parser.ts';

export interface ScannerHost {
  rowOf(id: unknown): number | undefined;
  noteId(id: number, row: number): void;
  /** Checks the keys of a line that say what kind of node it is. */
  kindOf(line: Fields): number;
}

const KIND_KEYS = ['in', 'class', 'scene', 'role', 'groups', 'late'].map((name) => lineKey(name));
const DICT = lineKey('dict');
const KEPT = lineKey('kept');
const TRUE = new Phrase('true');
const NODE = new Phrase('{"$node":');
const MAX_TRIED_KINDS = 12;
const KIND_SIZE = 400;
const P_OF_PROPS = 112;
const QUOTE = 34;
const COMMA = 44;
const CLOSE = 125;

/**
 * Reads node lines that are exactly as the game wrote them, without making an object for each, which
 * is most of what parsing costs. It throws at anything else, and the general reader then starts again.
 */
export class LineScanner {
  readonly #cursor: Cursor;
  readonly #out: RecordsBuilder;
  readonly #values: ValueParser;
  readonly #host: ScannerHost;
  /** Most saves have few kinds, and trying each is faster than finding where the text ends. */
  readonly #firstKinds: { text: Phrase; index: number }[] = [];
  /** By the hash of their text. */
  readonly #kinds = new Map<number, { text: Phrase; index: number }>();

  constructor(
    { bytes, from, ids, meter }: NodeText,
    out: RecordsBuilder,
    values: ValueParser,
    host: ScannerHost,
  ) {
    this.#cursor = new Cursor(bytes, meter);
    this.#cursor.at = from;
    this.#out = out;
    this.#values = values;
    this.#host = host;
    ids.forEach((id, row) => host.noteId(id, row));
  }

  readLine(row: number): void {
    const cursor = this.#cursor;
    const out = this.#out;
    if ((row > 0 && !cursor.acceptChar(COMMA)) || !cursor.accept(FIRST_KEY)) cursor.giveUp();
    const id = cursor.count();
    const parent = this.#rowAfter(PARENT);
    if (parent >= row || (parent < 0 && row > 0 && !cursor.accept(UNLOADED))) cursor.giveUp();
    const name = cursor.accept(NAME) ? cursor.string() : '';
    const placed = cursor.accept(PLACED) ? out.addString(cursor.string()) : -1;
    const index = this.#readKind();
    const kind = out.kinds[index]!;
    if (validName(name) !== name) cursor.giveUp();
    const at = out.addRow(name);
    const start = out.addCells(R.recordLength(out.layouts, kind));
    const { rows } = out;
    rows[at + R.ID] = id;
    rows[at + R.PARENT] = parent;
    rows[at + R.KIND] = index;
    rows[at + R.START] = start;
    rows[at + R.PLACED] = placed;
    rows[at + R.OWNER] = this.#rowAfter(OWNER);
    rows[at + R.SPAWNER] = this.#rowAfter(SPAWNER);
    if (cursor.accept(GAP)) rows[at + R.GAP] = cursor.count();
    if (cursor.accept(ORIGIN)) rows[at + R.ORIGIN] = cursor.count();
    if (kind.layout >= 0) this.#readRecord(kind.layout, start);
    else if (kind.role === 'held' && cursor.accept(LINK)) this.#values.read(start, { $link: cursor.count() });
    if (!cursor.acceptChar(CLOSE)) cursor.giveUp();
  }

  #rowAfter(opening: Phrase): number {
    const cursor = this.#cursor;
    return cursor.accept(opening) ? (this.#host.rowOf(cursor.count()) ?? cursor.giveUp()) : -1;
  }

  #readKind(): number {
    const cursor = this.#cursor;
    const from = cursor.at;
    for (let i = 0; i < this.#firstKinds.length; i++) {
      const { text, index } = this.#firstKinds[i]!;
      if (cursor.accept(text) && !this.#acceptsKindKey()) return index;
      cursor.at = from;
    }
    for (let i = 0; i < KIND_KEYS.length; i++) if (cursor.accept(KIND_KEYS[i]!)) cursor.skipValue();
    const to = cursor.at;
    const hash = cursor.hashFrom(from);
    const known = this.#kinds.get(hash);
    cursor.at = from;
    if (known?.text.length === to - from && cursor.accept(known.text)) return known.index;
    cursor.meter.budget.charge(KIND_SIZE + (to - from) * 6);
    const text = new Phrase(cursor.bytes.subarray(from, (cursor.at = to)));
    const index = this.#host.kindOf(
      JSON.parse(`{${textOf(cursor.meter.charge(cursor.bytes.subarray(from + 1, to)))}}`),
    );
    this.#kinds.set(hash, { text, index });
    if (this.#firstKinds.length < MAX_TRIED_KINDS) this.#firstKinds.push({ text, index });
    return index;
  }

  #acceptsKindKey(): boolean {
    if (this.#cursor.bytes[this.#cursor.at + 2] === P_OF_PROPS) return false;
    return KIND_KEYS.some((opening) => this.#cursor.accept(opening));
  }

  #readRecord(layout: number, start: number): void {
    const cursor = this.#cursor;
    const { keys, mathTags } = this.#values.classes[layout]!;
    const hasProps = cursor.accept(PROPS);
    if (hasProps && !cursor.acceptChar(CLOSE)) {
      let position = 0;
      do {
        // The fields come in the order of the class's.
        while (position < keys.length && !cursor.accept(keys[position]!)) position++;
        if (position === keys.length) cursor.giveUp();
        this.#readValue(start + position, mathTags[position++]!);
      } while (cursor.acceptChar(COMMA));
      if (!cursor.acceptChar(CLOSE)) cursor.giveUp();
    }
    if (cursor.accept(DICT)) {
      if (!hasProps) this.#out.cells.fill(C.ABSENT, start, start + keys.length);
      this.#readValue(start + keys.length + R.DICT, 0);
    }
    if (cursor.accept(KEPT)) this.#readValue(start + keys.length + R.KEPT, 0);
  }

  #readValue(at: number, mathTag: number): void {
    const cursor = this.#cursor;
    const out = this.#out;
    const from = cursor.at;
    const floats = out.roomForFloats();
    if (mathTag !== 0 && mathTag !== EULER && cursor.numbers(floats, out.floatCount, SIZE_OF_TAG[mathTag]!)) {
      out.cells[at] = C.cellOf(mathTag, out.floatCount);
      out.floatCount += SIZE_OF_TAG[mathTag]!;
    } else if (cursor.bytes[from] === QUOTE) out.cells[at] = out.textCell(C.STRING, cursor.string());
    else if (cursor.number(floats, out.floatCount)) out.cells[at] = out.numberCell(floats[out.floatCount]!);
    else if (cursor.accept(TRUE)) out.cells[at] = C.TRUE;
    else {
      const row = this.#rowAfter(NODE);
      if (row < 0) {
        cursor.skipValue();
        this.#values.read(at, cursor.parseFrom(from), mathTag);
      } else out.cells[at] = cursor.acceptChar(CLOSE) ? C.cellOf(C.NODE, row) : cursor.giveUp();
    }
  }
}
