import { Timer } from 'savekit/engine';
import { expect, test } from 'vitest';
import { newTree, scripted, ticking } from './support.ts';

function setUp(fields: Partial<Timer> = {}, timer = new Timer()) {
  const tree = newTree();
  tree.root.addChild(Object.assign(timer, fields));
  /** `timeLeft` at each timeout. */
  const timeouts: number[] = [];
  timer.timeout.connect(() => timeouts.push(timer.timeLeft));
  return { tree, timer, timeouts };
}

test('a new timer is stopped, repeats and waits a second', () => {
  const { waitTime, oneShot, autostart, timeLeft } = new Timer();
  expect([waitTime, oneShot, autostart, timeLeft]).toEqual([1, false, false, 0]);
});

test('it fires strictly below zero, and has added waitTime by then', () => {
  const { tree, timeouts } = setUp({ autostart: true });
  tree.step(1);
  expect(timeouts).toEqual([]);
  tree.step(0.25);
  expect(timeouts).toEqual([0.75]);
});

test('it fires at most once in a step, and catches up in later ones', () => {
  const { tree, timeouts } = setUp({ autostart: true });
  tree.step(2.5);
  expect(timeouts).toEqual([0]);
  tree.step(0);
  tree.step(0);
  expect(timeouts).toEqual([0, 0.5]);
});

test('a one-shot timer has stopped by its timeout, and can be started from it', () => {
  const { tree, timer, timeouts } = setUp({ autostart: true, oneShot: true });
  timer.timeout.connect(() => timer.start(3), { once: true });
  tree.step(1.5);
  expect(timer.timeLeft).toBe(3);
  tree.step(4);
  tree.step(4);
  expect([timeouts, timer.isStopped()]).toEqual([[0, 0], true]);
});

test('start restarts the count, keeps a positive argument and leaves paused alone', () => {
  const { tree, timer } = setUp();
  timer.start(2);
  tree.step(0.5);
  timer.paused = true;
  timer.start(0);
  tree.step(0.5);
  expect([timer.waitTime, timer.timeLeft, timer.paused]).toEqual([2, 2, true]);
});

test('stop emits nothing', () => {
  const { tree, timer, timeouts } = setUp({ autostart: true });
  timer.stop();
  tree.step(2);
  expect([timeouts, timer.timeLeft]).toEqual([[], 0]);
});

test('autostart acts at ready and then turns false', () => {
  const { timer } = setUp({ autostart: true, waitTime: 3 });
  expect([timer.timeLeft, timer.autostart]).toEqual([3, false]);
});

test('it ticks at its own place in the process pass', () => {
  const log: string[] = [];
  const { tree, timer } = setUp({ autostart: true });
  timer.timeout.connect(() => log.push('timeout'));
  tree.root.addChild(ticking(log, 'after'));
  tree.root.addChild(ticking(log, 'before')).processPriority = -1;
  tree.step(2);
  expect(log).toEqual(['before', 'timeout', 'after']);
});

test.each([
  ['stopped', false, 1],
  ['running', true, 0.75],
])('a %s timer that an earlier node starts ticks in that pass: %s', (_, autostart, timeLeft) => {
  const { tree, timer } = setUp({ autostart });
  const starter = scripted('starter', {
    _process() {
      timer.stop();
      timer.start();
      this.setProcess(false);
    },
  });
  tree.root.addChild(starter).processPriority = -1;
  tree.step(0.25);
  expect(timer.timeLeft).toBe(timeLeft);
  tree.step(0.25);
  expect(timer.timeLeft).toBe(timeLeft - 0.25);
});

test('it follows its process mode, and holds its count outside the tree', () => {
  const { tree, timer } = setUp({ autostart: true });
  tree.paused = true;
  tree.step(0.5);
  timer.processMode = 'always';
  tree.step(0.25);
  tree.root.removeChild(timer);
  tree.step(0.5);
  expect(timer.timeLeft).toBe(0.75);
});

test("a subclass's callbacks and fields do not break the count", () => {
  class Fuse extends Timer {
    // @ts-expect-error Plain JavaScript allows a field in place of the accessor.
    waitTime = 4;
    autostart = true;
    _ready() {
      this.setProcess(false);
    }
    _process() {}
  }
  const { tree, timer } = setUp({}, new Fuse());
  tree.step(1);
  expect(timer.timeLeft).toBe(3);
});

test('misuse names the timer', () => {
  expect(() => new Timer().start()).toThrow('Timer: a timer can start only inside the tree');
  for (const waitTime of [0, -1, NaN]) expect(() => setUp({ waitTime })).toThrow('Timer: waitTime must be');
});
