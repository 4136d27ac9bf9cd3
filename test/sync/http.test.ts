import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer, request as nodeRequest } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { fileStorage, memoryStorage, SaveError, type SaveStorage } from '../../savekit/index.ts';
import { nodeListener, type ServeOptions, serveStorage } from '../../savekit/server/index.ts';
import { httpStorage } from '../../savekit/sync/index.ts';
import { faultyStorage } from '../../savekit/testing/index.ts';
import { makeGame } from '../slots/game.ts';
import { storageSuite } from '../storage/storage-suite.ts';
import { AWKWARD_NAMES, bytesOf, temporaryFolder, textOf } from '../storage/support.ts';
import { listen } from './listen.ts';
import { expectPlayersApart } from './players-apart.ts';
import { as, inStep, makeDevice, playerOf, temporaryServer } from './support.ts';

const KEY = ['saves', 'a'];
const QUERY = `?key=${encodeURIComponent(JSON.stringify(KEY))}`;
const put = (storage: SaveStorage, name: string, size = 1, options = {}) =>
  storage.write(['saves', name], new Uint8Array(size), { extension: '.sav', ...options });

/** A handler with no socket before it. */
function served(options: Partial<ServeOptions> = {}, storage = memoryStorage()) {
  const handle = serveStorage(storage, { authorize: playerOf, ...options });
  const url = 'http://127.0.0.1/saves';
  const fetch = (address: string, init: RequestInit) => handle(new Request(address, init));
  return {
    storage,
    url,
    fetch,
    clientOf: (player: string) => httpStorage(url, { ...as(player), fetch }),
    send: (query: string, init: RequestInit = {}) =>
      fetch(url + query, {
        duplex: 'half',
        ...init,
        headers: { authorization: 'ann', ...(init.headers as object) },
      } as RequestInit),
  };
}

function useFakeClock() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
}

describe('over real HTTP', () =>
  storageSuite(async () => {
    const { url } = await temporaryServer();
    return [httpStorage(url, as('ann')), httpStorage(`${url}?game=1`, as('ann'))];
  }));

test("it can be a game's only storage", async () => {
  const { url } = await temporaryServer();
  const game = makeGame({ storage: httpStorage(url, as('ann')) });
  for (const gold of [1, 2]) await game.save('a', gold, { meta: gold });
  await game.slots.rename('a', 'b');
  expect([await game.goldIn('b'), await game.goldIn('b', true), await game.slots.list()]).toMatchObject([
    2,
    1,
    [{ meta: 2 }],
  ]);
});

