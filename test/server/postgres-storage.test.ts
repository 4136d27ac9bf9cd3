import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import pg from 'pg';
import { postgresStorage } from 'savekit/server';
import { beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { storageSuite } from '../storage/storage-suite.ts';
import { bytesOf, textOf } from '../storage/support.ts';
import { describeWithPostgres } from '../support/postgres.ts';
import { eventually, failure, Link, startServer, stored } from './support.ts';

describeWithPostgres('PostgreSQL storage', (cluster) => {
  const key = ['saves', 'ann'];
  const extension = '.json';
  let pool: pg.Pool;
  let otherPool: pg.Pool;
  let table: string;
  let tables = 0;
  const textAt = async (at = key) => textOf((await postgresStorage(pool, { table }).read(at))?.bytes);

  beforeAll(() => void ([pool, otherPool] = [cluster().pool(), cluster().pool()]));
  beforeEach(() => void (table = `saves_${++tables}`));

  describe('as any storage', () =>
    storageSuite(async () => [postgresStorage(pool, { table }), postgresStorage(otherPool, { table })]));

  test('servers that start together all get the table, without a retry', async () => {
    for (let round = 0; round < 3; round++) {
      const options = { table: `${table}_${round}`, retryFor: 0 };
      const storages = Array.from({ length: 8 }, () => postgresStorage(pool, options));
      await Promise.all(
        storages.map((each, at) => each.write(['saves', `${at}`], bytesOf('x'), { extension })),
      );
      expect(await storages[0]!.list(['saves'], 0)).toHaveLength(8);
    }
  });

  test('the longest names are keys of their own', async () => {
    const storage = postgresStorage(pool, { table });
    const long = Array.from({ length: 15 }, () => `${randomUUID()}😀`.repeat(6));
    for (const last of ['a', 'b'])
      await storage.write(['saves', ...long, last], bytesOf(last), { extension });
    expect(await storage.list(['saves', ...long], 0)).toHaveLength(2);
    expect(await storage.list(['saves', ...long, 'b'], 1)).toMatchObject([{ bytes: bytesOf('b') }]);
  });

  test('a role that cannot create tables uses one in a schema', async () => {
    await pool.query(`create schema game; create role limited login password 'limited'`);
    const options = { table: 'game.order', retryFor: 3600 };
    const limited = postgresStorage(cluster().pool({ user: 'limited', password: 'limited' }), options);
    await expect(limited.read(key)).rejects.toThrow(/permission denied/);
    await postgresStorage(pool, options).read(key);
    await pool.query(`grant usage on schema game to limited; grant usage on game.order_tokens to limited;
      grant select, insert, update, delete on game.order to limited`);
    await (await startServer(limited).join('ann')).close();
    expect(await limited.list(['saves'], 0)).toHaveLength(1);
  });

  test('bad options and an unreadable size are refused', async () => {
    for (const name of ['', 'a"b', 'a; drop table b', 'a.b.c', 'x'.repeat(51)])
      expect(() => postgresStorage(pool, { table: name })).toThrow(/^table must be/);
    expect(() => postgresStorage(undefined as never)).toThrow(/Pool from pg/);
    expect(() => postgresStorage(pool, { queryTimeout: 0 })).toThrow(/^queryTimeout must be/);
    const writing = postgresStorage(pool, { table }).write(key, new Uint8Array(250_000_001), { extension });
    await expect(writing).rejects.toMatchObject(failure('too-large'));
  });

  test('a dropped table or an ended pool fails at once, and is not "no save"', async () => {
    const ended = cluster().pool();
    const storages = [pool, ended].map((each) => postgresStorage(each, { table, retryFor: 3600 }));
    for (const storage of storages) await storage.read(key);
    await pool.query(`drop table ${table}`);
    await ended.end();
    for (const storage of storages)
      await expect(storage.read(key)).rejects.toMatchObject(failure('unavailable'));
  });

  /** Runs PL/pgSQL at the commit of each change to the table. */
  async function atCommit(code: string) {
    await pool.query(`
      create function ${table}_check() returns trigger language plpgsql as $$ begin ${code}; return null; end $$;
      create constraint trigger checks after insert or update or delete on ${table}
        initially deferred for each row execute function ${table}_check()`);
  }

  test('commits wait for the disk on a connection that would not', async () => {
    const hasty = cluster().pool({ options: '-c synchronous_commit=off', max: 1 });
    const storage = postgresStorage(hasty, { table });
    await storage.read(key);
    await atCommit(`assert current_setting('synchronous_commit') = 'on', 'hasty commit'`);
    await storage.write(key, bytesOf('x'), { extension });
    await expect(hasty.query(`delete from ${table}`)).rejects.toThrow('hasty commit');
    await storage.delete(key);
    const lease = (await storage.leases.acquire(key, randomUUID(), 60))!;
    expect(await storage.leases.write([{ lease, serial: 1, bytes: bytesOf('y'), extension }])).toEqual([]);
  });

  test('a full disk is storage-full, and the old save stays', async () => {
    const storage = postgresStorage(pool, { table });
    const replaces = await storage.write(key, bytesOf('old'), { extension });
    await atCommit('raise disk_full');
    const writing = storage.write(key, bytesOf('new'), { extension, replaces });
    await expect(writing).rejects.toMatchObject(failure('storage-full'));
    expect(await textAt()).toBe('old');
  });

  test('a write whose answer is lost is made once', async () => {
    const link = new Link();
    const storage = postgresStorage(link.toPool(pool), { table, retryFor: 50 });
    const keepAs = ['saves-backups', 'ann'];
    link.loseAnswers(2);
    const replaces = await storage.write(key, bytesOf('old'), { extension });
    link.loseAnswers(2);
    const revision = await storage.write(key, bytesOf('new'), { extension, replaces, keepAs });
    expect([await textAt(), await textAt(keepAs)]).toEqual(['new', 'old']);
    expect(await storage.read(key)).toMatchObject({ revision });
  });

  test('a connection that falls silent after a commit is replaced', async () => {
    const silenced = new Set<Socket>();
    const sockets: Socket[] = [];
    const relay = createServer((client) => {
      const server = connect(cluster().config.port, '127.0.0.1');
      sockets.push(client);
      client.pipe(server).on('data', (data) => silenced.has(client) || client.write(data));
      for (const each of [client, server])
        each.on('error', () => {}).on('close', () => (client.destroy(), server.destroy()));
    }).listen(0, '127.0.0.1');
    onTestFinished(() => (relay.close(), sockets.forEach((socket) => socket.destroy())));
    await once(relay, 'listening');
    const relayed = cluster().pool({ port: (relay.address() as AddressInfo).port, max: 1 });
    const storage = postgresStorage(relayed, { table, queryTimeout: 1, retryFor: 50 });
    const replaces = await storage.write(key, bytesOf('old'), { extension });

    const silent = sockets.at(-1)!;
    silenced.add(silent);
    await storage.write(key, bytesOf('new'), { extension, replaces });
    expect([await textAt(), silent.destroyed]).toEqual(['new', true]);
  });

  test('a statement that timed out while it waited for a connection is never sent', async () => {
    const small = cluster().pool({ max: 1 });
    const storage = postgresStorage(small, { table, queryTimeout: 1, retryFor: 0 });
    const replaces = await postgresStorage(pool, { table }).write(key, bytesOf('old'), { extension });
    await storage.read(key);
    const busy = await small.connect();
    await expect(storage.delete(key)).rejects.toMatchObject(failure('unavailable'));
    await postgresStorage(pool, { table }).write(key, bytesOf('new'), { extension, replaces });
    busy.release();
    await small.query('select');
    expect(await textAt()).toBe('new');
  });

  test.each([
    { binary: true },
    { types: { getTypeParser: (oid) => (oid === 17 ? String : pg.types.getTypeParser(oid)) } },
    { options: '-c bytea_output=escape -c default_transaction_isolation=serializable' },
  ])("saves and sessions work with the game's pool settings %j", async (settings) => {
    const storage = postgresStorage(cluster().pool(settings), { table });
    const bytes = Uint8Array.from({ length: 256 }, (_, at) => at);
    const revision = await storage.write(key, bytes, { extension });
    expect(await storage.read(key)).toEqual({ key, bytes, size: 256, revision });
    const [first, second] = [startServer(storage), startServer(storage)];
    (await first.join('bob')).node.gold = 7;
    expect((await second.join('bob')).node.gold).toBe(7);
  });

  test('through a crash of the database, calls fail or wait, and sessions go on', async () => {
    const impatient = postgresStorage(otherPool, { table, retryFor: 0 });
    await impatient.write(key, bytesOf('old'), { extension });
    const { join, failures } = startServer(postgresStorage(pool, { table }), { lease: 0.3, retryFor: 50 });
    const bob = await join('bob');
    await cluster().crash();

    for (const call of [() => impatient.read(key), () => impatient.list(key, 0), () => impatient.delete(key)])
      await expect(call()).rejects.toMatchObject(failure('unavailable'));
    bob.node.gold = 7;
    const waiting = Promise.all([postgresStorage(pool, { table, retryFor: 50 }).read(key), bob.save()]);
    await eventually(() => expect(bob.isInDoubt).toBe(true));
    await cluster().start();
    expect(textOf((await waiting)[0]!.bytes)).toBe('old');
    await eventually(() => expect(bob.isInDoubt).toBe(false));
    expect([bob.isOpen, failures, await stored(postgresStorage(pool, { table }), 'bob')]).toMatchObject([
      true,
      [],
      { gold: 7 },
    ]);
  });

  describe('leases', () => {
    const write = (lease: any, serial: number, text: string) => ({
      lease,
      serial,
      bytes: bytesOf(text),
      extension,
    });
    const expire = () => pool.query(`update ${table} set expires_at = now()`);

    test('one claim has a key at a time, and each acquisition raises the token', async () => {
      const { leases } = postgresStorage(pool, { table });
      const claims = Array.from({ length: 6 }, () => randomUUID());
      const results = await Promise.all(claims.map((claim) => leases.acquire(key, claim, 60)));
      const first = results.find(Boolean)!;
      expect(results.filter(Boolean)).toHaveLength(1);
      expect(await leases.acquire(key, claims[results.indexOf(first)]!, 60)).toEqual(first);
      await leases.release(first);
      expect((await pool.query(`select from ${table}`)).rowCount).toBe(0);
      const second = (await leases.acquire(key, randomUUID(), 60))!;
      expect(second.token).toBeGreaterThan(first.token);
      await leases.release(first);
      await leases.ask(key, 60);
      expect(await leases.renew([first, second])).toEqual(['lost', 'wanted']);
    });

    test('a lease that ran out is renewed unless it was taken', async () => {
      const { leases } = postgresStorage(pool, { table });
      const lease = (await leases.acquire(key, randomUUID(), 60))!;
      await expire();
      expect(await leases.renew([lease])).toEqual(['held']);
      expect(await leases.acquire(key, randomUUID(), 60)).toBeUndefined();
    });

    test('a write that was delayed never replaces a later one', async () => {
      const { leases } = postgresStorage(pool, { table });
      const lease = (await leases.acquire(key, randomUUID(), 60))!;
      await leases.write([write(lease, 2, 'later')]);
      await expect(leases.write([write(lease, 1, 'delayed')])).rejects.toMatchObject(failure('unavailable'));
      expect(await textAt()).toBe('later');
    });

    test('a stale token or a locked row stops its own request, and no other of the statement', async () => {
      const { leases } = postgresStorage(pool, { table });
      const keys = ['a', 'b', 'c', 'd', 'e'].map((name) => ['saves', name]);
      const [a, b, c, d, e] = await Promise.all(keys.map((each) => leases.acquire(each, randomUUID(), 60)));
      await expire();
      await leases.acquire(keys[1]!, randomUUID(), 60);
      const locker = await otherPool.connect();
      onTestFinished(() => locker.release(true));
      await locker.query(`begin; select from ${table} where key = '["saves","d"]' for update`);
      const results = await Promise.allSettled([
        leases.write([write(a, 1, 'a'), write(b, 1, 'b')]),
        leases.write([write(c, 1, 'c'), write(d, 1, 'd')]),
        leases.write([write(e, 1, 'e')]),
      ]);
      expect(results).toMatchObject([{ value: [b] }, { reason: failure('unavailable') }, { value: [] }]);
      expect(await Promise.all(keys.map(textAt))).toEqual([undefined, undefined, undefined, undefined, 'e']);
    });

    test('a leased key is no save yet, refuses plain writes, and is fenced by one once it has run out', async () => {
      const storage = postgresStorage(pool, { table });
      const lease = (await storage.leases.acquire(key, randomUUID(), 60))!;
      expect([await storage.read(key), await storage.list(['saves'], 0)]).toEqual([undefined, []]);
      await expect(storage.write(key, bytesOf('edit'), { extension })).rejects.toThrow(/session owns it/);
      await expect(storage.delete(key)).rejects.toThrow(/session owns it/);
      await expire();
      await storage.write(key, bytesOf('edit'), { extension });
      expect(await storage.leases.write([write(lease, 1, 'late')])).toEqual([lease]);
      expect(await textAt()).toBe('edit');
    });
  });
});
