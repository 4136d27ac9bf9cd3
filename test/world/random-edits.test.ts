import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { describeWorld, type Game, launch } from '../support/world.ts';
import { applyEdits, EDIT_NAMES, project } from './random-world.ts';

const choice = fc.noBias(fc.nat(59));
const edits = fc.array(fc.tuple(fc.constantFrom(...EDIT_NAMES), choice, choice, choice), {
  maxLength: 25,
  size: 'max',
});
const TARGETS = ['an empty tree', 'a new game', 'the same game', 'another playthrough', 'another level'];
/** In each round the player plays, saves, and loads into a target that has had edits of its own. */
const rounds = fc.array(fc.tuple(edits, fc.constantFrom(...TARGETS), edits), { minLength: 1, maxLength: 3 });
const runs = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 20) };

describe.each(FORMATS.slice(0, 2))('%s', (_, format) => {
  function start(scene?: string) {
    const game = launch(project, { format: format() });
    if (scene) game.enter(scene);
    return game;
  }

  function assertRounds(sparesUnsaved: boolean, check: (game: Game, bytes: Uint8Array) => void) {
    const property = fc.property(rounds, (plans) => {
      let game = start('town');
      for (const [before, target, after] of plans) {
        applyEdits(game, before, sparesUnsaved);
        const bytes = game.save();
        const saved = describeWorld(game.tree);
        if (target === 'an empty tree') game = start();
        else if (target !== 'the same game') game = start(target === 'another level' ? 'field' : 'town');
        if (target !== 'a new game') applyEdits(game, after, sparesUnsaved);
        // Saving gives the nodes of another playthrough ids of their own.
        game.save();
        // A link can lead to a node that has left the group, and that the target lacks.
        fc.pre(game.load(bytes).unresolved.length === 0);
        expect(describeWorld(game.tree)).toEqual(saved);
        check(game, bytes);
      }
    });
    fc.assert(property, runs);
  }

  test('a randomly edited world loads the same into any tree, and stays so in the next frame', () => {
    assertRounds(false, ({ tree }) => {
      const paths = () => tree.getNodesInGroup('saveable').map((node) => node.getPath());
      const loaded = paths();
      tree.step(0);
      expect(paths()).toEqual(loaded);
    });
  });

  // A save notes where unsaved siblings stand, and a load leaves those alone.
  test('saving again gives the same bytes, if no unsaved node was edited', () => {
    const text = (bytes: Uint8Array) => Buffer.from(bytes).toString('latin1');
    assertRounds(true, (game, bytes) => expect(text(game.save())).toBe(text(bytes)));
  });
});
