import { resolve } from 'node:path';
import { nameListers } from '../child-names.ts';
import type { SaveStorage, StorageKey } from '../storage.ts';
import { TaskQueue } from '../task-queue.ts';
import { deleteFile, writeFile } from './change-files.ts';
import { despiteRivals } from './file-system.ts';
import { saveNames } from './folder.ts';
import { nextOrder } from './marks.ts';
import { listFiles, readFile } from './read-files.ts';

export interface FileStorage extends SaveStorage {
  /** The absolute path of the save folder. */
  readonly directory: string;
}

/** Keeps saves as files in a folder, which the first write creates. Processes can share it. */
export function fileStorage(directory: string): FileStorage {
  const root = resolve(directory);
  const queue = new TaskQueue();
  const inTurn = <T>(key: StorageKey, operation: () => Promise<T>): Promise<T> =>
    queue.run([JSON.stringify(key)], () => despiteRivals(operation));

  const storage: FileStorage = {
    directory: root,
    read: (key, length = Infinity) => inTurn(key, () => readFile(root, key, length)),
    list: (prefix, length) => despiteRivals(() => listFiles(root, prefix, length)),
    write: (key, bytes, options) => inTurn(key, () => writeFile(root, key, bytes, options)),
    delete: (key, revision) => inTurn(key, () => deleteFile(root, key, revision)),
    nextOrder: (least) => queue.run(['order'], () => nextOrder(root, least)),
  };
  nameListers.set(storage, (prefix) => despiteRivals(() => saveNames(root, prefix)));
  return storage;
}
