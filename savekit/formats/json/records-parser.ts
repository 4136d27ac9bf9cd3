import { validName } from '../../../engine/names.ts';
import { quote } from '../../errors.ts';
import * as C from '../../snapshot/cells.ts';
import { isFirstSight } from '../../snapshot/first-sight.ts';
import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { keyStep } from '../../snapshot/places.ts';
import { RecordsBuilder } from '../../snapshot/records-builder.ts';
import * as R from '../../snapshot/records.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { type Fields, isFields, isText, isTexts, need } from '../envelope.ts';
import type { Steps } from '../steps.ts';
import { unescapeKey } from './keys.ts';
import { LineScanner, type ScannerHost } from './line-scanner.ts';
import { type NodeLine, problemOf } from './node-line.ts';
import type { NodeText } from './node-text.ts';
import { isOfSorts } from './sorts.ts';
import { ValueParser } from './value-parser.ts';

const PER_STEP = 1024;
/** Bytes of memory. A parsed line is also sorted and checked against its siblings. */
const PARSER_SIZE = 6000;
const SCANNED_ROW_SIZE = 16;
const PARSED_ROW_SIZE = 100;
const TABLES_PER_ROW = 120;

/** What the parsers of a save and of its levels count together. */
interface Progress {
  done: number;
  total: number;
  nextId: number;
}

/** Reads the nodes of the world or of one level, and what they hold. */
export class RecordsParser implements ScannerHost {
  readonly #document: Fields;
  readonly #topPath: string;
  readonly #progress: Progress;
  readonly #text: NodeText | undefined;
  readonly #out: RecordsBuilder;
  /** From ids to rows: plus one, for small ids, and in a map for the others. */
  readonly #nearRows: Int32Array;
  readonly #farRows = new Map<unknown, number>();
  readonly #values: ValueParser;
  readonly #kinds = new Map<unknown, { line: NodeLine; index: number }[]>();
  #lines: NodeLine[];

