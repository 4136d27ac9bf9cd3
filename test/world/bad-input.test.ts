import { type Format, jsonFormat } from 'savekit';
import { Node } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { describeWorld, failureOf, launch, nodesOf, projectWith, SAVED, spawn } from '../support/world.ts';

class Chest extends Node {
  content: unknown = null;
}
class Gem {}
class Mimic extends Node {}

const MAP = {};
const encode = (text: string) => new TextEncoder().encode(text);

function projectWithout(missing = '') {
  const without = (all) => Object.fromEntries(Object.entries<any>(all).filter(([key]) => key !== missing));
  const scenes = { level: { name: 'Level', children: [{ type: Chest, ...SAVED }] }, trap: SAVED, menu: {} };
  const project = projectWith(without({ Chest, Gem, Mimic }), without(scenes));
  if (missing !== 'map') project.defineAsset('res://map', MAP);
  return project;
}

function goodSave(format: Format, options = {}) {
  const game = launch(projectWithout(), { format, ...options });
  game.enter('level');
  game.at('Level/Chest').content = [new Gem(), MAP];
  spawn(game.at('Level'), new Mimic());
  game.at('Level').addChild(game.project.instantiate('res://trap'));
  return game.save();
}

/** Loads each into a running game, which must not notice. Returns the errors. */
function refusals(format: Format, inputs: Uint8Array[], missing?: string) {
  const game = launch(projectWithout(missing), { format, globals: { gold: 1 } });
  game.enter('menu');
  spawn(game.root, new Chest(), 'Mine', { content: ['coin'] });
  game.tree.step(1);
  const events: unknown[] = [];
  for (const signal of [
    game.saves.beforeLoad,
    game.saves.afterLoad,
    game.tree.nodeAdded,
    game.tree.nodeRemoved,
  ]) {
    signal.connect(() => events.push(signal));
  }
  const state = () => [describeWorld(game.tree), nodesOf(game.root).length, { ...game.saves.globals }];
  const before = state();
  const errors = inputs.map((bytes) => failureOf(() => game.load(bytes)));
  expect([events, state()]).toEqual([[], before]);
  expect(game.load(game.save())).toMatchObject({ created: [], removed: [] });
  return errors;
}

describe.each(FORMATS)('%s', (_, format) => {
  test('an empty save', () => {
    const [error] = refusals(format(), [new Uint8Array()]);
    expect(error).toMatchObject({ code: 'corrupt', message: expect.stringContaining('empty') });
  });

  test('a save cut short', () => {
    const bytes = goodSave(format());
    const cuts = Array.from({ length: 24 }, (_, i) => bytes.slice(0, 16 + ((bytes.length - 18) * i) / 23));
    expect(new Set(refusals(format(), cuts).map((error) => error.code))).toEqual(new Set(['corrupt']));
  });

  test('files that are not saves', () => {
    const texts = ['Dear diary', '<html></html>', '[1, 2]', 'null', '{"name": "my-game"}', '\x89PNG\r\n'];
    for (const error of refusals(format(), [...texts.map(encode), new Uint8Array(4096)])) {
      // A format that cannot recognise its saves has to try whatever it is given.
      expect(error.code).toMatch(format().recognizes ? /unknown-format/ : /unknown-format|corrupt/);
    }
  });

  test.each([
    ['Mimic', { classes: ['Mimic'] }],
    ['Gem', { classes: ['Gem'] }],
    ['trap', { scenes: ['res://trap'] }],
    ['level', { scenes: ['res://level'] }],
    ['map', { assets: ['res://map'] }],
  ])('a build that lacks %s', (name, missing) => {
    const [error] = refusals(format(), [goodSave(format())], name);
    expect(error).toMatchObject({ code: 'missing-content', missing, message: expect.stringContaining(name) });
  });

  test('a save from a later build', () => {
    const [error] = refusals(format(), [goodSave(format(), { migrations: [() => {}] })]);
    expect(error.code).toBe('too-new');
  });

  test("a class name that is a node's in the save and a value's in the build", () => {
    const game = launch(projectWith({ Chest, Gem: Mimic, Mimic: Gem }), { format: format() });
    const first = launch(projectWithout(), { format: format() });
    spawn(first.root, new Mimic());
    expect(failureOf(() => game.load(first.save())).message).toContain('Mimic');
    expect(game.childNames()).toEqual([]);
  });

  test('a saved field that is a method or private in this build is not written', () => {
    class Old extends Node {
      open = 1;
      _pin = 1;
      alarm = 1;
    }
    class New extends Node {
      _pin = 0;
      alarm = () => 0;
      open() {}
    }
    const project = projectWith();
    project.register(Old, 'Safe', { also: ['_pin'] });
    const first = launch(project, { format: format() });
    spawn(first.root, new Old(), 'Safe', { open: 2, _pin: 2, alarm: 2 });
    const game = launch(projectWith({ Safe: New }), { format: format() });
    expect(game.load(first.save()).leftOver).toEqual(['/root/Safe.open']);
    const safe = game.at('Safe');
    expect([typeof safe.open, safe._pin, safe.alarm()]).toEqual(['function', 0, 0]);
  });
});

test('a newer version of the format', () => {
  const document = JSON.parse(new TextDecoder().decode(goodSave(jsonFormat())));
  const [error] = refusals(jsonFormat(), [
    encode(JSON.stringify({ ...document, savekit: document.savekit + 1 })),
  ]);
  expect(error.code).toBe('too-new');
});
