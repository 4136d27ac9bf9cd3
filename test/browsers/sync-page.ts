import { autosave, indexedDbStorage, openSettings } from '../../savekit/index.ts';
import { httpStorage, portStorage, servePort, type Sync, syncSlots } from '../../savekit/sync/index.ts';
import { makeGame } from '../slots/game.ts';

export const game = makeGame({ storage: indexedDbStorage('game', { persist: false }) });
export const settings = openSettings(game.storage, { endings: [] as string[] });
export const network = { isDown: false };
export let sync: Sync;

export function start(url: string) {
  const remote = httpStorage(url, {
    headers: { authorization: 'ann' },
    fetch: (...args) => (network.isDown ? Promise.reject(new TypeError('Failed to fetch')) : fetch(...args)),
  });
  sync = syncSlots(game.saves, remote);
  return sync.now().then(({ status }) => status);
}

/** Shows the game in a frame whose saves this page keeps, and resolves to the gold that it has loaded. */
export async function embed() {
  const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), { src: '/frame' }));
  await new Promise((resolve) => (frame.onload = resolve));
  const { port1, port2 } = new MessageChannel();
  servePort(game.storage, port1);
  frame.contentWindow!.postMessage('saves', location.origin, [port2]);
  return new Promise((resolve) => addEventListener('message', ({ data }) => resolve(data), { once: true }));
}

/** In that frame: earns 1 gold with a save, and 10 that only the write at exit stores. */
export async function playEmbedded(port: MessagePort) {
  const { saves, slots, player, save } = makeGame({ storage: portStorage(port) });
  if (await slots.has('a')) await saves.loadGame('a');
  const loaded = player.gold;
  await save('a', loaded + 1);
  autosave(saves, 'a');
  player.gold += 10;
  parent.postMessage(loaded, location.origin);
}
