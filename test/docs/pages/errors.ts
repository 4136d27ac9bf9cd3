import { SaveError, type SaveManager } from 'savekit';
import { expect, test } from 'vitest';
import { example } from '../example.ts';
import { newGame } from '../game.ts';
import { gameWithDamagedSlot } from '../support.ts';

async function messagesOfLoad(saves: SaveManager, slot: string) {
  const messages: string[] = [];
  const showMessage = (text: string) => messages.push(text);
  await example('Errors');
  return messages;
}

test.each(['start', 'end'] as const)('a slot that lost its %s gives way to its backup', async (part) => {
  const { saves, slot, player } = await gameWithDamagedSlot(part);
  expect(await messagesOfLoad(saves, slot)).toEqual([]);
  expect(player.health).toBe(70);
});

test('another failure is shown, with the slot’s name', async () => {
  const { saves } = newGame();
  expect(await messagesOfLoad(saves, 'Nowhere')).toEqual([expect.stringContaining('Nowhere')]);
});
