import { binaryFormat, instantiateBranch, jsonFormat, saveBranch } from 'savekit';
import { Node, Project } from 'savekit/engine';
import { adopt, adoptedNodeOf, defineFactory } from 'savekit/three';
import { BatchedMesh, BoxGeometry, InstancedMesh, Matrix4, Mesh, Vector3 } from 'three';
import { describe, expect, test, vi } from 'vitest';
import { start, textOf, watchDisposal } from './support.ts';

/** A game that builds its own scene, and knows nothing of nodes. */
function game(names = ['hero', 'sword'], format = jsonFormat()) {
  const { project, tree, scene, saves } = start(new Project('adopt'));
  saves.format = format;
  const add = (name = '') => {
    const mesh = Object.assign(new Mesh(new BoxGeometry()), { name });
    scene.add(mesh);
    return mesh;
  };
  const enemy = defineFactory(project, 'res://enemy', () => add('enemy'));
  const [hero, sword] = names.map((name) => adopt(tree, add(name), { never: ['body'] }).object!);
  const spawn = () => adopt(tree, enemy.create(), { factory: enemy }).object!;
  const save = () => saves.saveSceneTreeInMemory();
  const load = (bytes) => saves.loadSceneTreeFromMemory(bytes);
  return { project, tree, scene, saves, add, hero, sword, enemy, spawn, save, load };
}

describe.each([
  ['JSON', jsonFormat],
  ['binary', binaryFormat],
])('in %s', (_, format) => {
  test('transform, visibility, userData and parent come back after a restart', () => {
    const first = game(undefined, format());
    first.hero.position.set(1, 2, 3);
    first.hero.rotation.y = 5;
    first.sword.quaternion.set(0.1, 0.2, 0.3, 0.4).normalize();
    first.sword.scale.x = 2;
    first.sword.visible = false;
    first.hero.userData = { hp: 3, goal: new Vector3(1, 1, 1), body: new WeakMap() };
    first.hero.add(first.sword);

    const { hero, sword, load } = game(['hero', 'sword'], format());
    const userData = Object.assign(hero.userData, { poisoned: true, body: 'mine' });
    load(first.save());
    expect([hero.position.z, hero.rotation.y, sword.scale.x, sword.visible]).toEqual([3, 5, 2, false]);
    expect(sword.quaternion.toArray()).toEqual(first.sword.quaternion.toArray());
    expect(sword.parent).toBe(hero);
    expect(userData).toEqual({ hp: 3, goal: new Vector3(1, 1, 1), body: 'mine' });
  });

  test('a factory makes spawned objects again, and those that a load drops are disposed', () => {
    const first = game(undefined, format());
    const empty = first.save();
    const [one, two] = [first.spawn(), first.spawn()];
    one.position.x = 7;
    two.add(first.sword);
    const bytes = first.save();

    const second = game(undefined, format());
    second.load(bytes);
    second.load(bytes);
    const enemies = second.scene.getObjectsByProperty('name', 'enemy');
    expect(enemies.map(({ position }) => position.x)).toEqual([7, 0]);
    expect(second.sword.parent).toBe(enemies[1]);

    const disposed = watchDisposal(one.geometry, two.geometry, first.sword.geometry);
    first.load(empty);
    expect(new Set(disposed)).toEqual(new Set([one.geometry, two.geometry]));
    expect(new Set(first.scene.children)).toEqual(new Set([first.hero, first.sword]));
  });
});

test.each([
  ['taken out of the scene', (object) => object.removeFromParent()],
  ['freed', (object) => adoptedNodeOf(object)!.free()],
])('an object that was %s is gone after a restart, and back with an older save', (_, destroy) => {
  const first = game();
  const whole = first.save();
  destroy(first.sword);
  const second = game();
  second.load(first.save());
  expect(second.scene.children).toEqual([second.hero]);
  for (const each of [first, second]) {
    each.load(whole);
    expect(each.sword.parent).toBe(each.scene);
  }
});

test('a parent that is not adopted is found by its name, in the scene or in an adopted object', () => {
  const [first, second] = [game(), game()].map((each) => {
    const hand = each.add('hand');
    each.hero.add(hand);
    const shelf = each.add('shelf');
    const vase = adopt(each.tree, shelf.add(each.add('vase')).children[0]).object!;
    return { ...each, hand, shelf, vase };
  });
  const atStart = first.save();
  first.hand.add(first.sword);
  first.shelf.add(first.hero);
  first.scene.add(first.vase);
  second.load(first.save());
  expect(second.sword.parent).toBe(second.hand);
  expect(second.hero.parent).toBe(second.shelf);
  expect(second.vase.parent).toBe(second.scene);
  first.load(atStart);
  expect(first.sword.parent).toBe(first.scene);
  expect(first.vase.parent).toBe(first.shelf);

  first.add().add(first.sword);
  expect(first.save).toThrow('could not find the parent of the object "sword"');
});

