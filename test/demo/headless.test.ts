import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { memoryStorage } from 'savekit';
import { expect, onTestFinished, test } from 'vitest';
import { autopilot, createGame } from '../../demo/game/index.ts';

async function newHome() {
  const home = await mkdtemp(join(tmpdir(), 'savekit-demo-'));
  onTestFinished(() => rm(home, { recursive: true }));
  const env = { ...process.env, HOME: home, XDG_DATA_HOME: home, LOCALAPPDATA: home };
  const flags = ['--import', 'tsx', '--conditions=savekit-source'];
  const start = async () =>
    (await promisify(execFile)(process.execPath, [...flags, 'demo/headless.ts'], { env })).stdout;
  return { home, start };
}

const fileIn = (output) => /^(.+) \(\d+ bytes\)$/m.exec(output)[1];

test('a second run resumes, and ends where one long run would', async () => {
  const { home, start } = await newHome();
  const first = await start();
  expect(first).toMatch(/^New game: 0.0 s, Meadow.*Picked up Coin1.*fox came along.*Entered the Crystal/s);
  expect(fileIn(first).startsWith(home)).toBe(true);

  const second = await start();
  expect(second).toContain(`Resumed: ${/Saved: (.+)/.exec(first)[1]}`);

  const unbroken = createGame({ storage: memoryStorage(), input: autopilot });
  for (let frame = 1; frame <= 16 * 60; frame++) {
    unbroken.tree.step(1 / 60);
    // Nodes get their ids when they are first saved.
    if (frame === 8 * 60) unbroken.saveSceneTreeInMemory();
  }
  const resumed = createGame({ storage: memoryStorage() });
  resumed.loadSceneTreeFromMemory(await readFile(fileIn(second)));
  const text = (saves) => new TextDecoder().decode(saves.saveSceneTreeInMemory());
  expect(text(resumed)).toBe(text(unbroken));
});

test('a damaged save is reported and left as it is', async () => {
  const { start } = await newHome();
  const file = fileIn(await start());
  const cut = (await readFile(file)).subarray(0, 400);
  await writeFile(file, cut);
  await expect(start()).rejects.toMatchObject({ code: 1, stderr: expect.stringContaining(file) });
  expect(await readFile(file)).toEqual(cut);
});
