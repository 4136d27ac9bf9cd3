import { SaveKitResource } from 'savekit';
import { Node, Project } from 'savekit/engine';
import { expect, test } from 'vitest';
import { launch, SAVED, spawn } from '../support/world.ts';

const FIRST = { type: 'Judge', field: 'rules', scene: 'res://farm', nest: 'Nest' };

/** A build that has these names, and declares the first ones. */
function build(names: Partial<typeof FIRST> = {}) {
  const { type, field, scene, nest } = { ...FIRST, ...names };
  class Rules extends SaveKitResource {
    level = 0;
  }
  const rules = new Rules();
  class Judge extends Node {
    [field] = rules;
  }
  class Egg extends Node {
    weight = 0;
  }
  class Nest extends Node {
    _eggs: Egg[] = [];
    _ready() {
      for (let i = 0; i < 3; i++) this._eggs.push(spawn(this, new Egg()));
    }
  }
  const project = new Project('farm');
  for (const [name, each] of Object.entries({ Rules, Egg, Nest })) project.register(each, name);
  project.register(Judge, type, {
    formerly: names.type ? [FIRST.type] : [],
    renamed: names.field ? { rules: field } : {},
  });
  const children = [{ name: nest, id: 'Nest', type: Nest, ...SAVED }];
  project.defineScene(scene, { name: 'Farm', children }, { formerly: names.scene ? [FIRST.scene] : [] });
  const game = launch(project);
  const judge = spawn(game.root, new Judge(), 'Judge');
  return { ...game, rules, heldRules: () => judge[field], eggs: () => game.at(`Farm/${nest}`)._eggs };
}

test.each([{ type: 'Referee' }, { field: 'laws' }, { scene: 'res://ranch' }, { nest: 'Coop' }])(
  'after the rename %o, what start-up code makes still finds its own record',
  (names) => {
    const old = build();
    old.enter('farm');
    old.rules.level = 5;
    const [eaten, pet, other] = old.eggs();
    eaten.free();
    Object.assign(pet, { name: 'Pet', weight: 1 });
    Object.assign(other, { name: 'Other', weight: 2 });

    const game = build(names);
    game.load(old.save());
    expect(game.heldRules()).toBe(game.rules);
    expect(game.rules.level).toBe(5);
    expect(game.eggs().map((egg) => (egg.isFreed() ? 'eaten' : egg.weight))).toEqual(['eaten', 1, 2]);
  },
);
