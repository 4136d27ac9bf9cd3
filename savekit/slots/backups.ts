import { randomId } from '../storage/random-id.ts';

/**
 * Why a save became a backup, which decides when it goes.
 * - `earlier`: a later save went on from it. It makes way for newer ones.
 * - `exit`: the same, but that save was made as the page was hidden. It makes way for any other good backup.
 * - `replaced`: another playthrough took its slot. `fork`: another branch of its own did. Both are *kept*.
 * - `unreadable`: it is set aside until the slot is deleted.
 */
export type BackupKind = 'earlier' | 'exit' | 'replaced' | 'fork' | 'unreadable';

/** All of this is in its id, such as `7-keep-3`, `8-replaced` or `exit-4hq0c2mf1k`. */
export interface Backup {
  readonly id: string;
  readonly kind: BackupKind;
  /** 0 for an `exit`, which is written without a look at the others. */
  readonly serial: number;
  /** An autosave's `keep`, so that a plain save to that slot, in any process, keeps as many. */
  readonly keep: number;
}

const ID = /^(?:(\d+)-(?:keep-(\d+)|(replaced|fork|unreadable))|(exit)-\w+)$/;

export function backupId(kind: BackupKind, serial: number, keep = 1): string {
  return kind === 'exit' ? `exit-${randomId()}` : `${serial}-${kind === 'earlier' ? `keep-${keep}` : kind}`;
}

/** Newest first. */
export function backupsAmong(ids: readonly string[]): Backup[] {
  const backups = ids.flatMap((id) => {
    const [isBackup, serial = 0, keep = 0, label, exit] = ID.exec(id) ?? [];
    const kind = (label ?? exit ?? 'earlier') as BackupKind;
    return isBackup ? { id, kind, serial: Number(serial), keep: Number(keep) } : [];
  });
  return backups.sort((a, b) => Number(b.kind === 'exit') - Number(a.kind === 'exit') || b.serial - a.serial);
}

export function nextSerial(backups: readonly Backup[]): number {
  return (backups.find(({ kind }) => kind !== 'exit')?.serial ?? 0) + 1;
}

export function isKept({ kind }: Backup): boolean {
  return kind === 'replaced' || kind === 'fork';
}

/** Those of the `others` that a new backup pushes out. Kept saves have a bound of their own. */
export function pushedOut(others: readonly Backup[], kind: BackupKind, keep: number): Backup[] {
  const ofKind = (wanted: BackupKind): Backup[] => others.filter((backup) => backup.kind === wanted);
  return kind === 'unreadable'
    ? []
    : [...ofKind('exit'), ...(kind === 'earlier' ? ofKind('earlier').slice(keep - 1) : [])];
}
