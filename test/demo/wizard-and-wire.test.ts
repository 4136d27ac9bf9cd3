import { memoryStorage } from 'savekit';
import { assertResumes } from 'savekit/testing';
import { expect, test } from 'vitest';
import { createGame, type Input, playerOf } from '../../demo/game/index.ts';
import { FORMATS } from '../support/formats.ts';

function game(options = {}) {
  let input: Input = {};
  const saves = createGame({ storage: memoryStorage(), input: () => input, ...options });
  const player = () => playerOf(saves.tree)!;
  function play(seconds: number, given: Input = {}) {
    input = given;
    for (let time = 0; time < seconds; time += 1 / 60) saves.tree.step(1 / 60);
  }
  function actAt(x: number, z: number, action: Input['action'] = 'grab') {
    player().position.set(x, 0, z);
    play(0.01, { action });
  }
  const at = (name: string): any => saves.tree.root.getNode(`Meadow/${name}`);
  function restarted() {
    const next = game(options);
    next.saves.loadSceneTreeFromMemory(saves.saveSceneTreeInMemory());
    return next;
  }
  return { saves, player, play, actAt, at, restarted };
}

test.each(FORMATS)('in %s, the wizard’s scene ends the same with a restart after every step', (_, format) => {
  function playScene(restarts: boolean) {
    let now = game({ format: format() });
    now.actAt(-6, 1);
    return Array.from({ length: 50 }, (__, step) => {
      // It leans west all the time, which does nothing while the player is locked.
      now.play(0.245, step < 11 ? { x: -1 } : step < 16 ? {} : step < 18 ? { x: -0.6, z: -0.7 } : {});
      if (restarts) now = now.restarted();
      const [{ position, isLocked, inventory }, wizard] = [now.player(), now.at('Wizard')];
      return [...position, ...wizard.position, wizard.speech, isLocked, ...inventory.gems];
    });
  }
  const played = playScene(false);
  expect(played[9].slice(0, 3)).toEqual([-4.7, 0, 1.5]);
  expect(played[15].slice(6)).toEqual(['Amulet or purse? Walk to one.', false]);
  expect(played.at(-1)!.slice(3)).toEqual([-6.6, 0, 0.3, '', false, 'amulet']);
  expect(playScene(true)).toEqual(played);
});

test('a quickload to the question takes the reward back, and the other answer is open', () => {
  const { saves, player, play, actAt } = game();
  actAt(-6, 1);
  play(4);
  const bytes = saves.saveSceneTreeInMemory();
  for (const secondsAfterAnswer of [0.5, 3]) {
    player().position.set(-5.9, 0, 0.1);
    play(secondsAfterAnswer);
    saves.loadSceneTreeFromMemory(bytes);
  }
  player().position.set(-3.2, 0, -0.2);
  play(7);
  expect(player()).toMatchObject({ isLocked: false, inventory: { coins: 10, gems: [] } });
});

test('a wire is carried, laid and cut across restarts, and a quickload takes a later one away', () => {
  let now = game();
  now.actAt(0.9, 4);
  now = now.restarted();
  expect(now.player().wireFrom).toBe(now.at('Lever'));
  now.actAt(-5, 4);
  now = now.restarted();
  now.actAt(0.9, 4);
  expect([now.at('Lamp').isLit, now.at('Door').timer.isStopped()]).toEqual([true, true]);

  const bytes = now.saves.saveSceneTreeInMemory();
  now.actAt(0.9, 4, 'smash');
  expect(now.restarted().at('Lever').socket).toBeUndefined();
  now.actAt(0.9, 4);
  now.actAt(2.6, 0);
  now.actAt(0.9, 4);
  expect([now.at('Lamp').isLit, now.at('Door').timer.isStopped()]).toEqual([true, false]);

  now.saves.loadSceneTreeFromMemory(bytes);
  now.actAt(0.9, 4);
  expect([now.at('Lamp').isLit, now.at('Door').timer.isStopped()]).toEqual([false, true]);
});

test('the question and the wire wait while the player is in the cavern', async () => {
  const places = { 1: [-6, 1], 200: [0.9, 4], 205: [-5, 4], 250: [0.9, 4] };
  const walks = { 210: [6.3, -2.5], 230: [6.3, -2.5], 260: [-5.9, 0.1] };
  let last;
  await assertResumes(() => createGame({ storage: memoryStorage() }), {
    saveAt: [60, 203, 220, 270],
    steps: 200,
    play({ tree }, step) {
      const [player, place] = [playerOf(tree)!, places[step] ?? walks[step]];
      if (place) player.position.set(place[0], 0, place[1]);
      if (places[step]) player.grab();
      if (step === 400) last = [tree.root.getNode<any>('Meadow/Lamp').isLit, ...player.inventory.gems];
    },
  });
  expect(last).toEqual([true, 'amulet']);
});
