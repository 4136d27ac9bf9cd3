import { autosave, history, memoryStorage, SaveManager } from 'savekit';
import { Project, SceneTree } from 'savekit/engine';
import { createSaves } from 'savekit/state';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'performance'] }));
afterEach(() => void vi.useRealTimers());

const wait = (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000);

function withTree(storage = memoryStorage()) {
  const tree = new SceneTree(new Project('clock'));
  const saves = new SaveManager(tree, { storage });
  return { saves, tree, pause: (paused: boolean) => (tree.paused = paused) };
}

function withoutTree(storage = memoryStorage()) {
  const saves = createSaves('clock', { storage });
  return { saves, pause: (paused: boolean) => (saves.paused = paused) };
}

describe.each([
  ['a tree that never steps', withTree],
  ['a game without a tree', withoutTree],
])('in %s', (_, start) => {
  test('play time is real time, less pauses, and goes on from a load', async () => {
    const { saves, pause } = start();
    await wait(5);
    pause(true);
    await wait(100);
    expect((await saves.saveGame('s')).playTime).toBeCloseTo(5);
    pause(false);
    await wait(2);
    expect(saves.playTime).toBeCloseTo(7);

    const next = start(saves.storage).saves;
    await wait(30);
    await next.loadGame('s');
    await wait(1);
    expect(next.playTime).toBeCloseTo(6);
    next.newGame();
    expect(next.playTime).toBe(0);
  });

  test('autosave writes once in each period of play, until it is stopped', async () => {
    const { saves, pause } = start();
    const auto = autosave(saves, 'Auto', { every: 10 });
    const captures = vi.fn();
    saves.beforeSave.connect(captures);
    await wait(9);
    pause(true);
    await wait(60);
    expect(captures).toHaveBeenCalledTimes(0);
    pause(false);
    await wait(2);
    expect((await saves.slots.list())[0].playTime).toBeCloseTo(10);
    await auto.stop({ save: false });
    await wait(60);
    expect(captures).toHaveBeenCalledTimes(1);
    expect(vi.getTimerCount()).toBe(0);
  });

  test('a history records by real time, and a rewind sets the clock back', async () => {
    const { saves } = start();
    const past = history(saves, { every: 1 });
    await wait(3.55);
    expect(past.checkpoints).toHaveLength(4);
    past.rewind(2);
    expect(saves.playTime).toBeCloseTo(2.1);
    past.stop();
  });

  test('saves in memory stay equal bytes', async () => {
    const { saves } = start();
    const before = saves.saveInMemory();
    await wait(5);
    expect(saves.saveInMemory()).toEqual(before);
  });
});

test('once a tree steps, only its steps count', async () => {
  const { saves, tree } = withTree();
  const auto = autosave(saves, 'Auto', { every: 10 });
  await wait(1);
  tree.step(0.5);
  await wait(60);
  expect([saves.playTime, await saves.slots.has('Auto'), vi.getTimerCount()]).toEqual([0.5, false, 0]);
  await auto.stop();
});
