import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { describeWithPostgres } from '../support/postgres.ts';

describeWithPostgres('the example of docs/servers.md', (cluster) => {
  test('goes on from its last run, and ends by itself', async () => {
    const page = readFileSync(new URL('../../docs/servers.md', import.meta.url), 'utf8');
    const code = /```js\n(.*?)```/s.exec(page)![1]!;
    const settings = Object.entries(cluster().config).map(([name, value]) => [
      `PG${name.toUpperCase()}`,
      `${value}`,
    ]);
    const flags = ['--import', 'tsx', '--conditions=savekit-source', '--input-type=module', '--eval', code];
    const run = () => promisify(execFile)(process.execPath, flags, { env: Object.fromEntries(settings) });
    expect(await run()).toEqual({ stdout: '90 110\n', stderr: '' });
    expect(await run()).toEqual({ stdout: '80 120\n', stderr: '' });
  });
});