describe('a player', () => {
  test('reaches only their own keys, whatever their id or a name holds', async () => {
    const root = temporaryFolder();
    const { clientOf, storage } = served({}, fileStorage(join(root, 'saves')));
    await put(storage, 'the server has its own');
    const players = ['ann', 'Ann', 'ann/saves', '..', 'ann","saves', 'a\0b', '__proto__'];
    for (const player of players) {
      const client = clientOf(player);
      expect(await client.list(['saves'], 0)).toEqual([]);
      const replaces = await client.write(KEY, bytesOf(player), { extension: '.exe' });
      await client.write(KEY, bytesOf(`${player}!`), {
        extension: '.sav',
        replaces,
        keepAs: ['..', 'ann', 'saves', 'a'],
      });
    }
    const rude = clientOf('bob');
    for (const name of AWKWARD_NAMES.slice(0, 12)) {
      expect(await rude.list([name], 0)).toEqual([]);
      await rude.delete([name, 'ann', ...KEY]);
    }
    for (const player of players)
      expect(textOf((await clientOf(player).read(KEY))?.bytes)).toBe(`${player}!`);
    expect([readdirSync(root), readdirSync(join(root, 'saves')).sort()]).toEqual([
      ['saves'],
      ['.players', 'the server has its own.sav'],
    ]);
  });

  test('in files is kept apart from those with ids like theirs', () =>
    expectPlayersApart(fileStorage(temporaryFolder())));

  test.each([undefined, null, '', false])(
    'whom authorize gives as %j is refused, and a sync says so',
    async (id) => {
      const storage = faultyStorage();
      const { clientOf } = served({ authorize: async () => id as never }, storage);
      const device = makeDevice(clientOf('ann'));
      expect(await device.sync()).toMatchObject({
        status: 'refused',
        failures: [{ error: { cause: { status: 401 } } }],
      });
      expect([storage.calls, device.failures.length]).toEqual([[], 1]);
    },
  );

  test.each([
    ['an object', () => ({ id: 7 })],
    ['a failure', () => Promise.reject(new SaveError('not-found', 'secret'))],
  ])('for whom authorize gives %s is told nothing, and the server is', async (_, authorize) => {
    const onError = vi.fn();
    const answer = await served({ authorize: authorize as never, onError }).send(QUERY);
    expect([answer.status, await answer.text(), onError.mock.calls.length]).toEqual([
      503,
      expect.not.stringMatching(/secret/),
      1,
    ]);
  });

  test('sends a fresh token with each request', async () => {
    const { url, fetch } = served();
    const players = ['ann', 'bob'];
    const client = httpStorage(url, { fetch, headers: async () => ({ authorization: players.shift()! }) });
    await put(client, 'a');
    expect(await client.read(KEY)).toBeUndefined();
  });
});

test.each([
  ['', 'GET', 400],
  ['?key=saves', 'GET', 400],
  ['?key=["saves"]', 'PUT', 400],
  ['?key=["saves",""]', 'PUT', 400],
  ['?key=["saves",7]', 'PUT', 400],
  ['?key=["saves","\\ud800"]', 'PUT', 400],
  [`?key=${JSON.stringify(Array(19).fill('x'))}`, 'PUT', 400],
  [`?key=${JSON.stringify(Array(9).fill('x'.repeat(200)))}`, 'PUT', 400],
  ['?prefix=[]', 'GET', 400],
  ['?prefix=["saves"]', 'DELETE', 400],
  [`${QUERY}&length=-1`, 'GET', 400],
  [QUERY, 'POST', 405],
])('the request %.40s by %s is refused with %i, before the storage', async (query, method, status) => {
  const storage = faultyStorage();
  const answer = await served({}, storage).send(query, { method });
  expect([answer.status, await answer.json(), storage.calls]).toMatchObject([
    status,
    { message: expect.any(String) },
    [],
  ]);
});

test.each(['storage-full', 'too-large', 'invalid-name', 'unavailable'] as const)(
  "the storage's %s arrives as that, without its message",
  async (code) => {
    const storage = faultyStorage();
    storage.fail(new SaveError(code, '/srv/secret'), { times: Infinity });
    const error = await put(served({ onError() {} }, storage).clientOf('ann'), 'a').catch((thrown) => thrown);
    expect([error.code, error.message]).toEqual([code, expect.not.stringMatching(/secret/)]);
  },
);

describe('origins', () => {
  const origins = ['https://game.example', 'tauri://localhost'];

  test.each(['https://other.example', 'https://game.example.other.example', 'http://game.example', 'null'])(
    '%s is refused',
    async (origin) => {
      const authorize = vi.fn(playerOf);
      for (const options of [{}, { origins }])
        for (const method of ['OPTIONS', 'GET', 'PUT', 'DELETE']) {
          const { status, headers } = await served({ ...options, authorize }).send(QUERY, {
            method,
            headers: { origin },
          });
          expect([status, headers.get('access-control-allow-origin')]).toEqual([403, null]);
        }
      expect(authorize).not.toHaveBeenCalled();
    },
  );

  test.each([...origins, 'http://127.0.0.1'])('%s can call, and read a refusal', async (origin) => {
    const { send } = served({ origins });
    const answers = [
      await send(QUERY, { method: 'OPTIONS', headers: { origin, authorization: '' } }),
      await send(QUERY, { headers: { origin } }),
    ];
    expect(
      answers.map(({ status, headers }) => [status, headers.get('access-control-allow-origin')]),
    ).toEqual([
      [204, origin],
      [404, origin],
    ]);
  });
});

