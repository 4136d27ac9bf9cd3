import { openDB } from 'idb';
import { binaryFormat, encrypted, indexedDbStorage } from 'savekit';
import { PASSWORD, start } from './game.ts';

/** Lays a database out as version 1 did, and loads its slots. */
export async function loadStored(short: number[], long: number[]) {
  const database = await openDB('savekit/frozen', 1, {
    upgrade(created) {
      const heads = created.createObjectStore('heads', { keyPath: ['key', 'revision'] });
      heads.createIndex('key', 'key', { unique: true });
      created.createObjectStore('bodies');
    },
  });
  const head = (key, revision, bytes) =>
    database.put('heads', {
      key,
      revision,
      size: bytes.length,
      bytes: Uint8Array.from(bytes.slice(0, 32_768)),
    });
  await head(['saves', 'Ann', 'é'], '1-2-3', long);
  await database.put('bodies', Uint8Array.from(long), '1-2-3');
  await head(['saves-backups', 'Ann', 'é', '1-keep-1'], '4-5-6', short);
  database.close();

  const storage = indexedDbStorage('savekit/frozen', { persist: false });
  const { profile, trophies } = start({ storage, format: encrypted(binaryFormat(), PASSWORD) });
  const names = (await profile.slots.list()).map(({ name }) => name);
  await profile.loadGame(['Ann', 'é']);
  const newest = trophies.holds;
  profile.format = binaryFormat();
  await profile.loadGame(['Ann', 'é'], { backup: true });
  return { names, newest, backup: trophies.holds };
}