test('what a freed object held stays out of the scene', () => {
  const { hero, sword, scene, save, load } = game();
  adoptedNodeOf(hero.add(sword))!.free();
  load(save());
  expect(scene.children).toEqual([]);
});

test('newGame puts the objects back as they were adopted', () => {
  const { tree, saves, hero, sword, scene, spawn } = game();
  tree.step(0);
  hero.add(sword).position.x = 4;
  spawn();
  saves.newGame();
  expect(hero.position.x).toBe(0);
  expect(scene.children).toEqual([hero, sword]);
});

test('state waits, through later saves, for a model that arrives after the load', () => {
  const first = game();
  first.hero.add(first.sword).position.x = 4;
  const early = game([]);
  early.load(first.save());
  const late = game([]);
  late.load(early.save());
  const sword = adopt(late.tree, late.add('sword')).object!;
  const hero = adopt(late.tree, late.add('hero')).object!;
  expect(hero.position.x).toBe(4);
  expect(sword.parent).toBe(hero);
  expect(late.tree.root.getChildCount()).toBe(2);
});

test('objects that a level adopts leave with it, and are remembered', () => {
  const { project, tree, scene, add } = game([]);
  class Room extends Node {
    _ready() {
      adopt(this, add('chair'));
    }
  }
  project.register(Room, 'Room');
  project.defineScene('res://room', { type: Room });
  project.defineScene('res://street', {});
  const go = (path) => {
    tree.changeScene(path);
    tree.step(0);
  };
  go('res://room');
  scene.children[0].position.x = 2;
  go('res://street');
  expect(scene.children).toEqual([]);
  go('res://room');
  expect(scene.children.map(({ position }) => position.x)).toEqual([2]);
});

test('a matrix that the game sets by hand comes back', () => {
  const { hero, save, load } = game();
  hero.matrixAutoUpdate = false;
  const sheared = hero.matrix.makeShear(1, 0, 0, 0, 0, 0).clone();
  const bytes = save();
  hero.matrix.identity();
  load(bytes);
  expect(hero.matrix).toEqual(sheared);
});

test('mistakes are named', () => {
  const { tree, hero, add, save, load } = game();
  expect(() => adopt(tree, add())).toThrow('needs a name');
  expect(() => adopt(tree, add('hero'))).toThrow('Another object is adopted as "hero"');
  expect(() => adopt(tree, hero)).toThrow('already adopted');
  const edited = new TextEncoder().encode(textOf(save()).replace('"visible":true', '"visible":"yes"'));
  hero.userData.onHit = () => {};
  expect(save).toThrow(/\/root\/hero.*userData\.onHit/);
  expect(() => load(edited)).toThrow('/root/hero: the saved visible');
});

test('a spawned object that was put in a hand before it was adopted comes back in that hand', () => {
  const [first, second] = [game(), game()];
  const [hand, otherHand] = [first, second].map(({ hero, add }) => hero.add(add('hand')).children[0]);
  const held = first.enemy.create();
  hand.add(held);
  adopt(first.tree, held, { factory: first.enemy });
  second.load(first.save());
  expect(second.scene.getObjectByName('enemy').parent).toBe(otherHand);
});

test('never is refused beside a factory that lacks it, as a load would forget it', () => {
  const { tree, enemy } = game();
  expect(() => adopt(tree, enemy.create(), { factory: enemy, never: ['body'] })).toThrow(/defineFactory/);
});

test('batched and instanced meshes from a factory still work after their node has moved', () => {
  const { project, tree, scene } = game();
  const batch = new BatchedMesh(1, 24, 36);
  const place = new Matrix4().makeTranslation(1, 2, 3);
  batch.setMatrixAt(batch.addInstance(batch.addGeometry(new BoxGeometry())), place);
  const crowd = new InstancedMesh(new BoxGeometry(), undefined, 1);
  const pose = Object.assign(new Mesh(), { morphTargetInfluences: [0.5] });
  crowd.setMorphAt(0, pose);
  const { morphTexture } = crowd;
  const nodes = [batch, crowd].map((object) => {
    scene.add(object);
    return adopt(tree, object, { factory: defineFactory(project, `res://${object.id}`, () => object) });
  });
  for (const node of nodes) node.reparent(tree.root.addChild(new Node()));
  expect(batch.getMatrixAt(0, new Matrix4())).toEqual(place);
  expect(crowd.morphTexture).toBe(morphTexture);
  const disposed = watchDisposal(morphTexture);
  for (const node of nodes) node.free();
  expect(disposed).toEqual([morphTexture]);
});

