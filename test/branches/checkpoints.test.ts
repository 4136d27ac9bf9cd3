import { checkpoint, history } from 'savekit';
import { describe, expect, test } from 'vitest';
import { start } from '../levels/game.ts';
import { portrait } from '../levels/portrait.ts';
import { type Game, spawn } from '../levels/support.ts';
import { Pebble, start as startPlots } from './plots.ts';

describe('a checkpoint', () => {
  const tour = (game: Game) =>
    ['b', 'a', 'casino'].map((level) => portrait(game.go(level).tree, game.saves.globals));

  function play(): Game {
    const game = start().go('a');
    game.at('Door').open();
    game.at('Crate').link = { list: [1], bytes: new Uint8Array(2), when: new Map([[1, [2]]]) };
    game.at('Guard').link = game.saves.globals.flags.add('met');
    game.at('/root/Quest').link = game.at('Mira');
    game.run(1);
    game.go('b').at('Chest').inventory = game.at('/root/Player').inventory;
    return game;
  }

  test('holds the whole playthrough, and restores many times, also after a new game', () => {
    const game = play();
    const taken = checkpoint(game.saves);
    const expected = tour(play());
    for (let round = 0; round < 3; round++) {
      game.at('/root/Player').inventory.items.push(round);
      game.saves.globals.flags.add('later');
      game.go('a').at('Mira').free();
      const { list, bytes, when } = game.at('Crate').link;
      list[0] = bytes[0] = when.get(1)[0] = 9;
      game.run(12);
      if (round === 1) game.saves.newGame('res://b');
      taken.restore();
      expect([game.at('.').name, game.tree.time, taken.time]).toEqual(['B', 1, 1]);
      expect(tour(game)).toEqual(expected);
    }
  });

  test('is not rounded', () => {
    const game = startPlots();
    spawn(game.tree.root, new Pebble(), 'Pebble', { weight: 1.3 });
    const taken = checkpoint(game.saves);
    game.at('Pebble').free();
    taken.restore();
    expect(game.at('Pebble').weight).toBe(1.3);
  });

  test('can be restored in the middle of a step, as when the player dies', () => {
    const game = play();
    const taken = checkpoint(game.saves);
    const expected = tour(play());
    game
      .go('a')
      .at('Crate')
      .callDeferred(() => taken.restore());
    game.tree.step(0);
    expect(tour(game)).toEqual(expected);
  });
});

describe('a history', () => {
  function recorded(counts: number[], options = {}) {
    const game = start().go('a');
    const past = history(game.saves, options);
    const player = game.at('/root/Player');
    for (player.count of counts) past.record();
    return { game, past, player };
  }

  test('keeps the newest, and rewinds as far as the oldest', () => {
    const { past, player } = recorded([1, 2, 3, 4], { limit: 3 });
    player.count = 5;
    const counts = [1, 2, 3, 4].map(() => [past.rewind(), player.count]);
    expect(counts.flat()).toEqual([true, 4, true, 3, true, 2, false, 2]);
  });

  test('seeks both ways, until a new checkpoint replaces the later ones', () => {
    const { past, player } = recorded([1, 2, 3, 4]);
    expect([0, 3, 1].map((index) => (past.seek(index), player.count))).toEqual([1, 4, 2]);
    player.count = 9;
    past.record();
    expect(past.checkpoints.map((_, index) => (past.seek(index), player.count))).toEqual([1, 2, 9]);
    expect([past.rewind(50), player.count]).toEqual([true, 1]);
  });

  test('a held rewind key goes further back in each frame', () => {
    const { game, past, player } = recorded([1, 2, 3], { every: 1 });
    expect([1, 2, 3].map(() => (past.rewind(), game.tree.step(1 / 60), player.count))).toEqual([3, 2, 1]);
  });

  test('records by game time, across levels, and not while paused or stopped', () => {
    const { game, past } = recorded([], { every: 1 });
    game.run(2);
    game.go('b').run(1);
    game.tree.paused = true;
    game.run(5);
    expect(past.checkpoints.map(({ time }) => time)).toEqual([0.125, 1.125, 2.125]);
    past.rewind(2);
    expect([game.at('.').name, game.tree.time]).toEqual(['A', 1.125]);
    past.stop();
    game.tree.paused = false;
    game.run(3);
    expect(past.checkpoints).toEqual([]);
  });

  test('never rewinds into another playthrough', () => {
    const { game, past } = recorded([1, 2]);
    game.load(game.save());
    expect(past.rewind()).toBe(false);
    past.record();
    game.saves.newGame('res://a');
    expect(past.rewind()).toBe(false);
  });

  test('refuses bad numbers, and keeps its place', () => {
    const { game, past, player } = recorded([1, 2, 3]);
    for (const options of [{ limit: 0 }, { limit: 1.5 }, { every: 0 }, { every: NaN }])
      expect(() => history(game.saves, options)).toThrow(RangeError);
    for (const index of [-1, 3, NaN]) expect(() => past.seek(index)).toThrow(RangeError);
    expect([past.rewind(), player.count]).toEqual([true, 3]);
  });
});
