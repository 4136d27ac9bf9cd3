import { crc32 } from 'node:zlib';
import { binaryFormat, jsonFormat, SaveError } from 'savekit';
import { expect, test } from 'vitest';
import { indexOf } from '../../savekit/snapshot/scanner.ts';
import { bytesOf as frozen } from '../frozen/files.ts';
import { mutateBinary, mutateJson } from './fuzz.ts';
import { bytesOf, dice, textOf } from './game.ts';
import { portraitOf } from './portrait.ts';

const LIMITS = { bytes: 1e8, nodes: 1e6 };
const json = jsonFormat();
const world = textOf(frozen('world.json'));

test.each([
  ['world.json', json],
  ['world.sav', binaryFormat()],
])('what %s does not say stays unknown in version 2', (name, format) => {
  const snapshot = format.decode(frozen(name), LIMITS);
  const index = indexOf(snapshot.levels[0].records);
  expect(snapshot).toMatchObject({ forgotten: [], tree: { nextScene: { isAnnounced: false } } });
  expect(snapshot.levels[0]).toMatchObject({
    within: null,
    leftAt: null,
    records: { tables: [], claims: [0] },
  });
  expect(index.kindOf(2).layout!.bases).toBe(null);
  expect(index.destroyed.get(0)).toMatchObject({ ids: ['Hermit/Hat', 'Wolf'], isExact: false });
  expect(index.origins[5]).toEqual({
    birth: 825776195,
    arrival: 'spawned',
    maker: 4,
    name: '',
    nthOfName: 0,
    nthOfClass: 0,
  });
  for (const newer of [json, binaryFormat()])
    expect(portraitOf(newer.decode(newer.encode(snapshot, LIMITS), LIMITS))).toEqual(portraitOf(snapshot));
});

test('another order of the keys of its format is no edit', () => {
  const reversed = (fields) => Object.fromEntries(Object.entries(fields).reverse());
  const save = JSON.parse(world);
  for (const section of [save, ...save.levels]) {
    section.classes = reversed(section.classes);
    section.nodes = section.nodes.map((line) =>
      reversed({ ...line, props: line.props && reversed(line.props) }),
    );
  }
  expect(json.decode(bytesOf(JSON.stringify(reversed(save), null, 2)), LIMITS).edited).toBe(false);
});

test('nor is another layout of a long list, or of a number that lies between two texts', () => {
  const items = `${Array(512).fill('687.6409301757813').join()},\n1`;
  const rest = world.slice(world.indexOf('"nodeCount"')).replace('[[[[["bottom"]]]]]', `[${items}]`);
  const checksum = crc32(rest).toString(16).padStart(8, '0');
  const save = JSON.parse(`{"savekit":1,"checksum":"${checksum}",${rest}`);
  expect(json.decode(bytesOf(JSON.stringify(save)), LIMITS).edited).toBe(false);
  save.objects[11][0] = 687.640930175781;
  expect(json.decode(bytesOf(JSON.stringify(save)), LIMITS).edited).toBe(true);
});

test("many instances share their scene's list of destroyed nodes", () => {
  const ids = Array.from({ length: 2000 }, (_, i) => `Berry${i}`);
  const save = { ...JSON.parse(textOf(frozen('reload.json'))), destroyed: { 'res://bush': ids } };
  ids.forEach((placed, i) => {
    const id = 100 + i * 2;
    save.nodes.push({ id, parent: 0, name: `Bush${i}`, scene: 'res://bush', role: 'structure' });
    save.nodes.push({ id: id + 1, parent: id, owner: id, placed, in: 'res://bush', class: 'Thing' });
  });
  const snapshot = json.decode(bytesOf(JSON.stringify(save)), LIMITS);
  const last = snapshot.records.rowCount - 2;
  expect(indexOf(snapshot.records).destroyed.get(last)!.ids).toEqual(ids.slice(0, -1));
  expect(binaryFormat().encode(snapshot, LIMITS).length).toBeLessThan(100_000);
  expect(json.encode(snapshot, LIMITS).length).toBeLessThan(500_000);
});

test.each([
  ['world.json', json, mutateJson],
  ['world.sav', binaryFormat(), mutateBinary],
] as const)('a changed %s is refused with a typed error, or can be written again', (name, format, mutate) => {
  const roll = dice(1);
  const outcomes = new Set<string>();
  for (let run = 0; run < 200; run++) {
    let snapshot;
    try {
      snapshot = format.decode(mutate(new Uint8Array(frozen(name)), roll), LIMITS);
    } catch (error) {
      expect(error, `run ${run}`).toBeInstanceOf(SaveError);
    }
    if (snapshot) format.decode(format.encode(snapshot, LIMITS), LIMITS);
    outcomes.add(snapshot ? 'read' : 'refused');
  }
  expect(outcomes.size).toBe(2);
});
