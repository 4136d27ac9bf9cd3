import { createRequire } from 'node:module';
import { runInNewContext } from 'node:vm';
import { Node, Node3D, Project } from 'savekit/engine';
import * as THREE from 'three';
import { expect, test } from 'vitest';
import { MATH_NAMES } from '../../savekit/snapshot/math-kinds.ts';
import { failureOf, launch } from '../support/world.ts';
import { inEveryWay, startWith } from './ways.ts';

class Subject extends Node {
  value: any = null;
  kind = Symbol.for('wolf');
}

const SOURCE = `{
  const buffer = Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8).buffer;
  ({
    pattern: Object.assign(/a\\/b+/gi, { lastIndex: 2 }),
    buffer, view: new DataView(buffer, 2, 4), words: new Uint16Array(buffer, 4, 2),
    error: Object.assign(new RangeError('far', { cause: new Error('why') }), { code: 7 }),
    many: new AggregateError([new TypeError('a')], 'all'),
    boxed: [Object(5), Object('text'), Object(false), Object(5n)],
    byKind: new Map([[Symbol.for('wolf'), new Set([Symbol.for('pack')])]]),
    when: [new Date(5), { at: [1] }],
  });
}`;

for (const [realm, make] of [
  ['this realm', () => (0, Function)(`return eval(arguments[0])`)(SOURCE)],
  ['another realm', () => runInNewContext(SOURCE)],
] as const) {
  inEveryWay(`the built-in values of ${realm} are saved`, () => ({ Subject }), {
    play: (subject) => Object.assign(subject, { value: make(), kind: Symbol.for('fox') }),
    spoil: (subject) => Object.assign(subject, { value: null, kind: Symbol.for('hen') }),
    check({ value: { pattern, buffer, view, words, error, many, boxed, byKind, when }, kind }) {
      expect([pattern, pattern.lastIndex, kind]).toEqual([/a\/b+/gi, 2, Symbol.for('fox')]);
      expect([...new Uint8Array(buffer)]).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
      expect([view.buffer === buffer, words.buffer === buffer, view.getUint8(0), view.byteLength]).toEqual([
        true,
        true,
        3,
        4,
      ]);
      expect([error instanceof RangeError, error.message, error.cause.message, { ...error }]).toEqual([
        true,
        'far',
        'why',
        { code: 7 },
      ]);
      expect([error.stack.split('\n')[0], many.errors[0].name]).toEqual(['RangeError: far', 'TypeError']);
      expect(boxed).toStrictEqual([Object(5), Object('text'), Object(false), Object(5n)]);
      expect(byKind).toStrictEqual(new Map([[Symbol.for('wolf'), new Set([Symbol.for('pack')])]]));
      expect(when).toStrictEqual([new Date(5), { at: [1] }]);
    },
  });

  test(`those of ${realm} can be initial globals`, () => {
    const { saves, tree } = launch(new Project('globals'), { globals: make() });
    tree.step(0);
    saves.globals.when.length = 0;
    saves.newGame();
    const { when, pattern, error } = saves.globals;
    expect([when, pattern.source, error.code]).toStrictEqual([[new Date(5), { at: [1] }], 'a\\/b+', 7]);
  });
}

inEveryWay(
  'addresses are saved, and so is an error of the game’s own class',
  (project) => {
    class Fumble extends Error {
      roll = 0;
    }
    project.register(Fumble, 'Fumble');
    return { Subject, Fumble };
  },
  {
    play: (subject, { Fumble }) =>
      (subject.value = [
        new URL('https://example.com/a?b=1'),
        new URLSearchParams('c=2'),
        Object.assign(new Fumble('ouch'), { roll: 1 }),
      ]),
    check: ({ value: [url, query, fumble] }, { Fumble }) =>
      expect([url.href, query.get('c'), fumble instanceof Fumble, fumble.message, fumble.roll]).toEqual([
        'https://example.com/a?b=1',
        '2',
        true,
        'ouch',
        1,
      ]),
  },
);

test.each([
  '["js:RegExp","/(/"]',
  '["js:URL","no"]',
  '["js:DataView",[1]]',
  '["js:Error",5]',
  '["js:Number","5"]',
])('the wrong edit %s is refused before anything changes', (data) => {
  const game = startWith(() => ({ Subject }));
  const pattern = (game.subject().value = /a/);
  const text = new TextDecoder().decode(game.save()).replace('["js:RegExp","/a/"]', data);
  expect(failureOf(() => game.load(new TextEncoder().encode(text)))).toMatchObject({
    code: 'corrupt',
    message: expect.stringContaining('/root/Farm/Subject.value'),
  });
  expect(game.subject().value).toBe(pattern);
});

const OTHER: any = await import(`${createRequire(import.meta.url).resolve('three/src/Three.Core.js')}`);

inEveryWay(
  'math values from a second copy of three are saved',
  () => ({
    Subject: class extends Node3D {
      velocity = new OTHER.Vector3();
      all: unknown[] = [];
    },
  }),
  {
    play(subject) {
      subject.velocity.set(1, 2, 3);
      subject.position = new OTHER.Vector3(4, 5, 6);
      subject.all = MATH_NAMES.map((name) => new OTHER[name]());
    },
    check({ velocity, position, all }) {
      expect(OTHER.Vector3).not.toBe(THREE.Vector3);
      expect([velocity instanceof OTHER.Vector3, ...velocity, ...position]).toEqual([true, 1, 2, 3, 4, 5, 6]);
      expect(all.map((value) => value.constructor.name.replace(/^_|\d?\$\d$/, '')).join()).toBe(
        MATH_NAMES.join(),
      );
    },
  },
);