test('a save does not walk the scene for each named parent, and a later namesake is still refused', () => {
  const { add, spawn, save, scene } = game([]);
  const hooks = Array.from({ length: 100 }, (_, i) => add(`Hook ${i}`).add(spawn()));
  const walks = [vi.spyOn(scene, 'traverse'), vi.spyOn(scene, 'getObjectByName')];
  save();
  expect(walks.flatMap(({ mock }) => mock.calls).length).toBeLessThan(3);
  hooks[0].add(add('Hook 99'));
  expect(save).toThrow(/could not find the parent/);
});

test('what a factory adopts by itself is not doubled by a load', () => {
  function armed() {
    const each = game([]);
    const gun = defineFactory(each.project, 'res://gun', () => each.add('gun'));
    const guard = defineFactory(each.project, 'res://guard', () => {
      const body = adopt(each.tree, each.add('guard'), { factory: guard }).object!;
      return body.add(adopt(each.tree, gun.create(), { factory: gun }).object!);
    });
    return { ...each, guard };
  }
  const [first, second] = [armed(), armed()];
  first.guard.create().position.x = 2;
  second.load(first.save());
  expect(second.tree.root.getChildCount()).toBe(2);
  expect(second.scene.children).toMatchObject([{ position: { x: 2 }, children: [{ name: 'gun' }] }]);
  const [body] = second.scene.children as Mesh[];
  const disposed = watchDisposal(body.geometry);
  adoptedNodeOf(body)!.free();
  expect(disposed).toHaveLength(1);
});

test.each([
  ['gives nothing', () => undefined, 'the factory "res://bat" must return the Object3D'],
  ['leaves its object outside the scene', () => new Mesh(), 'The factory "res://bat" must add it'],
])('a factory that %s is named', (_, create, message) => {
  const [first, second] = [game(), game()];
  const [factory] = [first, second].map(({ project }) => defineFactory(project, 'res://bat', create));
  adopt(first.tree, first.add(), { factory });
  expect(() => second.load(first.save())).toThrow(message);
});

test('a wrong owner or factory is refused at once, and not by a later load', () => {
  const { tree, saves, add } = game();
  expect(() => adopt(saves, add('lamp'))).toThrow('needs a tree or a node');
  expect(() => adopt(tree, add(), { factory: 'res://enemy' })).toThrow('what defineFactory returns');
});

describe('an object that is outside the scene when it is adopted', () => {
  function withKey(names?) {
    const each = game(names);
    return { ...each, key: adopt(each.tree, new Mesh(), { name: 'key' }).object! };
  }

  test.each([
    ['the scene', ({ scene }) => scene],
    ['a named group', ({ add }) => add('shelf')],
    ['a part of an adopted object', ({ hero, add }) => hero.add(add('hand')).children[0]],
  ])('comes back in %s, where play has put it', (_, holderIn) => {
    const [first, second] = [withKey(), withKey()];
    const [holder, otherHolder] = [first, second].map(holderIn);
    holder.add(first.key);
    second.load(first.save());
    expect(second.key.parent?.id).toBe(otherHolder.id);
  });

  test('fails the load if nothing leads to the scene', () => {
    const first = withKey([]);
    first.scene.add(first.key);
    expect(() => withKey([]).load(first.save())).toThrow(/\/root\/key: .*before you adopt it/);
  });
});

test('a lasting object that a level adopts is in the scene whenever the level starts afresh', () => {
  const { project, tree, saves, scene, add } = game([]);
  const door = add('door');
  class Room extends Node {
    _ready() {
      adopt(this, door);
    }
  }
  project.register(Room, 'Room');
  project.defineScene('res://room', { type: Room });
  saves.newGame('res://room');
  saves.newGame('res://room');
  expect(scene.children).toHaveLength(1);
  tree.reloadCurrentScene();
  tree.step(0);
  expect(scene.children).toHaveLength(1);
});