describe('limits', () => {
  test('a save over the size is refused by its stated length, at its first byte too many, and then by the client', async () => {
    const { send, url, fetch } = served({ limits: { saveBytes: 1000 } });
    let pulls = 0;
    const endless = () =>
      new ReadableStream({ pull: (to) => (pulls++, to.enqueue(new Uint8Array(400))) }, { highWaterMark: 0 });
    const stated = await send(QUERY, {
      method: 'PUT',
      body: endless(),
      headers: { 'content-length': '1001' },
    });
    expect([stated.status, pulls]).toEqual([413, 0]);
    expect([(await send(QUERY, { method: 'PUT', body: endless() })).status, pulls]).toEqual([413, 3]);
    const counted = vi.fn(fetch);
    const client = httpStorage(url, { ...as('ann'), fetch: counted });
    await put(client, 'a', 1000);
    await expect(put(client, 'b', 1001)).rejects.toMatchObject({
      code: 'too-large',
      message: expect.stringMatching(/1000 bytes/),
    });
    expect(counted).toHaveBeenCalledOnce();
  });

  test('the default size is refused over a real socket while the client is still sending', async () => {
    const { url } = await temporaryServer();
    await expect(put(httpStorage(url, as('ann')), 'a', 32_000_001)).rejects.toMatchObject({
      code: 'too-large',
    });
  });

  test.each([
    [{ saves: 50 }, 1],
    [{ totalBytes: 50_000 }, 1000],
  ])(
    '%j holds exactly, also for writes at once, and leaves room to replace and delete',
    async (limits, size) => {
      const { clientOf } = served({ limits });
      const ann = clientOf('ann');
      const results = await Promise.allSettled(
        Array.from({ length: 60 }, (_, at) => put(ann, `${at}`, size, { replaces: 'none' })),
      );
      expect(results.flatMap((each) => (each.status === 'rejected' ? each.reason.code : []))).toEqual(
        Array(10).fill('storage-full'),
      );
      const [{ key, revision }] = await ann.list(['saves'], 0);
      await expect(
        put(ann, key[1], size, { replaces: revision, keepAs: ['kept', 'a'] }),
      ).rejects.toMatchObject({ code: 'storage-full' });
      await put(ann, key[1], size, { replaces: revision });
      await put(clientOf('bob'), 'a', size);
      await ann.delete(key);
      await put(ann, 'new', size);
    },
  );

  test('a second process lets a player past them by a sixteenth at most', async () => {
    const storage = memoryStorage();
    const clients = [1, 2].map(() => served({ limits: { saves: 160 } }, storage).clientOf('ann'));
    await put(clients[1], 'first');
    for (const [turn, client] of clients.entries())
      for (let at = 0; at < 200; at++) await put(client, `${turn} ${at}`).catch(() => {});
    expect((await clients[0].list(['saves'], 0)).length).toBeOneOf([168, 169, 170]);
  });

  test('a player who is out of room can still sync a delete, which makes room', async () => {
    const { clientOf } = served({ limits: { saves: 2 } });
    const { home, away } = await inStep(clientOf('ann'));
    await home.save('b', 2);
    expect((await home.sync()).failures).toMatchObject([{ name: ['b'], error: { code: 'storage-full' } }]);
    await home.slots.delete('a');
    await home.sync();
    await away.sync();
    expect(await away.gold()).toEqual({ b: 2 });
  });

  test.each([
    [{ requestsPerMinute: 6 }, 6, '10'],
    [{ writesPerMinute: 3 }, 3, '20'],
    [{ bytesPerMinute: 400 }, 4, '15'],
  ])('%j is for each player, and says when to come back', async (limits, allowed, seconds) => {
    useFakeClock();
    const { send, url, fetch, clientOf } = served({ limits });
    const counted = vi.fn(fetch);
    const ann = httpStorage(url, { ...as('ann'), fetch: counted });
    for (let at = 0; at < allowed; at++) await put(ann, `${at}`, 100);
    for (const name of 'xy')
      await expect(put(ann, name, 100)).rejects.toMatchObject({
        code: 'unavailable',
        message: expect.stringMatching(/a minute/),
      });
    const { status, headers } = await send(QUERY, { method: 'PUT', body: new Uint8Array(100) });
    expect([status, headers.get('retry-after'), counted.mock.calls.length]).toEqual([
      429,
      seconds,
      allowed + 1,
    ]);
    await put(clientOf('bob'), 'a', 100);
    vi.advanceTimersByTime(Number(seconds) * 1000);
    await put(ann, 'x', 100);
  });

  test('downloads count towards the bytes of a minute, also when they come at once', async () => {
    const ann = served({ limits: { bytesPerMinute: 2500 } }).clientOf('ann');
    await put(ann, 'a', 1000);
    const reads = await Promise.allSettled(Array.from({ length: 9 }, () => ann.read(KEY)));
    expect(reads.filter(({ status }) => status === 'fulfilled')).toHaveLength(2);
  });

  test.each([
    ['trickles', 100, Infinity, 408],
    ['stalls after a fast start', 1_000_000, 2, 408],
    ['is slow but steady', 9000, Infinity, 204],
  ])('a body that %s gets %i bytes a second', async (_, perSecond, until, status) => {
    useFakeClock();
    const { send, storage } = served();
    let second = 0;
    const body = new ReadableStream({
      async pull(to) {
        await new Promise((resolve) => second < until && setTimeout(resolve, 1000));
        if (++second > 60) to.close();
        else to.enqueue(new Uint8Array(perSecond));
      },
    });
    const answer = send(QUERY, { method: 'PUT', body });
    await vi.advanceTimersByTimeAsync(status === 408 ? 13_000 : 62_000);
    expect([(await answer).status, (await storage.list(['players'], 0)).length]).toEqual([
      status,
      Number(status === 204),
    ]);
  });

  test('over a real socket, a stalled body is answered and dropped, and one that is cut short is not stored', async () => {
    const storage = memoryStorage();
    const { url } = await temporaryServer(storage, { limits: { bodySeconds: 0.2 } });
    const [stalled, cut] = [1, 2].map(() => {
      const sending = nodeRequest(url + QUERY, {
        method: 'PUT',
        headers: { authorization: 'ann', 'content-length': 10 },
      });
      sending.on('error', () => {}).write('half');
      return sending;
    });
    setTimeout(() => cut.destroy(), 50);
    const [answer] = await once(stalled, 'response');
    const closing = once(answer.socket, 'close');
    expect([answer.statusCode, await text(answer)]).toEqual([408, expect.stringContaining('0.2 seconds')]);
    await closing;
    expect(await storage.list(['players'], 0)).toEqual([]);
  });
});

