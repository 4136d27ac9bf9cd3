import { describe, expect, test } from 'vitest';
import { Node, Project, SceneTree } from '../../engine/index.ts';
import { Random } from '../../engine/random.ts';
import {
  binaryFormat,
  encrypted,
  gzip,
  jsonFormat,
  SaveManager,
  memoryStorage,
} from '../../savekit/index.ts';
import { playerSessions } from '../../savekit/server/index.ts';
import { descend, lineageOf, relate } from '../../savekit/slots/lineage.ts';
import { limitsFrom } from '../../savekit/snapshot/limits.ts';
import { bytesOf, textOf } from '../storage/support.ts';
import { messagePackFormat } from '../support/formats.ts';
import { damage, type Game, makeGame } from './game.ts';

const read = (bytes: Uint8Array, format = jsonFormat()) =>
  lineageOf(format.decode(bytes, limitsFrom()).header, bytes);
const lineageIn = async ({ slots, saves }: Game, name = 'a') => read(await slots.export(name), saves.format);

/** Another device, which has been given this save and has loaded it. */
async function deviceWith(file: Uint8Array) {
  const game = makeGame();
  await game.slots.import('a', file);
  await game.saves.loadGame('a');
  return game;
}

describe.each([
  ['JSON', jsonFormat],
  ['binary', binaryFormat],
  ['gzip', () => gzip(jsonFormat())],
  ['encrypted', () => encrypted(gzip(binaryFormat()), 'password')],
  ['a custom format', messagePackFormat],
])('in %s', (_, create) => {
  test('a save descends from the one that it replaces, and its hash is that of the world', async () => {
    const game = makeGame({ format: create() });
    const lineages = [];
    for (const [gold, meta] of [
      [1, 'x'],
      [1, 'y'],
      [2, 'y'],
    ] as const) {
      await game.save('a', gold, { meta });
      lineages.push(await lineageIn(game));
    }
    const [first, second, third] = lineages;
    expect([relate(third, first), relate(first, second), relate(third, third)]).toEqual([
      'descendant',
      'ancestor',
      'same',
    ]);
    expect([first.hash === second.hash, second.hash === third.hash]).toEqual([true, false]);
    expect(await game.slots.list()).toMatchObject([{ playthrough: first.playthrough }]);
  });
});

test.each([jsonFormat, binaryFormat])(
  'saves in memory have none, so two playthroughs of equal worlds give equal bytes',
  async (create) => {
    const [one, other] = [makeGame({ format: create() }), makeGame({ format: create() })];
    await one.save('a', 0);
    expect(one.saves.saveSceneTreeInMemory()).toEqual(other.saves.saveSceneTreeInMemory());
  },
);

test('two devices that go on from one save fork, and a save that descends from both ends that', async () => {
  const home = makeGame();
  await home.save('a', 1);
  const away = await deviceWith(await home.slots.export('a'));
  await away.save('a', 2);
  expect(relate(await lineageIn(away), await lineageIn(home))).toBe('descendant');
  await home.save('a', 3);
  const sides = [await lineageIn(home), await lineageIn(away)] as const;
  expect(relate(...sides)).toBe('fork');
  const joined = descend(descend({ ...sides[0], counters: [['joiner', 1]] }, sides[0]), sides[1]);
  expect(sides.map((side) => relate(joined, side))).toEqual(['descendant', 'descendant']);
});

test('an edit is a fork, and other line ends are not', async () => {
  const game = makeGame();
  await game.save('a', 4321);
  const text = textOf(await game.slots.export('a'))!;
  const relationOf = (changed: string) => relate(read(bytesOf(changed)), read(bytesOf(text)));
  expect(relationOf(text.replace('"gold":4321', '"gold":9999'))).toBe('fork');
  expect(relationOf(text.replaceAll('\n', '\r\n'))).toBe('same');
});

