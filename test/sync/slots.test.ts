import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  binaryFormat,
  encrypted,
  fileStorage,
  gzip,
  jsonFormat,
  memoryStorage,
} from '../../savekit/index.ts';
import { faultyStorage } from '../../savekit/testing/index.ts';
import { damage, makeGame } from '../slots/game.ts';
import { bytesOf, temporaryFolder, textOf } from '../storage/support.ts';
import { messagePackFormat } from '../support/formats.ts';
import { type Device, inStep, makeDevice, syncInTurn } from './support.ts';

/** `home` has 2 gold, and `away` and the other side have 3. */
async function forked(...args: Parameters<typeof inStep>) {
  const devices = await inStep(...args);
  await devices.home.play('a', 2);
  await devices.away.play('a', 3);
  await devices.away.sync();
  return devices;
}

const edit = (device: Device, from: number, to: number) =>
  damage(device, 'a', (bytes) => bytesOf(textOf(bytes)!.replace(`"gold":${from}`, `"gold":${to}`)));

describe('a save that goes on from the other side', () => {
  test.each([
    ['JSON', jsonFormat],
    ['encrypted binary', () => encrypted(gzip(binaryFormat()), 'password')],
    ['a custom format', messagePackFormat],
  ])('replaces it in either direction, in %s', async (_, create) => {
    const format = create();
    const { home, away } = await inStep(memoryStorage(), () => ({ format }));
    await away.play('a', 2, 3);
    await away.save(['Ann', 'b'], 7);
    expect(await syncInTurn(away, home)).toEqual(['synced', 'synced']);
    await home.play('a', 4);
    await syncInTurn(home, away);
    expect([await home.gold(), await away.gold()]).toEqual(Array(2).fill({ a: 4, 'Ann/b': 7 }));
    expect(await away.slots.export('a')).toEqual(await home.slots.export('a'));
    expect([await away.kept(), await away.goldIn('a', true)]).toEqual([[], 3]);
  });

  test('does so with its clock years behind, and a fork stays one with its clock years ahead', async () => {
    const { home, away } = await inStep();
    const clock = vi.spyOn(Date, 'now').mockReturnValue(0);
    onTestFinished(() => clock.mockRestore());
    await away.play('a', 2);
    await syncInTurn(away, home);
    expect(await home.gold()).toEqual({ a: 2 });
    await home.play('a', 3);
    clock.mockReturnValue(4e12);
    await away.play('a', 4);
    expect(await syncInTurn(away, home)).toEqual(['synced', 'forked']);
  });

  test('does so after more runs than a lineage remembers, and keeps what it cannot prove to be earlier', async () => {
    const { home, away, third } = await inStep();
    await third.play('a', 500);
    for (let run = 0; run < 40; run++) await makeGame({ storage: home.storage }).earn('a', 1);
    expect(await syncInTurn(home, away, third)).toEqual(['synced', 'synced', 'forked']);
    expect([await away.gold(), await away.kept()]).toEqual([{ a: 41 }, [1]]);
  });

  test('is the usual conflict for a game that is running in that slot', async () => {
    const { home, away, cloud } = await inStep();
    await away.play('a', 2);
    await syncInTurn(away, home);
    await expect(home.save('a', 9)).rejects.toMatchObject({ code: 'conflict' });
    await home.save('a', 9, { overwrite: true });
    expect(await syncInTurn(home, away)).toEqual(['synced', 'synced']);
    expect([await away.gold(), await home.kept(), await cloud.kept()]).toEqual([{ a: 9 }, [2], [2]]);
  });

  test('is kept if it arrives in another slot during a game, which then saves there', async () => {
    const { home, away } = await inStep();
    await home.saves.loadGame('a');
    await away.saves.loadGame('a');
    await away.save('b', 2);
    await syncInTurn(away, home);
    for (const gold of [3, 4, 5]) await home.save('b', gold);
    expect(await home.kept('b')).toEqual([2]);
  });

  test('keeps another playthrough on every side that had it', async () => {
    const { home, away, cloud } = await inStep();
    home.saves.newGame();
    for (const gold of [2, 3]) await home.save('a', gold);
    await syncInTurn(home, away);
    expect([await away.gold(), await away.kept(), await cloud.kept()]).toEqual([{ a: 3 }, [1], [1]]);
  });

  test('mends a side that has gone back to an earlier save', async () => {
    const { home, cloud } = await inStep();
    const old = await home.slots.export('a');
    await home.play('a', 2);
    await home.sync();
    await damage(cloud, 'a', () => old);
    await home.sync();
    expect([await home.gold(), await cloud.gold()]).toEqual([{ a: 2 }, { a: 2 }]);
  });

  test('may have no lineage', async () => {
    const remote = memoryStorage();
    const [home, away] = [makeDevice(remote), makeDevice(remote)];
    for (const { slots } of [home, away]) await slots.import('a', home.saves.saveSceneTreeInMemory());
    expect(await syncInTurn(home, away)).toEqual(['synced', 'synced']);
    await away.play('a', 2);
    await syncInTurn(away, home);
    expect(await home.gold()).toEqual({ a: 2 });
  });
});

