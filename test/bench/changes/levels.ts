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

/** It gives what times a load, with so many levels in the tree. */
function gameWith(remembered: number): (loaded: number) => number {
  const saves = newGame(LEVEL_SIZE);
  const hero = spawn(saves.tree.root, new Rock());
  for (let i = 0; i < remembered; i++)
    saves.levels.unload(Object.assign(enter(saves, `${i}`), { target: hero }), `${i}`);
  return (loaded) => {
    for (let i = 0; i < loaded; i++) enter(saves, `here ${i}`);
    const bytes = saves.saveSceneTreeInMemory();
    // A load reads the bytes into memory of its own, and takes their checksum.
    const reading = medianTime(9, () => () => crc32(bytes.slice()));
    return medianTime(9, () => () => saves.loadSceneTreeFromMemory(bytes)) - reading;
  };
}

export function levelLines(): Line[] {
  const games = [1000, 1].map(gameWith);
  return [1, 5].map((loaded) => {
    const rounds = Array.from({ length: 9 }, () => games.map((timeOfLoad) => timeOfLoad(loaded)));
    const times = games.map((_, i) => median(rounds.map((round) => round[i]!)));
    const where = `${(loaded * LEVEL_SIZE).toLocaleString('en')} in the tree`;
    return atMost('binary load with 1,000 remembered levels, against one', where, times, MOST);
  });
}
