import { cpSync, rmSync } from 'node:fs';
import { constants } from 'node:os';
import { basename, join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { fileStorage, jsonFormat, SaveError } from '../../savekit/index.ts';
import { faults, systemError } from '../storage/faulty-fs.ts';
import { filesIn, temporaryFolder } from '../storage/support.ts';
import { damage, type Game, goldInBackups, makeGame } from './game.ts';

vi.mock('node:fs/promises', async (original) =>
  (await import('../storage/faulty-fs.ts')).withFaults(await original()),
);
afterEach(() => (faults.intercept = undefined));

const slot = ['Alice', 'a'];
const gameIn = (folder: string) => makeGame({ storage: fileStorage(folder) });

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

describe.each(['is refused for lack of space', 'takes effect but reports an error', 'ends the process'])(
  'when any one step %s',
  (fault) => {
    test.for(Object.entries(scenarios))('%s loses nothing', async ([, scenario], { annotate }) => {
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
  },
);

test('a save syncs its file and its backup before the rename, and the folder after it', async () => {
  const game = gameIn(temporaryFolder());
  for (const gold of [1, 2]) await game.save(slot, gold);
  const steps: string[] = [];
  let opened = '';
  faults.intercept = (step, call, args) => {
    if (step === 'open') opened = basename(args[0]);
    if (step === 'sync' || step === 'writeFile') steps.push(`${step} ${opened}`);
    if (step === 'rename' || step === 'unlink') steps.push(`${step} ${basename(args.at(-1))}`);
    return call();
  };
  await game.save(slot, 3);
  expect(steps.join(', ')).toBe(
    'writeFile .order, writeFile new, sync new, rename 2-keep-1.json, sync a, rename a.json, sync Alice, unlink 1-keep-1.json, sync a',
  );
});

test('rapid saves queue and retry while another program locks the file, and the last wins', async () => {
  const game = gameIn(temporaryFolder());
  const locks = ['EPERM', 'EBUSY', 'EACCES', '', 'EBUSY', '', '', 'EPERM'];
  faults.intercept = (step, call) => {
    const code = step === 'rename' && locks.shift();
    return code ? Promise.reject(systemError(code)) : call();
  };
  await Promise.all([1, 2, 3, 4, 5].map((gold) => game.save(slot, gold)));
  expect([locks, await game.goldIn(slot), await goldInBackups(game, slot)]).toEqual([[], 5, [4]]);
});

test('backups work where there are no hard links, and no modes for copyFile to set', async () => {
  const game = gameIn(temporaryFolder());
  faults.intercept = (step, call) =>
    ['link', 'copyFile'].includes(step) ? Promise.reject(systemError('EPERM')) : call();
  for (const gold of [1, 2, 3]) await game.save(slot, gold);
  expect([await game.goldIn(slot), await goldInBackups(game, slot)]).toEqual([3, [2]]);
});

test('a file that cannot be opened is listed as damaged', async () => {
  const game = gameIn(temporaryFolder());
  for (const name of ['bad', 'good']) await game.save(name, 1);
  faults.intercept = (step, call, [path]) =>
    step === 'open' && path.endsWith('bad.json') ? Promise.reject(systemError('EIO')) : call();
  expect(await game.slots.list()).toMatchObject([
    { name: ['good'] },
    { name: ['bad'], damaged: { code: 'unavailable' } },
  ]);
});

test.each([
  ['readdir', 'EACCES'],
  ['readdir', 'EIO'],
  ['realpath', 'EPERM'],
])('a folder whose %s fails with %s is left out of a list, and is no empty folder', async (failing, code) => {
  const game = gameIn(temporaryFolder());
  for (const name of [
    ['Locked', 'a'],
    ['Open', 'a'],
  ])
    await game.save(name, 1);
  faults.intercept = (step, call, [path]) =>
    step === failing && path.endsWith('Locked') ? Promise.reject(systemError(code)) : call();
  expect(await game.slots.list()).toMatchObject([{ name: ['Open', 'a'] }]);
  await expect(game.slots.list('Locked')).rejects.toMatchObject({ code: 'unavailable' });
});

test('a lack of file handles fails a list, rather than hide slots', async () => {
  const game = gameIn(temporaryFolder());
  await game.save(slot, 1);
  faults.intercept = (step, call, [path]) =>
    step === 'readdir' && path.endsWith('Alice') ? Promise.reject(systemError('EMFILE')) : call();
  await expect(game.slots.list()).rejects.toMatchObject({ code: 'unavailable' });
});

test('a slot that cannot be opened is there, and its backup loads', async () => {
  const game = gameIn(temporaryFolder());
  for (const gold of [1, 2]) await game.save(slot, gold);
  faults.intercept = (step, call, [path]) =>
    step === 'open' && path.endsWith('a.json') ? Promise.reject(systemError('EIO')) : call();
  expect([await game.slots.has(slot), await game.goldIn(slot), await game.goldIn(slot, true)]).toEqual([
    true,
    'unavailable',
    1,
  ]);
});

test('half a copy on another volume does not stay as a backup', async () => {
  const game = gameIn(temporaryFolder());
  for (const gold of [1, 2]) await game.save(slot, gold);
  let isInBackups = false;
  faults.intercept = async (step, call, args) => {
    if (step === 'open') isInBackups = args[0].includes('.saves-backups');
    if (['link', 'rename'].includes(step) && args[1].includes('.saves-backups')) throw systemError('EXDEV');
    if (step === 'writeFile' && isInBackups) throw systemError('ENOSPC');
    return call();
  };
  await expect(game.save(slot, 3)).rejects.toMatchObject({ code: 'storage-full' });
  expect([await game.goldIn(slot), await goldInBackups(game, slot)]).toEqual([2, [1]]);
});

test.skipIf(process.platform === 'win32')(
  'a full quota, for which Node has no code, is storage-full',
  async () => {
    const error = Object.assign(systemError('UNKNOWN'), { errno: -constants.errno.EDQUOT });
    faults.intercept = (step, call) => (step === 'writeFile' ? Promise.reject(error) : call());
    await expect(gameIn(temporaryFolder()).save(slot, 1)).rejects.toMatchObject({ code: 'storage-full' });
  },
);

test('a full disk is storage-full, although a recursive mkdir calls it ENOENT', async () => {
  const game = gameIn(join(temporaryFolder(), 'a', 'b'));
  faults.intercept = (step, call, [, options]) =>
    step === 'mkdir' ? Promise.reject(systemError(options?.recursive ? 'ENOENT' : 'ENOSPC')) : call();
  await expect(game.save(slot, 1)).rejects.toMatchObject({ code: 'storage-full' });
});

test("a save folder can be one that mkdir refuses, as it does a drive's root on Windows", async () => {
  const folder = temporaryFolder();
  const game = gameIn(folder);
  faults.intercept = (step, call, [path]) =>
    step === 'mkdir' && path === folder ? Promise.reject(systemError('EPERM')) : call();
  await game.save(slot, 1);
  expect(await game.goldIn(slot)).toBe(1);
});

test('an entry that vanishes while readdir asks for its type does not hide the slots', async () => {
  const game = gameIn(temporaryFolder());
  await game.save(slot, 1);
  const errors = [Object.assign(systemError('ENOENT'), { syscall: 'lstat' })];
  faults.intercept = (step, call) =>
    step === 'readdir' && errors[0] ? Promise.reject(errors.pop()) : call();
  expect([await game.slots.has(slot), errors]).toEqual([true, []]);
});
