import { type ChildProcess, fork } from 'node:child_process';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { ERROR_CODES } from '../../savekit/errors.ts';
import { binaryFormat, fileStorage, memoryStorage } from '../../savekit/index.ts';
import { portStorage, servePort } from '../../savekit/sync/index.ts';
import { faultyStorage } from '../../savekit/testing/index.ts';
import { makeGame } from '../slots/game.ts';
import { storageSuite } from '../storage/storage-suite.ts';
import { bytesOf, filesIn, temporaryFolder } from '../storage/support.ts';
import { channelOf } from './port-channel.ts';

const KEY = ['saves', 'a'];

function startHost(serialization: 'advanced' | 'json') {
  const execArgv = ['--import', 'tsx', '--conditions=savekit-source'];
  return fork(new URL('port-host.ts', import.meta.url), { execArgv, serialization }).setMaxListeners(0);
}

function storageIn(host: ChildProcess, folder: string, json = false) {
  const channel = crypto.randomUUID();
  host.send({ channel, folder });
  return portStorage(channelOf(host, channel), { json });
}

function channelTo(storage = memoryStorage()) {
  const { port1, port2 } = new MessageChannel();
  onTestFinished(() => port1.close());
  return { port: port2, hostPort: port1, stop: servePort(storage, port1) };
}

describe('to the files of another process', () => {
  const host = startHost('advanced');
  afterAll(() => void host.kill());

  storageSuite(async () => {
    const folder = temporaryFolder();
    return [storageIn(host, folder), storageIn(host, folder)];
  });

  test("a game's saves are the host's files, with only the extensions that it allows", async () => {
    const folder = temporaryFolder();
    const storage = storageIn(host, folder);
    await makeGame({ storage }).save(['Ann', '../a'], 5);
    for (const extension of ['.world', '.exe'])
      await makeGame({ storage, format: binaryFormat({ extension }) }).save(extension.slice(1), 1);
    expect(filesIn(folder).filter((file) => !file.startsWith('.'))).toEqual([
      'Ann/%2E.%2Fa.json',
      'exe.sav',
      'world.world',
    ]);
    expect(await makeGame({ storage: fileStorage(folder) }).goldIn(['Ann', '../a'])).toBe(5);
  });

  test('calls fail at once when the host dies', async () => {
    const storage = storageIn(host, temporaryFolder());
    host.kill('SIGSTOP');
    const reading = storage.read(KEY);
    host.kill('SIGKILL');
    await expect(reading).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringMatching(/closed/),
    });
    await expect(storage.read(KEY)).rejects.toMatchObject({ code: 'unavailable' });
  });
});

describe('over a channel that carries only JSON', () => {
  function jsonPort(storage = memoryStorage()) {
    const ends = [new EventTarget(), new EventTarget()].map((end, at) =>
      Object.assign(end, {
        postMessage: (data: unknown) =>
          ends[1 - at].dispatchEvent(new MessageEvent('message', { data: JSON.parse(JSON.stringify(data)) })),
      }),
    );
    servePort(storage, ends[0]);
    return ends[1];
  }

  storageSuite(async () => {
    const port = jsonPort();
    return [portStorage(port, { json: true }), portStorage(port, { json: true })];
  });

  test('a game that has not said so is told to', async () => {
    await expect(makeGame({ storage: portStorage(jsonPort()) }).save('a', 1)).rejects.toThrow(/json: true/);
  });
});

test('every code arrives with its message, past the messages of the game', async () => {
  const inner = faultyStorage();
  const { port, hostPort } = channelTo(inner);
  const storage = portStorage(port);
  for (const code of ERROR_CODES) {
    for (const each of [port, hostPort]) each.postMessage(code === 'corrupt' ? null : { score: 1 });
    inner.fail(code, { on: 'read' });
    await expect(storage.read(KEY)).rejects.toMatchObject({
      name: 'SaveError',
      code,
      message: 'The test made this read fail.',
    });
  }
});

test.each([[['saves']], [['saves', '']], [['saves', 7]], ['saves'], [undefined]])(
  'the host refuses the key %j',
  async (key) => {
    const inner = faultyStorage();
    const storage = portStorage(channelTo(inner).port);
    await expect(storage.write(key as never, bytesOf('x'), { extension: '.sav' })).rejects.toMatchObject({
      code: 'invalid-name',
    });
    expect(inner.calls).toEqual([]);
  },
);

test('a host that has stopped serving, or never began, is an outage', async () => {
  const { port, stop } = channelTo();
  stop();
  await expect(portStorage(port).read(KEY)).rejects.toMatchObject({ code: 'unavailable' });
  const { port1 } = new MessageChannel();
  onTestFinished(() => port1.close());
  await expect(portStorage(port1, { timeout: 0.02 }).read(KEY)).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringMatching(/servePort/),
  });
  expect(() => portStorage({} as never)).toThrow(/MessagePort/);
});
