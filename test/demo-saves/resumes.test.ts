import { binaryFormat, jsonFormat, memoryStorage } from 'savekit';
import { assertLoadsFourWays, assertResumes } from 'savekit/testing';
import { expect, test } from 'vitest';
import { autopilot, Ball, createGame, levelOf, playerOf } from '../../demo/game/index.ts';

const demo = (options) => () => createGame({ storage: memoryStorage(), input: autopilot, ...options });

/** The autopilot walks. This adds what it never does. */
function play({ tree }, step) {
  if (step === 20) levelOf(tree).addChild(tree.project.instantiate('res://swarm')).release(5);
  const action = { 30: 'spawn', 31: 'grab', 45: 'smash' }[step];
  if (action) playerOf(tree)[action]();
}

test.each([
  ['JSON', jsonFormat()],
  ['binary', binaryFormat()],
])('the demo resumes from %s anywhere on its way there and back', async (_, format) => {
  const places = new Set();
  await assertResumes(demo({ format }), {
    saveAt: [0, 40, 150, 300, 450, 600, 750],
    steps: 150,
    play(saves, step) {
      places.add(saves.tree.currentScene.name + saves.levels.list().length);
      play(saves, step);
    },
  });
  expect([...places]).toEqual(['Meadow0', 'Cavern1', 'Meadow1']);
});

test('a ball that forgot its velocity would be found', async () => {
  const forgetful = () => {
    const saves = demo()();
    for (const ball of levelOf(saves.tree).getChildren())
      if (ball instanceof Ball) ball.loadFromDict = () => {};
    return saves;
  };
  await expect(assertResumes(forgetful)).rejects.toMatchObject({
    node: '/root/Meadow/Ball',
    field: 'position',
  });
});

test('the demo loads the four ways', async () => {
  const walk = (saves, from, to) => {
    for (let step = from; step < to; step++) {
      play(saves, step);
      saves.tree.step(1 / 60);
    }
  };
  await assertLoadsFourWays(demo(), {
    arrange: (saves) => walk(saves, 0, 380),
    disturb: (saves) => walk(saves, 380, 700),
    check: ({ tree }) => expect(levelOf(tree).title).toBe('Crystal Cavern'),
  });
});
