import { memoryStorage, SaveManager } from 'savekit';
import { Node } from 'savekit/engine';
import { playerSessions, postgresStorage } from 'savekit/server';
import { expect, test } from 'vitest';
import { describeWithPostgres } from '../../support/postgres.ts';
import { example, program } from '../example.ts';
import { addSaveable, newGame, newTree, Player } from '../game.ts';
import { outputOf } from '../support.ts';

describeWithPostgres('the server in the manual', (cluster) => {
  test('trades, ends by itself, and goes on from there in its next run', async () => {
    const { host, port, user, password, database } = cluster().config;
    const env = { PGHOST: host, PGPORT: `${port}`, PGUSER: user, PGPASSWORD: password, PGDATABASE: database };
    const path = program('Game servers');
    expect([await outputOf(path, env), await outputOf(path, env)]).toEqual(['90 110', '80 120']);
  });

  test('a trade is stored without a further save', async () => {
    class Trader extends Node {
      gold = 15;
    }
    const { project, tree } = newTree();
    project.register(Trader, 'Trader');
    const saves = new SaveManager(tree, { storage: postgresStorage(cluster().pool(), { table: 'trades' }) });
    const sessions = playerSessions(saves);
    const join = (id: string) => sessions.open(id, addSaveable(tree.root, new Trader()));
    const [ann, bob] = [await join('ann'), await join('bob')];
    await example('Trades');
    for (const session of [ann, bob]) await session.close({ save: false });
    expect([(await join('ann')).node.gold, (await join('bob')).node.gold]).toEqual([5, 25]);
    await sessions.closeAll();
  });
});

test('a player who leaves and joins again is as they left', async () => {
  const { tree, saves } = newGame();
  const sessions = playerSessions(saves);
  const id = 'ann';
  const disconnected = new AbortController().signal;
  async function join() {
    const { session } = await example('Joining');
    return session;
  }
  const session = await join();
  session.node.health -= 1;
  await example('Leaving');
  expect((await join()).node.health).toBe(49);
  await sessions.closeAll();
});

test('the world’s save has no players', async () => {
  const { project, tree } = newTree();
  project.register(Player, 'Player');
  const storage = memoryStorage();
  const { world, sessions } = await example('Saving the world too');
  const player = addSaveable(tree.root, new Player());
  const session = await sessions.open('ann', player);
  await world.saveGame('World');
  player.health = 5;
  await world.loadGame('World');
  expect([session.isOpen, player.health]).toEqual([true, 5]);
  await sessions.closeAll();
});
