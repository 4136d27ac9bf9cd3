import { describe, expect, test } from 'vitest';
import { memoryStorage } from '../../savekit/index.ts';
import { faultyStorage } from '../../savekit/testing/index.ts';
import { makeGame } from '../slots/game.ts';
import { type Device, inStep, makeDevice, syncInTurn } from './support.ts';

async function expectEverywhere(gold: object, ...devices: Device[]) {
  await syncInTurn(...devices);
  expect(await syncInTurn(...devices)).toEqual(devices.map(() => 'synced'));
  for (const device of devices) expect(await device.gold()).toEqual(gold);
}

const putByHand = ({ storage }: Device, bytes: Uint8Array) =>
  storage.write(['saves', 'a'], bytes, { extension: '.json' });

describe('a delete', () => {
  test('travels with its backups, also from a run that does not sync and to a device that is behind', async () => {
    const { home, away, third, remote } = await inStep();
    await home.play('a', 2);
    await syncInTurn(home, away);
    await home.play('a', 3);
    await makeGame({ storage: home.storage }).slots.delete('a');
    await expectEverywhere({}, home, away, third);
    for (const storage of [away.storage, remote])
      expect([await storage.list(['saves'], 0), await storage.list(['saves-backups'], 0)]).toEqual([[], []]);
  });

  test.each(['before', 'after'])('never beats newer play that is sent %s it', async (when) => {
    const { home, away, third } = await inStep();
    await away.play('a', 2);
    await home.slots.delete('a');
    await syncInTurn(...(when === 'before' ? [away, home] : [home, third, away]));
    await expectEverywhere({ a: 2 }, home, away, third);
  });

  test('and a new game in the slot are no fork', async () => {
    const { home, away } = await inStep();
    await home.slots.delete('a');
    home.saves.newGame();
    await home.save('a', 7);
    await expectEverywhere({ a: 7 }, home, away);
    expect(await away.slots.backups('a')).toEqual([]);
  });

  test('takes no kept save of another device, nor a save that would have become one', async () => {
    const { home, away, third, cloud } = await inStep();
    await home.play('a', 2);
    await away.play('a', 3);
    await syncInTurn(away, third);
    await home.keep('local');
    await away.sync();
    expect(await cloud.kept()).toEqual([3]);
    await away.slots.delete('a');
    await expectEverywhere({}, away, home, third);
    expect([await home.kept(), await third.kept(), await away.kept(), await cloud.kept()]).toEqual([
      [3],
      [3],
      [],
      [],
    ]);
  });

  test('of a new game keeps the playthrough that it replaced, on a device that still has that', async () => {
    const { home, away } = await inStep();
    home.saves.newGame();
    await home.save('a', 2);
    await home.slots.delete('a');
    await expectEverywhere({}, home, away);
    expect(await away.kept()).toEqual([1]);
  });

  test('reaches a device that is more runs behind than a lineage remembers', async () => {
    const { home, away } = await inStep();
    for (let run = 0; run < 40; run++) await makeGame({ storage: home.storage }).earn('a', 1);
    await home.slots.delete('a');
    await expectEverywhere({}, home, away);
  });

  test('of many slots shares its writes', async () => {
    const storage = faultyStorage();
    const remote = memoryStorage();
    const [home, away] = [makeDevice(remote, { storage }), makeDevice(remote)];
    for (let at = 0; at < 100; at++) await home.save(['Ann', `${at}`], at);
    await syncInTurn(home, away);
    const before = storage.calls.length;
    storage.delay(20, { on: 'write' });
    await home.slots.deleteAll('Ann');
    expect(storage.calls.slice(before).filter(({ operation }) => operation === 'write').length).toBeLessThan(
      50,
    );
    storage.heal();
    await expectEverywhere({}, home, away);
  });

  test('during its own upload or download still holds', async () => {
    const remote = faultyStorage();
    const { home, away } = await inStep(remote);
    await home.play('a', 2);
    const upload = remote.hold({ on: 'write', slot: 'a' });
    const syncing = home.sync();
    await upload.reached;
    await home.slots.delete('a');
    upload.release();
    await syncing;
    await expectEverywhere({}, home, away);
  });

  test('leaves no record in a storage that has never been synced', async () => {
    const { save, slots, storage } = makeDevice(memoryStorage());
    await save('a', 1);
    await slots.rename('a', 'b');
    await slots.delete('b');
    expect(await storage.list(['sync'], 0)).toEqual([]);
  });
});

describe('nothing is deleted by', () => {
  test('an evicted device, a file that went missing on either side, or a new account', async () => {
    const { home, away, remote } = await inStep();
    await away.storage.delete(['saves', 'a']);
    await expectEverywhere({ a: 1 }, makeDevice(remote), away, home);
    await remote.delete(['saves', 'a']);
    await expectEverywhere({ a: 1 }, home, makeDevice(remote));
    const account = memoryStorage();
    await home.sync({}, account);
    expect([await home.gold(), await makeGame({ storage: account }).goldIn('a')]).toEqual([{ a: 1 }, 1]);
  });

  test('an account whose revisions happen to be those of the last one', async () => {
    const [one, other] = [await inStep(), await inStep()];
    expect((await one.home.sync({}, other.remote)).status).toBe('forked');
  });
});

