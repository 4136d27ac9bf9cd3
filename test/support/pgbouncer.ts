import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { account, type Cluster, freePort } from './postgres.ts';

export const NO_PGBOUNCER = 'PgBouncer was not found. Install it (Debian: apt-get install pgbouncer).';

export const pgbouncer = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
  .map((folder) => join(folder, 'pgbouncer'))
  .find((path) => existsSync(path));

/** Puts PgBouncer in front of a cluster until the test ends, and resolves to its port. */
export async function startPgBouncer({ config }: Cluster, settings: Record<string, string | number>) {
  const folder = mkdtempSync(join(tmpdir(), 'savekit-pgbouncer-'));
  const port = await freePort();
  const all = {
    listen_addr: config.host,
    listen_port: port,
    unix_socket_dir: '',
    auth_file: 'users',
    ...settings,
  };
  const lines = [
    '[databases]',
    `${config.database} = host=${config.host} port=${config.port}`,
    '[pgbouncer]',
    ...Object.entries(all).map((entry) => entry.join(' = ')),
  ];
  chmodSync(folder, 0o755);
  writeFileSync(join(folder, 'users'), `"${config.user}" "${config.password}"\n`);
  writeFileSync(join(folder, 'pgbouncer.ini'), lines.join('\n'));
  const child = spawn(pgbouncer!, ['pgbouncer.ini'], { ...account(), cwd: folder });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await closed;
    rmSync(folder, { recursive: true });
  });
  await new Promise<void>((resolve, reject) => {
    let log = '';
    child.stderr.on('data', (text) => (log += text).includes('process up') && resolve());
    closed.then(() => reject(new Error(`PgBouncer did not start.\n${log}`)), reject);
  });
  return port;
}
