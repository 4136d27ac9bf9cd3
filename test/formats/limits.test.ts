import { gzipSync } from 'node:zlib';
import { binaryFormat, gzip, jsonFormat } from 'savekit';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { failureOf } from '../support/world.ts';
import { played, start, textOf } from './game.ts';

describe.each(FORMATS)('%s', (_, format) => {
  const count: number = JSON.parse(textOf(played().save())).nodeCount;

  test('a save of exactly the most nodes is written and read, and one more is neither', async () => {
    const bytes = played(format(), { limits: { nodes: count } }).save();
    expect(start(format(), { limits: { nodes: count } }).load(bytes).created).toContain('/root/Town');

    const limits = { nodes: count - 1 };
    const reader = start(format(), { limits });
    expect(failureOf(() => reader.load(bytes))).toMatchObject({
      code: 'too-large',
      message: expect.stringContaining(`limits.nodes is ${count - 1}`),
    });
    const { saves } = played(format(), { limits });
    await expect(saves.saveGame('slot')).rejects.toMatchObject({ code: 'too-large' });
    expect(await saves.slots.has('slot')).toBe(false);
  });

  test('whatever the limit on bytes, a game reads what it writes', () => {
    const outcomes = new Set<string>();
    for (let bytes = 500; bytes < 12_000; bytes *= 1.2) {
      const game = played(format(), { limits: { bytes } });
      let saved: Uint8Array | undefined;
      try {
        saved = game.save();
      } catch (error: any) {
        outcomes.add(error.code);
      }
      if (saved) outcomes.add(`edited: ${game.load(saved).edited}`);
    }
    expect([...outcomes]).toEqual(['too-large', 'edited: false']);
  });
});

test('decompression stops at the limit', async () => {
  // Members of a gzip file follow one another, so this is 4 GB once unpacked.
  const member = gzipSync(Buffer.alloc(1 << 26, ' '));
  const bomb = Buffer.concat([gzipSync('{'), ...Array(64).fill(member)]);
  const { saves, load } = start(gzip(jsonFormat()), { limits: { bytes: 10_000_000 } });
  const memory = process.memoryUsage().arrayBuffers;
  expect(failureOf(() => load(bomb)).code).toBe('too-large');
  await expect(saves.slots.import('slot', bomb)).rejects.toMatchObject({ code: 'too-large' });
  expect(process.memoryUsage().arrayBuffers - memory).toBeLessThan(200_000_000);
});

test('a sparse array that no save could hold is refused at once', () => {
  const game = start(binaryFormat());
  game.hero.bag.items.length = 2 ** 31;
  expect(failureOf(game.save).code).toBe('too-large');
});

test.each([0, -1, NaN])('a limit of %d is refused', (nodes) => {
  expect(() => start(undefined, { limits: { nodes } })).toThrow(RangeError);
});
