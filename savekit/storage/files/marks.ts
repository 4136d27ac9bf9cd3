import { constants } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { saveExtensions, USUAL_EXTENSIONS } from '../extensions.ts';
import { hasCode, ignore } from '../storage-errors.ts';
import { closeAfter, ifMissing, makeFolder, syncFolder, writeSynced } from './file-system.ts';

// What a save folder remembers beside its saves.

const markOf = (root: string, extension: string): string => join(root, `.extension${extension}`);

/** Whether this process has a format with that extension, or a save was ever written here with it. */
export async function isSaveExtension(root: string, extension: string): Promise<boolean> {
  const lower = extension.toLowerCase();
  return saveExtensions.has(lower) || !!(await stat(markOf(root, lower)).catch(ifNoMark));
}

function ifNoMark(error: unknown): undefined {
  return hasCode(error, 'ENAMETOOLONG') ? undefined : ifMissing(error);
}

/** Lets a later build find these saves, whatever formats it has. */
export async function markExtension(root: string, extension: string): Promise<void> {
  const lower = extension.toLowerCase();
  if (USUAL_EXTENSIONS.includes(lower) || (await stat(markOf(root, lower)).catch(ifMissing))) return;
  await writeSynced(markOf(root, lower), new Uint8Array()).catch((error: unknown) => {
    if (!hasCode(error, 'EEXIST')) throw error;
  });
  await syncFolder(root);
}

const ORDER_DIGITS = 16;

/** It is not synced and never fails, as only the order of a list depends on it. */
export async function nextOrder(root: string, least: number): Promise<number> {
  let order = least;
  const update = async (): Promise<void> =>
    closeAfter(await open(join(root, '.order'), constants.O_RDWR | constants.O_CREAT), async (file) => {
      const { buffer } = await file.read(Buffer.alloc(ORDER_DIGITS), 0, ORDER_DIGITS, 0);
      const last = Number(buffer.toString());
      if (Number.isSafeInteger(last + 1)) order = Math.max(least, last + 1);
      await file.writeFile(String(order).padStart(ORDER_DIGITS, '0'));
    });
  await update()
    .catch((error: unknown) => (hasCode(error, 'ENOENT') ? makeFolder(root).then(update) : undefined))
    .catch(ignore);
  return order;
}
