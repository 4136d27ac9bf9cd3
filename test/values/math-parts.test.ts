import { runInThisContext } from 'node:vm';
import { jsonFormat } from 'savekit';
import { Node, Node3D } from 'savekit/engine';
import { threeObjects } from 'savekit/three';
import { Box3, Frustum, Group, Line3, Matrix2, Matrix4, Ray, Scene, Sphere, Vector2, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { mathTypeOf } from '../../savekit/model/math-types.ts';
import { Matrix2 as LookAlike } from '../../savekit/model/matrix-2.ts';
import { FRONTS } from '../state/support.ts';
import { failureOf, launch, projectWith, SAVED, spawn } from '../support/world.ts';
import { holding, roundTrip, valueProject } from './support.ts';
import { inEveryWay } from './ways.ts';

function surveying() {
  const LIMITS = new Box3(new Vector3(), new Vector3(9, 9, 9));
  class Subject extends Node {
    box = new Box3(new Vector3(), new Vector3(1, 1, 1));
    corner = this.box.min;
    limits = LIMITS;
    far = LIMITS.max;
    joint = new Vector3();
    bones = [new Line3(new Vector3(), this.joint), new Line3(this.joint, new Vector3())];
    view = new Frustum();
    normal: unknown = null;
    numbers: number[] = [];
    matrix = new Matrix4();
  }
  return { Subject, LIMITS };
}

inEveryWay('a field that holds a part of a math value goes on following it', surveying, {
  play(it) {
    it.corner.x = it.joint.x = -2;
    it.normal = it.view.planes[3].normal;
    (it.numbers = it.matrix.elements)[12] = 5;
  },
  spoil: (it) => ((it.corner = new Vector3()), (it.box.min.x = 7), (it.normal = null)),
  check(it, { LIMITS }) {
    expect([it.box.min.x, it.joint.x, it.matrix.elements[12]]).toEqual([-2, -2, 5]);
    expect(it.corner).toBe(it.box.min);
    expect(it.far).toBe(LIMITS.max);
    expect(it.bones[0].end).toBe(it.joint);
    expect(it.bones[1].start).toBe(it.joint);
    expect(it.normal).toBe(it.view.planes[3].normal);
    expect(it.numbers).toBe(it.matrix.elements);
  },
});

class Ball extends Node3D {
  bounds = new Sphere(this.position, 2);
  center: Vector3 | null = this.position;
}

inEveryWay("a part can be a node's position that a field holds too", () => ({ Subject: Ball }), {
  play: (it) => (it.bounds.radius = 3),
  spoil: (it) => (it.bounds = new Sphere()),
  check(it) {
    expect(it.bounds.center).toBe(it.position);
    expect(it.bounds.radius).toBe(3);
  },
});

class Arm extends Node3D {
  bounds = new Sphere(this.position, 2);
  senses = [this.bounds, new Ray(this.position)];
  bones: Line3[] = [];
}

inEveryWay('a part that only math values hold stays one object', () => ({ Subject: Arm }), {
  play(it) {
    const elbow = new Vector3(1, 2, 3);
    it.bones = [new Line3(new Vector3(), elbow), new Line3(elbow, new Vector3()), new Line3(elbow)];
    it.position.x = 3;
  },
  spoil: (it) => (it.bones[0].end = new Vector3()),
  check({ bones, bounds, senses, position }) {
    expect(bounds.center).toBe(position);
    expect(senses[1].origin).toBe(position);
    expect([...new Set([bones[0].end, bones[1].start, bones[2].start])]).toEqual([new Vector3(1, 2, 3)]);
  },
});

test.each([false, true])('parts join a level and the world (restart: %s)', (restarts) => {
  class Turret extends Node3D {
    aim: Ray | null = null;
    override _ready() {}
  }
  const children = [{ name: 'Turret', type: Turret, ...SAVED }];
  const start = () =>
    launch(projectWith({ Turret }, { farm: { name: 'Farm', children }, town: { name: 'Town' } }));
  let game = start();
  const hero = spawn(game.root, new Turret(), 'Hero');
  game.enter('farm');
  game.at('Farm/Turret').aim = new Ray(hero.position);
  hero.aim = new Ray(game.at('Farm/Turret').position);
  game.enter('town');
  hero.position.x = 7;
  const bytes = game.save();
  if (restarts) (game = start()).load(bytes);
  game.enter('farm');
  expect(game.at('Hero').position.x).toBe(7);
  expect(game.at('Farm/Turret').aim.origin).toBe(game.at('Hero').position);
  expect(game.at('Hero').aim.origin).toBe(game.at('Farm/Turret').position);
});

test.each(FRONTS)('two lines of an entry keep their joint, with %s', (_, makeSaves) => {
  const joined = (joint = new Vector3()) => [new Line3(new Vector3(), joint), new Line3(joint)];
  const state = { placed: joined(), spawned: [] as Line3[] };
  const saves = makeSaves({ plugins: [threeObjects] });
  saves.track('state', state);
  state.spawned = joined();
  state.placed[0].end.x = state.spawned[0].end.x = 4;
  const bytes = saves.saveInMemory();
  state.placed[0].end.x = 9;
  saves.loadFromMemory(bytes);
  for (const [a, b] of [state.placed, state.spawned]) expect([a.end === b.start, a.end.x]).toEqual([true, 4]);
});

test.each(FRONTS)('the parts of math values in entries stay joined, with %s', (_, makeSaves) => {
  function game() {
    class Tank extends Group {
      bounds = new Sphere(this.position, 2);
    }
    const state = { scene: new Scene(), box: new Box3(), corner: new Vector3(), tanks: [] as Tank[] };
    const saves = makeSaves({ plugins: [threeObjects], classes: { Tank } });
    saves.track('state', state);
    return { saves, state, Tank, min: state.box.min };
  }
  const [a, b] = [game(), game()];
  a.state.corner = a.state.box.min.set(1, 2, 3);
  a.state.tanks.push(new a.Tank().translateX(4));
  const bytes = a.saves.saveInMemory();
  for (const { saves, state, min } of [a, b]) {
    saves.loadFromMemory(bytes);
    expect([state.corner === min, state.box.min === min, min.y]).toEqual([true, true, 2]);
    expect(state.tanks[0].bounds.center).toBe(state.tanks[0].position);
    expect(state.tanks[0].position.x).toBe(4);
  }
});

test("a Matrix2 that was loaded before savekit had seen three's is an instance of that from then on", () => {
  const loaded = new LookAlike();
  expect(mathTypeOf(new Matrix2())).toBe(mathTypeOf(loaded));
  expect(loaded).toBeInstanceOf(Matrix2);
});

class OwnMatrix2 {
  static {
    Object.assign(this.prototype, { isMatrix2: true });
  }
  elements = [1, 0, 0, 1];
  identity() {}
  fromArray() {}
  set() {}
  clone() {}
}
class FourNumbers {
  a = 1;
  get isMatrix2() {
    return true;
  }
}

test.each([OwnMatrix2, FourNumbers])(
  'a class that only looks like Matrix2 is not taken for it: %o',
  (type) => {
    expect(failureOf(holding(new type(), jsonFormat()).save).message).toContain('is not registered');
    const loaded = roundTrip(
      [new type(), new Matrix2(1, 2, 3, 4)],
      jsonFormat(),
      valueProject({ Own: type }),
    );
    expect(loaded).toStrictEqual([new type(), new Matrix2(1, 2, 3, 4)]);
  },
);

test("a registered class is the game's own, however much it is like one of three's", () => {
  const Copy = runInThisContext(`(${String(Vector2)})`);
  const [loaded] = roundTrip([new Copy(1, 2)], jsonFormat(), valueProject({ Copy }));
  expect([loaded.constructor === Copy, loaded.y]).toEqual([true, 2]);
});
