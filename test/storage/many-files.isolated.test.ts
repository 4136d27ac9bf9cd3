import { readdirSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { autosave, fileStorage } from 'savekit';
import { afterEach, expect, test, vi } from 'vitest';
import { makeGame } from '../slots/game.ts';
import { faults } from './faulty-fs.ts';
import { temporaryFolder } from './support.ts';

vi.mock('node:fs/promises', async (original) =>
  (await import('./faulty-fs.ts')).withFaults(await original()),
);

afterEach(() => void (faults.intercept = undefined));

test('deleteAll does not list the folder for each slot', async () => {
  const root = temporaryFolder();
  const folder = join(root, 'all');
  mkdirSync(folder);
  for (let i = 0; i < 200; i++) writeFileSync(join(folder, `${i}.json`), '{}');
  let listings = 0;
  faults.intercept = (step, call, [path]) => {
    if (step === 'readdir' && path === folder) listings++;
    return call();
  };
  await makeGame({ storage: fileStorage(root) }).slots.deleteAll('all');
  expect(readdirSync(root)).toEqual([]);
  expect(listings).toBeLessThan(50);
});

/** How many calls to the file system `work` makes. */
async function stepsOf(work: () => Promise<unknown>) {
  let steps = 0;
  faults.intercept = (_, call) => (steps++, call());
  await work();
  faults.intercept = undefined;
  return steps;
}

test('a save makes as many calls among many backups as among few', async () => {
  async function stepsWith(keep: number) {
    const game = makeGame({ storage: fileStorage(temporaryFolder()) });
    const auto = autosave(game.saves, 'a', { keep });
    for (let i = 0; i <= keep; i++) await auto.saveNow();
    const steps = await stepsOf(() => auto.saveNow());
    expect(await game.slots.backups('a')).toHaveLength(keep);
    return steps;
  }
  expect(await stepsWith(30)).toBe(await stepsWith(2));
});

test('the calls for a slot do not follow the number of slots below its name', async () => {
  async function stepsWith(others: number) {
    const game = makeGame({ storage: fileStorage(temporaryFolder()) });
    for (const gold of [1, 2]) {
      for (let i = 0; i < others; i++) await game.save(['a', `${i}`], gold);
      await game.save('a', gold);
    }
    return stepsOf(async () => {
      await game.save('a', 3);
      expect(await game.slots.backups('a')).toHaveLength(1);
      expect(await game.goldIn('a', true)).toBe(2);
      await game.slots.delete('a');
    });
  }
  expect(await stepsWith(10)).toBe(await stepsWith(1));
});

test('a read never shares a listing that was begun before it', async () => {
  const root = temporaryFolder();
  const storage = fileStorage(root);
  let late: Promise<unknown> | undefined;
  faults.intercept = async (_, call) => {
    const listing = await call();
    faults.intercept = undefined;
    writeFileSync(join(root, 'new.json'), '{}');
    late = storage.read(['saves', 'new']);
    return listing;
  };
  expect(await storage.read(['saves', 'other'])).toBeUndefined();
  expect(await late).toMatchObject({ size: 2 });
});
