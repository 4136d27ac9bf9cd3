import { instantiateBranch, memoryStorage, saveBranch } from 'savekit';
import { callable, Project } from 'savekit/engine';
import { playerSessions } from 'savekit/server';
import { expect, test } from 'vitest';
import { launch, spawn } from '../support/world.ts';
import { catchWarnings, edited, Hero, payLater, run, timerOf } from './support.ts';

const warnings = catchWarnings();

class Player extends Hero {
  state = this.rest;
  rest() {}
  dig() {
    this.gold += 1000;
  }
}

async function join(storage, options = {}) {
  const project = new Project('savekit-test');
  project.register(Hero, 'Hero', options);
  project.register(Player, 'Player');
  const game = launch(project, { storage });
  game.tree.step(0);
  const bank = spawn(game.root, new Hero(), 'Bank');
  const player = spawn(game.root, new Player(), 'Ann');
  const session = await playerSessions(game.saves, { every: Infinity }).open('ann', player);
  return { game, bank, player, session };
}

test('a player’s tweens, timers, wires and methods go on at the next server, with no list of methods', async () => {
  const storage = memoryStorage();
  const first = await join(storage);
  timerOf(first.player).start(2);
  payLater(first.player, 2, 10);
  first.player.rang.connect(callable(first.player, 'note'));
  first.player.state = first.player.dig;
  run(first.game, 1);
  await first.session.close();

  const { game, player, session } = await join(storage);
  expect(session.report).toMatchObject({ leftOver: [], unresolved: [] });
  run(game, 0.75);
  expect(player.gold).toBe(0);
  run(game, 0.5);
  player.rang.emit('heard');
  player.state();
  expect([player.gold, player.log]).toEqual([1011, ['heard']]);
  await session.close();
});

test('a list of methods narrows what a session can name', async () => {
  const storage = memoryStorage();
  const first = await join(storage);
  payLater(first.player, 1);
  await first.session.close();
  const { game, player, session } = await join(storage, { methods: ['note'] });
  run(game, 2);
  expect([player.gold, session.report!.leftOver.length]).toEqual([0, 1]);
  await session.close();
});

test.each<[string, (player: Player, bank: Hero) => unknown]>([
  ['a delayed call', (player, bank) => player.callLater(1, callable(bank, 'pay', 7))],
  ['a tween', (player, bank) => player.createTween().tweenProperty(bank, 'gold', 7, 1)],
  [
    'the end of a tween',
    (player, bank) =>
      player.callLater(1, callable(player, 'rest')).finished.connect(callable(bank, 'pay', 7)),
  ],
])('%s that leads outside the player goes on at the next server', async (_, start) => {
  const storage = memoryStorage();
  const first = await join(storage);
  start(first.player, first.bank);
  await first.session.close();
  const { game, bank, session } = await join(storage);
  run(game, 2);
  expect([bank.gold, session.report!.leftOver, warnings()]).toEqual([7, [], []]);
  await session.close();
});

test('a field can hold a callable to something outside the player', async () => {
  const storage = memoryStorage();
  const first = await join(storage);
  first.player.held = callable(first.bank, 'pay', 7);
  await first.session.close();
  const { player, bank, session } = await join(storage);
  player.held.call();
  expect(bank.gold).toBe(7);
  await session.close();
});

test('a blueprint cannot bring an unlisted method in by way of a session', async () => {
  const project = new Project('savekit-test');
  project.register(Hero, 'Hero');
  project.register(Player, 'Player', { methods: ['rest', 'note'] });
  const maker = launch(project);
  maker.tree.step(0);
  const model = spawn(maker.root, new Player(), 'Statue');
  model.state = model.note as () => void;
  model.callLater(1, callable(model, 'note', ''));
  const blueprint = edited(saveBranch(maker.saves, model), /"note"/g, '"dig"');

  const storage = memoryStorage();
  const first = await join(storage);
  instantiateBranch(first.game.saves, blueprint, first.player);
  await first.session.close();
  const { game, player, session } = await join(storage);
  const statue = player.getNode<Player>('Statue');
  run(game, 2);
  statue.state();
  expect(statue.gold).toBe(0);
  await session.close();
});
