import { Node } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { launch, projectWith, SAVED } from '../support/world.ts';

class Merchant extends Node {
  #gold = 0;
  #wares: string[] = [];
  #stall = '';
  _sign: { text: string } | undefined;

  override _ready() {
    this._sign = { text: '' };
  }
  trade(gold: number, ware: string) {
    this.#gold += gold;
    this.#wares.push(ware);
  }
  describe() {
    return `${this.#gold} ${this.#wares.join()} ${this.#stall}`.trim();
  }
  override saveToDict() {
    return { gold: this.#gold, wares: this.#wares, stall: this.isInsideTree() ? this.getPath() : 'nowhere' };
  }
  override loadFromDict(_, { gold, wares, stall }) {
    [this.#gold, this.#wares, this.#stall] = [gold, [...wares], stall];
  }
}

/** Its `loadFromDict` throws until it has had its `_ready`. */
class Shopkeeper extends Merchant {
  override loadFromDict(deserializer, data) {
    super.loadFromDict(deserializer, data);
    this._sign!.text = 'open';
  }
}

/** Its `saveToDict` throws outside the tree. */
class Hermit extends Merchant {
  override saveToDict() {
    this.getTree();
    return super.saveToDict();
  }
}

function leaveBehind(type: typeof Merchant, restarts: number) {
  const market = { name: 'Market', children: [{ name: 'Mira', type, ...SAVED }] };
  const start = () => launch(projectWith({ Mira: type }, { market, road: {} }), { globals: { mira: null } });
  let game = start();
  game.enter('market');
  game.saves.globals.mira = game.at('Market/Mira');
  game.saves.globals.mira.trade(50, 'rope');
  game.enter('road');
  const restart = () => {
    const bytes = game.save();
    (game = start()).load(bytes);
  };
  if (restarts > 0) restart();
  return {
    mira: (): Merchant => game.saves.globals.mira,
    goBack() {
      if (restarts > 1) restart();
      game.enter('market');
      return game.at('Market/Mira').describe();
    },
  };
}

describe.each([0, 1, 2])('a waiting node, with %i restarts', (restarts) => {
  test.each([Merchant, Shopkeeper])(
    'keeps a change to its private state, and what only the tree can give',
    (type) => {
      const { mira, goBack } = leaveBehind(type, restarts);
      expect(mira().describe()).toMatch(/^50 rope/);
      mira().trade(10, 'lamp');
      expect(goBack()).toBe('60 rope,lamp /root/Market/Mira');
    },
  );

  test('whose saveToDict needs the tree comes back as it left', () => {
    expect(leaveBehind(Hermit, restarts).goBack()).toBe('50 rope /root/Market/Mira');
  });
});
