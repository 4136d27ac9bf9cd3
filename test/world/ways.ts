import { checkpoint } from 'savekit';
import { expect, test } from 'vitest';
import type { Game } from '../support/world.ts';

interface Story {
  /** A new process, up to the end of its boot code. */
  boot(): Game;
  /** What leads to the save. The default is to enter the scene `level`. */
  before?(game: Game): void;
  /** Play that the load undoes. */
  since?(game: Game): void;
  after(game: Game): unknown;
}

/** Each gets a game at the moment of its save, and returns the one that goes on. */
const WAYS: Record<string, (game: Game, story: Story) => Game> = {
  'playing on': (game) => game,
  'a quickload'(game, { since }) {
    const bytes = game.save();
    since?.(game);
    game.load(bytes);
    return game;
  },
  'a checkpoint, twice'(game, { since }) {
    const taken = checkpoint(game.saves);
    for (let i = 0; i < 2; i++) {
      since?.(game);
      taken.restore();
    }
    return game;
  },
  'a restart'(game, { boot }) {
    const second = boot();
    second.load(game.save());
    return second;
  },
};

/** A test for each way to go on from a save. In each, `after` must give the `right` value. */
export function inEachWay(name: string, right: unknown, story: Story): void {
  test.each(Object.keys(WAYS))(`${name}: %s`, (way) => {
    const game = story.boot();
    if (story.before) story.before(game);
    else game.enter('level');
    game.tree.step(0);
    expect(story.after(WAYS[way](game, story))).toEqual(right);
  });
}

/** The same, and in each way also after a visit to the scene `town`, before the save and after the load. */
export function inEachWayAndAtReturn(name: string, right: unknown, story: Story): void {
  const { before = (game) => game.enter('level'), after } = story;
  const visitTown = (game: Game): void => ['town', 'level'].forEach(game.enter);
  inEachWay(name, right, story);
  inEachWay(`${name}, at a later return`, right, {
    ...story,
    after: (game) => (visitTown(game), after(game)),
  });
  inEachWay(`${name}, after an earlier return`, right, {
    ...story,
    before: (game) => (before(game), game.tree.step(0), visitTown(game)),
  });
}
