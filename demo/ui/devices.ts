import { type Autosave, defaultStorage, type SaveManager, type SaveStorage } from 'savekit';
import { httpStorage, type Sync, syncSlots } from 'savekit/sync';
import { PROJECT_ID } from '../game/index.ts';
import { byId, setText } from './dom.ts';

/** With `?device=Laptop`, a window plays a device: it has saves of its own, and syncs them. */
export const DEVICE_NAME = new URLSearchParams(location.search).get('device');

export function deviceStorage(): SaveStorage {
  return defaultStorage(DEVICE_NAME ? `${PROJECT_ID} on ${DEVICE_NAME}` : PROJECT_ID);
}

/** One of two windows side by side. Only the one that is being played saves, and the other follows it. */
export class Device {
  readonly sync: Sync;
  /** Whether the game has changed since it was last autosaved or received. */
  hasNews = false;
  readonly #saves: SaveManager;

  constructor(saves: SaveManager) {
    this.#saves = saves;
    this.sync = syncSlots(saves, httpStorage(new URL('sync', location.href).href), { every: 2 });
    saves.tree.paused = true;
    setText(byId('edition'), `on the ${DEVICE_NAME}`);
  }

  /** Gives the other device's save a moment to arrive. */
  async catchUp(): Promise<void> {
    await Promise.race([this.sync.now(), new Promise((resolve) => setTimeout(resolve, 3000))]);
  }

  takeTurns(auto: Autosave): void {
    const saves = this.#saves;
    const noteNews = (): void => void (this.hasNews = true);
    saves.tree.stepped.connect(noteNews);
    saves.afterLoad.connect(noteNews);
    byId('note').addEventListener('input', noteNews);
    auto.saved.connect(() => (this.hasNews = false));

    addEventListener('blur', () => {
      saves.tree.paused = true;
      void auto.saveNow();
    });
    // With news on both sides, the menu asks the player instead.
    this.sync.received.connect(async ([name]) => {
      if (name !== auto.slot[0] || !(await saves.slots.has(auto.slot)) || this.hasNews) return;
      await saves.loadGame(auto.slot);
      this.hasNews = false;
    });
  }
}
