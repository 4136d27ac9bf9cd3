import { Node, Node3D } from 'savekit/engine';
import { threeObjects } from 'savekit/three';
import { Box3, Frustum, Group, Line3, Matrix2, Matrix4, Scene, Sphere, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { mathTypeOf } from '../../savekit/model/math-types.ts';
import { Matrix2 as LookAlike } from '../../savekit/model/matrix-2.ts';
import { FRONTS } from '../state/support.ts';
import { spyOnWarnings } from './support.ts';
import { inEveryWay, startWith } from './ways.ts';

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

test("a node's position that only a math value holds is saved as a copy, with one warning", () => {
  const warn = spyOnWarnings();
  const game = startWith(() => ({ Subject: Ball }));
  game.subject().center = null;
  game.subject().position.x = 3;
  game.load(game.save());
  expect(game.subject().bounds.center.x).toBe(3);
  expect(warn.mock.calls).toEqual([
    [expect.stringContaining('Subject.position is a part of a saved Sphere')],
  ]);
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
