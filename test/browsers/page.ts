import { autosave, type AutosaveOptions, indexedDbStorage, type SaveStorage } from '../../savekit/index.ts';
import { makeGame } from '../slots/game.ts';

export {
  fileStorage,
  readSaveFile,
  requestPersistence,
  writeSaveFile,
} from '../../savekit/storage/in-browser.ts';
export { playOn } from '../frozen/stored.ts';
export { goldInBackups } from '../slots/game.ts';
export { indexedDbStorage, makeGame };

export const game = makeGame({ storage: indexedDbStorage('game', { persist: false }) });
/** The codes of the autosave's failures, and the gold of its writes. */
export const failures: string[] = [];
export const written: unknown[] = [];

export function startAutosave(options: AutosaveOptions = {}, { saves, player } = game) {
  const auto = autosave(saves, 'a', { meta: () => player.gold, ...options });
  auto.failed.connect((error) => failures.push(error.code));
  auto.saved.connect(({ meta }) => written.push(meta));
  return auto;
}

/** Text that the browser cannot compress much. */
export function noise(length: number) {
  const bytes = new Uint8Array(length);
  for (let at = 0; at < length; at += 65_536) crypto.getRandomValues(bytes.subarray(at, at + 65_536));
  return new TextDecoder().decode(bytes.map((byte) => 40 + (byte % 50)));
}

export const codeOf = (attempt: Promise<unknown>) =>
  attempt.then(
    () => 'done',
    (error) => error.code,
  );

export const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** What an IndexedDB request gives. */
export const answerTo = (request: IDBRequest) =>
  new Promise<any>((resolve) => (request.onsuccess = () => resolve(request.result)));

/** The saves that are parked, in the database or in localStorage. */
export const parked = async () => (await game.storage.list(['saves-parked'], 0)).length;

const storages = new Map<string, SaveStorage>();

/** Carries a call from the test to a storage in this page. */
export function call(database: string, method: string, args: unknown[]) {
  if (!storages.has(database)) storages.set(database, indexedDbStorage(database, { persist: false }));
  return storages.get(database)![method](...args);
}
