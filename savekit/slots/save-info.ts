import type { SaveError } from '../errors.ts';
import type { SaveHeader } from '../snapshot/header.ts';

export interface SaveInfo extends Omit<SaveHeader, 'lineage'> {
  name: string[];
  /** In bytes, as stored. */
  size: number;
  /** The same in all saves that go back to one new game. Undefined for a save that does not say. */
  playthrough: string | undefined;
  /** In a list: why the header cannot be read. The dates and the play time are then 0. */
  damaged?: SaveError;
}

export interface BackupInfo extends SaveInfo {
  /** For the `backup` option of `loadGame`, `previewLoad`, `copy` and `export`. */
  id: string;
  /** The slot does not go on from it, as after a new game. Later saves do not push it out. */
  isKept: boolean;
  /** It could not be read when it was replaced. It stays until the slot is deleted. */
  isSetAside: boolean;
}

export function infoOf({ lineage, ...header }: SaveHeader, name: string[], size: number): SaveInfo {
  return { ...header, name, size, playthrough: lineage?.playthrough };
}

export function damagedInfo(damaged: SaveError, name: string[], size: number): SaveInfo {
  const blank = {
    savedAt: 0,
    createdAt: 0,
    playTime: 0,
    gameVersion: '',
    meta: undefined,
    thumbnail: undefined,
  };
  return { ...infoOf(blank, name, size), damaged };
}
