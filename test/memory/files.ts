import { crc32, gzipSync } from 'node:zlib';
import { Node } from 'savekit/engine';
import { formats, Mob, start, Statue } from './game.js';

const plain = Buffer.from(start().saveSceneTreeInMemory({ meta: 'M' })).toString();
const times = (count: number, item: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => item(i)).join();

export const edited = (from: string, to: string) => Buffer.from(plain.replace(from, () => to));

/** With the checksum that the game would give it, so that it is not checked for edits. */
export function signed(bytes: Buffer) {
  const start = bytes.indexOf('"nodeCount"');
  bytes.write(crc32(bytes.subarray(start)).toString(16).padStart(8, '0'), start - 11);
  return bytes;
}

export const emptyObjects = (count: number) => `${'{},'.repeat(count)}0`;
const holding = (items: string) => edited('"X"', items);

function saved(format, fill) {
  const saves = start({ format });
  fill(saves);
  return saves.saveSceneTreeInMemory();
}

export const list = (format, count: number, item: (i: number) => unknown) =>
  saved(format, (saves) => (saves.globals.list = Array.from({ length: count }, (_, i) => item(i))));

export const nodes = (format, count: number, make: (i: number) => Node) =>
  saved(format, ({ tree }) => {
    for (let i = 0; i < count; i++) tree.root.addChild(make(i)).addToGroup('saveable');
  });

export function mob(i: number) {
  const node = new Mob();
  node.position.x = i / 7;
  node.bag = [{ count: i }];
  return node;
}

export function statues(count: number) {
  Statue.size = 0;
  return nodes(formats.binary, count, () => new Statue());
}

/** Each is within the default limits, and needs more than a heap of 48 MB. */
export const TOO_LARGE = {
  'empty objects in gzip': () => gzipSync(holding(emptyObjects(3e6)), { level: 1 }),
  'empty objects with a checksum': () => signed(holding(emptyObjects(1e6))),
  'empty objects in a line': () =>
    signed(
      edited(
        '"late":false}',
        `"late":false},\n{"id":1,"parent":0,"name":"A","class":"Mob","props":{},"kept":{"a":[${emptyObjects(1e6)}]}}`,
      ),
    ),
  'empty objects after a byte order mark': () =>
    Buffer.from(`\ufeff${holding(emptyObjects(1e6)).toString()}`),
  nesting: () => holding('['.repeat(1e6) + ']'.repeat(1e6)),
  'nesting that is cut short': () => holding('{"a":'.repeat(3e5)),
  'index keys': () => holding('{"34":0},'.repeat(2e5) + '0'),
  'keys that all differ': () => holding(times(2e5, (i) => `{"k${i}":0}`)),
  'one wide character in a long text': () => gzipSync(holding(`"金${'a'.repeat(2.5e7)}"`), { level: 1 }),
  classes: () => holding(times(1e5, (i) => `{"$class":"C${i}"}`)),
  levels: () => {
    const level = (i: number) => `{"key":"${i}","nodes":[{"name":"A","class":"Node","role":"structure"}]}`;
    return edited('"nodes"', `"levels":[${times(4e4, level)}],"nodes"`);
  },
  'sealed maps': () => list(formats.sealed, 2.5e5, () => new Map()),
  'binary strings that begin alike': () => list(formats.binary, 3e5, (i) => 'a'.repeat(120) + i),
  'binary nodes': () => nodes(formats.binary, 1.3e5, () => new Node()),
};
