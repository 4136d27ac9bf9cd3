import { readdirSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileStorage } from 'savekit';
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
