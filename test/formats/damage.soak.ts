import { binaryFormat, encrypted, type Format, gzip, jsonFormat, SaveError } from 'savekit';
import { describe, expect, test } from 'vitest';
import { dice, played, start } from './game.ts';

const CHECKED: [string, Format][] = [
  ['binary', binaryFormat()],
  ['compressed binary', gzip(binaryFormat())],
  ['compressed JSON', gzip(jsonFormat())],
  ['encrypted', encrypted(binaryFormat(), 'open sesame')],
];

describe.each(CHECKED)('a %s save', (_, format) => {
  const bytes = played(format).save();
  const game = start(format);
  const asJson = () => {
    game.saves.format = jsonFormat();
    const json = game.save();
    game.saves.format = format;
    return json;
  };
  game.load(bytes);
  const expected = asJson();

  /** The code of the error, or `same` for a load that gave the saved world. */
  function outcome(damaged: Uint8Array): string {
    try {
      game.load(damaged);
    } catch (error) {
      if (error instanceof SaveError) return error.code;
      throw error;
    }
    return Buffer.compare(asJson(), expected) === 0 ? 'same' : 'different';
  }

  test('never loads different data after one of 10,000 flipped bits', () => {
    const roll = dice(1);
    const outcomes = new Set<string>();
    for (let i = 0; i < 10_000; i++) {
      const damaged = bytes.slice();
      // The first bits are all taken, as they say what the file is.
      const bit = i < 512 ? i : roll(bytes.length * 8);
      damaged[bit >> 3] ^= 1 << (bit & 7);
      outcomes.add(outcome(damaged));
    }
    // gzip's checksum leaves out its own date and the like.
    expect([...outcomes].filter((each) => each !== 'same').toSorted()).toEqual(['corrupt', 'unknown-format']);
    expect(asJson()).toEqual(expected);
  });

  test('is corrupt wherever it is cut', () => {
    expect(new Set(Array.from(bytes, (_, length) => outcome(bytes.subarray(0, length))))).toEqual(
      new Set(['corrupt']),
    );
  });
});

test('a JSON save is corrupt wherever it is cut, short of its last line end', () => {
  const bytes = played().save();
  const game = start();
  for (let length = 0; length < bytes.length - 1; length++) {
    expect(() => game.load(bytes.subarray(0, length))).toThrow(/cut short|empty/);
  }
});
