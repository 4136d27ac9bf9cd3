import { indexedDbStorage } from '../../savekit/storage/indexed-db-storage.ts';

export {
  fileStorage,
  readSaveFile,
  requestPersistence,
  writeSaveFile,
} from '../../savekit/storage/in-browser.ts';
export { indexedDbStorage };

const storages = new Map();

/** Carries a call from the test to a storage in this page. */
export async function call(database: string, method: string, args: unknown[]) {
  if (!storages.has(database)) storages.set(database, indexedDbStorage(database));
  try {
    return { result: await storages.get(database)[method](...args) };
  } catch (error) {
    return { error: { name: error.name, code: error.code, message: error.message } };
  }
}
