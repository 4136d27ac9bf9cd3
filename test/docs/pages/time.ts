import { SaveManager } from 'savekit';
import { callable, type DelayedCall, Node, Node3D, SceneTree, Signal, Timer } from 'savekit/engine';
import { audit } from 'savekit/testing';
import { MeshBasicMaterial, Vector3 } from 'three';
import { expect, onTestFinished, test, vi } from 'vitest';
import { example } from '../example.ts';
import { addSaveable, newTree, restarted } from '../game.ts';

class Hero extends Node3D {
  gold = 0;
  isLocked = false;
  items: string[] = [];
  pay(amount: number) {
    this.gold += amount;
  }
  setLocked(isLocked: boolean) {
    this.isLocked = isLocked;
  }
}

class Door extends Node3D {
  isOpen = false;
  glow = 0;
  toggle() {
    this.isOpen = !this.isOpen;
  }
  setGlow(glow: number) {
    this.glow = glow;
  }
}

class Lever extends Node {
  pulled = new Signal();
}

/** A game in play, with a saved node of each class. */
function gameOf(classes: Record<string, new () => Node> = {}) {
  const { project, tree } = newTree();
  const saves = new SaveManager(tree);
  for (const [name, type] of Object.entries({ Hero, Door, Lever, ...classes })) {
    project.register(type, name);
    const node = new type();
    node.addToGroup('saveable');
    tree.root.addChild(node);
  }
  tree.step(0);
  const [hero, door, lever] = tree.root.getChildren() as [Hero, Door, Lever];
  return { project, tree, saves, hero, door, lever };
}

const at = (tree: SceneTree, name: string): any => tree.root.getNode(name);

function warnings() {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  return warn.mock.calls;
}

test('the cutscene goes on through two restarts, and ends with a load from before it', async () => {
  const { Mayor } = await example('A cutscene');
  const { tree, saves, hero } = gameOf({ Mayor });
  const before = saves.saveSceneTreeInMemory();
  at(tree, 'Mayor').meet(hero);
  tree.step(1);
  const walking = new SceneTree(tree.project);
  new SaveManager(walking).loadSceneTreeFromMemory(saves.saveSceneTreeInMemory());
  walking.step(1.5);
  const asked = restarted(walking);
  expect([at(asked, 'Mayor').question, at(asked, 'Hero').isLocked]).toEqual(['Amulet or sword?', true]);
  at(asked, 'Mayor').choose('sword');
  for (const seconds of [1, 1]) asked.step(seconds);
  expect(at(asked, 'Hero')).toMatchObject({ items: ['sword'], isLocked: false });

  saves.loadSceneTreeFromMemory(before);
  tree.step(5);
  expect([at(tree, 'Mayor').question, hero.isLocked]).toEqual(['', false]);
});

test('the async cutscene plays, but a restart leaves the hero locked, and audit says so', async () => {
  class Mayor extends Node3D {
    answered = new Signal();
    ask(_question: string) {}
    reward(hero: Hero) {
      hero.items.push('amulet');
    }
  }
  warnings();
  const { meet } = await example('The same with async, which cannot be saved');
  const { tree, saves, hero } = gameOf({ Mayor });
  const scene = meet(at(tree, 'Mayor'), hero);
  tree.step(3);
  await new Promise(setImmediate);
  expect(audit(saves).map(({ path }) => path)).toContain('/root/Mayor.answered');
  const next = restarted(tree);
  for (const each of [tree, next]) at(each, 'Mayor').answered.emit();
  await scene;
  expect([hero.isLocked, at(next, 'Hero').isLocked]).toEqual([false, true]);
});

test('a callable passes its bound arguments, and then the others', async () => {
  const { hero } = gameOf();
  await example('Callables');
  expect(hero.gold).toBe(105);
});

test('a wire is in a save until it is cut', async () => {
  const { tree, door, lever } = gameOf();
  let wired: SceneTree | undefined;
  const look = vi.spyOn(lever.pulled, 'getCallables').mockImplementationOnce(() => {
    wired = restarted(tree);
    return Signal.prototype.getCallables.call(lever.pulled);
  });
  await example('Saved connections');
  expect(look.mock.results[0]!.value).toMatchObject([{ method: 'toggle' }]);
  const opens = (each: SceneTree) => (at(each, 'Lever').pulled.emit(), at(each, 'Door').isOpen);
  expect([wired!, restarted(tree)].map(opens)).toEqual([true, false]);
});

