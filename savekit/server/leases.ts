import type { StorageKey } from '../storage/storage.ts';

/** The ownership of one key. `Leases` gets back the very object that it gave out. */
export interface Lease {
  readonly key: StorageKey;
  /** The fencing token: each acquisition of a key gets a higher one. */
  readonly token: bigint;
}

/** `wanted` is held as well, but someone has asked for the key. */
export type LeaseStatus = 'held' | 'wanted' | 'lost';

export interface FencedWrite {
  readonly lease: Lease;
  /** Rises with each save under the lease, and stays the same in the retries of one. */
  readonly serial: number;
  readonly bytes: Uint8Array;
  /** With its dot, for a storage that names files. */
  readonly extension: string;
}

/**
 * Says who may write the keys of one storage. Each call is a single attempt, which is safe to repeat
 * after it failed as `unavailable`, whether or not it took effect.
 */
export interface Leases {
  /** Whether `write` takes several keys. */
  readonly canTrade: boolean;
  /** Takes a key for `seconds`. Undefined means that it is held under another `claim`, a UUID. */
  acquire(key: StorageKey, claim: string, seconds: number): Promise<Lease | undefined>;
  /** Makes the key `wanted` for its holder for at least the next `seconds`. */
  ask(key: StorageKey, seconds: number): Promise<void>;
  /** Leaves each lease at least two thirds of its time. One that ran out lives on unless it was taken. */
  renew(leases: readonly Lease[]): Promise<LeaseStatus[]>;
  /**
   * Stores all of the writes or none, checking the tokens in the same step, and never replaces a higher
   * serial. Resolves to the leases that are lost: with none, the writes are durable.
   */
  write(writes: readonly FencedWrite[]): Promise<Lease[]>;
  /** A lease that is lost is no failure. */
  release(lease: Lease): Promise<void>;
}
