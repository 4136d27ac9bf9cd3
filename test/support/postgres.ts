import { type ChildProcess, execFile, execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { afterAll, beforeAll } from 'vitest';
import { describeUnless } from './skipping.ts';

const DEBIAN = '/usr/lib/postgresql';
const MISSING =
  'PostgreSQL was not found. Install it (Debian: apt-get install postgresql), or set POSTGRES_BIN to the folder of initdb.';

const programs =
  process.env.POSTGRES_BIN ||
  [
    ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : []),
    ...(process.env.PATH ?? '').split(delimiter),
  ].find((folder) => existsSync(join(folder, 'initdb')));

export interface Cluster {
  readonly config: { host: string; port: number; user: string; password: string; database: string };
  /** It is ended with the cluster. */
  pool(options?: pg.PoolConfig): pg.Pool;
  /** Stops the server without a checkpoint, as a crash would. */
  crash(): Promise<void>;
  start(): Promise<void>;
  remove(): Promise<void>;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** PostgreSQL refuses to run as root. */
export function account(): { uid: number; gid: number } | undefined {
  const id = (flag: string) => Number(execFileSync('id', [flag, 'postgres'], { encoding: 'utf8' }));
  return process.getuid?.() === 0 ? { uid: id('-u'), gid: id('-g') } : undefined;
}

/** Starts a throwaway cluster on loopback. Without `fsync` it survives its own crash, but not the machine's. */
export async function startCluster({ fsync = false } = {}): Promise<Cluster> {
  if (!programs) throw new Error(MISSING);
  const folder = mkdtempSync(join(tmpdir(), 'savekit-postgres-'));
  const data = join(folder, 'data');
  const owner = account();
  const as = { ...owner, cwd: folder };
  const config = {
    host: '127.0.0.1',
    port: 0,
    user: 'savekit',
    password: randomUUID(),
    database: 'postgres',
  };
  const pools: pg.Pool[] = [];
  let server: ChildProcess | undefined;
  const quit = () => void server?.kill('SIGQUIT');

  async function launch(port: number) {
    const settings = [`port=${port}`, `listen_addresses=${config.host}`, 'unix_socket_directories='];
    const flags = [...settings, `fsync=${fsync}`].flatMap((setting) => ['-c', setting]);
    const child = (server = spawn(join(programs!, 'postgres'), ['-D', data, ...flags], {
      ...as,
      stdio: ['ignore', 'ignore', 'pipe'],
    }));
    await new Promise<void>((resolve, reject) => {
      let log = '';
      child.stderr.on('data', (text) => {
        log = log.slice(-4000) + text;
        if (log.includes('ready to accept connections')) resolve();
      });
      child.on('error', reject).on('close', () => reject(new Error(`PostgreSQL did not start.\n${log}`)));
    });
    config.port = port;
  }

  const cluster: Cluster = {
    config,
    pool(options) {
      pools.push(new pg.Pool({ ...config, ...options }));
      return pools.at(-1)!;
    },
    async crash() {
      if (!server || server.exitCode !== null || server.signalCode) return;
      quit();
      await once(server, 'close');
    },
    async start() {
      // Another program can take the port before the server does.
      for (let tries = 1; ; tries++) {
        try {
          return await launch(config.port || (await freePort()));
        } catch (error) {
          if (tries === 10) throw error;
          await new Promise((resolve) => setTimeout(resolve, 200));
        }
      }
    },
    async remove() {
      for (const pool of pools) if (!pool.ending) void pool.on('error', () => {}).end();
      await cluster.crash();
      process.off('exit', quit);
      rmSync(folder, { recursive: true, force: true });
    },
  };

  process.on('exit', quit);
  try {
    writeFileSync(join(folder, 'password'), config.password);
    if (owner) for (const path of [folder, join(folder, 'password')]) chownSync(path, owner.uid, owner.gid);
    const flags = ['--auth=password', '--pwfile=password', '--no-sync', '--no-locale', '--encoding=UTF8'];
    await promisify(execFile)(join(programs, 'initdb'), ['-D', data, '-U', config.user, ...flags], as);
    await cluster.start();
    return cluster;
  } catch (error) {
    await cluster.remove();
    throw error;
  }
}

/** A suite with a cluster of its own. Without PostgreSQL it is skipped and says so, unless CI is true. */
export function describeWithPostgres(title: string, suite: (cluster: () => Cluster) => void) {
  describeUnless(programs ? undefined : MISSING, title, () => {
    let cluster: Cluster | undefined;
    beforeAll(async () => void (cluster = await startCluster()));
    afterAll(() => cluster?.remove());
    suite(() => cluster!);
  });
}