describe('a client', () => {
  test('knows its own write after a lost answer, and a rival after a lost request', async () => {
    const { url, fetch, clientOf } = served();
    let fault: ((send: () => Promise<unknown>) => Promise<unknown>) | undefined;
    const client = httpStorage(url, {
      ...as('ann'),
      async fetch(...args) {
        const now = fault;
        fault = undefined;
        if (!now) return fetch(...args);
        await now(() => fetch(...args));
        throw new TypeError('fetch failed');
      },
    });
    const first = await put(client, 'a', 1);
    fault = (send) => send();
    const second = await put(client, 'a', 2, { replaces: first, keepAs: ['kept', 'a'] });
    expect([await client.read(KEY), await client.read(['kept', 'a'])]).toMatchObject([
      { revision: second },
      { size: 1 },
    ]);
    fault = () => clientOf('ann').write(KEY, bytesOf('abc'), { extension: '.sav', replaces: second });
    await expect(put(client, 'a', 3, { replaces: second })).rejects.toMatchObject({ code: 'conflict' });
  });

  test.each([
    ['a wrong address', () => new Response('Not found', { status: 404 })],
    ["a network's sign-in page", () => new Response('<html>')],
    ['a proxy without its server', () => new Response(null, { status: 502 })],
    [
      'an answer cut short',
      () => new Response('ab', { headers: { 'savekit-protocol': '1', 'savekit-size': '3' } }),
    ],
  ])('never takes %s for a save, no save or a finished write', async (_, answer) => {
    const { url, close } = await listen(answer);
    onTestFinished(close);
    const client = httpStorage(url);
    for (const call of [client.read(KEY), client.list(['saves'], 0), put(client, 'a')].map((each) =>
      each.catch((error) => error),
    ))
      expect(await call).toMatchObject({ name: 'SaveError', code: 'unavailable' });
  });

  test.each([
    [303, 2],
    [307, 1],
  ])("stores its write and its delete after a gateway's %i", async (status, redirects) => {
    const handle = serveStorage(memoryStorage(), { authorize: playerOf });
    let left = 0;
    const { url, close } = await listen((request) =>
      request.method !== 'GET' && left-- > 0 ? Response.redirect(request.url, status) : handle(request),
    );
    onTestFinished(close);
    const client = httpStorage(url, as('ann'));
    const replaces = await put(client, 'a', 1);
    left = redirects;
    const revision = await put(client, 'a', 2, { replaces });
    expect(await client.read(KEY)).toMatchObject({ size: 2, revision });
    left = redirects;
    await client.delete(KEY, revision);
    expect(await client.read(KEY)).toBeUndefined();
  });

  test('gives up on a server that has gone, or never answers', async () => {
    const { url, close } = await listen(() => new Promise(() => {}));
    await expect(httpStorage(url, { timeout: 0.05 }).read(KEY)).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringMatching(/no answer/),
    });
    const gone = httpStorage(url, { fetch: (...args) => fetch(...args) });
    const reading = gone.read(KEY).catch((error) => error);
    await close();
    expect(await reading).toMatchObject({
      code: 'unavailable',
      message: expect.stringMatching(/out of reach/),
    });
  });
});

