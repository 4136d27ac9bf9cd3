import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { fileStorage, memoryStorage, openSettings } from '../../savekit/index.ts';
import { filesIn, temporaryFolder } from '../storage/support.ts';

const defaults = { volume: 0.8, language: 'en', unlocked: [] as string[] };

test('settings survive a restart, outside the slots, and a patch can change the other defaults', async () => {
  const folder = temporaryFolder();
  const settings = await openSettings(fileStorage(folder), defaults);
  expect([settings.values, filesIn(folder)]).toEqual([defaults, []]);
  await settings.set({ volume: 0 });
  const patched = await openSettings(fileStorage(folder), { ...defaults, language: 'ja' });
  expect(patched.values).toEqual({ volume: 0, language: 'ja', unlocked: [] });
  expect(filesIn(folder)).toEqual(['.settings/settings.json']);
  expect(await fileStorage(folder).list(['saves'], 0)).toEqual([]);
});

test("rivals lose none of each other's changes", async () => {
  const folder = temporaryFolder();
  const [a, b] = [
    await openSettings(fileStorage(folder), defaults),
    await openSettings(fileStorage(folder), defaults),
  ];
  const unlocks = [a, b, a, b].map((each, at) =>
    each.update(({ unlocked }) => ({ unlocked: [...unlocked, `${at}`] })),
  );
  await Promise.all([...unlocks, a.set({ volume: 1 }), b.set({ language: 'fr' })]);
  await a.reload();
  expect({ ...a.values, unlocked: a.values.unlocked.toSorted() }).toEqual({
    volume: 1,
    language: 'fr',
    unlocked: ['0', '1', '2', '3'],
  });
  expect(defaults.unlocked).toEqual([]);
});

test('a damaged file gives way to its backup, and is set aside by the next write', async () => {
  const folder = temporaryFolder();
  const first = await openSettings(fileStorage(folder), defaults);
  await first.set({ volume: 0.1 });
  await first.set({ volume: 0.2 });
  writeFileSync(join(folder, '.settings/settings.json'), '{"vol');
  const settings = await openSettings(fileStorage(folder), defaults);
  expect(settings.damaged).toMatchObject({ code: 'corrupt', hasBackup: true });
  await settings.set({ language: 'de' });
  expect([settings.values.volume, settings.damaged]).toEqual([0.1, undefined]);
  expect(readFileSync(join(folder, '.settings-backups/settings/2-unreadable.json'), 'utf8')).toBe('{"vol');
});

test('a file that is not UTF-8 is refused as such', async () => {
  const storage = memoryStorage();
  await storage.write(['settings', 'settings'], Buffer.from('{"volume":1}', 'utf16le'), {
    extension: '.json',
  });
  expect((await openSettings(storage, defaults)).damaged?.message).toMatch(/not UTF-8/);
});

test('an edit of the wrong kind gives the default, and keys of other builds are kept', async () => {
  const folder = temporaryFolder();
  const settings = await openSettings(fileStorage(folder), defaults);
  await settings.set({});
  const path = join(folder, '.settings/settings.json');
  writeFileSync(path, '\ufeff{"volume": "loud", "future": 1, "__proto__": {"polluted": true}}');
  await settings.set({ language: 'de' });
  expect(settings.values.volume).toBe(0.8);
  expect('polluted' in settings.values).toBe(false);
  expect(JSON.parse(readFileSync(path, 'utf8'))).toMatchObject({ future: 1, language: 'de' });
});

test.each([
  { volume: NaN },
  { volume: undefined },
  { volume: 'loud' },
  { unlocked: [new Date()] },
  { unlocked: new Set() },
])('%o is refused', async (changes: any) => {
  const settings = await openSettings(memoryStorage(), defaults);
  await expect(settings.set(changes)).rejects.toMatchObject({ code: 'unsaveable' });
  expect(settings.values).toEqual(defaults);
});

test('an outage is a failure, and never a reset to the defaults', async () => {
  const storage = memoryStorage();
  const settings = await openSettings(storage, defaults, { name: ['Alice', 'options'] });
  await settings.set({ volume: 0.1 });
  vi.spyOn(storage, 'write').mockRejectedValue(new Error('offline'));
  await expect(settings.set({ volume: 0.2 })).rejects.toMatchObject({ code: 'unavailable' });
  expect(settings.values.volume).toBe(0.1);
  vi.spyOn(storage, 'read').mockRejectedValue(new Error('offline'));
  await expect(openSettings(storage, defaults)).rejects.toMatchObject({ code: 'unavailable' });
});
