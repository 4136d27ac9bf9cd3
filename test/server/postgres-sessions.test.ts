import type pg from 'pg';
import type { SaveStorage } from 'savekit';
import { postgresStorage } from 'savekit/server';
import { beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { describeWithPostgres } from '../support/postgres.ts';
import { give, type ServerOptions } from './game.ts';
import { sessionSuite } from './session-suite.ts';
import { endOf, failure, Link, makeGate, seed, startServer, stored } from './support.ts';

describeWithPostgres('sessions on PostgreSQL', (cluster) => {
  let pool: pg.Pool;
  let table: string;
  let tables = 0;
  let link: Link;
  let storage: SaveStorage;
  let direct: SaveStorage;
  const itemsOf = (...keys: string[]) =>
    Promise.all(keys.map(async (key) => (await stored(direct, key))?.items));
  const expire = (key: string) =>
    pool.query(`update ${table} set expires_at = now() where key = $1`, [
      JSON.stringify(['saves', 'players', key]),
    ]);

  /** Server A, behind the link, on which Ann has a sword. */
  async function market(options?: ServerOptions) {
    await Promise.all(
      ['ann', 'bob', 'cat'].map((key) => seed(direct, key, { items: key === 'ann' ? ['sword'] : [] })),
    );
    const server = startServer(storage, options);
    const [ann, bob, cat] = [await server.join('ann'), await server.join('bob'), await server.join('cat')];
    const sell = (from = ann, to = bob) => server.sessions.trade([from, to], () => give('sword', from, to));
    return { ...server, ann, bob, cat, sell };
  }

  /** Server B takes a key as if its lease had run out. A renewal in flight can delay that. */
  async function takeFromSilentServer(key: string) {
    const { join } = startServer(direct);
    return vi.waitFor(() => expire(key).then(() => join(key, { takeOver: false })), { timeout: 30_000 });
  }

  beforeAll(() => void (pool = cluster().pool()));
  beforeEach(() => {
    table = `saves_${++tables}`;
    link = new Link();
    storage = postgresStorage(link.toPool(pool), { table, retryFor: 0 });
    direct = postgresStorage(pool, { table });
  });

  sessionSuite(() => ({ storage, direct, link }));

  describe('a player gives an item away, then joins server B before A has saved', () => {
    test('B waits for ownership', async () => {
      const { ann, sell } = await market();
      const gate = link.hold('write');
      const trade = sell();
      const opened = vi.fn((session) => session);
      const joining = startServer(direct).join('ann').then(opened);
      expect(await endOf(ann)).toBe('handed-over');
      expect(await itemsOf('ann', 'bob')).toEqual([['sword'], []]);
      expect(opened).not.toHaveBeenCalled();
      gate.open();
      await trade;
      expect([(await joining).node.items, await itemsOf('bob')]).toEqual([[], [['sword']]]);
    });

    test('if A stalls, B gets the key when the lease runs out, and the late write is refused', async () => {
      const { ann, bob, cat, sell, failures } = await market({ lease: 0.5 });
      const gate = makeGate();
      link.before = gate.pass;
      await gate.reached;
      const ends = Promise.all([endOf(ann), endOf(bob)]);
      const trade = sell().catch((error) => error);
      const moved = await startServer(direct).join('ann');
      expect(moved.node.items).toEqual(['sword']);
      moved.node.gold = 5;
      await moved.save();

      gate.open();
      expect(await trade).toMatchObject(failure('conflict'));
      expect([await ends, failures.sort()]).toEqual([
        ['lost', 'lost'],
        ['ann: conflict', 'bob: conflict'],
      ]);
      await expect(bob.close()).rejects.toThrow(/could duplicate items/);
      await cat.close();
      expect([await stored(direct, 'ann'), await itemsOf('bob')]).toEqual([
        { gold: 5, items: ['sword'] },
        [[]],
      ]);
    });
  });

  describe('an owner that was cut off', () => {
    test('is told when it is back, without writing', async () => {
      const { ann, failures } = await market();
      const ended = endOf(ann);
      link.cut();
      await takeFromSilentServer('ann');
      link.mend();
      expect([await ended, failures]).toEqual(['lost', ['ann: conflict']]);
    });

    test('has its write refused, even before the new owner has written', async () => {
      const { ann } = await market();
      await link.hold('other').reached;
      await takeFromSilentServer('ann');
      ann.node.items = [];
      await expect(ann.save()).rejects.toThrow(/^Session \["ann"\]: It has another owner/);
      expect([await itemsOf('ann'), ann.isOpen]).toEqual([[['sword']], false]);
    });

    test('is named by closeAll', async () => {
      const { sessions } = await market();
      const gate = link.hold('other');
      await gate.reached;
      await takeFromSilentServer('ann');
      gate.open();
      expect(await sessions.closeAll({ within: 50 })).toMatchObject({
        saved: [['bob'], ['cat']],
        failed: [{ key: ['ann'], error: failure('conflict') }],
      });
    });

    test('does not open with what it read before', async () => {
      await seed(direct, 'ann', { gold: 1 });
      const gate = link.hold('read');
      const opening = startServer(storage)
        .join('ann')
        .catch((error) => error);
      await gate.reached;
      await takeFromSilentServer('ann');
      expect(await opening).toMatchObject(failure('conflict'));
    });
  });

  test('an acquisition whose answer is lost does not wait for its own lease', async () => {
    await storage.list(['saves'], 0);
    link.after = () => (link.mend(), Promise.reject(new Error('The answer was lost.')));
    expect((await startServer(storage).join('ann', { takeOver: false })).isNew).toBe(true);
  });

  describe('a trade', () => {
    test('is stored for both, also when its answer is lost', async () => {
      const { sell } = await market();
      link.loseAnswers(2);
      await sell();
      expect(await itemsOf('ann', 'bob')).toEqual([[], ['sword']]);
    });

    test('is stored for neither if the database refuses one side', async () => {
      const { sell } = await market();
      await pool.query(`alter table ${table} add check (key not like '%bob%' or serial = 0)`);
      await expect(sell()).rejects.toThrow(/check constraint/);
      expect(await itemsOf('ann', 'bob')).toEqual([['sword'], []]);
    });

    test.each(['ann', 'bob', 'cat'] as const)(
      'that failed is stored whole by the next save of %s',
      async (who) => {
        const server = await market({ retryFor: 0 });
        const { bob, cat, sell } = server;
        link.cut('write');
        await expect(sell()).rejects.toMatchObject(failure('unavailable'));
        await expect(sell(bob, cat)).rejects.toMatchObject(failure('unavailable'));
        link.mend();
        await server[who].save();
        expect(await itemsOf('ann', 'bob', 'cat')).toEqual([[], [], ['sword']]);

        // Once it is stored, they are no longer tied.
        bob.node.items.push(Symbol());
        await Promise.all([server.ann.save(), cat.save()]);
      },
    );

    test('that failed is stored with the final state of a side that has left', async () => {
      const { ann, bob, sell } = await market({ retryFor: 0 });
      link.cut();
      await expect(sell()).rejects.toMatchObject(failure('unavailable'));
      await expect(ann.close()).rejects.toMatchObject(failure('unavailable'));
      ann.node.free();
      link.cut('other');
      await bob.save();
      expect(await itemsOf('ann', 'bob')).toEqual([[], ['sword']]);
    });

    test('that failed is stored with the final state of a side whose node is freed', async () => {
      const { ann, bob, cat, sell } = await market({ retryFor: 0 });
      link.cut();
      await Promise.allSettled([sell(), sell(bob, cat)]);
      link.mend();
      ann.node.free();
      await cat.save();
      expect(await itemsOf('ann', 'bob', 'cat')).toEqual([[], [], ['sword']]);
    });

    test.each(['discarded', 'taken'])('that failed ends the others when one side is %s', async (how) => {
      const { ann, bob, cat, sell } = await market({ retryFor: 0 });
      const ends = Promise.all([endOf(bob), endOf(cat)]);
      link.cut();
      await Promise.allSettled([sell(), sell(bob, cat)]);
      if (how === 'taken') await takeFromSilentServer('ann');
      link.mend();
      if (how === 'discarded') void ann.close({ save: false });
      await expect(cat.save()).rejects.toMatchObject({ name: 'SaveError' });
      expect(await ends).toEqual(['lost', 'lost']);
      expect(await itemsOf('ann', 'bob', 'cat')).toEqual([['sword'], [], []]);
    });

    test('that is confirmed leaves the other side alone when one is lost', async () => {
      const { ann, bob, sell } = await market();
      await sell();
      link.cut('other');
      await takeFromSilentServer('ann');
      await expect(ann.save()).rejects.toMatchObject(failure('conflict'));
      await bob.save();
      expect([bob.isOpen, await itemsOf('ann', 'bob')]).toEqual([true, [[], ['sword']]]);
    });

    test('is not overtaken by an earlier save, nor split by one from within the exchange', async () => {
      const { ann, bob, sessions } = await market();
      const states: unknown[] = [];
      link.after = async (action) => action === 'write' && states.push((await itemsOf('ann', 'bob')).flat());
      const pending: Promise<unknown>[] = [ann.save()];
      await sessions.trade([ann, bob], () => {
        bob.node.items.push('sword');
        pending.push(bob.save(), bob.close());
        ann.node.items.pop();
      });
      await Promise.all(pending);
      expect(new Set(states.map(String))).toEqual(new Set(['sword']));
      expect(await itemsOf('ann', 'bob')).toEqual([[], ['sword']]);
    });

    test('does not pile up behind a slow write, and keeps the item whole', async () => {
      const { ann, bob, cat, sell } = await market();
      const ring = [ann, bob, cat];
      const gate = link.hold('write');
      const states: unknown[] = [];
      link.after = async (action) => action === 'write' && states.push(await itemsOf('ann', 'bob', 'cat'));
      const trades = [sell()];
      await gate.reached;
      for (let turn = 1; turn < 50; turn++) trades.push(sell(ring[turn % 3], ring[(turn + 1) % 3]));
      gate.open();
      await Promise.all(trades);
      expect(states).toEqual([
        [[], ['sword'], []],
        [[], [], ['sword']],
      ]);
    });

    test('that is under way is stored although one side is then discarded', async () => {
      const { ann, bob, sell } = await market();
      await Promise.all([sell(), ann.close({ save: false }), bob.save()]);
      expect([bob.isOpen, await itemsOf('ann', 'bob')]).toEqual([true, [[], ['sword']]]);
    });

    test('whose exchange throws keeps the sides tied', async () => {
      const { ann, bob, sessions } = await market();
      const exchange = () => (give('sword', ann, bob), JSON.parse('{'));
      await expect(sessions.trade([ann, bob], exchange)).rejects.toThrow(SyntaxError);
      await bob.close();
      expect(await itemsOf('ann', 'bob')).toEqual([[], ['sword']]);
    });

    test('does not begin with a side that has ended, or with bad arguments', async () => {
      const { ann, bob, cat, saves, sessions } = await market();
      const exchange = vi.fn();
      const stranger = await startServer(direct).join('dan');
      void cat.close();
      await expect(sessions.trade([ann, cat], exchange)).rejects.toMatchObject(failure('conflict'));
      await expect(sessions.trade([ann, ann], exchange)).rejects.toThrow(/different sessions/);
      await expect(sessions.trade([ann, stranger], exchange)).rejects.toThrow(/same playerSessions/);
      // oxlint-disable-next-line typescript/no-misused-promises
      await expect(sessions.trade([ann, bob], async () => exchange())).rejects.toThrow(/without await/);
      const midSave = new Promise((resolve) =>
        saves.nodeSaved.connect(() => resolve(sessions.trade([ann, bob], exchange)), { once: true }),
      );
      await Promise.all([ann.save(), expect(midSave).rejects.toThrow(/middle of a save/)]);
      expect(exchange).not.toHaveBeenCalled();
      await cat.close();
    });
  });
});
