import { crc32 } from 'node:zlib';
import { binaryFormat } from 'savekit';
import { expect, test } from 'vitest';
import { recordsOf } from '../../savekit/snapshot/records.ts';
import { failureOf } from '../support/world.ts';
import { type Coin, played, start } from './game.ts';

const LIMITS = { bytes: 1e8, nodes: 1e6 };
const format = binaryFormat();

function returnToCave({ tree }: ReturnType<typeof start>) {
  tree.changeScene('res://cave');
  tree.step(0);
  return tree.currentScene!;
}

test('a load leaves the rows of a remembered level unread, and a save passes them on as they are', () => {
  const bytes = played(format).save();
  const view = new DataView(bytes.buffer);
  // The file ends with the entries of its one level, and its checksum.
  bytes.fill(127, -8, -4);
  view.setUint32(bytes.length - 4, crc32(bytes.subarray(20 + view.getUint32(12, true), -4)), true);
  const game = start(format);
  game.load(bytes);
  expect(game.save().subarray(-8, -4)).toEqual(Uint8Array.of(127, 127, 127, 127));
  expect(failureOf(() => returnToCave(game)).code).toBe('corrupt');
});

test('the caller can use its buffer again after a load', () => {
  const bytes = Buffer.from(played(format).save());
  const game = start(format);
  game.load(bytes);
  bytes.fill(0);
  expect(returnToCave(game).getNode<Coin>('Prize').worth).toBe(5);
});

test('a copy of the records of an undecoded level is whole', () => {
  const { records } = format.decode(played(format).save(), LIMITS).levels[0];
  expect(recordsOf(records).strings).toContain('Lost');
});

test('equal classes and scene tables that are read again are the same objects', () => {
  const [a, b] = [0, 1].map(() => format.decode(played(format).save(), LIMITS).records);
  expect(a.layouts[0]).toBe(b.layouts[0]);
  expect(a.tables[0].path).toMatch('res://');
  expect(a.tables[0]).toBe(b.tables[0]);
});
