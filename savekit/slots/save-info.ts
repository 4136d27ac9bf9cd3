import type { SaveError } from '../errors.ts';
import type { FormatSet } from '../formats/format-set.ts';
import type { SaveHeader } from '../snapshot/header.ts';
import type { StoredSave } from '../storage/storage.ts';

export interface SaveInfo extends SaveHeader {
  name: string[];
  /** In bytes, as stored. */
  size: number;
  /** In a list: why the header cannot be read. The dates and the play time are then 0. */
  damaged?: SaveError;
}

export interface BackupInfo extends SaveInfo {
  /** For the `backup` option of `loadGame`, `previewLoad`, `copy` and `export`. */
  id: string;
  /** It could not be read when it was replaced. It stays until the slot is deleted. */
  isSetAside: boolean;
}

/** The header, if the bytes at hand give it. */
export function headerOf({ bytes, size }: StoredSave, formats: FormatSet): SaveHeader | undefined {
  try {
    return formats.readHeader(bytes, size);
  } catch {
    return undefined;
  }
}
