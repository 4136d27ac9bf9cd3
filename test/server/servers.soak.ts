import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { instantiateBranch } from 'savekit';
import { postgresStorage } from 'savekit/server';
import { expect, onTestFinished, test } from 'vitest';
import { describeWithPostgres } from '../support/postgres.ts';
import { makeServer, type Player } from './game.ts';
import type { Order, Report } from './soak-server.ts';
import { seed } from './support.ts';

const SERVERS = 4;
const PLAYERS = 200;
const LEASE = 1.5;
const ROUNDS = 4;

const keys = Array.from({ length: PLAYERS }, (_, at) => `player ${at}`);
const itemsOf = (key: string) => [1, 2, 3, 4, 5].map((at) => `item ${at} of ${key}`);
const pick = <T>(list: T[]) => list[Math.floor(Math.random() * list.length)]!;

describeWithPostgres('a soak of servers', (cluster) => {
  test('through kills, pauses and database crashes, no item is duplicated and no confirmed save lost', async () => {
    const storage = postgresStorage(cluster().pool(), { retryFor: 60 });
    const counts: Record<string, number> = {};
    /** By player and visit. */
    const confirmed = new Map(keys.map((key) => [key, new Map<string, number>()]));
    const count = (what: string) => (counts[what] = (counts[what] ?? 0) + 1);
    let started = 0;

    async function startProcess() {
      const settings = JSON.stringify({ config: cluster().config, lease: LEASE, name: ++started });
      const child = fork(new URL('./soak-server.ts', import.meta.url), [settings], {
        execArgv: ['--import', 'tsx', '--conditions=savekit-source'],
      });
      onTestFinished(() => void child.kill('SIGKILL'));
      const exited = once(child, 'exit');
      child.on('message', (report: Report) => {
        if ('count' in report) count(report.count);
        if (!('key' in report)) return;
        const visits = confirmed.get(report.key)!;
        visits.set(report.visit, Math.max(visits.get(report.visit) ?? 0, report.steps));
      });
      await Promise.race([once(child, 'message'), exited]);
      // An order for a server that has just been killed goes nowhere.
      return { child, exited, order: (order: Order) => child.send(order, () => {}) };
    }

    /** One statement reads all players, so this holds at every moment, and not just at the end. */
    async function audit() {
      const promised = structuredClone(confirmed);
      const { saves, tree } = makeServer(storage);
      const players = (await storage.list(['saves'], Infinity)).map(({ key, bytes }) => ({
        key: key[2]!,
        node: instantiateBranch<Player>(saves, bytes, tree.root).node,
      }));
      const copies = new Map<unknown, number>(keys.flatMap(itemsOf).map((item) => [item, 0]));
      for (const item of players.flatMap(({ node }) => node.items)) copies.set(item, copies.get(item)! + 1);
      expect({
        players: players.length,
        duplicated: [...copies].filter(([, count]) => count > 1),
        vanished: [...copies].filter(([, count]) => count < 1),
        lostSaves: players.flatMap(({ key, node }) =>
          [...promised.get(key)!].filter(([visit, steps]) => !(node.steps[visit]! >= steps)).map(() => key),
        ),
      }).toEqual({ players: PLAYERS, duplicated: [], vanished: [], lostSaves: [] });
      count('audit');
    }

    await Promise.all(keys.map((key) => seed(storage, key, { items: itemsOf(key) })));
    const servers = await Promise.all(Array.from({ length: SERVERS }, startProcess));
    for (const key of keys) pick(servers).order({ join: key });
    const travel = setInterval(() => pick(servers).order({ join: pick(keys) }), 15);
    onTestFinished(() => clearInterval(travel));

    const faults: Record<string, (at: number) => Promise<void>> = {
      async pause(at) {
        servers[at]!.child.kill('SIGSTOP');
        await sleep(LEASE * 2500);
        servers[at]!.child.kill('SIGCONT');
      },
      async kill(at) {
        servers[at]!.child.kill('SIGKILL');
        expect(await servers[at]!.exited).toEqual([null, 'SIGKILL']);
        servers[at] = await startProcess();
      },
      async 'database crash'() {
        await cluster().crash();
        // From a blink to an outage that outlasts the leases and the retries.
        await sleep((counts['database crash'] ?? 0) * LEASE * 600);
        await cluster().start();
      },
    };
    for (let round = 0; round < ROUNDS; round++) {
      for (const [step, [name, fault]] of Object.entries(faults).entries()) {
        await sleep(2000);
        await audit();
        await fault((round + step * 2) % SERVERS);
        count(name);
      }
    }

    await sleep(2000);
    clearInterval(travel);
    for (const { order } of servers) order({ stop: true });
    for (const { exited } of servers) expect(await exited).toEqual([0, null]);
    await audit();
    console.log(counts);
    expect(counts['blank join']).toBeUndefined();
    // A run in which these never happened would prove nothing.
    for (const what of ['trade', 'save', 'handed-over', 'lost', 'trade failed as unavailable'])
      expect(counts[what], what).toBeGreaterThan(0);
  });
});
