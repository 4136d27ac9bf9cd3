import { loadBranch, saveBranch, SavedMethod } from 'savekit';
import { Node } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../support/world.ts';
import { inEveryWay, startWith } from './ways.ts';

function guardWith(options: object) {
  return () => {
    class Subject extends Node {
      shout = () => this;
      whisper = () => this;
      state = this.patrol;
      voice = this.shout;
      next: unknown = null;
      plan: unknown[] = [];
      patrol() {}
      chase() {}
      _secret() {}
    }
    return { Subject, options };
  };
}

const guard = guardWith({});

function edited(game, from: string, to: string, bytes = game.save()) {
  const text = new TextDecoder().decode(bytes);
  expect(text).toContain(from);
  return new TextEncoder().encode(text.replace(from, to));
}

inEveryWay('a method is saved by its name', guardWith({ methods: ['patrol', 'chase', 'shout', 'whisper'] }), {
  play: (it) =>
    Object.assign(it, {
      state: it.chase,
      voice: it.whisper,
      next: it.patrol,
      plan: [it.chase],
      extra: it.chase,
    }),
  spoil: (it) => Object.assign(it, { state: it.patrol, voice: it.shout, next: null, extra: it.patrol }),
  check(it) {
    expect([it.state, it.voice, it.next, it.plan[0], it.extra]).toEqual([
      it.chase,
      it.whisper,
      it.patrol,
      it.chase,
      it.chase,
    ]);
    expect(it.voice()).toBe(it);
  },
});

inEveryWay('a method that a field starts as needs no listing', guard, {
  spoil: (it) => Object.assign(it, { state: it.chase, voice: it.whisper, extra: it.chase }),
  check: (it) => expect([it.state, it.voice, 'extra' in it]).toEqual([it.patrol, it.shout, false]),
});

describe('a file', () => {
  test.each([
    'gone',
    '_secret',
    'free',
    'constructor',
    'toString',
    'afterLoad',
    'Node.free',
    'Subject._secret',
  ])('cannot name %s, which is left over', (name) => {
    const game = startWith(guard);
    const it = game.subject();
    Object.assign(it, { state: it.chase, plan: [it.chase] });
    const bytes = edited(
      game,
      '"Subject.chase"',
      `"${name}"`,
      edited(game, '{"$method":"chase"}', `{"$method":"${name}"}`),
    );
    expect(game.load(bytes).leftOver).toEqual(['/root/Farm/Subject.state', '/root/Farm/Subject.plan[0]']);
    expect([it.state, it.plan]).toEqual([it.patrol, [new SavedMethod(name)]]);
  });

  test('of a branch can name only listed methods', () => {
    const [open, closed] = [
      startWith(guardWith({ methods: ['patrol', 'chase', 'shout'] })),
      startWith(guard),
    ];
    for (const game of [open, closed]) game.subject().state = game.subject().chase;
    expect(failureOf(() => saveBranch(closed.saves, closed.subject())).message).toMatch(
      /Subject\.state .*"chase" to the methods/,
    );
    const { leftOver } = loadBranch(closed.saves, saveBranch(open.saves, open.subject()), closed.subject());
    expect([leftOver.length, closed.subject().state.name]).toEqual([2, 'patrol']);
  });
});

test('a method can be renamed, and changed by a migration', () => {
  const old = startWith(guard);
  const bytes = edited(old, '{"$method":"patrol"}', '{"$method":"hunt"}');
  const renamed = startWith(guardWith({ renamed: { hunt: 'chase' } }));
  const migrated = startWith(guard, {
    migrations: [(save) => (save.records('Subject')[0].props.state = new SavedMethod('chase'))],
  });
  for (const game of [renamed, migrated])
    expect([game.load(bytes).leftOver, game.subject().state.name]).toEqual([[], 'chase']);
});
