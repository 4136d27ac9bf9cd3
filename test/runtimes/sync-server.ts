import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { httpStorage } from '../../savekit/sync/index.ts';
import { as, inStep, syncInTurn } from '../sync/support.ts';

/** Starts a program that serves handler.js on a port of loopback, and syncs three devices through it. */
export async function expectToServe(program: string, args: string[], cwd: string, port: number, env = {}) {
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, ...env, PORT: `${port}` },
    stdio: 'ignore',
  });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await closed;
  });
  const url = `http://127.0.0.1:${port}/`;
  const remote = httpStorage(url, as('ann'));
  await expect.poll(() => remote.list(['saves'], 0), { timeout: 30_000 }).toEqual([]);

  const { home, away, third } = await inStep(remote);
  home.player.cargo = 'x'.repeat(300_000);
  for (const name of 'abcd') await home.save(name, 2);
  await away.play('a', 3);
  expect(await syncInTurn(home, away)).toEqual(['synced', 'forked']);
  await away.keep('local');
  await away.slots.delete('b');
  await syncInTurn(away, third);
  expect(await third.gold()).toEqual({ a: 3, c: 2, d: 2 });

  const [cut, stalled] = ['cut', 'stalled'].map((name) => {
    const headers = { authorization: 'bob', 'content-length': 10 };
    const sending = request(`${url}?key=${encodeURIComponent(`["saves","${name}"]`)}`, {
      method: 'PUT',
      headers,
    });
    sending.on('error', () => {}).write('half');
    return sending;
  });
  setTimeout(() => cut.destroy(), 100);
  const [{ statusCode }] = await once(stalled, 'response');
  stalled.destroy();
  expect([statusCode, await httpStorage(url, as('bob')).list(['saves'], 0)]).toEqual([408, []]);
}
