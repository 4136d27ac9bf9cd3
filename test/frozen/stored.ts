// Reads what the first release left in each storage, in Node and in a page. v1/stored/ has its work as it was.
import { binaryFormat, openSettings, type SaveStorage } from 'savekit';
import { start } from './game.ts';

/** By slot, newest first: the count in its save and in each backup, or why that does not load. */
async function countsIn(storage: SaveStorage) {
  const { profile, trophies } = start({ storage, format: binaryFormat({ extension: '.world' }) });
  const found: unknown[] = [];
  for (const { name } of await profile.slots.list()) {
    if (name[0] === 'players') continue;
    const counts: unknown[] = [name.join('/')];
    for (const backup of [undefined, ...(await profile.slots.backups(name)).map(({ id }) => id)]) {
      const loading = profile.loadGame(name, { backup });
      counts.push(
        await loading.then(
          () => trophies.count,
          (error) => error.code,
        ),
      );
    }
    found.push(counts);
  }
  return found;
}

/** What is there, and what is there after one slot has been played on and a new game has taken another. */
export async function playOn(storage: SaveStorage) {
  const before = await countsIn(storage);
  const { profile, trophies } = start({ storage, format: binaryFormat({ extension: '.world' }) });
  const saveTwice = async (name: string | string[], count: number) => {
    for (trophies.count of [count, count + 1]) await profile.saveGame(name);
  };
  await profile.loadGame(['Ann', 'é']);
  const { length } = trophies.holds as string;
  await saveTwice(['Ann', 'é'], 10);
  profile.newGame();
  await saveTwice('Auto', 20);
  const { values } = await openSettings(storage, { volume: 1 });
  return { before, length, after: await countsIn(storage), values };
}

export const PLAYED_ON = {
  before: [
    ['Ann/é', 8, 7],
    ['Hurt', 6, 'corrupt', 4],
    ['Auto', 3, 2, 1],
  ],
  length: 33_000,
  after: [
    ['Auto', 21, 20, 3, 2],
    ['Ann/é', 11, 10],
    ['Hurt', 6, 'corrupt', 4],
  ],
  values: { volume: 0.25 },
};
