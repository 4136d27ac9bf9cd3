import type { Line } from '../report/targets.ts';
import { autosaveLines } from './autosave.ts';
import { checkpointLines } from './checkpoints.ts';
import { levelLines } from './levels.ts';
import { streamingLines } from './streaming.ts';

/** The targets for what costs only as much as has changed. Each is set against another case of itself. */
export async function changeLines(slotFolder: string): Promise<Line[]> {
  return [
    ...levelLines(),
    ...(await streamingLines()),
    ...(await checkpointLines()),
    ...(await autosaveLines(slotFolder)),
  ];
}
