import { crc32 } from 'node:zlib';
import { binaryFormat, jsonFormat } from 'savekit';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { start } from './game.ts';

const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);

test.each(FORMATS)('in %s, meta may nest 64 deep and no deeper', async (_, format) => {
  const { saves } = start(format());
  const meta = JSON.parse(nested(64));
  await saves.saveGame('slot', { meta });
  await saves.loadGame('slot');
  const cycle: unknown[] = [];
  cycle.push(cycle);
  for (const deeper of [[meta], JSON.parse(nested(100_000)), cycle]) {
    await expect(saves.saveGame('slot', { meta: deeper })).rejects.toMatchObject({
      code: 'unsaveable',
      message: expect.stringContaining('nested more than 64 deep'),
    });
  }
  expect((await saves.slots.list())[0].meta).toEqual(meta);
});

describe('a file whose meta is nested 100,000 deep', () => {
  const deep = nested(100_000);
  function deepened(format) {
    const text = 'x'.repeat(deep.length - 2);
    const bytes = Buffer.from(start(format).saves.saveSceneTreeInMemory({ meta: text }));
    bytes.write(deep, bytes.indexOf(`"${text}"`));
    return bytes;
  }
  const [edited, signed, binary] = [jsonFormat(), jsonFormat(), binaryFormat()].map(deepened);
  const checked = signed.indexOf('"nodeCount"');
  signed.write(crc32(signed.subarray(checked)).toString(16).padStart(8, '0'), checked - 11);
  const headEnd = 16 + binary.readUInt32LE(12);
  binary.writeUInt32LE(crc32(binary.subarray(0, headEnd)), headEnd);

  test.each(Object.entries({ edited, signed, binary }))(
    'is corrupt wherever it is read: %s',
    async (_, bytes) => {
      const { saves } = start(binaryFormat());
      const failure = {
        code: 'corrupt',
        message: expect.stringContaining('info.meta must be nested at most 64'),
      };
      await expect(saves.slots.import('slot', bytes)).rejects.toMatchObject(failure);
      await saves.storage.write(['saves', 'slot'], bytes, { extension: '.sav' });
      await expect(saves.loadGame('slot')).rejects.toMatchObject({ ...failure, hasBackup: false });
      expect((await saves.slots.list())[0].damaged).toMatchObject(failure);
    },
  );
});

test('nesting anywhere else in a file is a SaveError or no harm', () => {
  const game = start();
  const text = Buffer.from(game.save()).toString();
  const places = [...text.matchAll(/(?<=[:,[] ?)("[^"]*"(?!:)|\d+|false)/g)];
  expect(places.length).toBeGreaterThan(30);
  const codes = places.map(({ index, 0: value }) => {
    const bytes = Buffer.from(text.slice(0, index) + nested(20_000) + text.slice(index + value.length));
    try {
      return start().load(bytes) && 'loaded';
    } catch (error: any) {
      return error.code;
    }
  });
  expect(new Set(codes)).toEqual(new Set(['corrupt', 'loaded']));
});