test.each([
  ['memory', () => memoryStorage()],
  ['files', () => fileStorage(temporaryFolder())],
])('only changed slots move, to and from %s', async (_, create) => {
  const inner = create();
  const moves: string[] = [];
  const remote: typeof inner = {
    ...inner,
    async read(key, length) {
      const save = await inner.read(key, length);
      if (save && save.bytes.length > 50_000) moves.push(`down ${key[1]}`);
      return save;
    },
    write: (key, ...rest) => (moves.push(`up ${key[1]}`), inner.write(key, ...rest)),
  };
  const [home, away] = [1, 2].map(() => makeDevice(remote, { storage: create() }));
  home.player.cargo = 'x'.repeat(60_000);
  for (const name of ['a', 'b', 'c']) await home.save(name, 1);
  await syncInTurn(home, away);
  moves.length = 0;
  await away.play('b', 2);
  await syncInTurn(home, away, home, away, home);
  expect(moves).toEqual(['up b', 'down b']);
});

describe('a fork', () => {
  test('changes nothing, and shows both saves', async () => {
    const { home, away, cloud } = await inStep();
    for (const [device, gold] of [
      [home, 2],
      [away, 3],
    ] as const) {
      await device.saves.loadGame('a');
      await device.save('a', gold, { meta: { gold }, thumbnail: new Uint8Array(50_000).fill(gold) });
    }
    await away.sync();
    await home.save('b', 5);
    const { status, forks } = await home.sync();
    expect([status, forks.length]).toEqual(['forked', 1]);
    expect(forks[0].name).toEqual(['a']);
    expect(forks[0].local).toEqual((await home.slots.list('a'))[0]);
    expect(forks[0].remote).toEqual((await away.slots.list('a'))[0]);
    expect([await home.gold(), await cloud.gold()]).toEqual([
      { a: 2, b: 5 },
      { a: 3, b: 5 },
    ]);
  });

  test.each([
    ['local', 2, 3],
    ['remote', 3, 2],
  ] as const)(
    'ends on every device once one keeps %s, and the other save outlasts later ones',
    async (side, won, lost) => {
      const { home, away, third } = await forked();
      await home.keep(side);
      expect(await syncInTurn(away, third, home)).toEqual(['synced', 'synced', 'synced']);
      for (const device of [home, away, third]) expect(await device.gold()).toEqual({ a: won });
      expect(await away.kept()).toEqual(side === 'local' ? [lost] : []);
      await home.play('a', 10, 11, 12);
      expect(await syncInTurn(home, away)).toEqual(['synced', 'synced']);
      expect([await away.gold(), await home.kept()]).toEqual([{ a: 12 }, [lost]]);
    },
  );

  test('lets the running game save on after keeping local, and not after keeping remote', async () => {
    const [one, other] = [await forked(), await forked()];
    await one.home.keep('local');
    await one.home.save('a', 4);
    await other.home.keep('remote');
    await expect(other.home.save('a', 4)).rejects.toMatchObject({ code: 'conflict' });
  });

  test('comes back if the side that lost is played on', async () => {
    const { home, away } = await forked();
    await home.keep('local');
    await away.save('a', 4);
    expect((await away.sync()).status).toBe('forked');
  });

  test.each(['local', 'remote'] as const)(
    'takes the choice of %s though an autosave has gone on meanwhile',
    async (side) => {
      const { home, cloud } = await forked();
      const [fork] = (await home.start().now()).forks;
      await home.save('a', 20);
      await fork.keep(side);
      expect([await cloud.gold(), await home.kept()]).toEqual(
        side === 'local' ? [{ a: 20 }, [3]] : [{ a: 3 }, [20]],
      );
    },
  );

  test('refuses a choice against play that was not shown, and a second choice', async () => {
    const { home, away, cloud } = await forked();
    const sync = home.start();
    const [stale] = (await sync.now()).forks;
    await away.save('a', 4);
    await away.sync();
    await expect(stale.keep('local')).rejects.toMatchObject({ code: 'conflict' });
    const [fork] = sync.forks;
    await expect(fork.keep('both' as never)).rejects.toThrow(TypeError);
    await fork.keep('remote');
    await fork.keep('remote');
    await expect(fork.keep('local')).rejects.toMatchObject({ code: 'conflict' });
    expect([await cloud.gold(), await home.gold(), await home.kept()]).toEqual([{ a: 4 }, { a: 4 }, [2]]);
  });

  test('stays open if the choice is made in an outage', async () => {
    const remote = faultyStorage();
    const { home } = await forked(remote);
    const sync = home.start();
    const [fork] = (await sync.now()).forks;
    remote.fail('unavailable', { on: 'list', times: Infinity });
    await expect(fork.keep('remote')).rejects.toMatchObject({ code: 'unavailable' });
    expect([sync.status, sync.forks, await home.gold()]).toEqual(['offline', [fork], { a: 2 }]);
  });

  test('is what two new games in one slot are', async () => {
    const remote = memoryStorage();
    const [home, away] = [makeDevice(remote), makeDevice(remote)];
    for (const device of [home, away]) await device.save('a', 1);
    expect(await syncInTurn(home, away)).toEqual(['synced', 'forked']);
  });

  test('is what an edit is, also against later play, and other line ends are not', async () => {
    const { home, away, third } = await inStep();
    await edit(home, 1, 99);
    await damage(third, 'a', (bytes) => bytesOf(textOf(bytes)!.replaceAll('\n', '\r\n')));
    expect(await syncInTurn(home, third)).toEqual(['forked', 'synced']);
    await away.play('a', 2);
    expect(await syncInTurn(away, home, third)).toEqual(['synced', 'forked', 'synced']);
  });

  test('ends when the edit is kept, which is then played on like any save', async () => {
    const { home, away } = await inStep();
    await edit(home, 1, 99);
    await home.keep('local');
    await away.sync();
    expect(await away.gold()).toEqual({ a: 99 });
    await away.play('a', 100);
    expect(await syncInTurn(away, home)).toEqual(['synced', 'synced']);
    expect(await home.gold()).toEqual({ a: 100 });
  });

  test('is not what a lost answer is', async () => {
    const remote = faultyStorage();
    const { home, cloud } = await inStep(remote);
    await home.play('a', 2);
    remote.fail('unavailable', { slot: 'a', lands: true });
    remote.fail('unavailable', { on: 'read', skip: 1, times: Infinity });
    expect((await home.sync()).status).toBe('offline');
    remote.heal();
    expect(await cloud.gold()).toEqual({ a: 2 });
    await home.save('a', 3);
    expect([(await home.sync()).status, await cloud.gold()]).toEqual(['synced', { a: 3 }]);
  });

  test('is found if a rival uploads first, or the game saves during a download', async () => {
    const remote = faultyStorage();
    const { home, away, third, cloud } = await inStep(remote);
    await home.play('a', 2);
    await away.play('a', 3);
    remote.rival(() => away.sync(), { slot: 'a' });
    expect([(await home.sync()).status, await cloud.gold()]).toEqual(['forked', { a: 3 }]);

    await third.saves.loadGame('a');
    const inner = third.storage.write.bind(third.storage);
    const write = vi.spyOn(third.storage, 'write').mockImplementation(async (key, ...rest) => {
      if (key[0] !== 'saves') return inner(key, ...rest);
      write.mockRestore();
      await makeGame({ storage: third.storage }).earn('a', 50);
      return inner(key, ...rest);
    });
    expect([(await third.sync()).status, await third.gold()]).toEqual(['forked', { a: 51 }]);
  });
});

