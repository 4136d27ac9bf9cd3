import { Node, Node3D } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { named, namesOf, newTree } from './support.ts';

describe('names', () => {
  test.each([
    ['A', 'A2', 'A3'],
    ['A2', 'A3', 'A4'],
    ['A0', 'A1', 'A2'],
    ['A09', 'A10', 'A11'],
    ['A008', 'A009', 'A010'],
    ['A98', 'A99', 'A100'],
    ['7', '8', '9'],
    ['A999999999999999', 'A1000000000000000', 'A1000000000000001'],
  ])('siblings named %s become %s and %s', (first, second, third) => {
    const parent = named('p', named(first), named(first), named(first));
    expect(namesOf(parent.getChildren())).toEqual([first, second, third]);
  });

  test('an unnamed node starts from its class name', () => {
    const { root } = newTree();
    const added = [new Node(), new Node3D(), new Node3D()].map((node) => root.addChild(node));
    expect(namesOf(added)).toEqual(['Node', 'Node3D', 'Node3D2']);
  });

  test('the registered name replaces a minified one, also in a branch built outside the tree', () => {
    class t extends Node {}
    const tree = newTree();
    tree.project.register(t, 'Coin');
    const branch = tree.root.addChild(named('p', new t(), new t()));
    branch.addChild(new t());
    expect(namesOf(branch.getChildren())).toEqual(['Coin', 'Coin2', 'Coin3']);
  });

  test("renaming to a sibling's name gives the numbered form", () => {
    const node = named('B');
    named('p', named('A'), node);
    node.name = 'A';
    expect(node.name).toBe('A2');
    node.name = 'A';
    expect(node.name).toBe('A2');
  });

  test.each([3, 8, 9, 10, 40])('a renamed node gives up its old name among %i siblings', (count) => {
    const parent = named('p', ...Array.from({ length: count }, (_, i) => named(`n${i}`)));
    const first = parent.getChildren()[0];
    first.name = 'new';
    expect(parent.getNodeOrNull('n0')).toBeNull();
    expect(parent.getNode('new')).toBe(first);
  });

  test('the lowest free number is used again', () => {
    const parent = named('p', ...Array.from({ length: 3000 }, () => named('A')));
    for (const name of ['A2500', 'A7', 'A1056']) parent.getNode(name).free();
    const added = Array.from({ length: 4 }, () => parent.addChild(named('A')));
    expect(namesOf(added)).toEqual(['A7', 'A1056', 'A2500', 'A3001']);
  });

  test('forbidden characters become underscores', () => {
    expect(named('a.b:c@d/e"f%g h').name).toBe('a_b_c_d_e_f_g h');
  });
});

describe('paths', () => {
  test("a name that is also an object's property is an ordinary name", () => {
    const parent = named('p', named('__proto__'));
    expect(parent.getNode('__proto__').name).toBe('__proto__');
    expect(parent.getNodeOrNull('constructor')).toBeNull();
  });

  test.each(['', '/', '/other/a', 'A', '..', 'missing/../a'])('"%s" leads nowhere from the root', (path) => {
    const { root } = newTree();
    root.addChild(named('a'));
    expect(root.getNodeOrNull(path)).toBeNull();
  });
});
