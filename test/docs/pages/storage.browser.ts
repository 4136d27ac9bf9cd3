import { example } from '../example.ts';
import { newGame } from '../game.ts';

const fileInput = document.body.appendChild(document.createElement('input'));
fileInput.type = 'file';

/** Saves with this health, runs the example, and gives the health that the slot then holds. */
export async function swap(health: number) {
  const { saves, player } = newGame();
  const slot = 'Slot 1';
  player.health = health;
  await saves.saveGame(slot);
  await example('Let players keep a copy');
  await saves.loadGame(slot);
  return player.health;
}
