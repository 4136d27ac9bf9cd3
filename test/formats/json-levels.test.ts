import { binaryFormat, jsonFormat } from 'savekit';
import { expect, test } from 'vitest';
import { failureOf } from '../support/world.ts';
import { withChecksum } from './fuzz.ts';
import { type Coin, type Game, played, start, textOf, withCoins } from './game.ts';

/** The cave is remembered, and nothing waits for it. */
function away(): Game {
  const game = played();
  game.hero.friend = null;
  for (const scene of ['res://cave', 'res://town']) visit(game, scene);
  return game;
}

function visit({ tree }: Game, scene = 'res://cave') {
  tree.changeScene(scene);
  tree.step(0);
  return tree.currentScene!;
}

const saved = away().save();
const cave: number = JSON.parse(textOf(saved)).levels[0].nodes[0].id;

/** As a tool would leave it that also sets the checksum. */
function signed(from: string, to: string): Uint8Array {
  const text = textOf(saved);
  expect(text.slice(text.indexOf('"levels"'))).toContain(from);
  return withChecksum(text.slice(text.indexOf('"nodeCount"')).replace(from, () => to));
}

test('a level stays text until it is needed, whatever becomes of the buffer', () => {
  const bytes = saved.slice();
  const { records } = jsonFormat().decode(bytes, { bytes: 1e8, nodes: 1e6 }).levels[0];
  const game = start();
  game.load(bytes);
  bytes.fill(0);
  expect(records.outline).toBeDefined();
  expect(records.strings).toContain('Lost');
  expect(visit(game).getNode<Coin>('Prize').worth).toBe(5);
});

test('it is saved again as it was, in either format', async () => {
  const [game, next] = [start(), start(binaryFormat())];
  game.load(saved);
  expect(game.save()).toEqual(saved);
  next.load(saved);
  await next.saves.saveGame('slot');
  await next.saves.loadGame('slot');
  expect(visit(next).getNode<Coin>('Prize').worth).toBe(5);
});

test.each([
  ['a class', '"worth":5', '"worth":{"$class":"Gone"}'],
  ['an asset', '"worth":5', '"worth":{"$asset":"res://Gone"}'],
  ['a codec', '"worth":5', '"worth":{"$codec":["Gone",1]}'],
  [
    'a scene',
    '"worth":5}}',
    `"worth":5}},\n{"id":99,"parent":${cave},"name":"A","class":"Coin","scene":"res://Gone"}`,
  ],
])('the load finds that it names %s that is missing', (_, from, to) => {
  expect(failureOf(() => start().load(signed(from, to)))).toMatchObject({
    code: 'missing-content',
    message: expect.stringContaining('Gone'),
  });
});

test('a mistake under a right checksum fails the return to that level, and no save', () => {
  const game = start();
  game.load(signed('"worth":5', '"wroth":5'));
  expect(textOf(game.save())).toContain('"wroth":5');
  expect(failureOf(() => visit(game)).message).toMatch(/Prize\.wroth is not a field/);
  expect(game.tree.currentScene?.name).toBe('Town');
});

test('a sound edit under a right checksum need not be in the layout of the game', () => {
  const game = start();
  game.load(signed('"worth":5', ' "worth" : 6 '));
  expect(visit(game).getNode<Coin>('Prize').worth).toBe(6);
});

test('its nodes count towards the limit of a save', () => {
  const game = start(undefined, { limits: { nodes: JSON.parse(textOf(saved)).nodeCount } });
  game.load(saved);
  expect(failureOf(withCoins(game, 1).save).code).toBe('too-large');
});
