import { deepStrictEqual } from 'node:assert';
import { expect, onTestFinished, test, vi } from 'vitest';
import { binaryFormat } from '../../savekit/formats/binary/binary-format.ts';
import { jsonFormat } from '../../savekit/formats/json/json-format.ts';
import { type Kind, outlineOf } from '../../savekit/snapshot/records.ts';
import { dice } from './dice.ts';
import { portraitOf } from './portrait.ts';
import { RandomSnapshots } from './random-records.ts';

const LIMITS = { bytes: 1e8, nodes: 1e6 };
const SEEDS = Array.from({ length: 100 }, (_, i) => i + 1);
const textOf = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

const contentOf = ({ layout, type, scene, home }: Kind) => [layout, type, scene, home];

function withSeed(seed: number, check: (snapshot: any) => void) {
  try {
    check(new RandomSnapshots(dice(seed)).snapshot());
  } catch (error: any) {
    error.message = `seed ${seed}: ${error.message}`;
    throw error;
  }
}

test.each([
  ['binary', binaryFormat()],
  ['JSON', jsonFormat()],
])('any records come back from %s, and give the same bytes again', (_, format) => {
  for (const seed of SEEDS) {
    withSeed(seed, (snapshot) => {
      const bytes = format.encode(snapshot, LIMITS);
      const read = format.decode(bytes, LIMITS);
      deepStrictEqual(portraitOf(read), portraitOf(snapshot));
      expect(textOf(format.encode(read, LIMITS))).toBe(textOf(bytes));
      // Now the levels have their bytes from the first time.
      expect(textOf(format.encode(snapshot, LIMITS))).toBe(textOf(bytes));
    });
  }
});

test('JSON of any records, in another layout, is not edited', () => {
  const json = jsonFormat();
  for (const seed of SEEDS.slice(0, SEEDS.length / 3)) {
    withSeed(seed, (snapshot) => {
      const text = JSON.stringify(JSON.parse(textOf(json.encode(snapshot, LIMITS))), null, 1);
      expect(json.decode(new TextEncoder().encode(text), LIMITS).edited).toBe(false);
    });
  }
});

test('JSON of any records is read without parsing its lines, and outlines all that its levels name', () => {
  const json = jsonFormat();
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  for (const seed of SEEDS) {
    withSeed(seed, (snapshot) => {
      const bytes = json.encode(snapshot, LIMITS);
      parse.mockClear();
      for (const { records } of json.decode(bytes, LIMITS).levels) {
        const outline = outlineOf(records);
        for (const key of ['layouts', 'tables', 'assets', 'codecs', 'listedScenes', 'claims'] as const)
          expect(outline[key]).toEqual(expect.arrayContaining([...records[key]] as unknown[]));
        const named = [...outline.kinds, ...outline.tables.flatMap(({ kinds }) => kinds)].map(contentOf);
        expect(named).toEqual(expect.arrayContaining(records.kinds.map(contentOf)));
      }
      expect(parse.mock.calls.filter(([text]) => text.includes('"nodes": [\n'))).toEqual([]);
    });
  }
});
