import { existsSync } from 'node:fs';
import { quote } from '../errors.ts';
import { areaPath } from '../storage/files/folder.ts';
import { defaultStorage } from '../storage/in-node.ts';
import { findSaves, type FoundSave } from './find-saves.ts';
import { clockText, type HeaderData, headerData } from './header-data.ts';
import { type ErrorData, errorData, type Outcome, table } from './output.ts';
import { type ReadOptions, SaveReader } from './save-reader.ts';

interface ListOptions extends ReadOptions {
  project?: string;
  backups?: boolean;
}

type Listed = FoundSave & Partial<HeaderData> & { format?: string; error?: ErrorData };

export async function list(given: string | undefined, options: ListOptions): Promise<Outcome> {
  if (given !== undefined && options.project !== undefined)
    throw new Error('Give either a folder or --project.');
  const root = options.project === undefined ? (given ?? '.') : defaultStorage(options.project).directory;
  const folder = options.backups ? areaPath(root, 'saves-backups') : root;
  const isUnused = options.backups && existsSync(root) && !existsSync(folder);

  const reader = new SaveReader(options);
  const saves: Listed[] = [];
  for (const file of isUnused ? [] : await findSaves(folder)) {
    try {
      const { header, format } = await reader.readHeader(file.path);
      saves.push({ ...file, format, ...headerData(header) });
    } catch (error) {
      saves.push({ ...file, error: errorData(error) });
    }
  }
  const timeOf = ({ savedAt, error }: Listed): number => (error ? -1 : savedAt ? Date.parse(savedAt) : 0);
  saves.sort((a, b) => timeOf(b) - timeOf(a));

  const heads = ['Slot', 'Saved', 'Played', 'Version', 'Bytes', 'Format', 'Meta'];
  const lines =
    saves.length > 0
      ? table([heads, ...saves.map(rowOf)], [2, 4])
      : [`There are no saves in ${quote(folder)}.`];
  return { data: { folder, saves }, lines };
}

function rowOf({ name, size, savedAt, playTime, gameVersion, format, meta, error }: Listed): string[] {
  const [slot, bytes] = [name.join(' / '), size.toLocaleString('en-US')];
  if (error) return [slot, '-', '-', '-', bytes, error.code, error.message];
  const about = meta === null ? '' : JSON.stringify(meta);
  return [
    slot,
    savedAt?.replace(/\.\d+Z/, 'Z') ?? '-',
    clockText(playTime!),
    gameVersion || '-',
    bytes,
    format!,
    about.length > 80 ? `${about.slice(0, 80)}…` : about,
  ];
}
