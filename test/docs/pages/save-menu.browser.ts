import type { SaveMenu } from 'savekit/ui';
import { example } from '../example.ts';
import { newGame } from '../game.ts';

function show(menu: SaveMenu) {
  document.querySelector('savekit-menu')?.remove();
  document.body.append(menu);
}

export async function continuedHealth() {
  const { saves, player } = newGame();
  player.health = 40;
  await saves.saveGame('Autosave');
  player.health = 100;
  await example('The save menu');
  return player.health;
}

export async function startWithKeys() {
  const { saves } = newGame();
  const level = { title: 'Crypt' };
  const canvas = document.createElement('canvas');
  const render = () => canvas.getContext('2d')!.fillRect(0, 0, 9, 9);
  const { menu } = await example('Pictures and places');
  show(menu);
  await example('Keys');
}

export async function startInGerman() {
  const { saves } = newGame();
  const { menu } = await example('Translating');
  show(menu);
}
