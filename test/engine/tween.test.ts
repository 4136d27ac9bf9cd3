import { callable, Node, Node2D, Node3D, Project, SceneTree, Signal } from 'savekit/engine';
import { Color, Euler, Matrix3, Object3D, Quaternion, Vector2, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';

const RED = Object.freeze(new Color(1, 0, 0));

class Actor extends Node3D {
  readonly spoke = new Signal<[line: string]>();
  health = 0;
  tint = RED;
  stats = { mana: 0, list: [0, 0] };
  friend: Actor | null = null;
  log: unknown[] = [];
  note(...entry: unknown[]) {
    this.log.push(entry.length === 1 ? entry[0] : entry);
  }
}

function stage() {
  const tree = new SceneTree(new Project('test'));
  const actor = tree.root.addChild(new Actor());
  const tween = actor.createTween();
  /** The health after each of these steps. */
  const healths = (...steps: number[]) => steps.map((seconds) => (tree.step(seconds), actor.health));
  return { tree, actor, tween, healths, say: (line: string) => callable(actor, 'note', line) };
}

describe('a property', () => {
  test('goes from the value that it has when its step starts, and ends exactly at its goal', () => {
    const { actor, tween, healths } = stage();
    tween.tweenProperty(actor, 'health', 0.3, 1);
    tween.tweenProperty(actor, 'health', 8.3, 1);
    actor.health = 0.1;
    expect(healths(0.5, 0.5, 0.25, 9)).toEqual([0.2, 0.3, 2.3, 8.3]);
  });

  test.each([
    ['from', (it) => it.from(6), [7, 8, 7, 8]],
    ['fromCurrent', (it) => it.fromCurrent(), [5, 8, 5, 8]],
    ['asRelative', (it) => it.asRelative(), [8, 12, 16, 20]],
    ['from and asRelative', (it) => it.from(1).asRelative(), [5, 9, 5, 9]],
    ['setDelay', (it) => it.setDelay(0.5), [4, 6, 8, 8]],
  ])('follows %s, in each loop', (_, change, expected) => {
    const { actor, tween, healths } = stage();
    actor.health = 2;
    change(tween.setLoops(2).tweenProperty(actor, 'health', 8, 1));
    actor.health = 4;
    expect(healths(0.5, 0.5, 0.5, 0.5)).toEqual(expected);
  });

  test('with a delay starts from the value that it has after the delay', () => {
    const { actor, tween, healths } = stage();
    tween.tweenProperty(actor, 'health', 10, 1).setDelay(1);
    healths(0.5);
    actor.health = 6;
    expect(healths(1)).toEqual([8]);
  });

  test('can be any part of a transform, which is changed in place', () => {
    const { tree, actor, tween } = stage();
    const { position } = actor;
    const [turner, flat, far] = [new Node3D(), new Node2D(), new Node3D()].map((node) =>
      actor.addChild(node),
    ) as any;
    const goal = new Vector3(2, 4, 6);
    actor.rotation.order = 'YXZ';
    tween.setParallel();
    tween.tweenProperty(actor, 'position', goal, 1);
    tween.tweenProperty(actor, 'rotation', new Euler(0, 8, 0), 1);
    tween.tweenProperty(actor, 'scale:y', 3, 1);
    tween.tweenProperty(turner, 'quaternion', new Quaternion().setFromEuler(new Euler(2, 0, 0)), 1);
    tween.tweenProperty(flat, 'position', new Vector2(2, 2), 1);
    tween.tweenProperty(flat, 'rotation', 1, 1);
    goal.set(0, 0, 0);
    tree.step(0.5);
    expect(actor.position).toBe(position);
    expect([...position, ...actor.rotation, ...actor.scale]).toEqual([1, 2, 3, 0, 4, 0, 'YXZ', 1, 2, 1]);
    expect(turner.rotation.x).toBeCloseTo(1, 12);
    expect([...flat.position, flat.rotation]).toEqual([1, 1, 0.5]);
    tree.step(1);
    expect(actor.rotation.toArray()).toEqual([0, 8, 0, 'YXZ']);
    actor.createTween().tweenProperty(far, 'globalPosition.x', 9, 1);
    tree.step(1);
    expect(far.globalPosition.x).toBeCloseTo(9, 12);
  });

  test('never writes into the math value that a field holds, which may be a constant', () => {
    const { tree, actor, tween } = stage();
    tween.tweenProperty(actor, 'tint.g', 1, 1);
    tween.tweenProperty(actor, 'tint', new Color(0, 0, 1), 1);
    tree.step(0.5);
    expect(actor.tint.toArray()).toEqual([1, 0.5, 0]);
    tree.step(1);
    expect([...actor.tint, ...RED]).toEqual([0.5, 0.5, 0.5, 1, 0, 0]);
  });

  test("can lie in plain data, or in one of three's objects", () => {
    const { tree, actor, tween } = stage();
    const [mesh, holder] = [new Object3D(), { matrix: new Matrix3() }];
    tween.setParallel().tweenProperty(actor, 'stats.list.1', 4, 1);
    tween.tweenProperty(mesh, 'position', new Vector3(4, 0, 0), 1);
    tween.tweenProperty(mesh.scale, 'z', 5, 1);
    tween.tweenProperty(holder, 'matrix', new Matrix3().multiplyScalar(3), 1);
    tree.step(0.5);
    expect([actor.stats.list[1], mesh.position.x, mesh.scale.z, holder.matrix.elements[4]]).toEqual([
      2, 2, 3, 2,
    ]);
  });

  test('adds a relative turn to the one that it starts from', () => {
    const { tree, actor, tween } = stage();
    tween
      .setLoops(3)
      .tweenProperty(actor, 'quaternion', new Quaternion().setFromEuler(new Euler(0.25, 0, 0)), 1)
      .asRelative();
    tree.step(3);
    expect(actor.rotation.x).toBeCloseTo(0.75, 12);
  });

  test('of a freed node is passed over, and takes no time', () => {
    const { tree, actor, tween, say } = stage();
    const other = tree.root.addChild(new Actor());
    tween.tweenProperty(other, 'health', 1, 100);
    tween.tweenCallback(callable(other, 'note', 'late')).setDelay(100);
    tween.tweenCallback(say('on'));
    tree.step(1);
    other.free();
    tree.step(1);
    expect([actor.log, other.log, other.health]).toEqual([['on'], [], 0.01]);
  });
});

// What Godot's equations give at 0.2 and 0.7 of the time, for in, out, inOut and outIn.
const CURVE_VALUES = {
  linear: [0.2, 0.7, 0.2, 0.7, 0.2, 0.7, 0.2, 0.7],
  sine: [0.048943, 0.54601, 0.309017, 0.891007, 0.095492, 0.793893, 0.293893, 0.595492],
  quad: [0.04, 0.49, 0.36, 0.91, 0.08, 0.82, 0.32, 0.58],
  cubic: [0.008, 0.343, 0.488, 0.973, 0.032, 0.892, 0.392, 0.532],
  quart: [0.0016, 0.2401, 0.5904, 0.9919, 0.0128, 0.9352, 0.4352, 0.5128],
  quint: [0.00032, 0.16807, 0.67232, 0.99757, 0.00512, 0.96112, 0.46112, 0.50512],
  expo: [0.002906, 0.124, 0.75075, 0.99318, 0.007312, 0.969234, 0.469219, 0.507313],
  circ: [0.020204, 0.285857, 0.6, 0.953939, 0.041742, 0.9, 0.4, 0.541742],
  elastic: [-0.001953, 0.125, 1.125, 1.003906, -0.003906, 0.976061, 0.515625, 0.507812],
  back: [-0.046451, 0.092868, 0.705802, 1.0802, -0.092556, 1.078833, 0.514514, 0.450324],
  bounce: [0.06, 0.319375, 0.3025, 0.930625, 0.11375, 0.955, 0.455, 0.61375],
  spring: [0.027642, 0.23858, 0.5573, 1.02208, -0.041053, 0.966188, 0.466188, 0.458947],
};

describe('a curve', () => {
  const at = (trans, ease, time) => {
    const { actor, tween, healths } = stage();
    tween.setTrans(trans).setEase(ease).tweenProperty(actor, 'health', 1, 1);
    return healths(time)[0];
  };
  test.each(Object.entries(CURVE_VALUES))('%s is as in Godot', (trans, values) => {
    const found = ['in', 'out', 'inOut', 'outIn'].flatMap((ease) =>
      [0.2, 0.7].map((time) => at(trans, ease, time)),
    );
    expect(found).toEqual(values.map((value) => expect.closeTo(value, 5)));
  });

  test('of a tweener overrules that of its tween, which holds for those that follow', () => {
    const { actor, tween, healths } = stage();
    tween.tweenProperty(actor, 'health', 1, 1);
    tween.setTrans('quad').setEase('in').tweenProperty(actor, 'health', 2, 1);
    tween.tweenProperty(actor, 'health', 3, 1).setEase('out');
    expect(healths(0.5, 1, 1)).toEqual([0.5, 1.25, 2.75]);
  });
});

describe('a sequence', () => {
  test('hands the time that a step leaves to the next, and waits for the longest of parallel steps', () => {
    const { tree, actor, tween, say } = stage();
    tween.tweenInterval(1);
    tween.parallel().tweenCallback(say('beside')).setDelay(2);
    tween
      .setParallel()
      .chain()
      .tweenMethod(callable(actor, 'note', 'at'), 0, 8, 2);
    tween.tweenCallback(say('with it'));
    tween.chain().tweenCallback(say('last'));
    for (const seconds of [1.5, 1, 2]) tree.step(seconds);
    expect(actor.log).toEqual(['beside', ['at', 2], 'with it', ['at', 8], 'last']);
  });

  test('leaves a step that is due exactly at the end of a frame to the next frame that takes time', () => {
    const { tree, actor, tween, say } = stage();
    tween.tweenInterval(1);
    tween.tweenCallback(say('now'));
    tree.step(1);
    tree.step(0);
    expect(actor.log).toEqual([]);
    tree.step(0.001);
    expect(actor.log).toEqual(['now']);
  });

  test('tells of its steps, its loops and its end', () => {
    const { tree, actor, tween, say } = stage();
    tween.setLoops(2).tweenInterval(1);
    tween.tweenInterval(1);
    tween.stepFinished.connect(say('step'));
    tween.loopFinished.connect(say('loop'));
    tween.finished.connect(say('end'));
    tree.step(2.5);
    expect([tween.getLoopsLeft(), tween.getTotalElapsedTime(), tween.isRunning()]).toEqual([1, 2.5, true]);
    tree.step(9);
    expect(actor.log).toEqual([['step', 0], ['step', 1], ['loop', 1], ['step', 0], ['step', 1], 'end']);
    expect([tween.isValid(), tween.isRunning()]).toEqual([false, false]);
  });

  test('waits for a signal that comes after its step has begun, or for the timeout', () => {
    const { tree, actor, tween, say } = stage();
    tween.tweenInterval(1);
    tween.tweenAwait(actor, 'spoke');
    tween.tweenCallback(say('heard'));
    tween.tweenAwait(actor, 'spoke').setTimeout(5);
    tween.tweenCallback(say('gave up'));
    tree.step(0.5);
    actor.spoke.emit('too early');
    tree.step(100);
    tree.step(100);
    expect(actor.log).toEqual([]);
    actor.spoke.emit('now');
    for (const seconds of [1, 1, 3]) tree.step(seconds);
    expect(actor.log).toEqual(['heard']);
    tree.step(1.5);
    expect(actor.log).toEqual(['heard', 'gave up']);
  });

  test("waits for one of the engine's signals, for another tween, and not for a freed node", () => {
    const { tree, actor, tween, say } = stage();
    const other = tree.root.addChild(new Actor());
    const first = other.createTween();
    first.tweenInterval(2);
    for (const [holder, signal] of [
      [first, 'finished'],
      [actor, 'childEnteredTree'],
      [other, 'spoke'],
    ] as any) {
      tween.tweenAwait(holder, signal);
      tween.tweenCallback(say(signal));
    }
    const after = (act = () => {}) => (
      act(),
      tree.step(1),
      tree.step(1),
      tree.step(1),
      tree.step(1),
      actor.log.length
    );
    expect([after(), after(), after(() => actor.addChild(new Node())), after(() => other.free())]).toEqual([
      1, 1, 2, 3,
    ]);
  });

  test('can be paused, stopped, sped up and stepped by hand', () => {
    const { actor, tween, healths } = stage();
    tween.tweenProperty(actor, 'health', 16, 16).from(0);
    expect(healths(1)).toEqual([1]);
    tween.pause();
    expect(healths(1)).toEqual([1]);
    expect([tween.customStep(2), actor.health, tween.isRunning()]).toEqual([true, 3, false]);
    tween.setSpeedScale(2).play();
    expect(healths(1)).toEqual([5]);
    tween.stop();
    expect(healths(1)).toEqual([5]);
    tween.play();
    expect(healths(1)).toEqual([2]);
    expect(tween.customStep(100)).toBe(false);
  });

  test('does no more once it is killed, also by its own callback', () => {
    const { tree, actor, tween, say } = stage();
    tween.tweenCallback(callable(tween, 'kill'));
    tween.parallel().tweenCallback(say('beside'));
    tween.finished.connect(say('end'));
    tree.step(1);
    expect([actor.log, tween.isValid()]).toEqual([[], false]);
  });

  test('starts again if a handler of finished stops and plays it', () => {
    const { actor, tween, healths } = stage();
    tween.tweenProperty(actor, 'health', 1, 1).asRelative();
    tween.finished.connect(() => (tween.stop(), tween.play()), { once: true });
    expect(healths(1, 1, 1)).toEqual([1, 2, 2]);
  });

  test('goes on after a callback that throws, and the step then throws', () => {
    const { tree, actor, tween, say } = stage();
    tween.tweenCallback(() => JSON.parse('{'));
    tween.tweenCallback(say('on'));
    expect(() => tree.step(1)).toThrow(SyntaxError);
    tree.step(1);
    expect(actor.log).toEqual(['on']);
  });
});

describe('in a frame', () => {
  test('tweens run after _process, in the order of their making, and one that a tween makes waits', () => {
    const { tree, actor, tween, say } = stage();
    const early = tree.root.addChild(Object.assign(new Node(), { _process: () => actor.note('process') }));
    tree.root.moveChild(early, 0);
    tween.tweenCallback(() => actor.callLater(0, say('made by a tween')));
    early.callLater(0, say('second'));
    actor.callLater(0, say('third'));
    actor.createTween().setProcessMode('physics').tweenCallback(say('physics'));
    tree.step(1 / 60);
    expect(actor.log).toEqual(['physics', 'process', 'second', 'third']);
    tree.step(1 / 60);
    expect(actor.log.at(-1)).toBe('made by a tween');
  });

  test.each([
    ['inherit', 'bound', [1, 1]],
    ['always', 'bound', [1, 2]],
    ['whenPaused', 'bound', [0, 1]],
    ['disabled', 'bound', [0, 0]],
    ['always', 'stop', [1, 1]],
    ['disabled', 'process', [1, 2]],
  ] as const)('with the process mode %s and the pause mode %s', (processMode, pauseMode, expected) => {
    const { tree, actor, tween, healths } = stage();
    actor.processMode = processMode;
    tween.setPauseMode(pauseMode).tweenProperty(actor, 'health', 8, 8);
    const [unpaused] = healths(1);
    tree.paused = true;
    expect([unpaused, ...healths(1)]).toEqual(expected);
  });

  test('a tween waits while its node is outside the tree, and ends with it', () => {
    const { tree, actor, tween, healths } = stage();
    tween.tweenProperty(actor, 'health', 8, 8);
    tree.root.removeChild(actor);
    expect(healths(1)).toEqual([0]);
    tree.root.addChild(actor);
    expect(healths(1)).toEqual([1]);
    actor.free();
    expect([...healths(1), tween.isValid()]).toEqual([1, false]);
  });

  test('a delayed call is made once, unless it is cancelled', () => {
    const { tree, actor, tween, say } = stage();
    tween.kill();
    const [kept, cancelled] = [actor.callLater(1.5, say('kept')), actor.callLater(1.5, say('cancelled'))];
    tree.step(1);
    cancelled.cancel();
    expect([kept.timeLeft, cancelled.timeLeft, actor.log]).toEqual([0.5, 0, []]);
    tree.step(0.5);
    tree.step(9);
    kept.cancel();
    expect([kept.timeLeft, actor.log]).toEqual([0, ['kept']]);
  });
});

describe('a misuse', () => {
  test.each([
    [({ tween, actor }) => tween.tweenProperty(actor, 'wealth', 1, 1), '/root/Actor: there is no "wealth"'],
    [
      ({ tween, actor }) =>
        tween.tweenProperty(Object.assign(actor, { friend: actor }), 'friend.health', 1, 1),
      'not into a node',
    ],
    [
      ({ tween, actor }) => tween.tweenProperty(actor, 'position', 1, 1),
      'holds a Vector3, and cannot be tweened to a number',
    ],
    [
      ({ tween, actor }) => tween.tweenProperty(actor, 'health', 1, 1).from(RED),
      'needs a number, not a Color',
    ],
    [
      ({ tween, actor }) => tween.tweenProperty(actor, 'health', 1),
      'must be 0 or more seconds, not undefined',
    ],
    [({ tween, actor }) => tween.tweenAwait(actor, 'health'), '"health" is none'],
    [({ tween }) => tween.tweenInterval(NaN), 'not NaN'],
    [({ tween }) => tween.tweenCallback('note'), 'expected a callable or a function'],
    [({ tween }) => tween.setTrans('wobble'), 'must be one of linear, sine'],
    [({ tween }) => (tween.kill(), tween.play()), 'has ended cannot play again'],
    [
      ({ tween, tree }) => (tween.tweenInterval(2), tree.step(1), tween.tweenInterval(1)),
      'has started takes no more steps',
    ],
    [({ tree }) => tree.step(1), 'it has nothing to do'],
    [({ tween, tree }) => (tween.setLoops().tweenCallback(() => {}), tree.step(1)), 'its loop takes no time'],
    [({ actor }) => (actor.free(), actor.createTween()), 'has been freed'],
    [({ actor }) => callable(actor, 'health'), '"health" is none'],
  ] as [(game: any) => unknown, string][])('throws: %#', (act, message) => {
    expect(() => act(stage())).toThrow(message);
  });

  test('is not a loop whose target has been freed, which just ends', () => {
    const { tree, tween } = stage();
    const other = tree.root.addChild(new Actor());
    tween.setLoops().tweenProperty(other, 'health', 1, 1);
    other.free();
    tree.step(1);
    expect(tween.isValid()).toBe(false);
  });
});

describe('a callable in a signal', () => {
  test('gets its bound arguments first, and is known by what it names', () => {
    const { actor, say } = stage();
    actor.spoke.connect(say('a'));
    actor.spoke.connect(say('b'));
    expect(() => actor.spoke.connect(say('a'))).toThrow('The handler "note" is already connected.');
    actor.spoke.emit('hello');
    actor.spoke.disconnect(say('a'));
    expect([actor.spoke.isConnected(say('a')), actor.spoke.isConnected(say('b'))]).toEqual([false, true]);
    expect(actor.spoke.getCallables()).toEqual([say('b')]);
    expect(() => actor.spoke.disconnect(say('a'))).toThrow('is not connected');
    expect(actor.log).toEqual([
      ['a', 'hello'],
      ['b', 'hello'],
    ]);
  });

  test('ends with its target, and takes the options of a function', () => {
    const { tree, actor, tween, say } = stage();
    const other = tree.root.addChild(new Actor());
    tween.kill();
    actor.spoke.connect(callable(other, 'note'));
    actor.spoke.connect(say('once'), { once: true, deferred: true });
    other.free();
    actor.spoke.emit('1');
    actor.spoke.emit('2');
    expect(actor.log).toEqual([]);
    tree.step(0);
    expect([actor.log, other.log, actor.spoke.getCallables()]).toEqual([[['once', '1']], [], []]);
  });
});
