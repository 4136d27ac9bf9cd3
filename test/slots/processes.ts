import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { fileStorage } from '../../savekit/index.ts';
import { filesIn, temporaryFolder } from '../storage/support.ts';
import { makeGame } from './game.ts';

const CHILD = fileURLToPath(new URL('./child.ts', import.meta.url));

export const gameIn = (folder: string) => makeGame({ storage: fileStorage(folder) });
export const hasClaim = (folder: string) => filesIn(folder).some((file) => file.startsWith('.savekit-'));

/** Starts child.ts, under the `wrapper` command if there is one. */
export function startChild(role: string, folder: string, count: number, wrapper: string[] = []) {
  const [command, ...args] = [
    ...wrapper,
    process.execPath,
    '--import',
    'tsx',
    '--conditions=savekit-source',
    CHILD,
  ];
  const child = spawn(command!, [...args, role, folder, String(count)], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const events: any[] = [];
  const lines = createInterface(child.stdout).on('line', (line) => events.push(JSON.parse(line)));
  const ended = once(child, 'close');
  return { child, events, ended, started: Promise.race([once(lines, 'line'), ended]) };
}

/** Kills a saving process again and again. Each time, the last confirmed save or the next must load. */
export async function killSavers(kills: number) {
  const folder = temporaryFolder();
  await gameIn(folder).save('a', 0);
  let midWrite = 0;
  let unconfirmed = 0;
  for (let kill = 0; kill < kills; kill++) {
    const { child, events, started, ended } = startChild('saver', folder, 1_000_000);
    await started;
    await sleep(Math.random() * 60);
    child.kill('SIGKILL');
    expect(await ended).toEqual([null, 'SIGKILL']);
    const confirmed = events.at(-1);
    const gold = (await gameIn(folder).goldIn('a')) as number;
    expect([confirmed, confirmed + 1]).toContain(gold);
    expect([gold - 1, gold]).toContain(await gameIn(folder).goldIn('a', true));
    midWrite += Number(hasClaim(folder));
    unconfirmed += gold - confirmed;
  }
  await gameIn(folder).earn('a', 1);
  expect(filesIn(folder)).toEqual([
    expect.stringMatching(/^\.saves-backups\/a\/\d+-keep-1\.json$/),
    'a.json',
  ]);
  return { kills, midWrite, unconfirmed };
}

/** Processes add to one slot at once. Every confirmed piece of gold must be there in the end. */
export async function raceProcesses(processes: number, pieces: number) {
  const folder = temporaryFolder();
  await gameIn(folder).save('a', 0);
  const racers = Array.from({ length: processes }, () => startChild('racer', folder, pieces));
  await Promise.all(racers.map(({ started }) => started));
  for (const { child } of racers) child.stdin.end();
  for (const { ended } of racers) expect(await ended).toEqual([0, null]);
  const total = processes * pieces;
  expect([await gameIn(folder).goldIn('a'), await gameIn(folder).goldIn('a', true)]).toEqual([
    total,
    total - 1,
  ]);
  expect(hasClaim(folder)).toBe(false);
  return { saves: total, conflicts: racers.reduce((sum, { events }) => sum + events.at(-1), 0) };
}