describe('a deleted save stays once it is', () => {
  async function deleted() {
    const devices = await inStep();
    const file = await devices.home.slots.export('a');
    await devices.home.slots.delete('a');
    return { ...devices, file };
  }

  test.each([
    ['imported', (device: Device, file: Uint8Array) => device.slots.import('a', file)],
    ['put back by hand', putByHand],
  ])('%s, before the delete is sent, after that, or on a new device', async (_, restore) => {
    for (const where of ['unsent', 'home', 'away', 'new'] as const) {
      const { home, away, third, remote, file } = await deleted();
      if (where !== 'unsent') await syncInTurn(home, away);
      const device = { unsent: home, home, away, new: makeDevice(remote) }[where];
      await restore(device, file);
      await expectEverywhere({ a: 1 }, device, home, away, third);
      await third.slots.delete('a');
      await expectEverywhere({}, third, device, home, away);
    }
  });
});

test('a restored save outlives the delete of another one in its slot', async () => {
  const { home, away } = await inStep();
  const file = await home.slots.export('a');
  await home.slots.delete('a');
  await syncInTurn(home, away);
  await home.slots.import('a', file);
  await away.save('a', 2);
  expect(await syncInTurn(home, away)).toEqual(['synced', 'forked']);
  await away.slots.delete('a');
  await expectEverywhere({ a: 1 }, away, home);
});

describe('a rename', () => {
  test('travels, and takes the kept saves along', async () => {
    const { home, away } = await inStep();
    away.saves.newGame();
    await away.save('a', 2, { overwrite: true });
    await syncInTurn(away, home);
    await home.slots.rename('a', 'b');
    await home.slots.rename('b', 'c');
    await home.play('c', 3);
    await expectEverywhere({ c: 3 }, home, away);
    expect([await away.kept('a'), await away.kept('c')]).toEqual([[], [1]]);
  });

  test('leaves both names if the old one was played on', async () => {
    const { home, away } = await inStep();
    await home.slots.rename('a', 'b');
    await away.play('a', 2);
    await expectEverywhere({ a: 2, b: 1 }, home, away);
  });

  test('leaves all others the old name until the new one has arrived', async () => {
    const remote = faultyStorage();
    const { home, away, cloud } = await inStep(remote);
    await home.slots.rename('a', 'b');
    remote.fail('storage-full', { slot: 'b', times: Infinity });
    await syncInTurn(home, away, home);
    expect([await home.gold(), await cloud.gold(), await away.gold()]).toEqual([
      { b: 1 },
      { a: 1 },
      { a: 1 },
    ]);
    const fresh = makeDevice(remote);
    await fresh.sync();
    expect(await fresh.gold()).toEqual({ a: 1 });
    remote.heal();
    await expectEverywhere({ b: 1 }, home, away, fresh);
  });

  test('can go there and back, and swap two slots', async () => {
    const { home, away, third } = await inStep();
    await home.slots.rename('a', 'b');
    await syncInTurn(home, away);
    await away.slots.rename('b', 'a');
    await away.save('z', 9);
    await expectEverywhere({ a: 1, z: 9 }, away, home, third);
    for (const [from, to] of ['at', 'za', 'tz']) await home.slots.rename(from, to);
    await expectEverywhere({ a: 9, z: 1 }, home, away, third);
  });

  test('on two devices, each through the name that the other ends at, loses nothing', async () => {
    const { home, away } = await inStep();
    for (const [from, to] of ['ab', 'bc']) await home.slots.rename(from, to);
    for (const [from, to] of ['ac', 'cb']) await away.slots.rename(from, to);
    await expectEverywhere({ b: 1, c: 1 }, home, away);
  });
});

describe('an import of an earlier save', () => {
  async function wentBack() {
    const devices = await inStep();
    const { home, away } = devices;
    const file = await home.slots.export('a');
    await home.play('a', 2);
    await syncInTurn(home, away);
    await home.slots.import('a', file, { overwrite: true });
    return devices;
  }

  test('travels, and the later one is kept', async () => {
    const { home, away, third } = await wentBack();
    await expectEverywhere({ a: 1 }, home, away, third);
    expect(await away.kept()).toEqual([2]);
    await third.play('a', 5);
    await expectEverywhere({ a: 5 }, third, home, away);
  });

  test('forks from play that went on elsewhere', async () => {
    const { home, away } = await wentBack();
    await away.play('a', 3);
    expect(await syncInTurn(away, home)).toEqual(['synced', 'forked']);
  });

  test('that is refused decides nothing', async () => {
    const { home, away } = await inStep();
    await expect(home.slots.import('a', home.saves.saveSceneTreeInMemory())).rejects.toMatchObject({
      code: 'conflict',
    });
    await away.slots.delete('a');
    await expectEverywhere({}, home, away);
  });
});
