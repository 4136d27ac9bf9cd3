import { setImmediate } from 'node:timers/promises';
import { binaryFormat, fileStorage, jsonFormat } from 'savekit';
import { figure } from '../report/table.ts';
import type { Line } from '../report/targets.ts';
import { addChunks, type Chunk, newGame, Rock, scatter, spawn } from './game.ts';
import { median, stopwatch } from './measure.ts';

const SIZE = 1000;
const RATIO = 50;

/** How long the call takes, and the longest block until the task has ended, pauses of the collector included. */
async function blocksOf(task: () => Promise<unknown>): Promise<number[]> {
  const state = { isDone: false, longest: 0, elapsed: stopwatch() };
  const done = task().finally(() => (state.isDone = true));
  const call = state.elapsed();
  do {
    await setImmediate();
    state.longest = Math.max(state.longest, state.elapsed());
    state.elapsed = stopwatch();
  } while (!state.isDone);
  await done;
  return [call, state.longest];
}

export async function autosaveLines(slotFolder: string): Promise<Line[]> {
  const saves = newGame(0, { storage: fileStorage(slotFolder) });
  const chunks = addChunks(saves, SIZE, SIZE, spawn(saves.tree.root, new Rock()));
  async function blockOf(rounds: number, changed: (round: number) => Chunk[]): Promise<number[]> {
    const blocks: number[][] = [];
    for (let round = 0; round < rounds; round++) {
      for (const chunk of changed(round)) {
        chunk.getChildren<Rock>().forEach(scatter);
        chunk._isDirty = true;
      }
      blocks.push(await blocksOf(() => saves.saveGame('Autosave')));
    }
    return [0, 1].map((i) => median(blocks.map((each) => each[i]!)));
  }
  const lines: Line[] = [];
  for (const [name, format] of Object.entries({ binary: binaryFormat(), JSON: jsonFormat() })) {
    saves.format = format;
    const all = await blockOf(3, () => chunks);
    const one = await blockOf(5, (round) => [chunks[round]!]);
    const [call, longest] = ['the call', 'longest block'].map((what, i) => ({
      what: `${what} of saveGame with one branch changed, against all (${figure(one[i]!)} ms against ${figure(all[i]!)})`,
      where: `1,000 of 1,000, ${name}`,
      found: `${figure(all[i]! / one[i]!)}x as fast`,
    }));
    lines.push(call!, { ...longest!, target: `${RATIO}x`, isMet: all[1]! / one[1]! >= RATIO });
  }
  return lines;
}
