import { SaveError } from '../../errors.ts';
import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { textWithin } from '../byte-views.ts';
import type { Fields } from '../envelope.ts';
import { join, scaled, type Steps } from '../steps.ts';
import { BACKSLASH, CLOSE, CLOSE_LIST, COMMA, LINE_END, OPEN, QUOTE } from './chars.ts';
import * as N from './node-table.ts';
import { parseJson } from './parse-json.ts';
import * as P from './phrases.ts';
import { giveUp, TextInput } from './text-input.ts';
import { Phrase, TextOutput } from './text-output.ts';

const LINES_PER_STEP = 512;
/** How much of the reading the splitting is. */
const SPLIT = 0.25;
const NODES = new Phrase('\n"nodes": [');
const LEVELS = new Phrase('\n"levels": [\n{');
const LEVELS_END = '\n}\n]';

/** The lines of a text, as far as they are not parsed. */
export interface Lines {
  readonly nodes: N.NodeTable;
  readonly input: TextInput;
  /** The text of each remembered level, which the document then lacks. */
  levels: readonly string[] | undefined;
}

/**
 * Parses the world or a level, if it is as the game wrote it. Making objects of all lines would take as long as the
 * rest of a load. So each line's ids go straight into a table, and its name and `props` stay text until its row is
 * written. The `nodes` of the document have only the other keys, and lines that are equal in those share an item.
 */
export function* splitLines(
  bytes: Uint8Array,
  budget: MemoryBudget,
): Steps<[document: Fields, lines: Lines]> {
  const splitter = new LineSplitter(bytes, budget);
  const { input, rest } = splitter;
  if (!input.seek(NODES)) giveUp();
  rest.append(bytes.subarray(0, input.at));
  while (splitter.splitSome()) yield input.at / bytes.length;
  const from = input.at;
  if (input.seek(LEVELS)) {
    rest.append(bytes.subarray(from, input.at - LEVELS.length - 1));
    const text = textWithin(bytes.subarray(input.at), budget);
    const end = text.lastIndexOf(LEVELS_END);
    splitter.levels = text.slice(0, end).split('\n},\n{');
    rest.text(end < 0 ? giveUp() : text.slice(end + LEVELS_END.length));
  } else rest.append(bytes.subarray(from));
  budget.charge(0, rest.size);
  return [parseJson(yield* join(rest.chunks()), budget, true) as Fields, splitter];
}

/** Reads text whose checksum is right. */
export function* readAsWritten<T>(
  bytes: Uint8Array,
  budget: MemoryBudget,
  read: (document: Fields, lines?: Lines) => Steps<T>,
): Steps<T> {
  try {
    const [document, lines] = yield* scaled(splitLines(bytes, budget), (part) => part * SPLIT);
    return yield* scaled(read(document, lines), (part) => SPLIT + part * (1 - SPLIT));
  } catch (error) {
    if (error instanceof SaveError && error.code !== 'corrupt') throw error;
  }
  // Only an edit with a new checksum leads here. It may be sound, and else this says what is wrong, and where.
  return yield* read(parseJson(bytes, budget, true) as Fields);
}

class LineSplitter implements Lines {
  readonly nodes: N.NodeTable;
  readonly input: TextInput;
  levels: Lines['levels'] = undefined;
  readonly rest = new TextOutput();
  /** By the hash of their text: the items of `nodes` that lines can share. */
  readonly #items = new Map<number, { from: number; length: number; item: number }>();
  #itemCount = 0;

  constructor(bytes: Uint8Array, budget: MemoryBudget) {
    this.input = new TextInput(bytes, budget);
    this.nodes = new N.NodeTable(budget, Math.min(bytes.length >> 8, 1 << 15));
  }

  /** Returns whether any lines are left. */
  splitSome(): boolean {
    const { input } = this;
    for (let i = 0; i < LINES_PER_STEP; i++) {
      this.#split(this.nodes.add());
      if (!input.acceptChar(COMMA)) return input.bytes[input.at + 1] === CLOSE_LIST ? false : giveUp();
    }
    return true;
  }

  #split(node: number): void {
    const { input, nodes } = this;
    const { bytes } = input;
    nodes.set(node, N.ID, input.accept(P.ID) ? input.count() : giveUp());
    if (input.accept(P.PARENT)) nodes.set(node, N.PARENT_ID, input.count());
    if (input.accept(P.NAME)) nodes.set(node, N.NAME_AT, this.#skipText());
    if (input.accept(P.OWNER)) nodes.set(node, N.OWNER_ID, input.count());
    if (input.accept(P.PLACED)) nodes.set(node, N.PLACED_AT, this.#skipText());
    const from = input.at;
    let to = (input.at = input.find(OPEN) + 1 - P.PROPS.length);
    if (to >= from && input.accept(P.PROPS)) {
      nodes.set(node, N.PROPS_AT, input.at);
      // Most lines have no other brace until their end.
      const close = input.find(CLOSE);
      if (bytes[close + 1] === CLOSE && bytes[close + 2] === COMMA && bytes[close + 3] === LINE_END)
        input.at = close + 1;
      else {
        input.at--;
        input.skip();
      }
    } else input.at = to = from;
    const tail = input.at;
    const lineEnd = input.find(LINE_END);
    const end = lineEnd - (bytes[lineEnd - 1] === COMMA ? 2 : 1);
    if (bytes[end] !== CLOSE || end < tail) giveUp();
    input.at = end + 1;
    const item =
      to === from
        ? this.#itemOf(tail, end)
        : tail === end
          ? this.#itemOf(from, to)
          : this.#addItem(from, to, tail, end);
    nodes.set(node, N.ITEM, item);
  }

  /** Returns where it starts. */
  #skipText(): number {
    const { input } = this;
    const from = input.at;
    if (!input.acceptChar(QUOTE)) giveUp();
    input.at = input.find(QUOTE) + 1;
    if (input.bytes[input.at - 2] === BACKSLASH) {
      input.at = from;
      input.skip();
    }
    return from;
  }

  #itemOf(from: number, to: number): number {
    const { view, bytes } = this.input;
    const length = to - from;
    let hash = length;
    for (let at = from; at + 4 <= to; at += 4)
      hash = Math.imul(hash ^ (hash >>> 15) ^ view.getInt32(at), 0x85ebca6b);
    const known = this.#items.get((hash >>>= 20));
    if (known?.length === length) {
      let i = 0;
      while (i + 4 <= length && view.getInt32(known.from + i) === view.getInt32(from + i)) i += 4;
      while (i < length && bytes[known.from + i] === bytes[from + i]) i++;
      if (i === length) return known.item;
    }
    this.#items.set(hash, { from, length, item: this.#itemCount });
    return this.#addItem(from, to, to, to);
  }

  /** The item has the keys of two parts of the text, each after a comma. */
  #addItem(from: number, to: number, tail: number, end: number): number {
    const { rest } = this;
    const { bytes } = this.input;
    if (to > from && (bytes[from] !== COMMA || to === from + 1)) giveUp();
    rest.text(this.#itemCount > 0 ? ',{' : '{');
    rest.append(bytes.subarray(from + 1, to));
    if (end > tail) rest.append(bytes.subarray(tail, end));
    rest.char(CLOSE);
    return this.#itemCount++;
  }
}
