import { rename } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { SaveError } from '../../errors.ts';
import { hasCode } from '../storage-errors.ts';
import { TaskQueue } from '../task-queue.ts';
import { withClaim } from './claim.ts';
import {
  despiteRivals,
  fileError,
  makeFolder,
  patiently,
  readStart,
  syncFolder,
  writeSynced,
} from './file-system.ts';

const queue = /* @__PURE__ */ new TaskQueue();

/** Reads a file after the writes to it that are under way. `checkSize` can refuse it unread. */
export async function readSaveFile(path: string, checkSize: (size: number) => void): Promise<Uint8Array> {
  const file = resolve(path);
  try {
    const { bytes } = await queue.run([file], () =>
      readStart(file, (size) => {
        checkSize(size);
        return size;
      }),
    );
    return bytes;
  } catch (cause) {
    if (!hasCode(cause, 'ENOENT', 'ENOTDIR')) throw fileError(cause);
    throw new SaveError('not-found', 'There is no such file. Check the path.', { cause });
  }
}

/** Replaces a file all at once, and resolves when that is durable. It creates missing folders. */
export async function writeSaveFile(path: string, bytes: Uint8Array): Promise<void> {
  const file = resolve(path);
  const folder = dirname(file);
  await queue.run([file], () =>
    despiteRivals(async () => {
      await makeFolder(folder);
      await withClaim(folder, basename(file), async (claim) => {
        const temporary = join(claim, 'new');
        await writeSynced(temporary, bytes);
        await patiently(() => rename(temporary, file));
        await syncFolder(folder);
      });
    }),
  );
}
