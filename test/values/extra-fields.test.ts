import { Node, Node3D } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../support/world.ts';
import { inEveryWay, startWith } from './ways.ts';

const HOOKS = {
  'no hooks': {},
  'a dictionary': {
    saveToDict: (serializer) => serializer.defaultSaveToDict(),
    loadFromDict: (deserializer, data) => deserializer.defaultLoadFromDict(data),
  },
  needsSave: { needsSave: () => true },
};

function cowWith(hooks: object = {}, options: object = {}) {
  return (project) => {
    class Bell {
      rings = 0;
    }
    class Subject extends Node3D {
      milk = 0;
      mood = 0;
      bell = new Bell();
    }
    Object.assign(Subject.prototype, hooks);
    project.register(Bell, 'Bell');
    return { Subject, options };
  };
}

describe.each(Object.keys(HOOKS))('on a class with %s', (hooks) => {
  inEveryWay('a field that appears in play is saved, and a later one is removed', cowWith(HOOKS[hooks]), {
    play(cow) {
      Object.assign(cow, { hat: { of: 'straw' }, self: cow });
      cow.bell.dent = 1;
    },
    spoil(cow) {
      delete cow.hat;
      cow.boots = cow.bell.rust = 2;
    },
    check(cow) {
      expect([Object.keys(cow).slice(3), cow.hat, cow.self === cow]).toEqual([
        ['hat', 'self'],
        { of: 'straw' },
        true,
      ]);
      expect({ ...cow.bell }).toEqual({ rings: 0, dent: 1 });
    },
  });
});

test('a node that such a field refers to waits for its level', () => {
  const game = startWith(cowWith());
  const farmer: any = game.root.addChild(new Node());
  farmer.addToGroup('saveable');
  farmer.cow = game.subject();
  game.enter('town');
  game.enter('farm');
  expect(farmer.cow).toBe(game.subject());
});

test.each(['afterLoad', '_secret', 'then', 'toString', 'free', 'name', 'mood', '$__proto__'])(
  'a file cannot add %s',
  (key) => {
    const game = startWith(cowWith({}, { never: ['mood'] }));
    const cow = Object.assign(game.subject(), { hat: 5 });
    const text = new TextDecoder()
      .decode(game.save())
      .replace('"extra":{"hat":5}', `"extra":{"${key}":{"a":1}}`);
    game.load(new TextEncoder().encode(text));
    expect([Object.keys(cow), cow.mood, cow.name, cow.a]).toEqual([
      ['milk', 'mood', 'bell'],
      0,
      'Subject',
      undefined,
    ]);
  },
);

test('a class with only has no such fields', () => {
  const [open, closed] = [startWith(cowWith()), startWith(cowWith({}, { only: ['milk', 'mood', 'bell'] }))];
  open.subject().hat = closed.subject().boots = 1;
  expect(closed.load(open.save()).leftOver).toEqual(['/root/Farm/Subject.hat']);
  expect(Object.keys(closed.subject()).slice(3)).toEqual(['boots']);
});

test('a migration sees such a field, and a patch can declare it', () => {
  const old = startWith(cowWith());
  Object.assign(old.subject(), { hat: 1, boots: 2 });
  const game = startWith(
    (project) => ({
      Subject: class extends cowWith()(project).Subject {
        hat = 0;
      },
    }),
    {
      migrations: [(save) => (save.records('Subject')[0].props.boots *= 10)],
    },
  );
  expect(game.load(old.save()).leftOver).toEqual([]);
  expect(game.subject()).toMatchObject({ hat: 1, boots: 20 });
});

describe('defaultSaveToDict with a list', () => {
  const listing = (fields: string[]) =>
    startWith(cowWith({ saveToDict: (serializer) => serializer.defaultSaveToDict(fields) }));

  test('saves just those fields', () => {
    const game = listing(['milk', 'rotation']);
    const cow = Object.assign(game.subject(), { milk: 1, mood: 1 });
    cow.quaternion.set(0, 1, 0, 0);
    const bytes = game.save();
    Object.assign(cow, { milk: 2, mood: 2, hat: 2 }).position.x = 2;
    cow.quaternion.identity();
    game.load(bytes);
    expect([cow.milk, cow.quaternion.y, cow.mood, cow.hat, cow.position.x]).toEqual([1, 1, 2, 2, 2]);
  });

  test('refuses a name that is no field', () => {
    expect(failureOf(listing(['milks']).save).message).toMatch(/Subject\.milks .* milk, mood/);
  });
});

inEveryWay('a tween goes on beside such a field, and can move it', cowWith(), {
  play(cow) {
    cow.glow = 0;
    cow.createTween().tweenProperty(cow, 'glow', 4, 1);
  },
  spoil: (cow) => cow.getTree().step(1),
  check(cow) {
    cow.getTree().step(0.5);
    expect(cow.glow).toBe(2);
  },
});