describe('a download that', () => {
  test('is damaged replaces nothing, and its own device mends it', async () => {
    const { home, away, cloud } = await inStep();
    await away.play('a', 2);
    await away.sync();
    await damage(cloud, 'a');
    expect(await home.sync()).toMatchObject({
      status: 'failed',
      failures: [{ name: ['a'], error: { code: 'corrupt' } }],
    });
    expect(await home.gold()).toEqual({ a: 1 });
    await syncInTurn(away, home);
    expect([await home.gold(), await cloud.slots.backups('a')]).toMatchObject([
      { a: 2 },
      [{ isSetAside: true }],
    ]);
  });

  test('is damaged and stands in the way of new play is a fork with one choice', async () => {
    const { home, cloud } = await forked();
    await damage(cloud, 'a');
    const [fork] = (await home.start().now()).forks;
    expect(fork.remote.damaged).toMatchObject({ code: 'corrupt' });
    await expect(fork.keep('remote')).rejects.toMatchObject({ code: 'corrupt' });
    await fork.keep('local');
    expect(await cloud.gold()).toEqual({ a: 2 });
  });

  test.each([
    ['too-new', { migrations: [() => {}] }],
    ['wrong-password', { format: encrypted(jsonFormat(), 'new'), alsoReads: [jsonFormat()] }],
  ])('is %s stays where it is, is fetched once, and holds up no other slot', async (code, options) => {
    const remote = faultyStorage();
    const home = makeDevice(remote, { alsoReads: [encrypted(jsonFormat(), 'old')] });
    const later = makeDevice(remote, options);
    await home.save('a', 1);
    await syncInTurn(home, later);
    await later.play('a', 2);
    await later.sync();
    await home.save('b', 5);
    const sync = home.start();
    expect(await sync.now()).toMatchObject({
      status: 'failed',
      failures: [{ name: ['a'], error: { code } }],
    });
    const before = remote.calls.length;
    await sync.now();
    expect(remote.calls.slice(before).filter(({ key }) => key[1] === 'a')).toEqual([]);
    expect([sync.statusOf('a'), sync.statusOf('b'), home.failures.length]).toEqual(['failed', 'synced', 1]);
    await later.sync();
    expect([await home.gold(), await later.gold()]).toEqual([
      { a: 1, b: 5 },
      { a: 2, b: 5 },
    ]);
  });

  test('is good mends a damaged slot, which is never uploaded', async () => {
    const { home, cloud } = await inStep();
    await home.save('b', 5);
    for (const name of ['a', 'b']) await damage(home, name);
    expect((await home.sync()).failures).toMatchObject([{ name: ['b'], error: { code: 'corrupt' } }]);
    expect([await home.gold(), await cloud.gold()]).toEqual([{ a: 1, b: 'corrupt' }, { a: 1 }]);
  });
});

test('a filter leaves the other slots alone on both sides, with their deletes', async () => {
  const { home, away, cloud } = await inStep();
  await away.save(['Bob', 'x'], 2);
  await away.sync();
  await home.save(['Ann', 'x'], 3);
  await home.save('private', 4);
  await home.slots.delete('a');
  await home.sync({ slots: ([profile]) => profile === 'Ann' });
  await away.sync();
  expect(await home.gold()).toEqual({ 'Ann/x': 3, private: 4 });
  expect(await cloud.gold()).toEqual({ a: 1, 'Ann/x': 3, 'Bob/x': 2 });
});

test.each([['decisions'], ['with-']])('a damaged file of the sync (%s) loses nothing', async (start) => {
  const { home, away, remote } = await inStep();
  for (const storage of [home.storage, remote]) {
    for (const { key, revision } of await storage.list(['sync'], 0))
      if (key[1].startsWith(start))
        await storage.write(key, bytesOf('{"id":7,'), { extension: '.json', replaces: revision });
  }
  await home.play('a', 2);
  expect(await syncInTurn(home, away)).toEqual(['synced', 'synced']);
  expect(await away.gold()).toEqual({ a: 2 });
});
