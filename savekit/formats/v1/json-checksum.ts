import { crc32 } from '#platform';
import { utf8 } from '../byte-views.ts';
import { type Fields, isFields, isList } from '../envelope.ts';
import { tagOf, unescapeKey } from '../json/tags.ts';
import type { Steps } from '../steps.ts';

const words = (text: string): string[] => text.split(' ');
const INFO = words('savedAt createdAt playTime gameVersion meta thumbnail');
const STATE = words(
  'scope group migrations nextId time physicsLag random nextScene reloadScene unsetGlobals',
);
const CLASS = words('name fields defaults');
const RECORD = words(
  '$class id parent unloaded name placed in class scene role groups late owner spawner gap origin link props dict kept',
);
const SORTED = words('props fields defaults');
/** It wrote nothing as deep, and broke the line of a long collection after this many values. */
const MAX_DEPTH = 200;
const LINE_VALUES = 512;
const PIECES_PER_STEP = 256;

const quoted = (value: unknown): string => JSON.stringify(value);
const byField = (a: string, b: string): number => ((unescapeKey(a) ?? a) < (unescapeKey(b) ?? b) ? -1 : 1);

/** The keys in the order of the format, after any that it does not have. */
function inOrder(fields: unknown, order: readonly string[]): string[] {
  return Object.keys(fields as Fields).sort((a, b) => order.indexOf(a) - order.indexOf(b));
}

/** Of two texts that are as short and as close, it wrote the larger, where the platform takes the even one. */
function numberText(value: number): string {
  const text = quoted(value);
  const digits = text.replace(/^[-0.]+|\./g, '').length;
  return digits > 15 && Math.abs(value) >= 1e-5 && Math.abs(value) < 1e15 ? value.toPrecision(digits) : text;
}

function recordText(record: unknown, order: readonly string[], depth = 0): string {
  const entries = inOrder(record, order).map((key) => {
    const value = (record as Fields)[key];
    const keys = SORTED.includes(key) && isFields(value) ? Object.keys(value).sort(byField) : undefined;
    return `${quoted(key)}:${order === INFO || order === STATE ? quoted(value) : valueText(value, depth + 1, keys)}`;
  });
  return `{${entries.join()}}`;
}

/** `perLine` is for a collection of the table. */
function valueText(value: unknown, depth: number, keys?: string[], perLine = Infinity): string {
  if (typeof value === 'number') return numberText(value);
  if (typeof value !== 'object' || value === null) return quoted(value);
  if (depth > MAX_DEPTH) return '';
  const lines = (items: string[], count: number): string =>
    items.map((item, i) => (i > 0 && i % count === 0 ? `\n${item}` : item)).join();
  if (isList(value))
    return `[${lines(
      value.map((item) => valueText(item, depth + 1)),
      perLine,
    )}]`;
  const tag = tagOf(value as Fields);
  if (tag === '$class' && !keys) return recordText(value, RECORD, depth);
  const inner = tag === '$Map' ? perLine / 2 : tag === '$Set' || tag === '$bare' ? perLine : Infinity;
  const entry = (key: string): string =>
    `${quoted(key)}:${valueText((value as Fields)[key], depth + 1, undefined, inner)}`;
  return `{${lines((keys ?? Object.keys(value)).map(entry), perLine / 2)}}`;
}

function* table(
  name: string,
  entries: unknown,
  keys: string[],
  textOf: (entry: unknown) => string,
): Generator<string> {
  yield `"${name}": {`;
  for (const [i, key] of keys.entries())
    yield `${i > 0 ? ',' : ''}\n${quoted(key)}:${textOf((entries as Fields)[key])}`;
  yield keys.length > 0 ? '\n}' : '}';
}

function* section({ classes = {}, destroyed = {}, nodes, objects = {} }: Fields): Generator<string> {
  const classKeys = Object.keys(classes as Fields).sort((a, b) => (quoted(a) < quoted(b) ? -1 : 1));
  yield* table('classes', classes, classKeys, (entry) => recordText(entry, CLASS));
  yield ',\n';
  yield* table('destroyed', destroyed, Object.keys(destroyed ?? {}).sort(byField), quoted);
  yield ',\n"nodes": [';
  for (const [i, line] of (nodes as unknown[]).entries())
    yield `${i > 0 ? ',' : ''}\n${recordText(line, RECORD)}`;
  yield '\n],\n';
  yield* table('objects', objects, Object.keys(objects ?? {}), (value) =>
    valueText(value, 0, undefined, LINE_VALUES),
  );
}

function* pieces(document: Fields): Generator<string> {
  const { nodeCount, info, state, currentScene, globals, globalFields, links } = document;
  const levels = (document.levels ?? []) as Fields[];
  yield `"nodeCount": ${valueText(nodeCount, 0)},\n"info": ${recordText(info, INFO)},\n"state": ${recordText(state, STATE)},\n`;
  if (currentScene !== undefined) yield `"currentScene": ${quoted(currentScene)},\n`;
  if (globals) yield `"globals": ${valueText(globals, 0)},\n`;
  if (isFields(globalFields)) {
    const entries = Object.entries(globalFields).map(
      ([key, sorts]) => `${quoted(key)}:${valueText(sorts, 0)}`,
    );
    yield `"globalFields": {${entries.sort().join()}},\n`;
  }
  if (links) yield `"links": ${valueText(links, 0)},\n`;
  yield* section(document);
  for (const [i, level] of levels.entries()) {
    yield `${i === 0 ? ',\n"levels": [' : ','}\n{\n"key": ${quoted(level.key)},\n`;
    yield* section(level);
    yield i === levels.length - 1 ? '\n}\n]' : '\n}';
  }
  yield '\n}\n';
}

/** The checksum of a document that has been read, with the order and line breaks that version 1 gave it. */
export function* checksumOfVersion1(document: Fields): Steps<number> {
  let checksum = 0;
  let count = 0;
  for (const piece of pieces(document)) {
    checksum = crc32(utf8(piece), checksum);
    if (++count % PIECES_PER_STEP === 0) yield;
  }
  return checksum;
}
