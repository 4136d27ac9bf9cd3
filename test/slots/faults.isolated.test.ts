import { constants } from 'node:os';
import { basename, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { faults, systemError } from '../storage/faulty-fs.ts';
import { temporaryFolder } from '../storage/support.ts';
import { FAULTS, gameIn, slot, testEveryStep } from './every-step.ts';
import { goldInBackups } from './game.ts';

vi.mock('node:fs/promises', async (original) =>
  (await import('../storage/faulty-fs.ts')).withFaults(await original()),
);
afterEach(() => (faults.intercept = undefined));

// faults.isolated.soak.ts has each kind of fault in every scenario.
testEveryStep((position) => [FAULTS[position % FAULTS.length]!]);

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
