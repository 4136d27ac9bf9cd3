import { expect, test, vi } from 'vitest';
import { autosave, SaveError } from '../../savekit/index.ts';
import { damage, goldInBackups, makeGame } from './game.ts';

async function start({ loads = true, when = (): boolean => true } = {}) {
  const rival = makeGame();
  await rival.save('auto', 100);
  const game = makeGame({ storage: rival.storage });
  if (loads) await game.saves.loadGame('auto');
  const auto = autosave(game.saves, 'auto', { when });
  const told: string[] = [];
  auto.changed.connect((status) => told.push(status));
  auto.failed.connect(() => {});
  return { rival, game, auto, told };
}

test('a conflict lasts until takeOver, which keeps the other game and holds for one write only', async () => {
  const { rival, game, auto, told } = await start();
  await rival.save('auto', 200);
  for (const _ of [1, 2]) expect(await auto.saveNow()).toBe(false);
  expect(auto).toMatchObject({ status: 'conflict', error: { code: 'conflict' } });

  expect(await auto.takeOver()).toBe(true);
  for (const _ of [1, 2, 3]) await auto.saveNow();
  expect(auto).toMatchObject({ status: 'on', error: undefined });
  expect(await goldInBackups(game, 'auto')).toContain(200);

  await rival.save('auto', 300, { overwrite: true });
  expect(await auto.saveNow()).toBe(false);
  await game.saves.loadGame('auto');
  await auto.stop();
  expect(told).toEqual(['conflict', 'on', 'conflict', 'on', 'stopped']);
});

test('a takeOver that may not write yet does so at the first step that allows it', async () => {
  let isAllowed = true;
  const { game, auto } = await start({ loads: false, when: () => isAllowed });
  await auto.saveNow();
  expect(auto.status).toBe('occupied');
  isAllowed = false;
  expect(await auto.takeOver()).toBe(false);
  expect(auto.status).toBe('on');
  isAllowed = true;
  game.tree.step(0.01);
  await game.slots.has('auto');
  expect([await game.goldIn('auto'), await goldInBackups(game, 'auto')]).toEqual([0, [100]]);
});

test('a slot whose load has failed is occupied', async () => {
  const { game, auto } = await start();
  await damage(game, 'auto');
  await expect(game.saves.loadGame('auto')).rejects.toThrow(SaveError);
  expect(auto.status).toBe('occupied');
  expect([await auto.takeOver(), await auto.saveNow(), auto.status]).toEqual([true, true, 'on']);
});

test('a delete turns it off, and a save or takeOver on again', async () => {
  const { game, auto, told } = await start();
  await game.slots.delete('auto');
  await game.save('manual', 1);
  await game.slots.delete('auto');
  expect(await auto.takeOver()).toBe(true);
  expect(told).toEqual(['deleted', 'on', 'deleted', 'on']);
});

test('a failure outlasts a load, and ends with the next good write', async () => {
  const { game, auto, told } = await start();
  vi.spyOn(game.storage, 'write').mockRejectedValueOnce(new SaveError('storage-full', 'Full.'));
  await auto.saveNow();
  await game.saves.loadGame('auto');
  expect(auto).toMatchObject({ status: 'failed', error: { code: 'storage-full' } });
  await auto.saveNow();
  expect(told).toEqual(['failed', 'on']);
});
