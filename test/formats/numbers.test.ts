import { expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { type Coin, dice, start, textOf, withCoins } from './game.ts';

const roll = dice(5);
const bits = new DataView(new ArrayBuffer(8));

function neighbour(value: number, steps: number): number {
  bits.setFloat64(0, value);
  bits.setBigUint64(0, bits.getBigUint64(0) + BigInt(steps));
  return bits.getFloat64(0);
}

const edges = Array.from({ length: 140 }, (_, i) => [
  2 ** (i - 70),
  Number(`1e${(i % 50) - 25}`),
  Number(`9.5e${(i % 30) - 10}`),
]).flat();
const NUMBERS = [
  edges.flatMap((edge) => [-2, -1, 0, 1, 2].map((steps) => neighbour(edge, steps))),
  Array.from({ length: 30_000 }, () => (roll(2 ** 53) / 2 ** 53) * 10 ** (roll(26) - 8)),
  Array.from({ length: 15_000 }, () => roll(10 ** (1 + roll(15))) / 10 ** roll(12)),
  Array.from({ length: 6000 }, () => Math.fround(roll(2 ** 40) / 2 ** roll(50))),
]
  .flat()
  .map((value, i) => (i % 3 === 0 && value !== 0 ? -value : value));

function holding(format?) {
  const game = withCoins(start(format), Math.ceil(NUMBERS.length / 3));
  const coins = game.tree.root.getChildren<Coin>().slice(1);
  coins.forEach((coin, i) => coin.position.fromArray([...NUMBERS.slice(i * 3, i * 3 + 3), 0, 0]));
  return game;
}

test.each(FORMATS.slice(0, 2))('every sort of number comes back to the bit in %s', (_, format) => {
  const game = start(format());
  game.load(holding(format()).save());
  const loaded = game.tree.root
    .getChildren<Coin>()
    .slice(1)
    .flatMap((coin) => coin.position.toArray());
  expect(NUMBERS.filter((value, i) => !Object.is(loaded[i], value))).toEqual([]);
});

test('JSON has each number as the platform prints it', () => {
  const text = textOf(holding().save());
  const written = [...text.matchAll(/"position":\[(.*?)\]/g)].flatMap(([, list]) => list.split(','));
  expect(NUMBERS.filter((value, i) => written[i] !== String(value))).toEqual([]);
});
