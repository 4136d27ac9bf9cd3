// Where version 1 put its saves. As in saves.test.ts, mend a failure in the library.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openSettings } from 'savekit';
import { playerSessions, postgresStorage } from 'savekit/server';
import { expect, onTestFinished, test } from 'vitest';
import { describeInBrowser, startSite } from '../support/browser.ts';
import { describeWithPostgres } from '../support/postgres.ts';
import { bytesOf, copyOfFolder, V1 } from './files.ts';
import { start, Thing } from './game.ts';
import { PLAYED_ON, playOn } from './stored.ts';
import { LONG_TEXT } from './values.ts';

test('a folder has its slots and backups', async () => {
  const { profile, trophies } = start({ storage: copyOfFolder(`${V1}folder`) });
  const awkward = ['Ann: é.', 'Day 3/4: why? 100%41'];
  const found = [];
  for (const { name } of await profile.slots.list()) {
    await profile.loadGame(name);
    found.push([name, trophies.count]);
  }
  expect(found).toEqual([
    [['.e\u0301'], 6],
    [['con'], 5],
    [['slot'], 4],
    [['Slot'], 3],
    [awkward, 2],
  ]);
  await profile.loadGame(awkward, { backup: true });
  expect(trophies.count).toBe(1);
  expect(await profile.slots.backups('Slot')).toMatchObject([{ isSetAside: true, size: 8 }]);
});

test('a folder has its settings, and their backup', async () => {
  const storage = copyOfFolder(`${V1}folder`);
  const open = () => openSettings(storage, { volume: 1, endings: [], language: 'en' });
  expect((await open()).values).toEqual({ volume: 0.25, endings: ['true'], language: 'en' });
  expect((await openSettings(storage, { jump: 'Space' }, { name: 'keys' })).values).toEqual({ jump: 'W' });
  const key = ['settings', 'settings'];
  await storage.write(key, Uint8Array.of(0), {
    replaces: (await storage.read(key))!.revision,
    extension: '.json',
  });
  expect((await open()).values).toEqual({ volume: 0.25, endings: [], language: 'en' });
});

test('a folder in which the first release was played takes the next saves', async () => {
  expect(await playOn(copyOfFolder(`${V1}stored/folder`))).toEqual(PLAYED_ON);
});

describeInBrowser('a frozen IndexedDB database', () => {
  test('has its slot and backup', async () => {
    const site = await startSite(new URL('page.ts', import.meta.url));
    onTestFinished(() => site.close());
    const [short, long] = ['profile.sav', 'profile-long-encrypted.sav'].map((name) => bytesOf(name).join());
    expect(await (await site.open()).evaluate(`entry.loadStored([${short}], [${long}])`)).toEqual({
      names: [['Ann', 'é']],
      newest: LONG_TEXT,
      backup: ['first win'],
    });
  });
});

describeWithPostgres('a frozen PostgreSQL table', (cluster) => {
  test('has its slot, and takes the next save', async () => {
    const pool = cluster().pool();
    await pool.query(`
      create table frozen (
        id bytea primary key, key text collate "C" not null, bytes bytea, revision text, claim uuid,
        token bigint, serial bigint, term interval, expires_at timestamptz, wanted_until timestamptz
      );
      create sequence frozen_tokens owned by frozen.token;
      create index frozen_keys on frozen (left(key, 200));`);
    await pool.query(
      `insert into frozen (id, key, bytes, revision) values (sha256(convert_to($1, 'UTF8')), $1, $2, $3)`,
      ['["saves","Ann","\\u00e9"]', bytesOf('profile.sav'), '5f0c6f0e-8f0a-4c58-9d53-0b6f3a1c2d4e'],
    );
    const { profile, trophies } = start({ storage: postgresStorage(pool, { table: 'frozen' }) });
    expect(await profile.slots.list(['Ann'])).toMatchObject([{ name: ['Ann', 'é'] }]);
    await profile.loadGame(['Ann', 'é']);
    expect(trophies.holds).toEqual(['first win']);
    await profile.saveGame(['Ann', 'é']);
    expect(await profile.slots.backups(['Ann', 'é'])).toHaveLength(1);
  });

  test('in which the first release was played takes the next saves and sessions', async () => {
    const pool = cluster().pool();
    await pool.query(readFileSync(join(V1, 'stored/postgres.sql'), 'utf8'));
    const storage = postgresStorage(pool);
    expect(await playOn(storage)).toEqual(PLAYED_ON);
    const { saves, tree, add } = start({ storage });
    const session = await playerSessions(saves).open('ann', add(tree.root, new Thing(), 'Thing'));
    expect(session.node.count).toBe(9);
    await session.close();
  });
});
