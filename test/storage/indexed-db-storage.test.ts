import type { Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { indexedDbStorage, type SaveStorage } from '../../savekit/index.ts';
import { describeInBrowser, type Site, startSite } from '../support/browser.ts';
import { storageSuite } from './storage-suite.ts';

declare const entry: typeof import('./page.ts');

function remote(page: Page, database: string) {
  const method =
    (name: string) =>
    async (...args: unknown[]) => {
      const { result, error } = await page.evaluate((call) => entry.call(...call), [
        database,
        name,
        args,
      ] as const);
      if (error) throw Object.assign(new Error(error.message), error);
      return result;
    };
  return Object.fromEntries(
    ['read', 'list', 'write', 'delete'].map((name) => [name, method(name)]),
  ) as SaveStorage;
}

test('without IndexedDB the storage is unavailable', async () => {
  await expect(indexedDbStorage('x').read(['saves', 'a'])).rejects.toMatchObject({ code: 'unavailable' });
});

describeInBrowser('IndexedDB storage in Chromium', () => {
  let site: Site;
  let tab: Page;
  let otherTab: Page;
  let databases = 0;

  beforeAll(async () => {
    site = await startSite(new URL('./page.ts', import.meta.url));
    tab = await site.open();
    otherTab = await site.open(tab.context());
  });
  afterAll(() => site?.close());

  describe('the storage suite, from two tabs', () => {
    storageSuite(async () => {
      const database = `suite ${++databases}`;
      return [remote(tab, database), remote(otherTab, database)];
    });
  });

  test('a dropped connection is reopened, and a lasting outage is not taken for no save', async () => {
    const outcome = await tab.evaluate(async () => {
      const storage = entry.indexedDbStorage('dropped');
      const key = ['saves', 'a'];
      await storage.write(key, new Uint8Array(3), { extension: '.json' });
      const original = Object.getOwnPropertyDescriptor(IDBDatabase.prototype, 'transaction')!;
      let drops = 1;
      IDBDatabase.prototype.transaction = function (...args) {
        if (drops-- > 0) this.close();
        return original.value.apply(this, args);
      };
      const size = (await storage.read(key))?.size;
      drops = Infinity;
      const code = await storage.read(key).catch((error) => error.code);
      Object.defineProperty(IDBDatabase.prototype, 'transaction', original);
      return [size, code, (await storage.read(key))?.size];
    });
    expect(outcome).toEqual([3, 'unavailable', 3]);
  });

  test('a write that throws halfway leaves the old save', async () => {
    const outcome = await tab.evaluate(async () => {
      const storage = entry.indexedDbStorage('halfway');
      const key = ['saves', 'a'];
      const replaces = await storage.write(key, new Uint8Array(3), { extension: '.json' });
      const bytes = new Uint8Array(5);
      bytes.slice = () => {
        throw new RangeError('Array buffer allocation failed');
      };
      const code = await storage
        .write(key, bytes, { extension: '.json', replaces })
        .catch((error) => error.code);
      return [code, (await storage.read(key))?.size];
    });
    expect(outcome).toEqual(['unavailable', 3]);
  });

  test('whichever request fails, the cause is reported and the old save stays', async () => {
    const storage = remote(tab, 'cause');
    const [key, keepAs] = [
      ['saves', 'a'],
      ['saves-backups', 'a'],
    ];
    const replaces = await storage.write(key, new Uint8Array(3), { extension: '.json' });
    await storage.write(keepAs, new Uint8Array(1), { extension: '.json' });
    const writing = storage.write(key, new Uint8Array(5), { extension: '.json', replaces, keepAs });
    await expect(writing).rejects.toMatchObject({ code: 'conflict' });
    expect(await storage.read(key)).toMatchObject({ size: 3 });
  });

  test('replaced and deleted saves leave no data behind, and the database can be deleted', async () => {
    const counts = await tab.evaluate(async () => {
      const done = (request) =>
        new Promise<any>((resolve) => (request.onsuccess = () => resolve(request.result)));
      const storage = entry.indexedDbStorage('tidy');
      const [key, backup] = [
        ['saves', 'a'],
        ['saves-backups', 'a'],
      ];
      let replaces;
      for (const keepAs of [undefined, undefined, backup]) {
        replaces = await storage.write(key, new Uint8Array(50_000), { extension: '.json', replaces, keepAs });
      }
      const database = await done(indexedDB.open('tidy'));
      const count = () => done(database.transaction('bodies').objectStore('bodies').count());
      const before = await count();
      await storage.delete(key);
      await storage.delete(backup);
      const after = await count();
      database.close();
      await done(indexedDB.deleteDatabase('tidy'));
      return [before, after, (await storage.list(['saves'], 0)).length];
    });
    expect(counts).toEqual([2, 0, 0]);
  });

  test('the first write asks for persistence, and a game can have the answer', async () => {
    const outcome = await tab.evaluate(async () => {
      const answers = [(await entry.requestPersistence()) === (await navigator.storage.persisted())];
      let asked = 0;
      navigator.storage.persist = async () => ++asked > 0;
      for (const persist of [false, true]) {
        const storage = entry.indexedDbStorage(`persist ${persist}`, { persist });
        for (const name of ['a', 'b'])
          await storage.write(['saves', name], new Uint8Array(1), { extension: '.json' });
      }
      return { asked, answers: [...answers, await entry.requestPersistence()] };
    });
    expect(outcome).toEqual({ asked: 1, answers: [true, true] });
  });

  test('files are unavailable', async () => {
    const codes = await tab.evaluate(() =>
      Promise.all(
        [
          (async () => entry.fileStorage('x'))(),
          entry.readSaveFile('x', () => {}),
          entry.writeSaveFile('x', new Uint8Array()),
        ].map((attempt) => attempt.catch((error) => error.code)),
      ),
    );
    expect(codes).toEqual(['unavailable', 'unavailable', 'unavailable']);
  });
});
