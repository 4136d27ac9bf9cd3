import { expect, test } from 'vitest';
import { memoryStorage } from '../../savekit/index.ts';
import { serveStorage } from '../../savekit/server/index.ts';
import { httpStorage } from '../../savekit/sync/index.ts';
import { as, makeDevice, playerOf } from './support.ts';

/** Gives each player's view of a new, empty server. */
function serverAt(url = 'http://127.0.0.1/saves') {
  const handle = serveStorage(memoryStorage(), { authorize: playerOf });
  return (player: string) =>
    httpStorage(url, { ...as(player), fetch: (address, init) => handle(new Request(address, init)) });
}

async function annsDevice() {
  const server = serverAt();
  const device = makeDevice(server('ann'));
  await device.save('a', 1);
  await device.sync();
  const goldOf = (player: string, at = server) => makeDevice(memoryStorage(), { storage: at(player) }).gold();
  return { server, device, goldOf };
}

test('a second player who signs in gets none of the first one’s saves, and leaves none of their own', async () => {
  const { server, device, goldOf } = await annsDevice();
  await makeDevice(memoryStorage(), { storage: server('bob') }).save('b', 2);
  const { status, failures } = await device.sync({}, server('bob'));
  expect([status, await goldOf('bob'), await device.gold()]).toEqual(['refused', { b: 2 }, { a: 1 }]);
  expect(failures[0].error.message).toMatch(/another account.*option slots/);
  expect([(await device.sync()).status, await goldOf('ann')]).toEqual(['synced', { a: 1 }]);
});

test('the option slots hands the saves on', async () => {
  const { server, device, goldOf } = await annsDevice();
  await device.sync({ slots: () => true }, server('bob'));
  expect([(await device.sync({}, server('bob'))).status, await goldOf('bob')]).toEqual(['synced', { a: 1 }]);
});

test.each([
  ['the same player at a server that has lost its data', undefined, 'ann'],
  ['an account at another server', 'http://127.0.0.1/mirror', 'ann2'],
])('%s is no second player', async (_, url, player) => {
  const { device, goldOf } = await annsDevice();
  const other = serverAt(url);
  expect([(await device.sync({}, other(player))).status, await goldOf(player, other)]).toEqual([
    'synced',
    { a: 1 },
  ]);
});
