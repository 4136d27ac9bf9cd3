import { memoryStorage, openSettings } from 'savekit';
import { Node } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { startWith } from '../values/ways.ts';

const OLD = () => ({ wood: 0, rope: 1, tools: { axe: 0 } });
const NEW = () => ({ wood: 0, rope: 1, stone: 2, tools: { axe: 0, saw: 3 }, seeds: { beans: [] } });
const WANTED = { wood: 5, stone: 2, tools: { axe: 0, saw: 3 }, seeds: { beans: [] } };

function play(stock): void {
  stock.wood = 5;
  delete stock.rope;
}

function release(stock: () => object, options: object) {
  const modules = (project) => {
    class Shed {
      stock = stock();
    }
    class Subject extends Node {
      stock = stock();
      sheds: Shed[] = [];
      override _ready() {}
    }
    project.register(Shed, 'Shed');
    return { Subject, Shed };
  };
  return startWith(modules, { globals: { stock: stock() }, ...options });
}

const stocksOf = (game) => [game.subject().stock, game.subject().sheds[0].stock, game.saves.globals.stock];

describe.each([FORMATS[0], FORMATS[1], FORMATS[4]])('%s', (_, format) => {
  test.each([
    ['here', []],
    ['in a remembered level', []],
    ['here', [() => {}]],
    ['in a remembered level', [() => {}]],
  ])(
    'an old save gains the keys that a patch adds, and not those that play deleted (%s, %#)',
    (where, migrations) => {
      const old = release(OLD, { format: format() });
      old.subject().sheds.push(new old.own.Shed());
      stocksOf(old).forEach(play);
      if (where !== 'here') old.enter('town');
      let bytes = old.save();
      for (const run of [0, 1]) {
        const game = release(NEW, { format: format(), migrations });
        game.load(bytes);
        bytes = game.save();
        if (where !== 'here') game.enter('farm');
        expect(stocksOf(game), `run ${run}`).toEqual([WANTED, WANTED, WANTED]);
        expect(new Set(stocksOf(game).map(({ seeds }) => seeds.beans)).size).toBe(3);
      }
    },
  );
});

test('a save that does not say which keys there were gains none', () => {
  const text = new TextDecoder()
    .decode(release(OLD, {}).save())
    .replace(/,"(keys|globalKeys)":\[[^\]]*]/g, '');
  const game = release(NEW, {});
  game.load(new TextEncoder().encode(text));
  expect([game.subject().stock, game.saves.globals.stock]).toEqual([OLD(), OLD()]);
});

test('settings gain them too', async () => {
  const storage = memoryStorage();
  const old = await openSettings(storage, { stock: OLD(), volume: 1 });
  await old.update(({ stock }) => (play(stock), { stock }));
  const patched = await openSettings<any>(storage, { stock: NEW(), volume: 1 });
  await patched.set({ volume: 2 });
  expect(patched.values).toEqual({ stock: WANTED, volume: 2 });
  await patched.set({ stock: { wood: 1 } });
  expect(patched.values.stock).toEqual({ wood: 1 });
});
