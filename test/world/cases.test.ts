import { binaryFormat, type Format } from 'savekit';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { describeWorld } from '../support/world.ts';
import { begin, type Story } from './cases/case.ts';
import { CASES, STORIES } from './cases/index.ts';

type Session = ReturnType<typeof begin>;
type Restart = (scene?: string | null) => Session;

/** Each gets the game that saved, and returns the one that will load. */
const WAYS: Record<string, (first: Session, restart: Restart, bytes: Uint8Array) => Session> = {
  'in the same session'(first) {
    first.story.playOn?.(first.game);
    return first;
  },
  'from another level'(first) {
    first.game.enter('elsewhere');
    return first;
  },
  'after a restart, in the level': (_, restart) => restart(),
  'after a restart, with no level open': (_, restart) => restart(null),
  'loaded twice'(_, restart, bytes) {
    const second = restart('elsewhere');
    second.game.load(bytes);
    second.story.playOn?.(second.game);
    return second;
  },
};

function playToSave(make: () => Story, format: () => Format) {
  const restart: Restart = (scene) => begin(make, format(), scene);
  const first = restart();
  first.story.play?.(first.game);
  return { first, restart, bytes: first.game.save(), saved: describeWorld(first.game.tree) };
}

describe.each(FORMATS)('%s', (name, format) => {
  test.each(['JSON', 'binary'].includes(name) ? CASES : STORIES)('%s', (_, make) => {
    for (const [way, lead] of Object.entries(WAYS)) {
      const { first, restart, bytes, saved } = playToSave(make, format);
      const { story, game } = lead(first, restart, bytes);
      const { leftOver, unresolved, edited } = game.load(bytes);
      expect([describeWorld(game.tree), leftOver, unresolved, edited], way).toEqual([saved, [], [], false]);
      expect(() => story.check(game), way).not.toThrow();
    }
  });
});

test.each(CASES)('saved, restarted and loaded five times: %s', (_, make) => {
  const { restart, saved, bytes: original } = playToSave(make, binaryFormat);
  let bytes = original;
  for (let restarts = 1; restarts <= 5; restarts++) {
    const { story, game } = restart(restarts % 2 ? null : 'level');
    game.load(bytes);
    expect(describeWorld(game.tree), `restart ${restarts}`).toEqual(saved);
    bytes = game.save();
    story.check(game);
  }
});
