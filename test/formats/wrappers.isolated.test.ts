import { spawnSync } from 'node:child_process';
import { crc32, gzipSync } from 'node:zlib';
import { scrypt } from '@noble/hashes/scrypt.js';
import { binaryFormat, customFormat, encrypted, gzip, jsonFormat, memoryStorage } from 'savekit';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { failureOf } from '../support/world.ts';
import { bytesOf, type Coin, played, start, textOf, withCoins } from './game.ts';

vi.mock('@noble/hashes/scrypt.js', { spy: true });

const sealed = encrypted(jsonFormat(), 'pässword');

describe('gzip', () => {
  test('is what the gzip command reads, from either way of saving, and reads what zlib writes', async () => {
    const plain = played().save();
    const game = played(gzip(jsonFormat()));
    await game.saves.saveGame('slot');
    const unpack = (input: Uint8Array) => spawnSync('gzip', ['-dc'], { input }).stdout.toString();
    expect(unpack(game.save())).toBe(textOf(plain));
    expect(JSON.parse(unpack(await game.saves.slots.export('slot'))).nodes).toEqual(
      JSON.parse(textOf(plain)).nodes,
    );
    const other = start(gzip(jsonFormat()));
    other.load(gzipSync(plain, { level: 1 }));
    expect(other.hero.health).toBe(73);
  });

  test('two formats in it are told apart', () => {
    const game = start(gzip(binaryFormat()), { alsoReads: [gzip(jsonFormat())] });
    for (const inner of [jsonFormat, binaryFormat])
      expect(game.load(played(gzip(inner())).save()).edited).toBe(false);
    expect(failureOf(() => game.load(gzipSync('a picture'))).code).toBe('unknown-format');
  });
});

describe('encrypted', () => {
  const bytes = withCoins(played(sealed), 600).save();

  test('hides the content and the header, and never gives the same bytes twice', () => {
    const game = played(sealed);
    expect(Buffer.from(game.saves.saveSceneTreeInMemory({ meta: 'spoiler' })).toString('latin1')).not.toMatch(
      /spoiler|health|res:/,
    );
    expect(game.save()).not.toEqual(game.save());
  });

  test('opens with the same password in another process or Unicode form', () => {
    const game = start(encrypted(jsonFormat(), 'pa\u0308ssword'));
    game.load(bytes);
    expect(game.hero.health).toBe(73);
  });

  test('tells a wrong password from damage', () => {
    const wrong = start(encrypted(jsonFormat(), 'guess'));
    expect(failureOf(() => wrong.load(bytes)).code).toBe('wrong-password');
    expect(failureOf(() => wrong.load(bytes.with(100, bytes[100] ^ 1))).code).toBe('corrupt');
  });

  test('refuses a change whose checksum was made valid again', () => {
    const [bodyStart, chunk] = [59, 16_400];
    const flipped = bytes.with(bytes.length - 30, bytes.at(-30)! ^ 1);
    const swapped = bytes.slice();
    swapped.set(bytes.subarray(bodyStart + 2 * chunk, bodyStart + 3 * chunk), bodyStart + chunk);
    swapped.set(bytes.subarray(bodyStart + chunk, bodyStart + 2 * chunk), bodyStart + 2 * chunk);
    for (const forged of [flipped, swapped]) {
      new DataView(forged.buffer).setUint32(forged.length - 4, crc32(forged.subarray(bodyStart, -4)), true);
      expect(failureOf(() => start(sealed).load(forged)).message).toContain('has been changed');
    }
  });

  test.each([
    [[21, 8, 1], 'too-large'],
    [[255, 255, 255], 'too-large'],
    [[14, 0, 1], 'corrupt'],
    [[10, 8, 1], 'wrong-password'],
  ])('derives a key at the cost that the head gives, within a bound: %j', (cost, code) => {
    const forged = bytes.slice();
    forged.set(cost, 52);
    new DataView(forged.buffer).setUint32(55, crc32(forged.subarray(0, 55)), true);
    expect([...bytes.subarray(52, 55)]).toEqual([14, 8, 1]);
    expect(failureOf(() => start(sealed).load(forged)).code).toBe(code);
  });

  test('does not read plain JSON, unless alsoReads says so', () => {
    const plain = played().save();
    expect(failureOf(() => start(sealed).load(plain)).code).toBe('unknown-format');
    expect(failureOf(() => start(gzip(sealed)).load(plain)).code).toBe('unknown-format');
    expect(start(sealed, { alsoReads: [jsonFormat()] }).load(plain).created).toContain('/root/Town');
  });

  test('derives its key between frames, for a first save and for a load in another run', async () => {
    const storage = memoryStorage();
    const run = () => played(encrypted(jsonFormat(), 'pässword'), { storage }).saves;
    vi.mocked(scrypt).mockClear();
    // On a busy machine the slices could come so slowly that it gives up on them.
    const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
    onTestFinished(() => clock.mockRestore());
    await run().saveGame('slot');
    await run().loadGame('slot');
    expect(scrypt).not.toHaveBeenCalled();

    let now = 0;
    clock.mockImplementation(() => (now += 600));
    await run().loadGame('slot');
    expect(scrypt).toHaveBeenCalledOnce();
  });

  test('needs a password', () => {
    expect(() => encrypted(jsonFormat(), '')).toThrow(/password/);
  });
});

