import { Node, Node2D, Node3D } from 'savekit/engine';
import { Euler, Object3D, Vector2, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { newTree } from './support.ts';

const near = (numbers: number[]) => numbers.map((number) => expect.closeTo(number, 9));

function place<T extends Pick<Object3D, 'position' | 'rotation' | 'scale'>>(target: T, n: number) {
  target.position.set(n, 2, -n);
  target.rotation.set(0.1 * n, 0.5, -0.3);
  target.scale.setScalar(n);
  return target;
}

describe('Node3D', () => {
  test('assigning a part copies the value in', () => {
    const node = new Node3D();
    const { position } = node;
    const value = new Vector3(1, 2, 3);
    node.position = node.scale = value;
    value.x = 9;
    expect(node.position).toBe(position);
    expect([...position, ...node.scale, ...new Node3D().position]).toEqual([1, 2, 3, 1, 2, 3, 0, 0, 0]);
  });

  test('rotation and quaternion stay in step', () => {
    const node = new Node3D();
    node.quaternion.setFromAxisAngle(new Vector3(1, 0, 0), 0.5);
    expect(node.rotation.x).toBeCloseTo(0.5);
    node.rotation = new Euler(0, Math.PI, 0);
    expect(node.quaternion.toArray()).toEqual(near([0, 1, 0, 0]));
    node.quaternion.identity();
    expect(node.rotation.y).toBeCloseTo(0);
  });

  test("the global transform is the same as an Object3D's", () => {
    const node = place(new Node3D(), 2).addChild(place(new Node3D(), 3));
    const object = place(new Object3D(), 3);
    place(new Object3D(), 2).add(object).updateMatrixWorld();
    expect(node.globalTransform.elements).toEqual(near(object.matrixWorld.elements));
  });

  test('a plain node between two spatial ones ends the chain', () => {
    const node = place(new Node3D(), 2).addChild(new Node()).addChild(place(new Node3D(), 3));
    expect([...node.globalPosition]).toEqual([3, 2, -3]);
  });

  test('the global position and transform can be assigned', () => {
    const node = place(new Node3D(), 2).addChild(new Node3D());
    node.globalPosition = new Vector3(4, 5, 6);
    expect([...node.globalPosition]).toEqual(near([4, 5, 6]));
    const wanted = place(new Node3D(), 5).globalTransform;
    node.globalTransform = wanted;
    expect(node.globalTransform.elements).toEqual(near(wanted.elements));
  });

  test('reparent keeps the global transform, already in _enterTree, unless told not to', () => {
    const { root } = newTree();
    const [from, to] = [2, 3].map((n) => root.addChild(place(new Node3D(), n)));
    const node = from.addChild(place(new Node3D(), 4));
    const before = node.globalTransform.elements;
    let seen;
    node._enterTree = () => void (seen = node.globalTransform.elements);
    node.reparent(to);
    expect(seen).toEqual(near(before));
    const local = [...node.position];
    node.reparent(from, false);
    expect([...node.position]).toEqual(local);
  });

  test('reparent keeps a scale of 0', () => {
    const node = place(new Node3D(), 2).addChild(new Node3D());
    node.scale.setScalar(0);
    node.reparent(new Node3D());
    expect([...node.position, ...node.scale, ...node.quaternion]).toEqual([2, 2, -2, 0, 0, 0, 0, 0, 0, 1]);
  });
});

describe('Node2D', () => {
  const turned = () =>
    Object.assign(new Node2D(), {
      position: new Vector2(10, 0),
      rotation: Math.PI / 2,
      scale: new Vector2(2, 2),
    });

  test('a child is scaled, turned and then moved by its parent', () => {
    const node = turned().addChild(new Node2D());
    node.position.x = 1;
    expect([...node.globalPosition]).toEqual(near([10, 2]));
    node.globalPosition = new Vector2(6, 0);
    expect([...node.position]).toEqual(near([0, 2]));
  });

  test('reparent keeps the global transform, a mirrored one too', () => {
    const node = turned().addChild(turned());
    node.scale.x = -3;
    const before = node.globalTransform.elements;
    node.reparent(new Node2D());
    expect(node.globalTransform.elements).toEqual(near(before));
  });
});

test.each(Object.entries({ Node2D, Node3D }))(
  'under a scale of 0, %s keeps its local place and refuses a global one',
  (_, Type) => {
    const flat = new Type();
    flat.scale.x = 0;
    const node: any = new Type().addChild(new Type());
    node.position.x = 5;
    node.reparent(flat);
    expect(() => (node.globalPosition = flat.position)).toThrow('under a parent whose scale is 0');
    expect(node.position.x).toBe(5);
  },
);
