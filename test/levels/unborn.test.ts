import { Node } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { projectWith } from '../support/world.ts';
import { Game, placed, spawn, waysOf } from './support.ts';

class Quest extends Node {
  giver: any = null;
  hats = 0;
}

class Hat extends Node {
  wear = 0;
  _ready() {
    this.wear = 10;
    this.getNode<Quest>('/root/Quest').hats++;
    spawn(this, new Node(), 'Feather');
  }
}

const project = projectWith(
  { Quest, Hat },
  { village: { children: [placed('Mira', Node)] }, forest: {}, elsewhere: {} },
);

describe.each(waysOf((options) => new Game(project, (root) => spawn(root, new Quest(), 'Quest'), options)))(
  'a node that is added to a waiting one, %s',
  (_, { start, resume }) => {
    function withHat() {
      const game = start().go('village');
      game.at('/root/Quest').giver = game.at('Mira');
      spawn(game.go('forest').at('/root/Quest').giver, new Hat(), 'Hat');
      return resume(game);
    }
    const stateOf = (game: Game, hat: string) => [
      game.at(hat).wear,
      game.at('/root/Quest').hats,
      game.names(hat),
    ];

    test('keeps what its first _ready does as the level returns', () => {
      const game = withHat().go('village');
      expect(stateOf(game, 'Mira/Hat')).toEqual([10, 1, ['Feather']]);
      game.at('Mira/Hat').wear = 4;
      expect(stateOf(resume(game.go('forest')).go('village'), 'Mira/Hat')).toEqual([4, 1, ['Feather']]);
    });

    test('keeps it when its parent has stopped waiting', () => {
      const game = withHat();
      game.at('/root/Quest').giver = null;
      expect(stateOf(resume(game.go('elsewhere')).go('village'), 'Mira/Hat')).toEqual([10, 1, ['Feather']]);
    });

    test('keeps it when the game adds its parent elsewhere', () => {
      const game = withHat();
      game.at('.').addChild(game.at('/root/Quest').giver);
      expect(stateOf(game, 'Mira/Hat')).toEqual([10, 1, ['Feather']]);
    });
  },
);