test('a copy of a branch leaves a named object with the original', () => {
  const { tree, saves, scene, add } = game([]);
  const plot = tree.root.addChild(new Node());
  const node = adopt(plot, add('well'));
  instantiateBranch(saves, saveBranch(saves, plot), tree.root).node.free();
  expect(scene.children).toHaveLength(1);
  expect(adoptedNodeOf(scene.children[0])).toBe(node);
});

test('a part is not mistaken for its namesake in another adopted object', () => {
  const { tree, hero, sword, add, save, load } = game();
  const horse = adopt(tree, add('horse')).object!;
  const [saddle, hip] = horse.add(add('saddle'), add('hip')).children;
  saddle.add(hero.add(add('hip')));
  hip.add(sword);
  const bytes = save();
  sword.removeFromParent();
  load(bytes);
  expect(sword.parent?.id).toBe(hip.id);
});

test('an object whose first parent was outside the scene can still go to a named group in it', () => {
  const { tree, add, save, load } = game();
  const key = adopt(tree, new Mesh(), { name: 'key' }).object!;
  new Mesh().add(key);
  const shelf = add('shelf').add(key);
  const bytes = save();
  key.removeFromParent();
  load(bytes);
  expect(key.parent?.id).toBe(shelf.id);
});

describe.each(['a new', 'the same'])('a level that adopts %s object at each start', (kind) => {
  function riverGame() {
    const each = game(['hero']);
    const build = () => each.add('raft').add(each.add('deck'));
    const lasting = kind === 'the same' && build();
    const rafts: Mesh[] = [];
    class River extends Node {
      _ready() {
        rafts.unshift(lasting || build());
        adopt(this, rafts[0]);
      }
    }
    each.project.register(River, 'River');
    each.project.defineScene('res://river', { type: River });
    each.project.defineScene('res://street', {});
    each.saves.newGame('res://river');
    const go = (path) => [each.tree.changeScene(path), each.tree.step(0)];
    return { ...each, rafts, go };
  }

  /** The hero's place on the raft keeps the raft's node waiting while the level is away. */
  function leaveOnRaft() {
    const each = riverGame();
    each.rafts[0].translateX(2).children[0].add(each.hero);
    const bytes = each.save();
    each.go('res://street');
    return { ...each, bytes };
  }

  test.each([
    ['a return', ({ go }) => go('res://river')],
    ['a load', ({ load, bytes }) => load(bytes)],
  ])('gets it back with its rider in %s, though its node has waited', (_, comeBack) => {
    const each = leaveOnRaft();
    comeBack(each);
    const { scene, rafts, hero, tree, add } = each;
    expect(scene.children.map(({ id, position }) => [id, position.x])).toEqual([[rafts[0].id, 2]]);
    expect(hero.parent?.id).toBe(rafts[0].children[0].id);
    expect(() => adopt(tree, add('raft'))).toThrow('Another object is adopted');
  });

  test('keeps its rider through a restart in another level', () => {
    const first = leaveOnRaft();
    const { scene, hero, rafts, load, go } = riverGame();
    go('res://street');
    load(first.save());
    expect(scene.getObjectByName('hero')).toBeUndefined();
    go('res://river');
    expect(hero.parent?.id).toBe(rafts[0].children[0].id);
  });
});

test('a name stays taken when its node has only moved', () => {
  const { tree, hero, add } = game();
  adoptedNodeOf(hero)!.reparent(tree.root.addChild(new Node()));
  expect(() => adopt(tree, add('hero'))).toThrow('Another object is adopted');
});

test('no object is its own ancestor at any moment of a load that swaps a parent and its child', () => {
  const { hero, sword, scene, save, load } = game();
  hero.add(sword);
  const bytes = save();
  scene.add(sword.add(hero.remove(sword)));
  // Before the move, as a listener that walks up such a ring would never end.
  vi.spyOn(hero, 'add').mockImplementation((child) => {
    expect(hero.parent?.id).not.toBe(child.id);
    return Mesh.prototype.add.call(hero, child);
  });
  load(bytes);
  expect([sword.parent?.id, hero.parent?.id]).toEqual([hero.id, scene.id]);
});

test('a node that returns does not make a ring of its object and the parent that this had', () => {
  const { tree, hero, sword } = game();
  const node = adoptedNodeOf(sword)!;
  hero.add(sword);
  tree.root.removeChild(node);
  sword.add(hero);
  tree.root.addChild(node);
  expect([sword.parent?.id, hero.parent?.id]).toEqual([hero.id, undefined]);
});
