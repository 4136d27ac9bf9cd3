// Saves per second of serveStorage on PostgreSQL, beside a bare HTTP handler that upserts the same bytes:
// `npm run bench:sync -- [rounds] [bytes...]`.
import { fork } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { Agent, type IncomingMessage, request } from 'node:http';
import { cpus } from 'node:os';
import { startCluster } from '../../support/postgres.ts';
import { figure, table } from '../report/table.ts';

const [rounds = 9, ...given] = process.argv.slice(2).map(Number);
const SIZES = given.length > 0 ? given : [2000, 50_000, 1_000_000];
const CONNECTIONS = 64;
const TARGET = 0.7;
const PATH = `/?key=${encodeURIComponent('["saves","Slot 1"]')}`;

const sorted = (values: number[]): number[] => values.toSorted((a, b) => a - b);
const median = (values: number[]): number => sorted(values)[values.length >> 1]!;

const cluster = await startCluster({ fsync: true });
const pool = cluster.pool();

async function start(kind: 'bare' | 'ours') {
  const child = fork(new URL('server.ts', import.meta.url), [kind, JSON.stringify(cluster.config)]);
  const [port] = await once(child, 'message');
  const agent = new Agent({ keepAlive: true });
  const revisions = new Map<string, string>();

  // Node's own client costs far less than fetch, and so leaves more of the difference to the servers.
  async function save(player: string, body: Uint8Array): Promise<void> {
    const headers = {
      authorization: player,
      ...(revisions.has(player) && { 'savekit-replaces': revisions.get(player) }),
    };
    const sending = request({ host: '127.0.0.1', port, path: PATH, method: 'PUT', agent, headers }).end(body);
    const [answer] = (await once(sending, 'response')) as [IncomingMessage];
    await once(answer.resume(), 'end');
    if (answer.statusCode !== 204) throw new Error(`A save was answered with ${answer.statusCode}.`);
    revisions.set(player, String(answer.headers['savekit-revision'] ?? 'x'.repeat(36)));
  }

  /** Each player saves once. */
  return async (players: readonly string[], body: Uint8Array): Promise<number> => {
    const waiting = [...players];
    const begin = performance.now();
    const drain = async (): Promise<void> => {
      for (let player = waiting.pop(); player; player = waiting.pop()) await save(player, body);
    };
    await Promise.all(Array.from({ length: CONNECTIONS }, drain));
    return (players.length * 1000) / (performance.now() - begin);
  };
}

try {
  await pool.query('create table bare (key text primary key, bytes bytea)');
  const servers = { bare: await start('bare'), ours: await start('ours') };
  const { server_version: version } = (await pool.query('show server_version')).rows[0];
  console.log(`Node ${process.version}, PostgreSQL ${version}, ${cpus().length} x ${cpus()[0]?.model}`);
  console.log(`${CONNECTIONS} connections, median of ${rounds} rounds; the target is a ratio of ${TARGET}`);
  const rows = [['Players', 'Bytes', 'Saves/s', 'Bare/s', 'Ratio']];
  for (const size of SIZES) {
    for (const areNew of [false, true]) {
      const count = Math.min(3000, Math.max(CONNECTIONS, Math.round(30e6 / size)));
      const rates = { bare: [] as number[], ours: [] as number[] };
      // They take turns, so that both meet the same noise. The first two rounds warm up.
      for (let round = -2; round < rounds; round++) {
        const players = Array.from({ length: count }, (_, at) => `${size} ${areNew ? round : ''} ${at}`);
        const body = randomBytes(size);
        for (const kind of round % 2 ? (['bare', 'ours'] as const) : (['ours', 'bare'] as const)) {
          const rate = await servers[kind](players, body);
          if (round >= 0) rates[kind].push(rate);
        }
        const stored = await pool.query('select count(*)::int from savekit_saves where bytes = $1', [body]);
        if (stored.rows[0].count !== count) throw new Error('Saves were lost.');
      }
      const ratios = sorted(rates.ours.map((rate, round) => rate / rates.bare[round]!));
      if (median(ratios) < TARGET) process.exitCode = 1;
      rows.push([
        areNew ? 'New to the process' : 'Seen before',
        ...[size, median(rates.ours), median(rates.bare)].map(figure),
        `${median(ratios).toFixed(2)} (${ratios[0]!.toFixed(2)} to ${ratios.at(-1)!.toFixed(2)})`,
      ]);
      await pool.query('truncate bare, savekit_saves');
    }
  }
  console.log(table(rows));
} finally {
  await cluster.remove();
}
process.exit();
