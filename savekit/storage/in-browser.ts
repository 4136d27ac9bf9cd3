import { SaveError } from '../errors.ts';
import { indexedDbStorage } from './browser/indexed-db-storage.ts';
import type { SaveStorage } from './storage.ts';

export { requestPersistence } from './browser/persistence.ts';

function noFiles(): never {
  throw new SaveError('unavailable', 'A browser has no files. Use slots, with export and import.');
}

export function defaultStorage(projectId: string): SaveStorage {
  return indexedDbStorage(`savekit/${projectId}`);
}

export function fileStorage(_directory: string): SaveStorage {
  return noFiles();
}

export async function readSaveFile(_path: string, _checkSize: (size: number) => void): Promise<Uint8Array> {
  return noFiles();
}

export async function writeSaveFile(_path: string, _bytes: Uint8Array): Promise<void> {
  return noFiles();
}
