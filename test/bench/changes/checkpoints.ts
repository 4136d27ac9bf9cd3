import { history } from 'savekit';
import { bytesInUse } from '../../support/bytes-in-use.ts';
import { savekitContender } from '../contenders/savekit.ts';
import type { Line } from '../report/targets.ts';
import { play } from '../trial/play.ts';
import { populate } from '../trial/populate.ts';
import { makeWorkload } from '../workloads/index.ts';
import { newGame } from './game.ts';
import { atMost } from './measure.ts';

const COUNT = 100;
const MOST = 5;

/** The megabytes that go when all the checkpoints are dropped, and those of one. */
async function megabytesOf(
  saves: Parameters<typeof history>[0],
  change: (turn: number) => void,
): Promise<number[]> {
  const past = history(saves, { limit: COUNT });
  const sizes: number[] = [];
  for (const count of [COUNT, 1]) {
    for (let turn = 0; turn < count; turn++) {
      change(count * COUNT + turn);
      past.record();
    }
    const full = await bytesInUse();
    past.clear();
    sizes.push((full - (await bytesInUse())) / 1e6);
  }
  return sizes;
}

export async function checkpointLines(): Promise<Line[]> {
  const what = 'memory of 100 checkpoints with 1% changed, against one';
  const lines: Line[] = [];
  for (const size of [10_000, 100_000]) {
    const workload = { ...makeWorkload('world', size), busyShare: 0.01 };
    const stage = populate(savekitContender(workload, 'binary', undefined), workload);
    const sizes = await megabytesOf(stage.saves!, (turn) => play(stage, workload, turn));
    lines.push(atMost(what, `world ${size.toLocaleString('en')}`, sizes, MOST, 'MB'));
  }
  const saves = newGame();
  const { random } = saves.tree;
  const heights = (saves.globals.heights = new Float32Array(2048 ** 2).map(() => random.next()));
  function dig(): void {
    const corner = Math.floor(random.next() * 1843) * 2048 + Math.floor(random.next() * 1843);
    for (let row = 0; row < 205; row++)
      for (let x = 0; x < 205; x++) heights[corner + row * 2048 + x]! -= 0.1;
  }
  return [...lines, atMost(what, 'a typed array', await megabytesOf(saves, dig), MOST, 'MB')];
}
