// Saves per second of open sessions, beside a bare upsert of the same bytes, on a throwaway PostgreSQL:
// `npx tsx --conditions=savekit-source test/bench/server.ts [sessions] [rounds]`.
import { cpus } from 'node:os';
import { binaryFormat, type Format, jsonFormat } from 'savekit';
import { postgresStorage } from 'savekit/server';
import { Lamp, makeServer, type Player, saveable, Switch } from '../server/game.ts';
import { startCluster } from '../support/postgres.ts';
import { figure, table } from './report/table.ts';

const [count = 1000, rounds = 9] = process.argv.slice(2).map(Number);
const SAVES_PER_ROUND = 3;
const TARGET = 0.7;

function equip(player: Player): void {
  player.items = Array.from({ length: 20 }, (_, at) => ({ kind: `item ${at}`, count: at + 1 }));
}

function build(player: Player): void {
  equip(player);
  for (let room = 0; room < 25; room++) {
    const lamp = player.addChild(saveable(new Lamp()));
    lamp.position.set(Math.random() * 50, 2, Math.random() * 50);
    player.addChild(saveable(new Switch())).lamp = lamp;
  }
}

/** Every player saves a few times, each as soon as the last is confirmed. */
async function rateOf(save: (player: number) => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await Promise.all(
    Array.from({ length: count }, async (_, player) => {
      for (let turn = 0; turn < SAVES_PER_ROUND; turn++) await save(player);
    }),
  );
  return (count * SAVES_PER_ROUND * 1000) / (performance.now() - start);
}

const sorted = (values: number[]): number[] => values.toSorted((a, b) => a - b);
const median = (values: number[]): number => sorted(values)[values.length >> 1]!;

const cluster = await startCluster({ fsync: true });
const pool = cluster.pool();

async function measure(name: string, fill: (player: Player) => void, format: Format): Promise<string[]> {
  await pool.query(
    'drop table if exists savekit_saves, bare; create table bare (key text primary key, bytes bytea)',
  );
  const storage = postgresStorage(pool);
  const server = makeServer(storage, { format, checkEvery: 0.5 });
  const keys = Array.from({ length: count }, (_, at) => `player ${at}`);
  const sessions = await Promise.all(keys.map((key) => server.join(key)));
  for (const { node } of sessions) fill(node);
  await Promise.all(sessions.map((session) => session.save()));
  const bytes = await Promise.all(
    keys.map(async (key) => (await storage.read(['saves', 'players', key]))!.bytes),
  );

  const text = 'insert into bare values ($1, $2) on conflict (key) do update set bytes = excluded.bytes';
  const bare = {
    rates: [] as number[],
    save: (at: number) => pool.query({ name: 'upsert', text, values: [keys[at], bytes[at]] }),
  };
  const ours = {
    rates: [] as number[],
    save: (at: number) => (sessions[at]!.node.gold++, sessions[at]!.save()),
  };
  // They take turns, so that both meet the same noise. The first round warms up.
  for (let round = 0; round <= rounds; round++) {
    for (const { rates, save } of round % 2 ? [bare, ours] : [ours, bare]) {
      const rate = await rateOf(save);
      if (round > 0) rates.push(rate);
    }
  }

  const start = performance.now();
  const { saved } = await server.sessions.closeAll({ within: 60 });
  const closing = performance.now() - start;
  const returned = await makeServer(storage, { format }).join(keys[0]!);
  await returned.close();
  if (saved.length !== count || returned.node.gold !== (rounds + 1) * SAVES_PER_ROUND)
    throw new Error('Saves were lost.');
  const ratios = sorted(ours.rates.map((rate, round) => rate / bare.rates[round]!));
  if (median(ratios) < TARGET) process.exitCode = 1;
  return [
    name,
    ...[bytes[0]!.length, median(ours.rates), median(bare.rates)].map(figure),
    `${median(ratios).toFixed(2)} (${ratios[0]!.toFixed(2)} to ${ratios.at(-1)!.toFixed(2)})`,
    figure(closing),
  ];
}

try {
  const { server_version: version } = (await pool.query('show server_version')).rows[0];
  console.log(`Node ${process.version}, PostgreSQL ${version}, ${cpus().length} x ${cpus()[0]?.model}`);
  console.log(`${count} open sessions, median of ${rounds} rounds; the target is a ratio of ${TARGET}`);
  const rows = [['Branch', 'Bytes', 'Saves/s', 'Upserts/s', 'Ratio', 'closeAll ms']];
  for (const [branch, fill] of [
    ['20 items', equip],
    ['20 items, 50 nodes', build],
  ] as const) {
    rows.push(await measure(`${branch}, JSON`, fill, jsonFormat()));
    rows.push(await measure(`${branch}, binary`, fill, binaryFormat()));
  }
  console.log(table(rows));
} finally {
  await cluster.remove();
}
