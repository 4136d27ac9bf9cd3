import { SaveKitResource } from 'savekit';
import { Node, Node3D } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { launch, projectWith, spawn } from '../support/world.ts';

class Before extends Node3D {
  bag = ['rope'];
}

function oldSave() {
  const game = launch(projectWith({ Hero: Before }));
  spawn(game.root, new Before(), 'Hero').bag.push('lamp');
  return game.save();
}

class Brain {
  mood = 0;
  constructor(
    public owner: any = null,
    public _body: any = owner,
  ) {}
}

class Quests extends SaveKitResource {
  constructor(public owner: any = null) {
    super();
  }
}

class Sense {
  range = 1;
  #owner: unknown;
  constructor(owner?: unknown) {
    this.#owner = owner;
  }
  isOf(node: unknown) {
    return node === this.#owner;
  }
}

class After extends Before {
  brain = new Brain(this);
  quests = new Quests(this);
  sense = new Sense(this);
  active = this.bag;
  camera = { follows: this.position, sees: [this.brain] };
}

describe.each(['created', 'reused', 'reused after play'])(
  'the fields that a patch adds to a %s node',
  (how) => {
    function loaded() {
      const game = launch(projectWith({ Hero: After, Brain, Quests, Sense }));
      const live = how !== 'created' && spawn(game.root, new After(), 'Hero');
      if (live && how === 'reused after play') [live.brain.mood, live.active] = [5, []];
      game.load(oldSave());
      return { game, hero: game.at('Hero') };
    }

    test('lead to that node, so that it can be saved again', () => {
      const { game, hero } = loaded();
      expect([hero.brain.owner, hero.brain._body, hero.quests.owner].map((each) => each === hero)).toEqual([
        true,
        true,
        true,
      ]);
      expect([hero.brain.mood, hero.sense.isOf(hero)]).toEqual([0, true]);
      expect(game.load(game.save()).leftOver).toEqual([]);
    });

    test('share what the constructor shared', () => {
      const { hero } = loaded();
      expect(hero.active).toBe(hero.bag);
      expect(hero.bag).toEqual(['rope', 'lamp']);
      expect(hero.camera.follows).toBe(hero.position);
      expect(hero.camera.sees[0]).toBe(hero.brain);
    });
  },
);

test('loadFromDict gets the fields that a patch has moved into the dictionary', () => {
  class Private extends Node3D {
    _bag: unknown;
    saveToDict() {
      return { bag: this._bag };
    }
    loadFromDict(_, data) {
      this._bag = data.bag;
    }
  }
  const game = launch(projectWith({ Hero: Private }));
  game.load(oldSave());
  expect(game.at('Hero')._bag).toEqual(['rope', 'lamp']);
});

test('unnamed nodes stay the same objects when a patch renames their class', () => {
  class Colony extends Node {
    gold = 0;
  }
  const first = launch(projectWith({ Town: Colony }));
  for (const gold of [5, 6]) spawn(first.root, new Colony()).gold = gold;
  let bytes = first.save();
  for (const run of [0, 1]) {
    const game = launch(projectWith());
    game.project.register(Colony, 'Colony', { formerly: ['Town'] });
    const colonies = [spawn(game.root, new Colony()), spawn(game.root, new Colony())];
    expect(game.load(bytes).removed).toEqual([]);
    expect(colonies.map((colony) => colony.gold++)).toEqual([5 + run, 6 + run]);
    bytes = game.save();
  }
});
