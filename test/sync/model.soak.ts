import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { describeWithPostgres } from '../support/postgres.ts';
import { NO_RATES, playSeeds } from './model.ts';

const [FROM, TO] = (process.env.SEEDS ?? '100-130').split('-').map(Number);

describeWithPostgres('two sync servers that are killed, on a database that crashes', (cluster) => {
  test('three devices lose no confirmed save', async () => {
    const servers: { child: ChildProcess; port: number }[] = [];
    onTestFinished(() => servers.forEach(({ child }) => child.kill('SIGKILL')));
    async function start(at: number) {
      const child = fork(
        new URL('server-process.ts', import.meta.url),
        [JSON.stringify({ config: cluster().config, limits: NO_RATES })],
        {
          execArgv: ['--import', 'tsx', '--conditions=savekit-source'],
          stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
        },
      );
      const [port] = await once(child, 'message');
      servers[at] = { child, port };
    }
    await Promise.all([0, 1].map(start));

    const faults = { 'server kills': 0, 'database crashes': 0 };
    let mending: Promise<void> | undefined;
    async function strike(chance: number) {
      // The devices' requests get time to be under way.
      await new Promise((resolve) => setTimeout(resolve, (chance * 1e4) % 30));
      if (chance < 0.0015) {
        faults['database crashes']++;
        await cluster().crash();
        return cluster().start();
      }
      const at = faults['server kills']++ % 2;
      servers[at].child.kill('SIGKILL');
      await start(at);
    }

    const totals = await playSeeds(
      {
        // Each stands for a server, which has a new port after each kill.
        urls: ['http://127.0.0.1/0', 'http://127.0.0.1/1'],
        async fetch(address, init) {
          const url = new URL(address);
          const { child, port } = servers[Number(url.pathname.slice(1))];
          // Its port may be another program's by now.
          if (child.killed) throw new TypeError('fetch failed');
          url.port = String(port);
          return fetch(url, init);
        },
        disturb(chance) {
          if (chance < 0.006) mending ??= strike(chance).finally(() => (mending = undefined));
        },
        mended: async () => mending,
      },
      FROM,
      TO,
      300,
    );
    console.log({ ...totals, ...faults });
    expect(Math.min(...Object.values(faults), totals.choices, totals.evictions)).toBeGreaterThan(0);
  });
});
