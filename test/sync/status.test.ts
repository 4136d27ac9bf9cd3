import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { memoryStorage } from '../../savekit/index.ts';
import { syncSlots } from '../../savekit/sync/index.ts';
import { faultyStorage } from '../../savekit/testing/index.ts';
import { inStep, makeDevice } from './support.ts';

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  return () => vi.useRealTimers();
});

const pass = (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000);
const EVERY_CALL = { on: ['read', 'list', 'write', 'delete'], times: Infinity } as const;
const passesIn = ({ calls }: ReturnType<typeof faultyStorage>) =>
  calls.filter(({ operation, key }) => operation === 'list' && key.join() === 'saves').length;

async function running(options = {}) {
  const remote = faultyStorage();
  const devices = await inStep(remote);
  const sync = devices.home.start(options);
  await sync.now();
  const statuses: string[] = [];
  sync.changed.connect((status) => statuses.push(status));
  const until = (status: string) =>
    vi.waitFor(() => expect(sync.status).toBe(status), { timeout: 20_000, interval: 5 });
  return { ...devices, remote, sync, statuses, until };
}

test('a save is sent unasked, and a burst of them shares one pass', async () => {
  const { home, cloud, remote, sync, statuses, until } = await running();
  const before = passesIn(remote);
  for (let gold = 2; gold <= 20; gold++) await home.save('a', gold);
  expect([sync.status, sync.statusOf('a')]).toEqual(['syncing', 'pending']);
  await pass(1);
  await until('synced');
  await pass(600);
  expect([passesIn(remote) - before, statuses, sync.statusOf('a')]).toEqual([
    1,
    ['syncing', 'synced'],
    'synced',
  ]);
  expect(await cloud.gold()).toEqual({ a: 20 });
});

test('now takes in a save that was not awaited', async () => {
  const { home, cloud, sync } = await running();
  void home.save('a', 2);
  expect([(await sync.now()).status, await cloud.gold()]).toEqual(['synced', { a: 2 }]);
});

test.each(['list', 'read', 'write'] as const)(
  'saving, loading and listing go on while a %s hangs',
  async (on) => {
    const { home, cloud, remote, sync, until } = await running();
    await home.save('a', 2);
    const hold = remote.hold({ on });
    const syncing = sync.now();
    await hold.reached;
    await home.play('a', 3);
    await home.slots.copy('a', 'b');
    expect(await home.gold()).toEqual({ a: 3, b: 3 });
    hold.release();
    await syncing;
    await pass(1);
    await until('synced');
    expect(await cloud.gold()).toEqual({ a: 3, b: 3 });
  },
);

test('in an outage it tries ever more rarely, whatever is saved, and catches up by itself', async () => {
  const { home, cloud, remote, sync, statuses, until } = await running();
  remote.fail('unavailable', EVERY_CALL);
  expect(await sync.now()).toMatchObject({
    status: 'offline',
    failures: [{ error: { code: 'unavailable' } }],
  });
  const before = passesIn(remote);
  for (let second = 0; second < 120; second++) {
    await home.save('a', second);
    await pass(1);
  }
  expect(passesIn(remote) - before).toBeOneOf([6, 7, 8]);
  remote.heal();
  await pass(60);
  await until('synced');
  expect([await cloud.gold(), statuses, home.failures]).toEqual([
    { a: 119 },
    ['syncing', 'offline', 'synced'],
    [],
  ]);
});

test('it runs at once on coming online, until it is stopped', async () => {
  const page = new EventTarget();
  vi.stubGlobal('addEventListener', page.addEventListener.bind(page));
  onTestFinished(() => void vi.unstubAllGlobals());
  const { remote, sync } = await running();
  const before = passesIn(remote);
  for (const _ of [1, 2]) {
    page.dispatchEvent(new Event('online'));
    await pass(0);
    await sync.stop();
  }
  expect(passesIn(remote) - before).toBe(1);
});

test('with every, it finds what another device does, and tells of each thing once', async () => {
  const { home, away, sync, statuses } = await running({ every: 10 });
  const told: string[] = [];
  sync.received.connect((name) => told.push(`received ${name[0]}`));
  sync.forked.connect(({ remote }) => told.push(`forked from ${remote.meta as number}`));
  const steps = [
    () => away.play('a', 2),
    () => Promise.all([home.play('a', 3), away.save('a', 4, { meta: 4 })]),
    () => home.save('a', 5),
    () => away.save('a', 6, { meta: 6 }),
  ];
  for (const [at, step] of steps.entries()) {
    await step();
    await away.sync();
    if (at > 0) await sync.now();
    else await pass(10).then(() => vi.waitFor(() => expect(told).not.toEqual([])));
    if (at === 0) expect(statuses).toEqual([]);
  }
  expect(told).toEqual(['received a', 'forked from 4', 'forked from 6']);
  expect([sync.status, sync.statusOf('a')]).toEqual(['forked', 'forked']);
});

test('a full storage on the other side fails that slot, and goes to the console if nobody listens', async () => {
  const log = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const remote = faultyStorage();
  const { saves, save } = makeDevice(remote);
  remote.fail('storage-full', { slot: 'a', times: Infinity });
  for (const name of ['a', 'b']) await save(name, 1);
  const sync = syncSlots(saves, remote);
  sync.changed.connect(() => {
    if (sync.status === 'stopped') throw new Error('A faulty icon.');
  });
  await sync.now();
  expect([(await sync.now()).status, sync.statusOf('a'), sync.statusOf('b')]).toEqual([
    'failed',
    'failed',
    'synced',
  ]);
  await sync.stop();
  expect(log.mock.calls).toMatchObject([
    ['Sync failed.', { code: 'storage-full', message: expect.stringContaining('Slot ["a"]') }],
    [expect.stringContaining('handler'), { message: 'A faulty icon.' }],
  ]);
});

test('stop sends the last save, and nothing after it', async () => {
  const { home, cloud, remote, sync } = await running();
  void home.save('a', 2);
  await sync.stop();
  const before = remote.calls.length;
  await home.save('a', 3);
  await pass(600);
  expect([(await sync.now()).status, remote.calls.length]).toEqual(['stopped', before]);
  expect(await cloud.gold()).toEqual({ a: 2 });
});

test('stop gives up on a server that hangs', async () => {
  const { remote, sync } = await running();
  const hold = remote.hold();
  const syncing = sync.now();
  await hold.reached;
  await Promise.all([sync.stop(), pass(3)]);
  expect((await syncing).status).toBe('stopped');
});

test('a mistake in setting up throws at the call', () => {
  const { saves, storage } = makeDevice(memoryStorage());
  expect(() => syncSlots({} as never, memoryStorage())).toThrow(/SaveManager/);
  for (const remote of [storage, 'https://example.com'])
    expect(() => syncSlots(saves, remote as never)).toThrow(/httpStorage/);
  expect(() => syncSlots(saves, memoryStorage(), { every: 0 })).toThrow(RangeError);
  expect(() => syncSlots(saves, memoryStorage(), { slots: ['Ann'] as never })).toThrow(/function/);
});
