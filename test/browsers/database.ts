import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { SaveStorage } from '../../savekit/index.ts';
import { V1 } from '../frozen/files.ts';
import { PLAYED_ON } from '../frozen/stored.ts';
import { storageSuite } from '../storage/storage-suite.ts';
import { type Profile, serveSite, type Site, type Tab } from '../support/browsers/index.ts';
import { type Entry, PAGE } from './support.ts';

declare const entry: Entry;

function remote(tab: Tab, database: string) {
  const method =
    (name: string) =>
    (...args: unknown[]) =>
      tab.evaluate((...call) => entry.call(...call), database, name, args);
  return Object.fromEntries(
    ['read', 'list', 'write', 'delete'].map((name) => [name, method(name)]),
  ) as SaveStorage;
}

export function databaseTests(profile: () => Profile) {
  let site: Site;
  let tab: Tab;
  let otherTab: Tab;
  let databases = 0;

  beforeAll(async () => {
    site = await serveSite(PAGE);
    otherTab = await profile().open(site);
    tab = await profile().open(site);
  });
  afterAll(() => site?.close());

  describe('the storage suite, from two tabs', () => {
    storageSuite(async () => {
      const database = `suite ${++databases}`;
      return [remote(tab, database), remote(otherTab, database)];
    });
  });

  test('one in which the first release was played takes the next saves', async () => {
    const dump = readFileSync(`${V1}stored/indexed-db.json`, 'utf8');
    const outcome = await tab.evaluate(async (text) => {
      const { name, version, stores } = JSON.parse(text, (_, item) =>
        item?.base64 ? Uint8Array.from(atob(item.base64), (char) => char.charCodeAt(0)) : item,
      );
      const opening = indexedDB.open(name, version);
      opening.onupgradeneeded = () => {
        for (const [store, { keyPath, indexes, records }] of Object.entries<any>(stores)) {
          const created = opening.result.createObjectStore(store, { keyPath });
          for (const index of indexes) created.createIndex(index.name, index.keyPath, index);
          for (const { key, value } of records) created.add(value, key);
        }
      };
      (await entry.answerTo(opening)).close();
      return entry.playOn(entry.indexedDbStorage(name, { persist: false }));
    }, dump);
    expect(outcome).toEqual(PLAYED_ON);
  });

  test('a dropped connection is reopened, and a lasting outage is not taken for no save', async () => {
    const outcome = await tab.evaluate(async () => {
      const storage = entry.indexedDbStorage('dropped', { persist: false });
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
      const storage = entry.indexedDbStorage('halfway', { persist: false });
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
      const done = entry.answerTo;
      const storage = entry.indexedDbStorage('tidy', { persist: false });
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
      let asked = 0;
      // Firefox would ask the player, and WebKitGTK has no `navigator.storage`.
      Object.defineProperty(navigator, 'storage', { value: { persist: async () => ++asked > 0 } });
      for (const persist of [false, true]) {
        const storage = entry.indexedDbStorage(`persist ${persist}`, { persist });
        for (const name of ['a', 'b'])
          await storage.write(['saves', name], new Uint8Array(1), { extension: '.json' });
      }
      return { asked, answer: await entry.requestPersistence() };
    });
    expect(outcome).toEqual({ asked: 1, answer: true });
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

  test.each(['opens', 'answers'])(
    'a database that never %s fails in time, and a late write does not land',
    async (what) => {
      const outcome = await tab.evaluate(async (name) => {
        const game = entry.makeGame({
          storage: entry.indexedDbStorage(name, { persist: false, timeout: 0.5 }),
        });
        const patient = entry.makeGame({ storage: entry.indexedDbStorage(name, { persist: false }) });
        await patient.save('a', 1);
        let isBlocked = true;
        const spin = (store: IDBObjectStore) => {
          if (isBlocked) store.count().onsuccess = () => spin(store);
        };
        const database = await entry.answerTo(indexedDB.open(name));
        // An upgrade that is blocked holds up every later opening, and a transaction every later one.
        const upgrade = name === 'opens' && indexedDB.open(name, 2);
        if (upgrade) upgrade.onupgradeneeded = () => upgrade.transaction!.abort();
        if (upgrade) upgrade.onerror = (event) => event.preventDefault();
        else spin(database.transaction('heads', 'readwrite').objectStore('heads'));
        const calls = [game.slots.list(), game.save('a', 2), game.slots.delete('a')];
        const errors = await Promise.all(
          calls.map((call) =>
            call.then(
              () => 'done',
              (error) => `${error.code}: ${error.message}`,
            ),
          ),
        );
        isBlocked = false;
        database.close();
        await entry.sleep(50);
        return { errors, gold: await patient.goldIn('a') };
      }, what);
      const error = expect.stringMatching(/^unavailable: .*Reload the page.*export/);
      expect(outcome).toEqual({ errors: [error, error, error], gold: 1 });
    },
  );

  test('a save that must not overwrite is a conflict, and nothing above left a failure uncaught', async () => {
    const code = await tab.evaluate(async () => {
      await entry.game.save('taken', 1);
      return entry.codeOf(entry.game.save('taken', 2, { overwrite: false }));
    });
    expect([code, await tab.problems(), await otherTab.problems()]).toEqual(['conflict', [], []]);
  });
}
