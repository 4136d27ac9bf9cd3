import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { binaryFormat, jsonFormat, memoryStorage, saveBranch, SaveManager } from 'savekit';
import { beforeAll, describe, expect, test } from 'vitest';
import { check } from '../../savekit/cli/check/check.ts';
import { at, travel } from '../testing/adventure.ts';
import release from './builds.ts';
import { fromSources, ROOT, temporaryFolder } from './support.ts';

const folder = temporaryFolder();
const GAME = join(ROOT, 'test/cli/builds.ts');
const record = join(folder, 'release.json');
const archive = join(folder, 'saves');

// The tables run in this process, as one process for each build would be slow.
async function problemsOf(build, options) {
  const { data } = await check(GAME, { export: build, steps: 2, ...options });
  return data.results.flatMap((result) => result.problems);
}

beforeAll(async () => {
  const saves = release();
  travel(saves, 'res://forest');
  at(saves, 'Forest/Alpha').hp = 2;
  at(saves, 'Forest/Wall/Gate').locked = false;
  travel(saves, 'res://village');
  saves.levels.unload(saves.levels.load('res://cellar'), 'res://cellar');
  Object.assign(at(saves, 'Party'), {
    weapon: saves.tree.project.assetAt('res://sword'),
    sign: at(saves, 'Village/Fern'),
  });
  await saves.saveSceneTreeToDisk(join(archive, 'home.json'));
  const { code, err } = await fromSources(['check', GAME, '--record', record]);
  expect([code, err]).toEqual([0, '']);
});

test('the record has the classes, fields, defaults, scenes and placed ids', () => {
  expect(JSON.parse(readFileSync(record, 'utf8'))).toMatchObject({
    version: '1.0',
    migrations: 1,
    classes: { Wolf: { fields: { hp: { kind: 'number', default: 5 }, tags: { kind: 'array of string' } } } },
    scenes: {
      'res://forest': { placed: [{ id: 'Alpha' }, { id: 'Wall' }, { id: 'Wall/Gate' }] },
      'res://village': { placed: [] },
    },
    assets: ['res://sword'],
  });
});

