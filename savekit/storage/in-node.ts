import envPaths from 'env-paths';
import { encodeName } from './files/file-names.ts';
import { type FileStorage, fileStorage } from './files/file-storage.ts';

export { fileStorage };
export { readSaveFile, writeSaveFile } from './files/save-file.ts';

/** The user's data folder for the project. */
export function defaultStorage(projectId: string): FileStorage {
  return fileStorage(envPaths(encodeName(projectId), { suffix: '' }).data);
}

/** Asks a browser not to evict this site's saves, and resolves to whether it agreed. Always true in Node. */
export async function requestPersistence(): Promise<boolean> {
  return true;
}