  constructor(document: Fields, topPath: string, progress: Progress, budget: MemoryBudget, text?: NodeText) {
    this.#document = document;
    this.#topPath = topPath;
    this.#progress = progress;
    this.#text = text;
    this.#lines = document.nodes as NodeLine[];
    const rowCount = (text?.ids ?? this.#lines).length;
    budget.charge(
      PARSER_SIZE + rowCount * (text ? SCANNED_ROW_SIZE : PARSED_ROW_SIZE),
      rowCount * TABLES_PER_ROW,
    );
    this.#out = new RecordsBuilder(rowCount, budget);
    this.#nearRows = new Int32Array(this.#out.rows.length);
    this.#values = new ValueParser(this.#out, document, topPath, (id) => this.rowOf(id));
  }

  rowOf(id: unknown): number | undefined {
    const near = typeof id === 'number' && id < this.#nearRows.length ? this.#nearRows[id] : undefined;
    return near ? near - 1 : this.#farRows.get(id);
  }

  noteId(id: number, row: number): void {
    if (this.rowOf(id) !== undefined)
      this.#refuse(
        this.#lines[row]!,
        `has the id ${id}, like another node. Leave the id out to get a new one.`,
      );
    if (id < this.#nearRows.length) this.#nearRows[id] = row + 1;
    else this.#farRows.set(id, row);
    if (id >= this.#progress.nextId) this.#progress.nextId = id + 1;
  }

  kindOf(line: Fields): number {
    this.#checkLine(line);
    return this.#kindOf(line);
  }

  *read(loose: readonly unknown[]): Steps<R.Records> {
    const out = this.#out;
    const values = this.#values;
    const progress = this.#progress;
    for (const [scene, ids] of Object.entries(
      need(this.#document.destroyed ?? {}, isFields, 'destroyed', 'an object'),
    )) {
      out.destroyed.set(
        unescapeKey(scene) ?? scene,
        need(ids, isTexts, `destroyed${keyStep(scene)}`, 'a list of ids'),
      );
    }
    const scanner = this.#text && new LineScanner(this.#text, out, values, this);
    if (!scanner) this.#addRows();
    yield;
    out.looseCount = loose.length;
    out.looseStart = out.addCells(loose.length);
    loose.forEach((value, i) => values.read(out.looseStart + i, value));
    for (
      let row = 0, count = (this.#text?.ids ?? this.#lines).length;
      row < count || values.drain(PER_STEP);
    ) {
      const end = this.#readSome(scanner, row, Math.min(row + PER_STEP, count));
      progress.done += end - row;
      row = end;
      yield Math.min(progress.done / progress.total, 1);
    }
    return out.build(loose.length === 0);
  }

  /** Returns the next row. It stops early where many objects are waiting. */
  #readSome(scanner: LineScanner | undefined, from: number, to: number): number {
    let row = from;
    for (; row < to && !this.#values.drain(PER_STEP); row++) {
      if (scanner) scanner.readLine(row);
      else this.#readRecord(row);
    }
    return row;
  }

  #readRecord(row: number): void {
    const out = this.#out;
    const values = this.#values;
    const line = this.#lines[row]!;
    const place = (): string => values.places().ofRow(row);
    const kind = out.kinds[out.rows[row * R.ROW_SIZE + R.KIND]!]!;
    const start = (out.rows[row * R.ROW_SIZE + R.START] = out.addCells(R.recordLength(out.layouts, kind)));
    if (kind.role === 'saved') values.readRecord(values.classes[kind.layout]!, start, line, place);
    else if (kind.role === 'held') values.read(start, { $link: line.link });
    else if (line.props) throw corrupt(`${place()} is only structure, so it cannot have props.`);
  }

  #addRows(): void {
    if (!this.#indexLines()) {
      this.#lines = this.#inTreeOrder();
      this.#indexLines();
    }
    for (let row = 0; row < this.#lines.length; row++) this.#addRow(row);
    this.#checkNames();
  }

  checkSorts(): void {
    const records = this.#out.build();
    const { rows, kinds, objects, cells, strings, layouts } = records;
    const check = (at: number, sorts: unknown, field: () => string): void => {
      if (!isText(sorts) || isOfSorts(records, cells[at]!, sorts)) return;
      throw corrupt(
        `${this.#values.places().ofCell(at)} holds a value of the wrong sort. ${field()} must be: ${quote(sorts)}.`,
      );
    };
    const checkRecord = (layout: number, start: number): void =>
      this.#values.classes[layout]?.sorts?.forEach((sorts, i) =>
        check(
          start + i,
          sorts,
          () =>
            `The field ${quote(layouts[layout]!.fields[i]!)} of the class ${quote(layouts[layout]!.name)}`,
        ),
      );
    layouts.forEach(({ defaults }, layout) => checkRecord(layout, defaults));
    for (let at = 0; at < rows.length; at += R.ROW_SIZE)
      checkRecord(kinds[rows[at + R.KIND]!]!.layout, rows[at + R.START]!);
    for (let at = 0; at < objects.length; at += R.OBJECT_SIZE) {
      if (objects[at + R.SHAPE] === R.INSTANCE) checkRecord(objects[at + R.DETAIL]!, objects[at + R.FIRST]!);
    }
    const { globalFields } = this.#document;
    if (records.looseCount === 0 || !isFields(globalFields)) return;
    const at = (cells[records.looseStart]! >> C.TAG_BITS) * R.OBJECT_SIZE;
    for (let i = objects[at + R.FIRST]!, end = i + objects[at + R.LENGTH]!; i < end; i += 2)
      check(i + 1, globalFields[strings[cells[i]! >> C.TAG_BITS]!], () => 'That global');
  }

  #refuse(line: NodeLine, problem: string): never {
    const name = isFields(line) ? (line.name ?? line.placed) : undefined;
    const position = (this.#document.nodes as unknown[]).indexOf(line);
    const level = this.#document.key === undefined ? '' : ` of ${quote(this.#topPath)}`;
    throw corrupt(`nodes[${position}]${isText(name) ? ` (${quote(name)})` : ''}${level} ${problem}`);
  }

  /** Checks each line and notes its id. Returns whether the root is first and every parent before its children. */
  #indexLines(): boolean {
    let isOrdered = true;
    this.#nearRows.fill(0);
    this.#farRows.clear();
    this.#lines.forEach((line, row) => {
      this.#checkLine(line);
      const { id, parent } = line;
      isOrdered &&=
        parent === undefined ? (row === 0) !== (line.unloaded === true) : this.rowOf(parent) !== undefined;
      if (id !== undefined) this.noteId(id, row);
    });
    return isOrdered;
  }

  #checkLine(line: NodeLine): void {
    const problem = problemOf(line);
    if (problem) this.#refuse(line, problem);
  }

  #inTreeOrder(): NodeLine[] {
    const children = new Map<unknown, NodeLine[]>();
    for (const line of this.#lines.toReversed())
      if (!children.get(line.parent)?.push(line)) children.set(line.parent, [line]);
    const tops = children.get(undefined) ?? [];
    const [root, second] = tops.filter((line) => !line.unloaded).reverse();
    if (!root) throw corrupt('it has no root node.');
    if (second) this.#refuse(second, 'needs a parent.');
    const ordered = new Set<NodeLine>();
    const stack = [...tops.filter((line) => line.unloaded), root];
    for (let line = stack.pop(); line; line = stack.pop()) {
      ordered.add(line);
      for (const child of (line.id === undefined ? undefined : children.get(line.id)) ?? [])
        stack.push(child);
    }
    const lost = this.#lines.find(
      (line) => line.parent !== undefined && this.rowOf(line.parent) === undefined,
    );
    if (lost) this.#refuse(lost, `has the parent ${lost.parent}, which is not in the save.`);
    const circular = this.#lines.find((line) => !ordered.has(line));
    return circular ? this.#refuse(circular, 'is below a node that is its own ancestor.') : [...ordered];
  }

  #addRow(row: number): void {
    const out = this.#out;
    const line = this.#lines[row]!;
    const kind = this.#kindOf(line);
    if (!line.name && line.placed === undefined) this.#refuse(line, 'needs a name.');
    if ((line.placed === undefined) !== !line.in)
      this.#refuse(line, 'needs both of placed and in, or neither.');
    const at = out.addRow(line.name ?? '');
    const { rows } = out;
    rows[at + R.ID] = line.id ?? this.#progress.nextId++;
    rows[at + R.PARENT] = line.parent === undefined ? -1 : this.rowOf(line.parent)!;
    rows[at + R.KIND] = kind;
    rows[at + R.START] = -1;
    rows[at + R.GAP] = (line.gap as number | undefined) ?? 0;
    rows[at + R.ORIGIN] = (line.origin as number | undefined) ?? 0;
    rows[at + R.PLACED] = line.placed === undefined ? -1 : out.stringIndex(line.placed);
    // These only help to find nodes again, so a player may delete the nodes that they name.
    rows[at + R.OWNER] = line.owner === undefined ? -1 : (this.rowOf(line.owner) ?? -1);
    rows[at + R.SPAWNER] = line.spawner === undefined ? -1 : (this.rowOf(line.spawner) ?? -1);
  }

  #kindOf(line: NodeLine): number {
    const key = line.scene ?? line.class;
    let known = this.#kinds.get(key);
    if (!known) this.#kinds.set(key, (known = []));
    for (const { line: other, index } of known) {
      const isAlike =
        other.class === line.class &&
        other.scene === line.scene &&
        other.in === line.in &&
        other.role === line.role;
      if (
        isAlike &&
        other.late === line.late &&
        (other.groups === line.groups || isSameList(other.groups, line.groups))
      )
        return index;
    }
    const { role = 'saved', scene = '', in: home = '', groups = null, late = home === '' } = line;
    const isSaved = role === 'saved';
    if (!line.class && (isSaved || (role === 'structure' && !scene && !home)))
      this.#refuse(line, 'needs a class.');
    const layout = isSaved ? this.#values.classFor(line.class!).layout : -1;
    const index = this.#out.addKind({
      role,
      layout,
      type: isSaved ? '' : (line.class ?? ''),
      scene,
      home,
      groups,
      late,
    });
    if (known.length < 24) known.push({ line, index });
    return index;
  }

  #checkNames(): void {
    const taken = new Set<string>();
    for (const line of this.#lines) {
      if (line.name && validName(line.name) !== line.name)
        this.#refuse(line, 'has one of . : @ / " % in its name.');
      if (!line.name || line.parent === undefined || isFirstSight(taken, `${line.parent}/${line.name}`))
        continue;
      this.#refuse(line, 'has the same name as a sibling.');
    }
  }
}

function isSameList(a: readonly string[] | undefined, b: readonly string[] | undefined): boolean {
  return a !== undefined && a.length === b?.length && a.every((item, i) => item === b[i]);
}