describe('the release alone shows a planted mistake, with its remedy', () => {
  test.each([
    ['fieldRenamed', ['Wolf.hp'], /renamed: { hp:/],
    ['fieldOfResourceRenamed', ['Bag.items'], /renamed: { items:/],
    ['fieldNoLongerSaved', ['Wolf.tags'], /no longer saved/],
    ['fieldOfOtherKind', ['Wolf.hp'], /from number to object.*migration/],
    ['itemsOfOtherKind', ['Wolf.tags'], /array of string to array of object/],
    ['flattened', ['Wolf.position', 'Wolf.quaternion', 'Wolf.scale'], /Vector3 to Vector2/],
    ['classRenamed', ['Wolf'], /formerly: \['Wolf'\]/],
    ['classRemoved', ['Trap'], /migration that removes/],
    ['sceneRenamed', ['res://forest'], /formerly: \['res:\/\/forest'\]/],
    ['placedRenamed', ['res://forest#Wall/Gate'], /id: 'Wall\/Gate'/],
    ['placedRemoved', ['res://forest#Wall/Gate'], /migration that removes/],
    ['placedNoLongerSaveable', ['res://forest#Wall/Gate'], /back in the group/],
    ['assetRenamed', ['res://sword'], /formerly/],
    ['assetMigratedInOnePlace', ['res://sword'], /save.replaceAsset or save.removeAsset/],
    ['assetReplacedByNothing', ['res://sword'], /"res:\/\/ax", which this build lacks/],
    ['migrationThatThrows', ['migrations#threw'], /migrations\[1\]/],
    ['spawnAdded', ['res://cellar>Merchant', 'res://forest>Hermit'], /frees it\. Place it in a scene/],
    ['codecRenamed', ['URL'], /old name/],
    ['globalRenamed', ['globals.day'], /save.globals.day/],
    ['globalOfOtherKind', ['globals.day'], /number to string/],
    ['aliasesDropped', ['Dog', 'Wolf.life'], /back in formerly/],
    ['migrationDropped', ['migrations'], /append/],
    ['projectRenamed', ['project'], /another folder/],
    ['unrelatedMigration', ['Wolf.hp'], /renamed/],
    ['migrationThatLeavesTheField', ['Wolf.hp'], /deletes props.hp/],
    ['migrationPutFirst', ['Wolf.tags'], /migration/],
  ])('%s', async (build, names, text) => {
    const problems = await problemsOf(build, { release: [record] });
    expect(problems.map(({ name }) => name)).toEqual(names);
    expect(`${problems[0].message} ${problems[0].remedy}`).toMatch(text);
    expect(await problemsOf(build, { release: [record], allow: names })).toEqual([]);
  });
});

describe('an archived save shows a planted mistake', () => {
  test.each([
    ['fieldRenamed', /no place for res:\/\/forest\/Alpha.hp/],
    ['classRenamed', /does not load.*classes "Wolf"/],
    ['crashInForest', /fails in "res:\/\/forest".*null/],
    ['crashInCellar', /fails in the chunk "res:\/\/cellar".*Cat/],
    ['decorRemoved', /lead to no node: .*(sign|Fern)/],
    ['formatChanged', /does not load.*alsoReads/],
    ['migrationThatThrows', /migrations\[1\]/],
  ])('%s', async (build, text) => {
    expect(await problemsOf(build, { saves: [archive] })).toMatchObject([
      { message: expect.stringMatching(text) },
    ]);
  });
});

test.each([
  'default',
  'additions',
  'defaultsChanged',
  'spawnRenamed',
  'everythingRenamed',
  'fieldMigrated',
  'kindMigrated',
  'classMigrated',
  'placedMigrated',
  'sceneMigrated',
  'globalMigrated',
  'assetMigrated',
  'migrationThatNeedsARealSave',
])('the correct build %s passes', async (build) => {
  expect(await problemsOf(build, { release: [record], saves: [archive] })).toEqual([]);
});

test('decoration may go', async () => {
  expect(await problemsOf('decorRemoved', { release: [record] })).toEqual([]);
});

test('an archived branch is checked too', async () => {
  const saves = release();
  travel(saves, 'res://forest');
  at(saves, 'Forest/Alpha').hp = 1;
  mkdirSync(join(folder, 'branches'));
  writeFileSync(join(folder, 'branches/wolf.json'), saveBranch(saves, at(saves, 'Forest/Alpha')));
  expect(await problemsOf('default', { saves: [join(folder, 'branches')] })).toEqual([]);
  expect(await problemsOf('fieldRenamed', { saves: [join(folder, 'branches')] })).toHaveLength(1);
});

test("a further manager's saves are skipped in any format, but a folder of only those is refused", async () => {
  const mixed = join(folder, 'mixed');
  for (const format of [jsonFormat(), binaryFormat()]) {
    const options = { storage: memoryStorage(), format, group: 'profile', world: false };
    await new SaveManager(release().tree, options).saveSceneTreeToDisk(
      join(mixed, `profile${format.extension}`),
    );
  }
  await expect(problemsOf('default', { saves: [mixed] })).rejects.toThrow(/another manager's/);
  cpSync(archive, mixed, { recursive: true });
  const { lines, failed } = await check(GAME, { steps: 2, saves: [mixed] });
  const skipped = expect.stringMatching(/^skip .*profile.*another manager, with the group "profile"/);
  expect([failed, lines]).toEqual([false, [expect.stringMatching(/^ok .*home/), skipped, skipped]]);
});

test('a check that could not fail is refused', async () => {
  mkdirSync(join(folder, 'empty'));
  await expect(problemsOf('default', {})).rejects.toThrow(/nothing to check/);
  await expect(problemsOf('default', { saves: [join(folder, 'empty')] })).rejects.toThrow(/no saves/);
  await expect(problemsOf('default', { release: [join(folder, 'none.json')] })).rejects.toThrow(
    /no such file/,
  );
  await expect(problemsOf('default', { record: join(archive, 'home.json') })).rejects.toThrow(
    /not a release/,
  );
  await expect(problemsOf('nothing', { release: [record] })).rejects.toThrow(/must export a function/);
});

test('the command exits with 1 for a problem, and keeps the old record', async () => {
  const copy = join(folder, 'copy.json');
  cpSync(record, copy);
  const { code, out } = await fromSources(['check', GAME, '--export', 'fieldRenamed', '--record', copy]);
  expect(code).toBe(1);
  expect(out).toMatch(
    /^FAIL .*\n {2}\[Wolf\.hp\] The field Wolf\.hp is gone\.\n.*renamed.*Nothing was recorded/s,
  );
  expect(readFileSync(copy)).toEqual(readFileSync(record));
});

test("the command visits each level, ends, and keeps the game's logs and saves out of the way", async () => {
  const SAVE_FOLDER = join(folder, 'real');
  const result = await fromSources(
    ['check', GAME, '--export', 'lively', '--saves', archive, '--saves', archive, '--json'],
    { SAVE_FOLDER },
  );
  expect(result.code).toBe(0);
  expect(result.json.results[0].visited).toEqual(['res://village', 'res://cellar', 'res://forest']);
  expect(result.err).toContain('Welcome \\u001b[1m');
  expect(existsSync(SAVE_FOLDER)).toBe(false);
});
