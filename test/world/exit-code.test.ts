import { Node, Signal } from 'savekit/engine';
import { expect, test } from 'vitest';
import { launch, projectWith, spawn } from '../support/world.ts';

const howl = new Signal();

class Wolf extends Node {
  _ready() {
    howl.connect(() => this.getTree(), { owner: this });
  }
  _exitTree() {
    howl.emit();
  }
}

class Boat extends Node {
  _exitTree() {
    for (const child of this.getChildren()) child.free();
  }
}

class Hero extends Node {
  _exits: string[][] = [];
  _exitTree() {
    this._exits.push(this.getChildren().map(({ name }) => name));
  }
}

const project = projectWith({ Wolf, Boat, Hero });

test('a node that a load has removed hears nothing of the next one', () => {
  const game = launch(project);
  const bytes = game.save();
  for (const name of ['A', 'B']) spawn(game.root, new Wolf(), name);
  expect(game.load(bytes).removed).toEqual(['/root/A', '/root/B']);
});

test('a node that a load moves exits with its children, and before its old parent can free it', () => {
  const game = launch(project);
  const hero = spawn(game.root, new Hero());
  const bytes = game.save();
  hero.reparent(spawn(game.root, new Boat()));
  spawn(hero, new Node(), 'Torch');
  game.load(bytes);
  expect(game.at('Hero')).toBe(hero);
  expect([hero._exits.at(-1), game.childNames('Hero')]).toEqual([['Torch'], []]);
});
