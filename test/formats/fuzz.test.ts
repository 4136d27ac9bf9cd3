import { jsonFormat } from 'savekit';
import { expect, test } from 'vitest';
import { fuzz, READERS } from './fuzz.ts';
import { bytesOf, played, textOf } from './game.ts';

test.each(READERS)('the %s reader gives a typed error or a whole world for any input', (...reader) => {
  fuzz(reader, 1, 500);
});

test("a level cannot have the tree's root wait for it", () => {
  const game = played(jsonFormat());
  const text = textOf(game.save()).replace(/("links": \[\[\{"\$node":)\d+/, (_, start) => `${start}0`);
  expect(() => game.load(bytesOf(text))).toThrow("the tree's root cannot wait");
});
