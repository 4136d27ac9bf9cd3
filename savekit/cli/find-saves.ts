import { readdir, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { quote, SaveError } from '../errors.ts';
import { decodeName, parseFileName } from '../storage/files/file-names.ts';
import { ifMissing } from '../storage/files/file-system.ts';

export interface FoundSave {
  readonly path: string;
  /** Its slot's name, if the folder is that of the slots. */
  readonly name: string[];
  readonly size: number;
}

/** The files in and below a folder that a storage would take for saves, by path. It changes nothing. */
export async function findSaves(folder: string): Promise<FoundSave[]> {
  if (!(await stat(folder).catch(ifMissing))?.isDirectory())
    throw new SaveError('not-found', `${quote(folder)} is not a folder. Check the path.`);
  const found: FoundSave[] = [];
  for (const entry of (await readdir(folder, { recursive: true })).sort()) {
    const steps = entry.split(sep);
    const file = parseFileName(steps.pop()!);
    const path = join(folder, entry);
    const stats = file && !steps.some((step) => step.startsWith('.')) && (await stat(path).catch(ifMissing));
    if (stats && stats.isFile())
      found.push({ path, name: [...steps.map(decodeName), file.name], size: stats.size });
  }
  return found;
}
