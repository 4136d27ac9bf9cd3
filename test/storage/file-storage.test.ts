import { existsSync, mkdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { decodeName, encodeName } from '../../savekit/storage/files/file-names.ts';
import { defaultStorage, fileStorage, readSaveFile, writeSaveFile } from '../../savekit/storage/in-node.ts';
import { storageSuite } from './storage-suite.ts';
import { AWKWARD_NAMES, bytesOf, filesIn, temporaryFolder, textOf } from './support.ts';

describe('the storage suite', () => {
  storageSuite(async () => {
    const folder = temporaryFolder();
    return [fileStorage(folder), fileStorage(folder)];
  });
});

function setUp() {
  const folder = temporaryFolder();
  const storage = fileStorage(folder);
  return {
    folder,
    storage,
    put: (name: string[], options = {}) =>
      storage.write(['saves', ...name], bytesOf('new'), { extension: '.json', ...options }),
    names: async () => (await storage.list(['saves'], 10)).map(({ key }) => key.slice(1).join('|')).sort(),
  };
}

describe('file names', () => {
  test('ordinary names stay readable', async () => {
    const { folder, put } = setUp();
    for (const name of [['MyGame', 'Slot 1'], ['セーブ'], ['v1.2 100%'], ['why?']]) await put(name);
    expect(filesIn(folder)).toEqual(['MyGame/Slot 1.json', 'v1.2 100%.json', 'why%3F.json', 'セーブ.json']);
  });

  test('all stay inside the folder, and would be valid and distinct on Windows and macOS', async () => {
    const outer = temporaryFolder();
    const storage = fileStorage(join(outer, 'a', 'b'));
    for (const name of AWKWARD_NAMES)
      await storage.write(['saves', name, name], bytesOf('x'), { extension: '.json' });
    const files = filesIn(outer);
    expect(new Set(files.map((file) => file.normalize('NFD').toUpperCase())).size).toBe(AWKWARD_NAMES.length);
    for (const file of files) expect(file).toMatch(/^a\/b\/[^/]+\/[^/]+$/);
    for (const part of files.flatMap((file) => file.split('/'))) {
      expect(part).not.toMatch(/[\p{Cc}<>:"\\|?*]|[. ]$|^(con|nul|com1)(\.|$)/iu);
    }
  });

  test('any text comes back from its file name, also where the system decomposes accents', () => {
    const tricky = fc.constantFrom(
      '%',
      '4',
      '1',
      'A',
      'e',
      '.',
      ' ',
      ':',
      '\u0301',
      '\u00e9',
      '\u212b',
      'con',
      '\u0338',
      '=',
    );
    fc.assert(
      fc.property(fc.oneof(fc.string({ unit: tricky }), fc.string({ unit: 'binary' })), (name) => {
        expect(decodeName(encodeName(name))).toBe(name);
        expect(decodeName(encodeName(name).normalize('NFD'))).toBe(name);
      }),
      { numRuns: 3000, seed: 1 },
    );
  });

  test('a name that is too long in bytes is refused, and the longest that fits can have a backup', async () => {
    const { folder, put, storage } = setUp();
    await expect(put(['語'.repeat(86)])).rejects.toMatchObject({ code: 'invalid-name' });
    expect(filesIn(folder)).toEqual([]);
    const name = 'x'.repeat(250);
    await put([name], { replaces: await put([name]), keepAs: ['saves-backups', name, '1'] });
    expect(await storage.list(['saves-backups'], 0)).toHaveLength(1);
  });

  test.each(['.sav', '.json.gz', '.gz', '.dat'])(
    'a slot with a dot in its name takes %s',
    async (extension) => {
      const { put, names } = setUp();
      await put(['my.save'], { extension });
      expect(await names()).toEqual(['my.save']);
    },
  );

  test.each(['', 'sav', '.png', './../x', '.a.b'])('the extension %j is refused', async (extension) => {
    await expect(setUp().put(['a'], { extension })).rejects.toMatchObject({ code: 'invalid-name' });
  });
});

describe('a folder that a player has been in', () => {
  test('copied saves are listed, and clutter is not', async () => {
    const { folder, names } = setUp();
    const clutter = [
      '.DS_Store',
      'Thumbs.db',
      'a.png',
      'notes.txt',
      'a.json~',
      'README',
      'keys.cfg',
      'a.old',
      'a.json.gz',
    ];
    for (const file of ['a - Copy (2).json', '50%zz%FF.sav', 'LOUD.JSON', ...clutter])
      writeFileSync(join(folder, file), 'x');
    expect(await names()).toEqual(['50%zz%FF', 'LOUD', 'a - Copy (2)']);
  });

  test('an edit changes the revision', async () => {
    const { folder, put } = setUp();
    const replaces = await put(['a']);
    writeFileSync(join(folder, 'a.json'), 'edited');
    await expect(put(['a'], { replaces })).rejects.toMatchObject({ code: 'conflict' });
  });

  test.each([3, 100_000])(
    'in a file of %i bytes, the bytes decide on a conflict and the date does not',
    async (size) => {
      const { folder, storage } = setUp();
      const [key, file] = [['saves', 'a'], join(folder, 'a.json')];
      const write = (text: string, replaces?: string) =>
        storage.write(key, bytesOf(text.padStart(size)), { extension: '.json', replaces });
      const first = await write('1');
      utimesSync(file, 1000, 1000);
      expect((await storage.read(key))!.revision).toBe(first);
      const second = await write('2', first);
      // As on a clock that is too coarse to tell the two apart.
      utimesSync(file, 1000, 1000);
      await expect(write('3', first)).rejects.toMatchObject({ code: 'conflict' });
      writeFileSync(file, '4'.padStart(size));
      utimesSync(file, 1000, 1000);
      await expect(write('5', second)).rejects.toMatchObject({ code: 'conflict' });
      await expect(storage.delete(key, second)).rejects.toMatchObject({ code: 'conflict' });
    },
  );

  test('an extension that a save was written with counts in every later run', async () => {
    const { folder, put } = setUp();
    await put(['Ann', 'a'], { extension: '.Quest' });
    writeFileSync(join(folder, 'b.quest'), 'copied in');
    const elsewhere = setUp();
    writeFileSync(join(elsewhere.folder, 'b.quest'), 'no save here');
    const keys = (await fileStorage(folder).list(['saves'], 0)).map(({ key }) => key.at(-1)!);
    expect([keys.sort(), await elsewhere.names()]).toEqual([['a', 'b'], []]);
  });

  test('of two files for one slot the newer counts, and a write moves the other away whole', async () => {
    const { folder, storage, put } = setUp();
    writeFileSync(join(folder, 'a.json'), 'older');
    utimesSync(join(folder, 'a.json'), 1000, 1000);
    writeFileSync(join(folder, 'a.sav'), 'newer');
    const save = (await storage.read(['saves', 'a']))!;
    expect(textOf(save.bytes)).toBe('newer');
    await put(['a'], { replaces: save.revision, keepAs: ['saves-backups', 'a', '1'] });
    expect(filesIn(folder).map((file) => readFileSync(join(folder, file), 'utf8'))).toEqual([
      'older',
      'newer',
      'new',
    ]);
  });

  test('linked folders are followed, and circles and broken links do no harm', async () => {
    const { folder, put, names } = setUp();
    const elsewhere = temporaryFolder();
    symlinkSync(elsewhere, join(folder, 'Cloud'), 'junction');
    symlinkSync(folder, join(elsewhere, 'back'), 'junction');
    symlinkSync(join(folder, 'nowhere'), join(folder, 'broken.json'), 'junction');
    await put(['Cloud', 'a']);
    expect(await names()).toEqual(['Cloud|a']);
    expect(existsSync(join(elsewhere, 'a.json'))).toBe(true);
  });

  test('a list sweeps what a write left long ago, and spares one that may be running elsewhere', async () => {
    const { folder, names } = setUp();
    const [old, recent] = ['.savekit-slot-host-1-thread-1.tmp', '.savekit-slot-host-1-thread-2.tmp'];
    for (const claim of [old, recent]) mkdirSync(join(folder, claim));
    writeFileSync(join(folder, old, 'new'), 'half a save');
    utimesSync(join(folder, old), 1000, 1000);
    expect([await names(), filesIn(folder)]).toEqual([[], [recent]]);
  });

  test('a file in the place of the save folder is an outage, not an empty storage', async () => {
    const path = join(temporaryFolder(), 'saves');
    writeFileSync(path, '');
    await expect(fileStorage(path).read(['saves', 'a'])).rejects.toMatchObject({ code: 'unavailable' });
    await expect(fileStorage(path).list(['saves'], 0)).rejects.toMatchObject({ code: 'unavailable' });
  });
});

describe('the default storage', () => {
  afterEach(() => void vi.unstubAllEnvs());

  test.runIf(process.platform === 'linux').each([
    ['my-game', 'my-game'],
    ['../up', '%2E.%2Fup'],
  ])('of %j is a folder in the data folder, made by the first write', async (id, name) => {
    const data = temporaryFolder();
    vi.stubEnv('XDG_DATA_HOME', data);
    const storage = defaultStorage(id);
    expect(storage.directory).toBe(join(data, name));
    await storage.list(['saves'], 0);
    expect(existsSync(storage.directory)).toBe(false);
    await storage.write(['saves', 'a'], bytesOf('x'), { extension: '.json' });
    expect(filesIn(data)).toEqual([`${name}/a.json`]);
  });
});

describe('a save file at any path', () => {
  test('writes create folders, land in order and leave nothing behind', async () => {
    const folder = temporaryFolder();
    const path = join(folder, 'a', 'b', 'world.json');
    const writes = ['x'.repeat(1e6), 'last'].map((text) => writeSaveFile(path, bytesOf(text)));
    expect(textOf(await readSaveFile(path, () => {}))).toBe('last');
    await Promise.all(writes);
    expect(filesIn(folder)).toEqual(['a/b/world.json']);
  });

  test('failures are typed', async () => {
    const folder = temporaryFolder();
    mkdirSync(join(folder, 'taken'));
    await expect(readSaveFile(join(folder, 'none'), () => {})).rejects.toMatchObject({ code: 'not-found' });
    await expect(readSaveFile(join(folder, 'taken'), () => {})).rejects.toMatchObject({
      code: 'unavailable',
    });
    await expect(writeSaveFile(join(folder, 'taken'), bytesOf('x'))).rejects.toMatchObject({
      code: 'unavailable',
    });
    expect(filesIn(folder)).toEqual([]);
  });
});
