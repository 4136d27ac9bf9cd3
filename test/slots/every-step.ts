// The file that imports this mocks `node:fs/promises` with `withFaults`.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fileStorage, jsonFormat, SaveError } from '../../savekit/index.ts';
import { faults, systemError } from '../storage/faulty-fs.ts';
import { filesIn, temporaryFolder } from '../storage/support.ts';
import { damage, type Game, goldInBackups, makeGame } from './game.ts';

export const slot = ['Alice', 'a'];
export const gameIn = (folder: string) => makeGame({ storage: fileStorage(folder) });

interface Scenario {
  /** Runs first, without faults. `slot` holds 2, and its backup 1. */
  prepare?(game: Game): unknown;
  act(game: Game): Promise<unknown>;
  check(game: Game, succeeded: boolean): Promise<void>;
}

async function expectOldOrNew(game: Game, succeeded: boolean) {
  const found = [await game.goldIn(slot), await game.goldIn(slot, true)];
  expect(
    succeeded
      ? [[3, 2]]
      : [
          [3, 2],
          [2, 2],
          [2, 1],
        ],
  ).toContainEqual(found);
}

const scenarios: Record<string, Scenario> = {
  'a first save': {
    act: (game) => game.save(['Bob', 'b'], 3),
    async check(game, succeeded) {
      expect(succeeded ? [3] : [3, 'not-found']).toContain(await game.goldIn(['Bob', 'b']));
    },
  },
  'a save over a loaded slot': {
    prepare: (game) => game.saves.loadGame(slot),
    act: (game) => game.save(slot, 3),
    check: expectOldOrNew,
  },
  'a save in another format': {
    prepare(game) {
      game.saves.format = jsonFormat({ extension: '.other' });
      return game.saves.loadGame(slot);
    },
    act: (game) => game.save(slot, 3),
    check: expectOldOrNew,
  },
  'a save over a damaged slot': {
    prepare: (game) => damage(game, slot),
    act: (game) => game.save(slot, 3),
    async check(game, succeeded) {
      const gold = await game.goldIn(slot);
      expect(succeeded ? [3] : [3, 'corrupt']).toContain(gold);
      expect([gold, ...(await goldInBackups(game, slot))]).toContain('corrupt');
      expect(await game.goldIn(slot, true)).toBe(1);
    },
  },
  'a save of a new game': {
    prepare: (game) => game.saves.newGame(),
    act: (game) => game.save(slot, 3),
    async check(game, succeeded) {
      const found = [await game.goldIn(slot), ...(await goldInBackups(game, slot))];
      expect(succeeded ? [3] : [3, 2]).toContain(found[0]);
      expect(found).toEqual(expect.arrayContaining([2, 1]));
    },
  },
  'a delete': {
    act: (game) => game.slots.delete(slot),
    async check(game, succeeded) {
      const gold = await game.goldIn(slot);
      expect(succeeded ? ['not-found'] : ['not-found', 2]).toContain(gold);
      if (gold !== 2) expect(await game.slots.backups(slot)).toEqual([]);
    },
  },
  'a rename': {
    act: (game) => game.slots.rename(slot, ['Bob', 'b']),
    async check(game, succeeded) {
      const found = [await game.goldIn(slot), await game.goldIn(['Bob', 'b'])];
      expect(
        succeeded
          ? [['not-found', 2]]
          : [
              ['not-found', 2],
              [2, 2],
              [2, 'not-found'],
            ],
      ).toContainEqual(found);
      expect([await game.goldIn(slot, true), await game.goldIn(['Bob', 'b'], true)]).toContain(1);
    },
  },
};

export const FAULTS = [
  'is refused for lack of space',
  'takes effect but reports an error',
  'ends the process',
];

/** Makes each step of each scenario fail in turn, in the ways that `faultsFor` picks. */
export function testEveryStep(faultsFor: (position: number) => string[]) {
  const cases = Object.entries(scenarios).flatMap(([title, scenario], at) =>
    faultsFor(at).map((fault) => [title, fault, scenario] as const),
  );
  test.for(cases)('%s loses nothing when any one step %s', async ([, fault, scenario], { annotate }) => {
    const template = temporaryFolder();
    const folder = join(temporaryFolder(), 'saves');
    const first = gameIn(template);
    for (const gold of [1, 2]) await first.save(slot, gold);

    let failing = 0;
    // It ends with the first run that has too few steps to meet its fault.
    for (let steps = 0; failing <= steps; failing++) {
      rmSync(folder, { recursive: true, force: true });
      cpSync(template, folder, { recursive: true });
      const game = gameIn(folder);
      await scenario.prepare?.(game);
      steps = 0;
      faults.intercept = async (step, call, args) => {
        const at = steps++;
        // Nothing here loses power, and the order of the syncs has its own test.
        const act = step === 'sync' ? async () => {} : call;
        if (at < failing || (at > failing && fault !== 'ends the process')) return act();
        if (at === failing && fault === 'takes effect but reports an error') {
          await ((await act()) as any)?.real?.close();
        } else if (at === failing && step === 'writeFile') {
          await call((args[0] as Uint8Array).subarray(0, 30));
        }
        throw systemError(fault === 'is refused for lack of space' ? 'ENOSPC' : 'EIO');
      };
      const error = await scenario.act(game).then(
        () => undefined,
        (failure) => failure,
      );
      faults.intercept = (step, call) => (step === 'sync' ? Promise.resolve() : call());

      if (error) expect(error).toBeInstanceOf(SaveError);
      if (error)
        expect(error.code).toBe(fault === 'is refused for lack of space' ? 'storage-full' : 'unavailable');
      await scenario.check(gameIn(folder), !error);
      // Play goes on, and takes the leftovers away.
      const next = fault === 'ends the process' ? gameIn(folder) : game;
      for (const name of [slot, ['Bob', 'b']]) await next.save(name, 9);
      expect(filesIn(folder).filter((file) => /^\w+\/\.savekit/.test(file))).toEqual([]);
    }
    expect(failing).toBeGreaterThan(10);
    await annotate(`${failing - 1} steps`);
  });
}
