import { SaveKitResource } from 'savekit';
import { Node } from 'savekit/engine';
import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';

class Stock extends SaveKitResource {
  #items: string[] = [];
  get items() {
    return this.#items;
  }
  saveToDict() {
    return { items: [...this.#items] };
  }
  loadFromDict(_: unknown, { items }: any) {
    this.#items = [...items];
  }
}

class Mira extends Node {
  health = 0;
  stock = new Stock();
  route: Vector3[] = [];
  _xp = 0;
  _enterTree() {
    this.getTree().random.next();
  }
  _ready() {
    this.health = 100;
    this.stock.items.push('sword');
  }
  saveToDict(serializer) {
    return { ...serializer.defaultSaveToDict(), xp: this._xp };
  }
  loadFromDict(deserializer, data) {
    deserializer.defaultLoadFromDict(data);
    this._xp = data.xp;
  }
}

class Quest extends Node {
  mira: any = null;
  goal = new Vector3(1, 2, 3);
}

class Camp extends Node {
  _ready() {
    const quest = this.getNode<Quest>('/root/Quest');
    if (quest.mira?.isInsideTree() === false) quest.addChild(quest.mira);
  }
}

const project = projectWith(
  { Stock, Mira, Quest, Camp },
  { home: { name: 'Home', children: [{ type: Mira, ...SAVED }] }, camp: { type: Camp, ...SAVED }, road: {} },
);

function start() {
  const game = launch(project);
  spawn(game.root, new Quest(), 'Quest');
  return game;
}

function restart(game: Game) {
  const next = start();
  next.load(game.save());
  return next;
}

/** Mira waits for her home, and the camp is remembered. */
function leaveMira() {
  const game = start();
  for (const scene of ['camp', 'home']) game.enter(scene);
  const quest = game.at('Quest');
  quest.mira = Object.assign(game.at('Home/Mira'), { health: 30, _xp: 5, route: [quest.goal] });
  quest.mira.stock.items.pop();
  game.enter('road');
  return game;
}

describe.each<[string, (game: Game) => unknown]>([
  ['her level', (game) => game.enter('home')],
  ["another level's start-up code", (game) => game.enter('camp')],
  ['the game', (game) => game.root.addChild(game.at('Quest').mira)],
])('a waiting node that is brought back by %s', (_, bringBack) => {
  test.each([false, true])('is as she was left, and saves on (restart: %s)', (restarts) => {
    const game = restarts ? restart(leaveMira()) : leaveMira();
    const rolls = game.tree.random.state;
    bringBack(game);
    const { mira, goal } = game.at('Quest');
    expect([mira.isInsideTree(), mira.health, mira._xp, mira.stock.items]).toEqual([true, 30, 5, []]);
    expect(mira.route[0]).toBe(goal);
    expect(game.tree.random.state).toEqual(rolls);
    mira._xp = 77;
    expect(restart(game).at('Quest').mira._xp).toBe(77);
  });
});

test('one that was added to the tree has left her level, also if she is taken out again', () => {
  const game = leaveMira();
  game.root.removeChild(game.root.addChild(game.at('Quest').mira));
  game.at('Quest').mira = null;
  game.enter('home');
  expect(game.childNames('Home')).toEqual([]);
});

test('she cannot be added in the middle of a save', () => {
  const game = leaveMira();
  game.saves.beforeSave.connect(() => game.root.addChild(game.at('Quest').mira));
  expect(game.save).toThrow('waits for its level');
});
