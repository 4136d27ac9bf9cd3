import { crc32 } from 'node:zlib';
import type { SaveManager } from 'savekit';
import type { Line } from '../report/targets.ts';
import { newGame, Rock, scatter, spawn } from './game.ts';
import { atMost, median, medianTime } from './measure.ts';

const LEVEL_SIZE = 2000;
const MOST = 3;

function enter({ levels }: SaveManager, key: string): Rock {
  const field = levels.load<Rock>('res://field', { key });
  const rocks = field.getChildren<Rock>();
  for (let i = 0; i < LEVEL_SIZE; i += 10) scatter(rocks[i]!);
  return field;
}

export function levelLines(): Line[] {
  const loads = [1000, 1].map((count) => {
    const saves = newGame(LEVEL_SIZE);
    const hero = spawn(saves.tree.root, new Rock());
    for (let i = 0; i < count; i++)
      saves.levels.unload(Object.assign(enter(saves, `${i}`), { target: hero }), `${i}`);
    enter(saves, 'here');
    const bytes = saves.saveSceneTreeInMemory();
    // A load reads the bytes into memory of its own, and takes their checksum.
    return () =>
      medianTime(9, () => () => saves.loadSceneTreeFromMemory(bytes)) -
      medianTime(9, () => () => crc32(bytes.slice()));
  });
  const rounds = Array.from({ length: 7 }, () => loads.map((load) => load()));
  const times = loads.map((_, i) => median(rounds.map((round) => round[i]!)));
  return [atMost('binary load with 1,000 remembered levels, against one', 'levels of 2,000', times, MOST)];
}
