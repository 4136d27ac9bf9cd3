import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, vi } from 'vitest';
import { newGame } from './game.ts';

/** Runs a whole example in a process of its own, which must end by itself, and gives what it printed. */
export async function outputOf(path: string, env: Record<string, string> = {}) {
  const flags = ['--import', 'tsx', '--conditions=savekit-source', path];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, flags, {
    env: { ...process.env, ...env },
  });
  expect(stderr).toBe('');
  return stdout.trimEnd();
}

/** Collects the arguments of each `console.log` until the test ends. */
export function captureLog(): unknown[][] {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  return log.mock.calls;
}

/** The file of a project's default storage that has this name. */
export function savedFile(projectId: string, name: string) {
  const paths = readdirSync(homedir(), { recursive: true, encoding: 'utf8' });
  const path = paths.find((each) => each.includes(projectId) && each.endsWith(name));
  expect(path, `the file ${name}`).toBeDefined();
  return join(homedir(), path!);
}

/** A game whose slot is damaged, and has a backup in which the player's health is 70. */
export async function gameWithDamagedSlot(part: 'start' | 'end') {
  const game = newGame();
  const slot = 'Slot 1';
  for (const health of [70, 40]) {
    game.player.health = health;
    await game.saves.saveGame(slot);
  }
  const file = savedFile(game.project.id, `${slot}.json`);
  const text = readFileSync(file, 'utf8');
  writeFileSync(file, part === 'start' ? text.slice(20) : text.slice(0, -20));
  return { ...game, slot };
}
