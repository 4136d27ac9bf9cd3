import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { check } from '../../savekit/cli/check/check.ts';
import release, { play } from './quest-builds.ts';
import { ROOT, temporaryFolder } from './support.ts';

const folder = temporaryFolder();
const GAME = join(ROOT, 'test/cli/quest-builds.ts');
const [played, unplayed, moved, archive] = ['played.json', 'unplayed.json', 'moved.json', 'saves'].map(
  (name) => join(folder, name),
);

const run = (build, options): Promise<any> =>
  check(GAME, { export: build, steps: 2, play: 'play', ...options });
const problemsOf = async (build, options) =>
  (await run(build, options)).data.results.flatMap(({ problems }) => problems);

beforeAll(async () => {
  const saves = release();
  play(saves, 1);
  await saves.saveSceneTreeToDisk(join(archive, 'quest.json'));
  await run('default', { record: played });
  await run('default', { record: unplayed, play: undefined });
  await run('moveDeclared', { record: moved });
});

test.each([
  ['questOfOtherKind', ['Hero.quest'], /^Hero.quest changed its kind from string to object/],
  ['entryWithNewKey', ['Hero.diary'], /^Hero.diary\[\].day is new/],
  ['entryWithKeyOfOtherKind', ['Hero.diary'], /^Hero.diary\[\].text changed its kind from string to array/],
  ['propOfOtherKind', ['Chest.lock'], /from string to object/],
  ['lootOfOtherKind', ['Chest.loot'], /from number to object/],
  [
    'spellInserted',
    [0, 1, 2].map((i) => `res://spells/${i}`),
    /replaceAsset\('res:\/\/spells\/0', 'res:\/\/spells\/1'\)/,
  ],
  ['spellTakenOut', ['res://spells/1', 'res://spells/2'], /its item is gone, so old saves would get another/],
  ['wavesSwapped', ['res://arena/waves/0', 'res://arena/waves/1'], /has shifted/],
  ['membersRenamed', ['Bell.ring()', 'Bell.pulled'], /renamed: { ring:/],
  ['chestMoved', ['res://cave#Chest'], /registerMove\(project, 'res:\/\/cave#Chest'/],
])('the release alone shows %s', async (build, names, text) => {
  const problems = await problemsOf(build, { release: [played] });
  expect(problems.map(({ name }) => name)).toEqual(names);
  expect(`${problems[0].message} ${problems[0].remedy}`).toMatch(text);
});

test.each([
  'default',
  'questMigrated',
  'spellInsertedAndMigrated',
  'listsTunedAndExtended',
  'moveDeclared',
  'membersDeclared',
  'defaultsChanged',
])('the correct build %s passes', async (build) => {
  expect(await problemsOf(build, { release: [played, unplayed], saves: [archive] })).toEqual([]);
});

describe('the old shape of an optional field', () => {
  test.each([[[unplayed]], [[]]])(
    'can come from an archived save, with the releases %j',
    async (releases) => {
      const options = { release: releases, saves: [archive] };
      expect(await problemsOf('questOfOtherKind', options)).toMatchObject([{ name: 'Hero.quest' }]);
      expect(await problemsOf('questMigrated', options)).toEqual([]);
    },
  );

  test('is recorded from the archived saves of the same release', async () => {
    const record = join(folder, 'archived.json');
    await run('default', { record, saves: [archive], play: undefined });
    expect(await problemsOf('questOfOtherKind', { release: [record] })).toMatchObject([
      { name: 'Hero.quest' },
    ]);
  });

  test('is said to be unchecked while nothing in this build fills the field', async () => {
    const { lines } = await run('questOfOtherKind', { release: [played], play: undefined });
    expect(lines).toContainEqual(
      expect.stringMatching(/Note: .*Hero.(quest, Hero.diary|diary, Hero.quest).*--play/),
    );
  });
});

test('changed defaults are listed, but not a random one or a new key', async () => {
  expect((await run('defaultsChanged', { release: [played] })).lines.slice(1)).toEqual([
    '  Changed defaults, which old saves get only from a migration:',
    '      globals.day: 1 -> 0',
    '      Hero.speed: 1 -> 2',
    '      Hero.stats.luck: 1 -> 3',
  ]);
});

test('a method that is gone and that nothing names gets a note', async () => {
  expect((await run('membersDeclared', { release: [played] })).lines[1]).toMatch(
    /Note: .*: Bell.polish\(\)\.$/,
  );
});

test('a move that an earlier release declared must stay', async () => {
  expect(await problemsOf('chestMoved', { release: [moved] })).toMatchObject([
    { remedy: 'Put its registerMove back.' },
  ]);
});

test('the build is audited, and is not recorded with a finding', async () => {
  const { data } = await run('tagForgotten', { record: join(folder, 'none.json') });
  expect(data).toMatchObject({
    recorded: null,
    results: [{ about: 'audit', problems: [{ name: '/root/Town/Chest' }] }],
  });
});

test('--allow takes a pattern, and --play must name a function', async () => {
  expect(await problemsOf('spellInserted', { release: [played], allow: ['res://spells/*'] })).toEqual([]);
  expect(await problemsOf('spellInserted', { release: [played], allow: ['res://spells/.'] })).toHaveLength(3);
  await expect(run('default', { release: [played], play: 'nothing' })).rejects.toThrow(
    /plays the game, as nothing/,
  );
});

test('an archived save shows a migration that writes NaN', async () => {
  expect(await problemsOf('migrationWritesNaN', { saves: [archive] })).toMatchObject([
    { name: 'quest.json#NaN', message: 'A migration has written NaN to /root/Hero.speed.' },
  ]);
});
