import type { SaveManager } from 'savekit';
import type { Line } from '../report/targets.ts';
import { addChunks, newGame, Rock, spawn } from './game.ts';
import { atMost, medianTime } from './measure.ts';

/** What else the world has while a chunk of one node is unloaded. */
const SURROUNDINGS: Record<string, (saves: SaveManager<any>, hero: Rock) => unknown> = {
  'a map of 256 by 256': ({ globals }) =>
    (globals.map = Array.from({ length: 256 }, (_row, y) =>
      Array.from({ length: 256 }, (_tile, x) => ({ kind: (x * y) % 7, height: x + y })),
    )),
  '100 MB typed array': ({ globals }) => (globals.voxels = new Uint8Array(100e6)),
  '100,000 awake': ({ tree }) => Array.from({ length: 100_000 }, () => spawn(tree.root, new Rock())),
  '100,000 asleep': (saves, hero) => addChunks(saves, 100, 1000, hero),
};

function walker(saves: SaveManager, hero: Rock): (count: number) => number {
  let key = 0;
  return (count) =>
    medianTime(count, () => {
      const chunk = saves.levels.load<Rock>('res://field', { key: `${++key}` });
      chunk.target = hero;
      return () => saves.levels.unload(chunk, `${key}`);
    });
}

export async function streamingLines(): Promise<Line[]> {
  const lines: Line[] = [];
  for (const [where, fill] of Object.entries(SURROUNDINGS)) {
    const saves = newGame();
    const hero = spawn(saves.tree.root, new Rock());
    fill(saves, hero);
    // Only the part of a save that is made at the call.
    const writes: Promise<unknown>[] = [];
    const save = medianTime(7, () => () => writes.push(saves.saveGame('Slot')));
    await Promise.all(writes);
    lines.push(
      atMost('unloading a chunk, against the capture of a save', where, [walker(saves, hero)(15), save], 1),
    );
  }
  const saves = newGame();
  const walk = walker(saves, spawn(saves.tree.root, new Rock()));
  const [, early, , late] = [2000, 1000, 17_000, 1000].map(walk);
  return [
    ...lines,
    atMost('unloading a chunk after 20,000, against 2,000', 'each refers to the hero', [late!, early!], 1.5),
  ];
}
