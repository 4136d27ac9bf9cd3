import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as kit from 'savekit';
import { playerSessions } from 'savekit/server';
import { faultyStorage } from 'savekit/testing';
import { type Case, inTurn, type Prepare, scratch, times } from './case.ts';
import { add, filled, newGame, SHAPES } from './game.ts';

const STORAGES = { memory: kit.memoryStorage, file: () => kit.fileStorage(scratch()) };

const FORMATS = {
  json: kit.jsonFormat(),
  binary: kit.binaryFormat(),
  gzip: kit.gzip(kit.jsonFormat()),
  encrypted: kit.encrypted(kit.binaryFormat(), 'password'),
};

async function useSlot(saves: kit.SaveManager): Promise<void> {
  const { slots } = saves;
  await inTurn(2, () => saves.saveGame('a'));
  await saves.previewLoad('a');
  await saves.loadGame('a');
  await slots.copy('a', 'b');
  await slots.rename('b', 'c');
  await slots.import('d', await slots.export('c'));
  await Promise.all([slots.has('a'), slots.list(), slots.backups('a')]);
  for (const name of 'acd') await slots.delete(name);
}

export const SLOT_CASES: Case[] = Object.entries(STORAGES).flatMap(([kind, storage]): Case[] => {
  const count = kind === 'file' ? 200 : 1000;
  const among =
    (work: (saves: kit.SaveManager, n: number) => unknown): Prepare =>
    async (n) => {
      const saves = newGame(undefined, { storage: storage() });
      const bytes = saves.saveSceneTreeInMemory();
      const { directory } = saves.storage as { directory?: string };
      // A durable write for each would take most of the run.
      if (directory) {
        mkdirSync(join(directory, 'all'));
        times(n, (i) => writeFileSync(join(directory, 'all', `${i}.sav`), bytes));
      } else
        await inTurn(n, (i) => saves.storage.write(['saves', 'all', `${i}`], bytes, { extension: '.sav' }));
      return () => work(saves, n);
    };
  return [
    ...Object.entries(FORMATS).map(([name, format]): Case => [
      `${kind}: every method, ${name}`,
      1000,
      (n) => {
        const saves = filled(SHAPES.wide, n, { storage: storage(), format });
        return () => useSlot(saves);
      },
    ]),
    [`${kind}: list`, count, among(({ slots }) => slots.list())],
    [`${kind}: deleteAll`, count, among(({ slots }) => slots.deleteAll('all'))],
    [
      `${kind}: save among slots`,
      count,
      among((s) => inTurn(30, () => s.saveGame(['all', '0']))),
      'constant',
    ],
    [
      `${kind}: load among slots`,
      count,
      among((s) => inTurn(30, () => s.loadGame(['all', '0']))),
      'constant',
    ],
    [
      `${kind}: autosave, rename with backups`,
      20,
      (n) => async () => {
        const saves = newGame(undefined, { storage: storage() });
        const auto = kit.autosave(saves, 'auto', { keep: n });
        await inTurn(n, () => auto.saveNow());
        await saves.slots.rename('auto', 'old');
        await saves.slots.delete('old');
      },
    ],
    [
      `${kind}: player sessions`,
      count / 4,
      (n) => async () => {
        const saves = newGame(undefined, { storage: storage() });
        const sessions = playerSessions(saves);
        await Promise.all(times(n, (i) => sessions.open(`${i}`, add(saves.tree.root))));
        await sessions.closeAll();
      },
    ],
  ];
});

SLOT_CASES.push([
  'faultyStorage: a fault for each save',
  300,
  (n) => () => {
    const storage = faultyStorage();
    const saves = newGame(undefined, { storage });
    return inTurn(n, async () => {
      storage.fail('storage-full');
      await saves.saveGame('a').catch(() => saves.saveGame('a'));
    });
  },
]);
