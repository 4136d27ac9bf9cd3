import { callable, Project } from 'savekit/engine';
import { AnimatedModel, cloneModel, defineModelScene, registerAnimatedModel, ThreeView } from 'savekit/three';
import {
  AnimationClip,
  AnimationMixer,
  Group,
  LoopOnce,
  LoopPingPong,
  LoopRepeat,
  NumberKeyframeTrack,
  QuaternionKeyframeTrack,
  Scene,
} from 'three';
import { describe, expect, test } from 'vitest';
import { launch, spawn } from '../support/world.ts';

const named = (name: string) => Object.assign(new Group(), { name });
const lift = (name: string, from: number, to: number, turn = [0, 0, 0, 1]) =>
  new AnimationClip(name, 2, [
    new NumberKeyframeTrack('Arm.position[y]', [0, 2], [from, to]),
    new QuaternionKeyframeTrack('Arm.quaternion', [0, 2], [0, 0, 0, 1, ...turn]),
  ]);

const ROBOT = {
  scene: new Group().add(named('Arm')),
  animations: [
    lift('Walk', 0, 4, [0.6, 0, 0, 0.8]),
    lift('Die', 10, -2, [0, 0.6, 0, 0.8]),
    lift('Wave', 20, 20, [0, 0, 0.6, 0.8]),
    new AnimationClip('Hop', 1, [new NumberKeyframeTrack('.position[y]', [0, 1], [0, 1])]),
  ],
};

function newGame() {
  const project = new Project('robots');
  registerAnimatedModel(project);
  const game = launch(project);
  const robot = spawn(game.root, new AnimatedModel(), 'Robot', {
    model: project.defineAsset('res://robot', ROBOT),
  });
  const view = new ThreeView(game.tree, new Scene());
  const arm = () => (view.sync(), view.objectOf(robot)!.getObjectByName('Arm')!);
  const heights = (...steps: number[]) => steps.map((seconds) => (game.tree.step(seconds), arm().position.y));
  return { ...game, robot, view, arm, heights };
}

describe('a clip', () => {
  test.each([
    ['repeat', LoopRepeat, 1.5],
    ['repeat', LoopRepeat, -1],
    ['once', LoopOnce, 1],
    ['once', LoopOnce, -1],
    ['pingPong', LoopPingPong, 1],
  ] as const)("plays in the mode %s as three's mixer does", (loop, mode, speed) => {
    const { robot, heights } = newGame();
    const copy = cloneModel(ROBOT);
    const mixer = new AnimationMixer(copy);
    const settings = { clampWhenFinished: true, timeScale: speed, time: speed < 0 ? 2 : 0 };
    Object.assign(mixer.clipAction(ROBOT.animations[0]).setLoop(mode, Infinity), settings).play();
    robot.play('Walk', { loop, speed });
    const steps = [0.25, 1, 1.25, 0.25, 2, 0.5];
    expect(heights(...steps)).toEqual(
      steps.map((seconds) => (mixer.update(seconds), copy.children[0].position.y)),
    );
  });

  test('goes on if it is played again, unless it is restarted, and stop shows the model at rest', () => {
    const { robot, heights } = newGame();
    const after = (act: () => void) => (act(), heights(0.5)[0]);
    const acts = [
      () => robot.play('Walk'),
      () => robot.play('Walk'),
      () => robot.play('Walk', { restart: true }),
      () => robot.stop(),
    ];
    expect(acts.map(after)).toEqual([1, 2, 1, 0]);
  });

  test('fades from another that goes on meanwhile, also from itself', () => {
    const { robot, heights } = newGame();
    robot.play('Walk');
    robot.play('Wave', { fade: 1 });
    expect(heights(0.5, 0.5)).toEqual([10.5, 20]);
    robot.play('Walk');
    heights(1);
    robot.play('Walk', { fade: 1, restart: true });
    expect([...heights(0.5, 0.5), robot.fade]).toEqual([2, 2, null]);
  });

  test('that moves the root adds to the place of the node', () => {
    const { robot, tree, arm } = newGame();
    robot.position.y = 5;
    robot.play('Hop');
    tree.step(0.5);
    expect(arm().getWorldPosition(robot.position.clone()).y).toBe(5.5);
  });

  test('that the model lacks is refused by name', () => {
    expect(() => newGame().robot.play('Dance')).toThrow(
      '/root/Robot: its model has no clip "Dance". It has "Walk", "Die", "Wave", "Hop".',
    );
  });

  test('of a level reaches the parts of a whole object', () => {
    const project = new Project('robots');
    registerAnimatedModel(project);
    const level = new Group().add(named('Robot').add(named('Arm')));
    level.animations = ROBOT.animations;
    defineModelScene(project, 'res://yard', level, { place: () => ({ type: AnimatedModel, whole: true }) });
    const robot = project.instantiate('res://yard').getNode<AnimatedModel>('Robot');
    const copy = cloneModel(robot.model!);
    robot.play('Wave');
    robot.applyPose(copy);
    expect([copy.children[0].position.y, copy.animations.map(({ name }) => name)]).toEqual([
      20,
      ['Walk', 'Die', 'Wave'],
    ]);
  });
});

describe('after a load', () => {
  test('a robot that had died stands in its last pose, and does not die again', () => {
    const [game, next] = [newGame(), newGame()];
    game.robot.play('Die', { loop: 'once' });
    game.heights(3);
    const deaths: string[] = [];
    next.robot.finished.connect((clip) => deaths.push(clip));
    next.robot.play('Walk');
    next.heights(1);
    next.load(game.save());
    expect([next.arm().position.y, ...next.heights(1), deaths]).toEqual([-2, -2, []]);
  });

  test('fades that cut into each other go on exactly, and so does a tween that waits for the clip', () => {
    const [game, next] = [newGame(), newGame()];
    const { robot } = game;
    const tween = robot.createTween();
    for (const clip of ['Wave', 'Walk'])
      tween.tweenCallback(callable(robot, 'play', clip, { fade: 1, speed: 0.7 })).setDelay(0.3);
    tween.tweenCallback(callable(robot, 'play', 'Die', { fade: 1, loop: 'once' })).setDelay(0.3);
    tween.tweenAwait(robot, 'finished');
    tween.tweenCallback(callable(robot, 'stop'));
    for (let step = 0; step < 40; step++) {
      next.load(game.save());
      const [saved, loaded] = [game, next].map(({ heights, arm }) => [...heights(0.1), ...arm().quaternion]);
      expect(loaded).toEqual(saved);
    }
    expect(robot.clip).toBe(null);
  });
});
