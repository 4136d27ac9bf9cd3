import { mkdtempSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { fileStorage, SaveManager } from 'savekit';
import { Project, SceneTree } from 'savekit/engine';

// The errors and buffers of Node's own modules come from outside Jest's sandbox.
test('a game saves to files', async () => {
  const storage = fileStorage(mkdtempSync('saves-'));
  const saves = new SaveManager(new SceneTree(new Project('jest')), { storage, globals: { day: 1 } });
  await expect(saves.loadGame('Slot')).rejects.toMatchObject({ code: 'not-found' });
  await saves.saveGame('Slot');
  saves.globals.day = 2;
  await saves.loadGame('Slot');
  expect(saves.globals.day).toBe(1);
});