test('a body that a framework has read is not stored as empty, and the server is told why', async () => {
  const [storage, onError] = [memoryStorage(), vi.fn()];
  const listener = nodeListener(serveStorage(storage, { authorize: playerOf, onError }));
  const server = createServer((...args) => void text(args[0]).then(() => listener(...args)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const client = httpStorage(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, as('ann'));
  await expect(put(client, 'a')).rejects.toMatchObject({ code: 'unavailable' });
  expect(onError.mock.calls[0][0].message).toMatch(/has read the body/);
  expect(await client.list(['saves'], 0)).toEqual([]);
});

test('a mistake in setting up throws at the call', () => {
  const authorize = playerOf;
  expect(() => serveStorage(memoryStorage(), {} as never)).toThrow(/authorize/);
  for (const origins of [['*'], ['https://game.example/'], ['game.example'], 'https://game.example'])
    expect(() => serveStorage(memoryStorage(), { authorize, origins: origins as never })).toThrow(/origins/);
  expect(() => serveStorage(memoryStorage(), { authorize, limits: { bytes: 1 } as never })).toThrow(
    /saveBytes/,
  );
  expect(() => serveStorage(memoryStorage(), { authorize, limits: { saves: 0 } })).toThrow(RangeError);
  for (const url of ['/saves', 'localhost:8787', undefined])
    expect(() => httpStorage(url as never)).toThrow(/address/);
});