test('a fuse burns on after a restart, and can be cancelled there', async () => {
  const { Bomb } = await example('Delayed calls and timers');
  const { tree } = gameOf({ Bomb });
  at(tree, 'Bomb').light();
  tree.step(2);
  const trees = [restarted(tree), restarted(tree)];
  const bombs = trees.map((each) => at(each, 'Bomb'));
  expect(bombs[0].fuse.timeLeft).toBe(1);
  bombs[1].defuse();
  for (const each of trees) each.step(1.5);
  expect(bombs.map((bomb) => bomb.isFreed())).toEqual([true, false]);
});

test('an untagged timer pays after a restart', async () => {
  const { tree, hero } = gameOf();
  await example('Delayed calls and timers', 2);
  tree.step(50);
  const next = restarted(tree);
  next.step(11);
  expect(at(next, 'Hero').gold).toBe(10);
});

test('the tween runs twice, with a restart between', async () => {
  const { tree, door } = gameOf();
  await example('Tweens');
  tree.step(1.5);
  const next = restarted(tree);
  next.step(1.5);
  expect(at(next, 'Door')).toMatchObject({ position: { y: 6 }, scale: { y: 0.5 }, glow: 1, isOpen: true });
});

test('a torch burns on from where it was', async () => {
  const { Torch } = await example('Start-up code needs no guard');
  const { tree } = gameOf({ Torch });
  tree.step(45);
  const next = restarted(tree);
  next.step(7.5);
  expect(at(next, 'Torch').fuel).toBeCloseTo(0.125);
});

test('a plain function runs, warns and is not saved, and an unsaved node may tween anything', async () => {
  const warned = warnings();
  const { tree, hero } = gameOf();
  const [hud, material] = [tree.root.addChild(new Node()), new MeshBasicMaterial()];
  await example('Plain functions in play');
  await example('Plain functions in play', 2);
  const next = restarted(tree);
  for (const each of [tree, next]) each.step(2);
  expect([hero.gold, at(next, 'Hero').gold, material.opacity]).toEqual([100, 0, 0]);
  expect(warned.flat()).toEqual([
    "savekit: A delayed call of /root/Hero cannot be saved. It calls a plain function. Pass callable(node, 'method') in its place.",
  ]);
});

test('a crop is seen to be ripe from afar, and is ripe on the return', async () => {
  const { Crop } = await example('While a level is left');
  const { project, tree, saves } = gameOf();
  project.register(Crop, 'Crop');
  const crop = (name: string, growth: number) => ({
    name,
    type: Crop,
    groups: ['saveable'],
    props: { growth },
  });
  project.defineScene('res://farm', { children: [crop('Early', 30), crop('Late', 0)] });
  project.defineScene('res://town', {});
  function spend(scene: string, seconds: number) {
    tree.changeScene(scene);
    for (const delta of [0, seconds]) tree.step(delta);
  }
  spend('res://farm', 10);
  spend('res://town', 25);
  const { ripe } = await example('While a level is left', 2);
  expect(ripe.map(({ path }) => path)).toEqual(['res://farm/Early']);
  spend('res://farm', 0);
  expect(tree.currentScene!.getChildren<any>().map(({ growth }) => growth)).toEqual([65, 35]);
});

test('an edit cannot call a method that is not listed', async () => {
  const calls: string[] = [];
  class Shop extends Node {
    open = () => calls.push('open');
    close = () => calls.push('close');
    giveEverything = () => calls.push('giveEverything');
  }
  const { project, tree, saves } = gameOf();
  await example('What a save can call');
  const shop = addSaveable(tree.root, new Shop());
  for (const method of ['open', 'close'] as const) shop.callLater(1, callable(shop, method));
  const text = new TextDecoder().decode(saves.saveSceneTreeInMemory()).replace('"close"', '"giveEverything"');
  expect(saves.loadSceneTreeFromMemory(new TextEncoder().encode(text)).leftOver).toHaveLength(1);
  tree.step(2);
  expect(calls).toEqual(['open']);
});

test('a wire follows the new names of its signal and its method', async () => {
  class OldGate extends Node {
    opened = new Signal();
    toggle() {}
  }
  class Gate extends Node {
    swung = new Signal();
    swings = 0;
    swing() {
      this.swings++;
    }
  }
  const old = gameOf({ Gate: OldGate });
  const gate: OldGate = at(old.tree, 'Gate');
  gate.opened.connect(callable(gate, 'toggle'));
  const { project, tree, saves } = gameOf();
  await example('Patches');
  saves.loadSceneTreeFromMemory(old.saves.saveSceneTreeInMemory());
  at(tree, 'Gate').swung.emit();
  expect(at(tree, 'Gate').swings).toBe(1);
});
