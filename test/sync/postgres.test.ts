import { postgresStorage, serveStorage } from 'savekit/server';
import { httpStorage } from 'savekit/sync';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { storageSuite } from '../storage/storage-suite.ts';
import { describeWithPostgres } from '../support/postgres.ts';
import { listen } from './listen.ts';
import { NO_RATES, playSeeds } from './model.ts';
import { expectPlayersApart } from './players-apart.ts';
import { as, playerOf } from './support.ts';

describeWithPostgres('two sync servers on PostgreSQL', (cluster) => {
  let servers: Awaited<ReturnType<typeof listen>>[] = [];
  beforeAll(async () => {
    const start = () =>
      listen(serveStorage(postgresStorage(cluster().pool()), { authorize: playerOf, limits: NO_RATES }));
    servers = [await start(), await start()];
  });
  afterAll(() => Promise.all(servers.map((server) => server.close())));

  describe('as any storage', () =>
    storageSuite(async () => {
      const player = as(crypto.randomUUID());
      return [httpStorage(servers[0].url, player), httpStorage(servers[1].url, player)];
    }));

  test('players whose calls share statements each get their own answers, also with ids that start alike', async () => {
    const key = ['saves', 'a'];
    const ids = Array.from({ length: 40 }, (_, at) => 'é'.repeat(at + 20));
    const outcomes = await Promise.all(
      ids.map(async (id, at) => {
        const storage = httpStorage(servers[0].url, as(id));
        const first = await storage.write(key, new Uint8Array(at).fill(at), { extension: '.sav' });
        const replaces = at % 2 ? first : 'stale';
        await storage
          .write(key, new Uint8Array(at + 1).fill(at), { extension: '.sav', replaces })
          .catch(() => {});
        return [(await storage.list(['saves'], 0)).map(({ size }) => size), (await storage.read(key))!.bytes];
      }),
    );
    expect(outcomes).toEqual(ids.map((_, at) => [[at + (at % 2)], new Uint8Array(at + (at % 2)).fill(at)]));
  });

  test('a player is kept apart from those with ids like theirs', () =>
    expectPlayersApart(postgresStorage(cluster().pool(), { table: 'apart' })));

  test('a revision that the database cannot spell is a conflict, and fails nobody in its statement', async () => {
    await cluster().pool().query("create database latin encoding 'LATIN1' locale 'C' template template0");
    const storage = postgresStorage(cluster().pool({ database: 'latin' }), { retryFor: 0 });
    const write = (name: string, replaces?: string) =>
      storage.write(['saves', name], new Uint8Array(1), { extension: '.sav', replaces });
    for (const name of 'ab') await write(name);
    const calls = [write('a', '€'), write('b', '\0'), write('c'), storage.delete(['saves', 'a'], '€')];
    const outcomes = await Promise.all(
      calls.map((call) => call.then(() => 'done').catch(({ code }) => code)),
    );
    expect(outcomes).toEqual(['conflict', 'conflict', 'done', 'conflict']);
  });

  test('three devices lose no confirmed save', async () => {
    const totals = await playSeeds({ urls: servers.map(({ url }) => url), fetch }, 0, 2, 150);
    for (const what of ['choices', 'deletes', 'renames', 'kills', 'lost answers'])
      expect(totals[what], what).toBeGreaterThan(0);
  });
});