test('a binary save of a later version is too new', () => {
  const bytes = played(binaryFormat()).save();
  const view = new DataView(bytes.buffer);
  const headEnd = 16 + view.getUint32(12, true);
  view.setUint32(4, 3, true);
  view.setUint32(headEnd, crc32(bytes.subarray(0, headEnd)), true);
  expect(failureOf(() => start(binaryFormat()).load(bytes)).code).toBe('too-new');
});

test.each([
  '7',
  '007',
  'A0',
  'A00',
  'A10',
  'A010',
  '12345678901234567890',
  'x'.repeat(300) + '5',
  'é𝒳\ud800',
])('the binary format keeps the name %j among others', (name) => {
  const game = withCoins(start(binaryFormat()), 4);
  const names = [name, `${name}1`, name.slice(0, -1) || 'B', `${name}0`];
  game.tree.root
    .getChildren()
    .slice(1)
    .forEach((coin, i) => (coin.name = names[i]));
  const other = start(binaryFormat());
  other.load(game.save());
  expect(
    other.tree.root
      .getChildren()
      .slice(1)
      .map((coin) => coin.name),
  ).toEqual(names);
});

test('a custom format that throws gives typed errors', () => {
  const fail = () => {
    throw new Error('Boom');
  };
  const game = start(customFormat({ extension: '.odd', encode: fail, decode: fail }));
  expect(failureOf(game.save)).toMatchObject({
    code: 'hook-failed',
    message: expect.stringContaining('Boom'),
  });
  expect(failureOf(() => game.load(bytesOf('odd'))).code).toBe('corrupt');
});

test('a change of format keeps the slots that are there', async () => {
  const storage = memoryStorage();
  const { saves } = played(binaryFormat(), { storage });
  await saves.saveGame('old');
  saves.format = gzip(jsonFormat());
  await saves.saveGame('new');
  expect((await saves.slots.list()).map((info) => info.damaged)).toEqual([undefined, undefined]);
  expect((await saves.loadGame('old')).edited).toBe(false);
});

describe.each(FORMATS)('in %s', (_, format) => {
  test('a save holds the world of its call, while frames go on', async () => {
    const game = withCoins(start(format()), 20_000);
    const coin = game.tree.root.getNode<Coin>('Coin');
    const voxels = (game.hero.treasure = new Uint8Array(100_000));
    let isDone = false;
    const saving = game.saves.saveGame('slot').finally(() => (isDone = true));
    let frames = 0;
    for (; !isDone; frames++) {
      coin.worth++;
      voxels.fill(9);
      await new Promise(setImmediate);
    }
    await saving;
    await game.saves.loadGame('slot');
    expect([coin.worth, new Set(game.hero.treasure)]).toEqual([1, new Set([0])]);
    expect(frames).toBeGreaterThan(1);
  });

  test('a long load reports its progress, and changes nothing until the end', async () => {
    const storage = memoryStorage();
    await withCoins(start(format(), { storage }), 40_000).saves.saveGame('slot');
    const { saves, tree } = start(format(), { storage });
    const seen: [fraction: number, nodes: number][] = [];
    await saves.loadGame('slot', {
      onProgress: (fraction) => seen.push([fraction, tree.root.getChildCount()]),
    });
    const fractions = seen.map(([fraction]) => fraction);
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect(fractions.some((fraction) => fraction > 0 && fraction < 1)).toBe(true);
    expect([seen[0], seen.at(-2)![1], seen.at(-1)]).toEqual([[0, 1], 1, [1, 40_001]]);
  });
});
