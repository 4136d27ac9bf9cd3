import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { get } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { httpStorage } from '../../savekit/sync/index.ts';
import { filesIn, temporaryFolder } from '../storage/support.ts';
import { inStep } from '../sync/support.ts';
import { fromSources, ROOT } from './support.ts';

test('serve syncs devices through a folder, for pages of this machine only, until it is interrupted', async () => {
  const folder = temporaryFolder();
  const flags = ['--import', 'tsx', '--conditions=savekit-source', 'savekit/cli/main.ts'];
  const child = spawn(
    process.execPath,
    [...flags, 'serve', folder, '--port', '0', '--origin', 'app://game'],
    { cwd: ROOT },
  );
  onTestFinished(() => void child.kill('SIGKILL'));
  const [url, port] = /http:\/\/127\.0\.0\.1:(\d+)/.exec(String(await once(child.stdout, 'data')))!;

  const { away } = await inStep(httpStorage(url));
  await away.sync({ slots: () => true }, httpStorage(url, { headers: { authorization: 'Bearer bob' } }));
  expect(filesIn(folder).filter((file) => file.includes('/saves/'))).toEqual([
    '.players/bob/saves/a.sav',
    '.players/player/saves/a.sav',
  ]);

  const statusFor = async (headers: Record<string, string>) =>
    (await once(get(`${url}/?prefix=["saves"]`, { headers, agent: false }), 'response'))[0].resume()
      .statusCode;
  const pages = ['http://localhost:5173', 'app://game', 'https://game.example', 'http://localhost.example'];
  expect(await Promise.all(pages.map((origin) => statusFor({ origin })))).toEqual([200, 200, 403, 403]);
  expect(await statusFor({ host: `game.example:${port}` })).toBe(401);

  if (existsSync('/proc/net/tcp')) {
    const listening = new RegExp(`(\\w+):${Number(port).toString(16).padStart(4, '0')} 0+:0+ 0A`, 'i');
    expect(listening.exec(readFileSync('/proc/net/tcp', 'utf8'))?.[1]).toBe('0100007F');
  }
  expect(await fromSources(['serve', folder, '--port', port])).toMatchObject({
    code: 2,
    err: expect.stringContaining('--port'),
  });
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([0, null]);
});
