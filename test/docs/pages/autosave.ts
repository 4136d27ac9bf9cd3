import { autosave } from 'savekit';
import { expect, test, vi } from 'vitest';
import { example } from '../example.ts';
import { newGame } from '../game.ts';

test.each([70, 0])('stop writes once more unless the player is dead (health: %i)', async (health) => {
  const { saves, player } = newGame();
  await saves.saveGame('Auto');
  player.health = health;
  const showWarning = (code: string) => expect.unreachable(code);
  await example('Autosave');
  await saves.loadGame('Auto');
  expect(player.health).toBe(health || 100);
});

test('nothing is written in a menu', async () => {
  const { project, tree, saves } = newGame();
  await example('Menus and new games');
  tree.changeScene('res://title');
  tree.step(0);
  expect(await autosave(saves, 'Auto').stop()).toBe(false);
});

test('an earlier autosave is loaded', async () => {
  const { saves, player } = newGame();
  const auto = autosave(saves, 'Auto');
  for (const health of [70, 40]) {
    player.health = health;
    await auto.saveNow();
  }
  await example('Death');
  expect(player.health).toBe(70);
});

test('a run that has ended stays gone', async () => {
  const { saves, player } = newGame();
  const auto = autosave(saves, 'Auto');
  await auto.saveNow();
  await example('Death', 2);
  void auto.saveNow();
  player.died.emit();
  await auto.stop();
  expect(await saves.slots.list()).toEqual([]);
});

test.each([true, false])('an autosave recovers from a conflict (playing on: %s)', async (playsOn) => {
  const { saves, player } = newGame();
  const auto = autosave(saves, 'Auto');
  auto.failed.connect(() => {});
  const ask = async (_: string) => playsOn;
  await example('When the autosave cannot write');
  await auto.saveNow();
  const rival = newGame({ storage: saves.storage });
  rival.player.health = 5;
  await rival.saves.saveGame('Auto');
  expect(await auto.saveNow()).toBe(false);
  await vi.waitFor(() => expect(auto.status).toBe('on'));
  expect([await auto.stop(), player.health]).toEqual([true, playsOn ? 100 : 5]);
});
