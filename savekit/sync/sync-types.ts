import type { Emitter } from '../../base/emitter.ts';
import type { SaveError } from '../errors.ts';
import type { SaveInfo } from '../slots/save-info.ts';
import type { SlotName } from '../slots/slot-name.ts';

export type SideName = 'local' | 'remote';

export interface SyncOptions {
  /** Seconds between looks for another device's saves. By default it does not look unasked. */
  every?: number;
  /** Which slots take part. By default all do, and a server's other players are refused once one has synced here. */
  slots?: (name: string[]) => boolean;
  /** Which stores of settings take part. By default all do. */
  settings?: (name: string[]) => boolean;
}

/** A slot that has gone on differently on the two sides. Neither changes until `keep`. */
export interface Fork {
  readonly name: string[];
  readonly local: SaveInfo;
  readonly remote: SaveInfo;
  /**
   * Puts that side's save on both sides, and the other among the slot's kept saves. It fails as `conflict` if
   * the choice is no longer the one that was shown.
   */
  keep(side: SideName): Promise<void>;
}

export interface SyncFailure {
  /** The slot, if the failure is only that slot's. */
  readonly name: string[] | undefined;
  readonly error: SaveError;
}

/** The first of these that holds. */
export type SyncStatus = 'stopped' | 'refused' | 'offline' | 'syncing' | 'forked' | 'failed' | 'synced';

export interface SyncState {
  readonly status: SyncStatus;
  readonly forks: readonly Fork[];
  /** What the last try could not do. */
  readonly failures: readonly SyncFailure[];
}

export interface Sync extends SyncState {
  /** After `status`, `forks` or `failures` has changed. */
  readonly changed: Emitter<[status: SyncStatus]>;
  /** Once for each fork, and again if its remote side changes. */
  readonly forked: Emitter<[fork: Fork]>;
  /** After the other side's save or delete has reached a local slot. */
  readonly received: Emitter<[name: string[]]>;
  /** After the other side's changes have reached a store of settings, and its `values`. */
  readonly merged: Emitter<[name: string[]]>;
  /** Once for each failure other than an outage. While nothing is connected, they go to the console. */
  readonly failed: Emitter<[failure: SyncFailure]>;
  /** For the icon of one slot. */
  statusOf(name: SlotName): 'pending' | 'forked' | 'failed' | 'synced';
  /** Syncs at once, with all saves that were called before it. It never rejects. */
  now(): Promise<SyncState>;
  /** Ends the syncing. What has yet to be sent gets `within` seconds, by default 3. */
  stop(options?: { within?: number }): Promise<void>;
}
