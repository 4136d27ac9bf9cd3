import { autosave, memoryStorage } from 'savekit';
import { expect, test, vi } from 'vitest';
import { example } from '../example.ts';
import { newGame } from '../game.ts';

test('a player whose browser will not store is told so', async () => {
  const refuse = () => Promise.reject(new DOMException('Denied', 'SecurityError'));
  const { saves } = newGame({ storage: { ...memoryStorage(), read: refuse, list: refuse, write: refuse } });
  const showMessage = vi.fn();
  await example('itch.io');
  const { playerMessages } = await import('savekit');
  expect(showMessage.mock.calls).toEqual([[playerMessages.unavailable]]);
});

test('a window closes only once the last autosave is stored', async () => {
  const { saves } = newGame();
  const auto = autosave(saves, 'Auto');
  const hasSaved = vi.fn();
  auto.saved.connect(hasSaved);
  const savesAtClose: number[] = [];
  let onBeforeUnload = (_: { returnValue?: boolean }) => {};
  const window = {
    addEventListener: (_: 'beforeunload', listener: typeof onBeforeUnload) => (onBeforeUnload = listener),
    close() {
      const event: { returnValue?: boolean } = {};
      onBeforeUnload(event);
      if (event.returnValue === undefined) savesAtClose.push(hasSaved.mock.calls.length);
    },
  };
  await example('Electron');
  window.close();
  await vi.waitFor(() => expect(savesAtClose).toEqual([1]));
});
