import fc from 'fast-check';
import { beforeEach, expect, test, vi } from 'vitest';
import { findMistake } from '../../savekit/formats/json/find-mistake.ts';
import { parseJson } from '../../savekit/formats/json/parse-json.ts';
import { bytesOf, played, start, textOf } from './game.ts';

vi.mock('../../savekit/formats/json/find-mistake.ts', { spy: true });
beforeEach(() => void vi.mocked(findMistake).mockClear());

const text = fc.string({ unit: fc.constantFrom('a', ':', '"', '\\', '{', ',', '金'), maxLength: 4 });
const key = fc.oneof(text, fc.constantFrom('__proto__', '0'));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.constantFrom(null, 1, true)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { maxKeys: 3 }),
  ),
}));

test('a reformatted save is not searched for a mistake', () => {
  start().load(bytesOf(JSON.stringify(JSON.parse(textOf(played().save())), null, 2)));
  expect(findMistake).not.toHaveBeenCalled();
});

test('nor is any other valid text, whatever its strings hold', () => {
  fc.assert(
    fc.property(value, (data) => {
      const json = JSON.stringify(data);
      expect(JSON.stringify(parseJson(bytesOf(json)))).toBe(json);
      expect(findMistake).not.toHaveBeenCalled();
    }),
  );
});

test('a key that is given twice is refused, whatever stands around it', () => {
  fc.assert(
    fc.property(fc.tuple(value, key, value, value), (parts) => {
      const [before, name, first, second] = parts.map((part) => JSON.stringify(part));
      const json = `[${before}, {${name} : ${first}, ${name}:${second}}]`;
      expect(() => parseJson(bytesOf(json))).toThrow('a second time');
    }),
  );
});
