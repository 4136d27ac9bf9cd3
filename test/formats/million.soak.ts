import { expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { type Coin, start, withCoins } from './game.ts';

test.each(FORMATS.slice(0, 2))(
  'a million nodes save and load in %s under the default limits',
  (_, format) => {
    const game = start(format());
    game.load(withCoins(start(format()), 1_000_000).save());
    expect(game.tree.root.getChildCount()).toBe(1_000_001);
    expect(game.tree.root.getNode<Coin>('Coin1000000').position.x).toBe(Math.sin(999_999));
  },
);
