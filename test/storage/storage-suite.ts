import { beforeEach, expect, test } from 'vitest';
import type { SaveStorage } from '../../savekit/index.ts';
import { AWKWARD_NAMES, bytesOf, textOf } from './support.ts';

/**
 * The tests that every storage passes. `create` makes an empty place for saves, and gives two
 * separate clients of it.
 */
export function storageSuite(create: () => Promise<[SaveStorage, SaveStorage]>) {
  const key = ['saves', 'Alice', 'Slot 1'];
  const backup = ['saves-backups', 'Alice', 'Slot 1', '1'];
  const extension = '.json';
  let storage: SaveStorage;
  let other: SaveStorage;
  const put = (at: string[], text: string, options = {}) =>
    storage.write(at, bytesOf(text), { extension, ...options });
  const textAt = async (at: string[]) => textOf((await other.read(at))?.bytes);
  const keysUnder = async (prefix: string[]) =>
    (await other.list(prefix, 0)).map((save) => save.key.join('|')).sort();
  const conflict = { name: 'SaveError', code: 'conflict' };

  beforeEach(async () => {
    [storage, other] = await create();
  });

  test('an empty storage has nothing to read, list or delete', async () => {
    expect(await storage.read(key)).toBeUndefined();
    expect(await storage.list(['saves'], 100)).toEqual([]);
    await expect(storage.delete(key)).resolves.toBeUndefined();
  });

  test.each([0, 1, 256, 32_768, 32_769, 300_000])('%i bytes come back exactly', async (size) => {
    const bytes = Uint8Array.from({ length: size }, (_, at) => (at * 7 + (at >> 8)) & 255);
    const revision = await storage.write(key, bytes, { extension });
    const save = (await other.read(key))!;
    expect(save).toMatchObject({ key, size, revision });
    expect(Buffer.compare(save.bytes, bytes)).toBe(0);
  });

  test.each([0, 10, 40_000, 1e6])(
    'a read of %i bytes gives at least those, and the whole size',
    async (length) => {
      const text = 'abcdefg'.repeat(10_000);
      await put(key, text);
      const save = (await other.read(key, length))!;
      expect(save.size).toBe(text.length);
      expect(save.bytes.length).toBeGreaterThanOrEqual(Math.min(length, text.length));
      expect(text.startsWith(textOf(save.bytes)!)).toBe(true);
    },
  );

  test('it stores only the view that it is given, and shares no memory with its callers', async () => {
    const bytes = bytesOf('xxhelloxx');
    await storage.write(key, bytes.subarray(2, 7), { extension });
    bytes.fill(0);
    (await other.read(key))!.bytes.fill(0);
    expect(await textAt(key)).toBe('hello');
  });

  test('a write replaces only the revision that it names', async () => {
    const first = await put(key, 'one');
    await expect(put(key, 'created')).rejects.toMatchObject(conflict);
    await other.write(key, bytesOf('two'), { extension, replaces: first });
    await expect(put(key, 'stale', { replaces: first, keepAs: backup })).rejects.toMatchObject(conflict);
    await expect(put(key, 'stale', { replaces: first })).rejects.toMatchObject(conflict);
    expect(await textAt(key)).toBe('two');
    expect(await textAt(backup)).toBeUndefined();
  });

  test('a key that was deleted takes any write', async () => {
    const replaces = await put(key, 'one');
    await other.delete(key);
    await put(key, 'two', { replaces, keepAs: backup });
    expect(await textAt(key)).toBe('two');
    expect(await textAt(backup)).toBeUndefined();
  });

  test('other bytes have another revision, also with the same size or after a delete', async () => {
    const revisions: string[] = [];
    for (let round = 0; round < 12; round++) {
      if (round % 3 === 0) await storage.delete(key);
      const text = `${'x'.repeat(40_000)}${round.toString(16)}x`;
      revisions.push(await put(key, text, { replaces: revisions.at(-1) }));
    }
    expect(new Set(revisions).size).toBe(12);
  });

  test('the revision from a list or a short read serves for a write, until the save changes', async () => {
    await put(key, 'a'.repeat(70_000));
    const looks = [
      async () => (await other.list(key, 0))[0],
      () => other.read(key, 0),
      () => other.read(key, 9000),
    ];
    for (const [at, look] of looks.entries()) {
      const { revision: replaces } = (await look())!;
      await put(key, String(at).repeat(70_000), { replaces });
      await expect(put(key, 'stale', { replaces })).rejects.toMatchObject(conflict);
    }
  });

  test('keepAs moves the replaced save', async () => {
    const long = 'old'.repeat(20_000);
    const replaces = await put(key, long);
    await put(key, 'new', { replaces, keepAs: backup });
    expect(await textAt(key)).toBe('new');
    await storage.delete(key);
    expect(await textAt(backup)).toBe(long);
  });

  test('the extension is no part of the key', async () => {
    const replaces = await put(key, 'one');
    await expect(put(key, 'two', { extension: '.sav' })).rejects.toMatchObject(conflict);
    await put(key, 'two', { extension: '.sav', replaces });
    expect(await keysUnder(['saves'])).toEqual([key.join('|')]);
    expect(await textAt(key)).toBe('two');
  });

  test('a delete with a revision removes only that revision', async () => {
    const first = await put(key, 'one');
    const second = await put(key, 'two', { replaces: first });
    await expect(other.delete(key, first)).rejects.toMatchObject(conflict);
    expect(await textAt(key)).toBe('two');
    await other.delete(key, second);
    expect(await textAt(key)).toBeUndefined();
    await expect(other.delete(key, second)).resolves.toBeUndefined();
  });

  test('a list goes by whole segments, and a key may be the start of another', async () => {
    const keys = [
      'saves|Al',
      'saves|Al|1',
      'saves|Al|1|deep',
      'saves|Alice|1',
      'saves-backups|Al|1',
      'settings|Al',
    ];
    for (const each of keys) await put(each.split('|'), each);
    expect(await keysUnder(['saves'])).toEqual(keys.slice(0, 4).sort());
    expect(await keysUnder(['saves', 'Al'])).toEqual(keys.slice(0, 3));
    expect(await keysUnder(['saves', 'A'])).toEqual([]);
    await storage.delete(['saves', 'Al']);
    expect(await keysUnder(['saves', 'Al'])).toEqual(keys.slice(1, 3));
  });

  test('a list gives sizes, revisions and true first bytes', async () => {
    const revision = await put(key, 'hello world');
    const [save] = await other.list(['saves'], 5);
    expect(save).toMatchObject({ key, size: 11, revision });
    expect('hello world'.startsWith(textOf(save!.bytes)!)).toBe(true);
  });

  test('every name is a key of its own', async () => {
    const keys = AWKWARD_NAMES.flatMap((name) => [
      ['saves', name],
      ['saves', name, 'x'],
    ]);
    for (const each of keys) await put(each, JSON.stringify(each));
    expect(await keysUnder(['saves'])).toEqual(keys.map((each) => each.join('|')).sort());
    for (const each of keys) expect(await textAt(each)).toBe(JSON.stringify(each));
  });

  test.each(['creates', 'replaces'])('of rivals that race, exactly one %s the save', async (mode) => {
    const replaces = mode === 'replaces' ? await put(key, 'old') : undefined;
    const results = await Promise.allSettled(
      [storage, other, storage, other].map((each, at) =>
        each.write(key, bytesOf(`by ${at}`), { extension, replaces }),
      ),
    );
    const losses = results.flatMap((result) => (result.status === 'rejected' ? result.reason.code : []));
    expect(losses).toEqual(['conflict', 'conflict', 'conflict']);
    expect(await textAt(key)).toBe(`by ${results.findIndex((result) => result.status === 'fulfilled')}`);
  });

  test('a read during writes gives one whole save', async () => {
    let replaces = await put(key, '0'.repeat(50_000));
    for (let round = 1; round < 8; round++) {
      const writing = put(key, String(round).repeat(50_000), { replaces });
      for (let read = 0; read < 3; read++) expect(await textAt(key)).toMatch(/^(\d)\1{49999}$/);
      replaces = await writing;
    }
  });
}
