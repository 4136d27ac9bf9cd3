import { validName } from '../../../engine/names.ts';
import * as C from '../../snapshot/cells.ts';
import { EULER, SIZE_OF_TAG } from '../../snapshot/math-kinds.ts';
import type { RecordsBuilder } from '../../snapshot/records-builder.ts';
import * as R from '../../snapshot/records.ts';
import type { Fields } from '../envelope.ts';
import { Cursor } from './cursor.ts';
import type { ValueParser } from './value-parser.ts';

/** The node lines of the world or of a level, as part of a save's text. */
export interface NodeText {
  readonly text: string;
  readonly from: number;
  readonly to: number;
}

export interface ScannerHost {
  rowOf(id: unknown): number | undefined;
  noteId(id: number, row: number): void;
  /** Checks the keys of a line that say what kind of node it is. */
  kindOf(line: Fields): number;
}

const KIND_KEYS = ['in', 'class', 'scene', 'role', 'groups', 'late'].map((key) => `,"${key}":`);

/**
 * Reads node lines that are exactly as the game wrote them, without making an object for each, which
 * is most of what parsing costs. It throws at anything else, and the general reader then starts again.
 */
export class LineScanner {
  readonly count: number = 0;
  readonly #cursor: Cursor;
  readonly #out: RecordsBuilder;
  readonly #values: ValueParser;
  readonly #host: ScannerHost;
  readonly #kinds = new Map<string, number>();

  constructor({ text, from, to }: NodeText, out: RecordsBuilder, values: ValueParser, host: ScannerHost) {
    const cursor = (this.#cursor = new Cursor(text));
    this.#out = out;
    this.#values = values;
    this.#host = host;
    // A reference can come before its node.
    for (cursor.at = from; cursor.at < to; cursor.at = text.indexOf('\n', cursor.at)) {
      cursor.expect('\n{"id":');
      host.noteId(cursor.count(), this.count++);
    }
    cursor.at = from;
  }

  readLine(row: number): void {
    const cursor = this.#cursor;
    const out = this.#out;
    cursor.expect(row > 0 ? ',\n{"id":' : '\n{"id":');
    const id = cursor.count();
    const parent = this.#rowAfter(',"parent":');
    if (parent < 0 && row > 0) cursor.expect(',"unloaded":true');
    const name = cursor.accept(',"name":') ? cursor.string() : '';
    const placed = cursor.accept(',"placed":') ? out.addString(cursor.string()) : -1;
    const index = this.#readKind();
    const kind = out.kinds[index]!;
    if (parent >= row || validName(name) !== name) cursor.giveUp();
    const at = out.addRow(name);
    const start = out.addCells(R.recordLength(out.layouts, kind));
    const { rows } = out;
    rows[at + R.ID] = id;
    rows[at + R.PARENT] = parent;
    rows[at + R.KIND] = index;
    rows[at + R.START] = start;
    rows[at + R.PLACED] = placed;
    rows[at + R.OWNER] = this.#rowAfter(',"owner":');
    rows[at + R.SPAWNER] = this.#rowAfter(',"spawner":');
    if (cursor.accept(',"gap":')) rows[at + R.GAP] = cursor.count();
    if (cursor.accept(',"origin":')) rows[at + R.ORIGIN] = cursor.count();
    if (kind.layout >= 0) this.#readRecord(kind.layout, start);
    else if (cursor.accept(',"link":') && kind.role === 'held')
      this.#values.read(start, { $link: cursor.count() });
    cursor.expect('}');
  }

  #rowAfter(key: string): number {
    return this.#cursor.accept(key) ? (this.#host.rowOf(this.#cursor.count()) ?? this.#cursor.giveUp()) : -1;
  }

  #readKind(): number {
    const cursor = this.#cursor;
    const from = cursor.at;
    for (const key of KIND_KEYS) if (cursor.accept(key)) cursor.skipValue();
    const text = cursor.text.slice(from + 1, cursor.at);
    let index = this.#kinds.get(text);
    if (index === undefined) this.#kinds.set(text, (index = this.#host.kindOf(JSON.parse(`{${text}}`))));
    return index;
  }

  #readRecord(layout: number, start: number): void {
    const cursor = this.#cursor;
    const { keys, mathTags } = this.#values.classes[layout]!;
    const hasProps = cursor.accept(',"props":{');
    if (hasProps && !cursor.accept('}')) {
      let position = 0;
      do {
        // The fields come in the order of the class's.
        while (!cursor.accept(keys[position] ?? cursor.giveUp())) position++;
        this.#readValue(start + position, mathTags[position++]!);
      } while (cursor.accept(','));
      cursor.expect('}');
    }
    if (cursor.accept(',"dict":')) {
      if (!hasProps) this.#out.cells.fill(C.ABSENT, start, start + keys.length);
      this.#readValue(start + keys.length + R.DICT, 0);
    }
    if (cursor.accept(',"kept":')) this.#readValue(start + keys.length + R.KEPT, 0);
  }

  #readValue(at: number, mathTag: number): void {
    const cursor = this.#cursor;
    const out = this.#out;
    const from = cursor.at;
    const floats = out.roomForFloats();
    const first = cursor.text.charCodeAt(from);
    if (first === 34) out.cells[at] = out.textCell(C.STRING, cursor.string());
    else if (cursor.number(floats, out.floatCount)) out.cells[at] = out.numberCell(floats[out.floatCount]!);
    else if (cursor.accept('true')) out.cells[at] = C.TRUE;
    else if (
      mathTag !== 0 &&
      mathTag !== EULER &&
      cursor.numbers(floats, out.floatCount, SIZE_OF_TAG[mathTag]!)
    ) {
      out.cells[at] = C.cellOf(mathTag, out.floatCount);
      out.floatCount += SIZE_OF_TAG[mathTag]!;
    } else if (cursor.accept('{"$node":')) {
      out.cells[at] = C.cellOf(C.NODE, this.#rowAfter(''));
      cursor.expect('}');
    } else {
      cursor.skipValue();
      this.#values.read(at, JSON.parse(cursor.text.slice(from, cursor.at)), mathTag);
    }
  }
}
