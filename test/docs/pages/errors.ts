import { SaveError, type SaveManager } from 'savekit';
import { expect, test, vi } from 'vitest';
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

test('another failure is shown in a player’s words', async () => {
  const { saves } = newGame();
  expect(await messagesOfLoad(saves, 'Nowhere')).toEqual(['There is no such save.']);
});

test('a message is translated', async () => {
  const { saves } = newGame();
  const showMessage = vi.fn();
  await example('Messages for players');
  expect(showMessage.mock.calls).toEqual([['Diesen Spielstand gibt es nicht.']]);
});