test.each([
  'null',
  '7',
  '{"playthrough":"x"}',
  '{"playthrough":"x","order":1e300,"counters":[["x",1]],"hash":1}',
])('a save whose lineage was edited to %s loads, and takes the next save', async (lineage) => {
  const game = makeGame();
  await game.save('a', 1);
  await damage(game, 'a', (bytes) =>
    bytesOf(textOf(bytes)!.replace(/"lineage":\{.*?\}/, `"lineage":${lineage}`)),
  );
  expect(await game.saves.loadGame('a')).toMatchObject({ edited: true });
  await game.save('a', 2);
  expect(await game.slots.backups('a')).toMatchObject([{ isKept: false, playthrough: undefined }]);
});

test.each([jsonFormat, binaryFormat])(
  'a save without a lineage is known by its bytes, on every device',
  async (create) => {
    const game = makeGame({ format: create() });
    const [one, other] = [1, 2].map((gold) => {
      game.player.gold = gold;
      return game.saves.saveSceneTreeInMemory();
    });
    await game.slots.import('a', one!);
    await game.saves.loadGame('a');
    await game.save('a', 3);
    const next = await lineageIn(game);
    expect([one!, other!].map((bytes) => relate(next, read(bytes, create())))).toEqual([
      'descendant',
      'fork',
    ]);
  },
);

test('the header stays small over many runs, and then it is unknown what an old save is to it', async () => {
  const first = makeGame();
  await first.save('a', 0);
  const start = await lineageIn(first);
  const relations = new Set<string>();
  for (let run = 1; run <= 60; run++) {
    await makeGame({ storage: first.storage }).earn('a', 2);
    relations.add(relate(await lineageIn(first), start));
  }
  expect([...relations]).toEqual(['descendant', 'unknown']);
  expect(JSON.stringify(await lineageIn(first)).length).toBeLessThan(700);
});

test('through deletes, restored files, copies and restarts, descent is claimed just where it is true', async () => {
  const random = new Random(7);
  const pick = <T>(items: readonly T[]) => items[Math.floor(random.next() * items.length)]!;
  const storages = [memoryStorage(), memoryStorage()];
  const games = storages.map((storage) => makeGame({ storage }));
  /** By its gold, each save with the golds of all its ancestors. */
  const saves: { bytes: Uint8Array; ancestors: Set<number> }[] = [];
  for (let step = 0; step < 150; step++) {
    const [at, name, action] = [pick([0, 1]), pick(['a', 'b']), random.next()];
    const game = games[at]!;
    if (action < 0.1) games[at] = makeGame({ storage: storages[at] });
    else if (action < 0.2) await game.slots.delete(name);
    else if (action < 0.4 && saves.length > 0) {
      // Behind the manager's back, as a player or a sync tool does it.
      const replaces = (await game.storage.read(['saves', name]))?.revision;
      await game.storage.write(['saves', name], pick(saves).bytes, { extension: '.json', replaces });
      await game.saves.loadGame(name);
    } else {
      const old = await game.goldIn(name);
      await game.save(name, saves.length, { overwrite: true });
      const ancestors = new Set(typeof old === 'number' ? [old, ...saves[old]!.ancestors] : []);
      saves.push({ bytes: await game.slots.export(name), ancestors });
    }
  }
  const lineages = saves.map(({ bytes }) => read(bytes));
  for (const [gold, { ancestors }] of saves.entries()) {
    const claimed = lineages.flatMap((other, its) =>
      relate(lineages[gold]!, other) === 'descendant' ? its : [],
    );
    expect(new Set(claimed)).toEqual(ancestors);
  }
  expect(Math.max(...saves.map(({ ancestors }) => ancestors.size))).toBeGreaterThan(5);
});

test("a player session's saves descend from each other, and their header does not grow with the visits", async () => {
  const tree = new SceneTree(new Project('sessions'));
  const saves = new SaveManager(tree, { storage: memoryStorage() });
  const sessions = playerSessions(saves);
  const changes: string[][] = [];
  saves.slots.changed.connect((name) => changes.push(name));
  const lineages = [];
  for (let visit = 0; visit < 3; visit++) {
    const node = tree.root.addChild(new Node());
    node.addToGroup('saveable');
    await (await sessions.open('ann', node)).close();
    lineages.push(read(await saves.slots.export(['players', 'ann'])));
  }
  expect([relate(lineages[2], lineages[1]), lineages[2].counters.length]).toEqual(['descendant', 1]);
  expect(changes).toEqual(Array(3).fill(['players', 'ann']));
});
