import { homedir } from 'node:os';
import { join } from 'node:path';
import { SaveError } from '../errors.ts';
import { encodeName } from './files/file-names.ts';
import { type FileStorage, fileStorage } from './files/file-storage.ts';

export { fileStorage };
export { readSaveFile, writeSaveFile } from './files/save-file.ts';

/** It throws if it needs the home folder and the user has none, as in many containers. */
function dataFolder(name: string): string {
  const { env, platform } = process;
  if (platform === 'darwin') return join(homedir(), 'Library', 'Application Support', name);
  if (platform === 'win32')
    return join(env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local'), name, 'Data');
  return join(env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), name);
}

/** It fails only once it is used, since a game may keep its saves in memory or at paths of its own. */
function homelessStorage(cause: unknown): FileStorage {
  const fail = (): never => {
    throw new SaveError(
      'unavailable',
      'This user has no home folder to keep saves in. Set HOME, or pass storage: fileStorage(folder).',
      { cause },
    );
  };
  const reject = async (): Promise<never> => fail();
  const storage = { read: reject, list: reject, write: reject, delete: reject };
  return Object.defineProperty(storage, 'directory', { get: fail }) as typeof storage & FileStorage;
}

/** The user's data folder for the project. */
export function defaultStorage(projectId: string): FileStorage {
  // The data folder itself would make slots of other programs' files.
  if (!projectId) throw new TypeError("defaultStorage needs the project's id.");
  const name = encodeName(projectId);
  try {
    return fileStorage(dataFolder(name));
  } catch (cause) {
    return homelessStorage(cause);
  }
}

/** Asks a browser not to evict this site's saves, and resolves to whether it agreed. Always true in Node. */
export async function requestPersistence(): Promise<boolean> {
  return true;
}
