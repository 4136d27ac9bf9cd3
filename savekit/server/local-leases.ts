import { idOf } from '../slots/slot-name.ts';
import { OwnedConflict, ownerChecks } from '../storage/owners.ts';
import { hasCode } from '../storage/storage-errors.ts';
import type { SaveStorage } from '../storage/storage.ts';
import { TaskQueue } from '../storage/task-queue.ts';
import type { FencedWrite, Lease, Leases } from './leases.ts';
import { now } from '../storage/time.ts';

interface LocalLease extends Lease {
  readonly claim: string;
  wantedUntil: number;
  /** What a write may replace. Anything else was written from outside this process. */
  revision: string | undefined;
  /** The bytes of a write that failed, and may have landed all the same. */
  unconfirmed?: Uint8Array | undefined;
}

const byStorage = new WeakMap<SaveStorage, Leases>();

/** The leases of a storage within this process. They never run out, as their holders die with them. */
export function localLeases(storage: SaveStorage): Leases {
  if (!byStorage.has(storage)) byStorage.set(storage, makeLeases(storage));
  return byStorage.get(storage)!;
}

function makeLeases(storage: SaveStorage): Leases {
  const held = new Map<string, LocalLease>();
  const queue = new TaskQueue();
  let tokens = 0n;
  const ifHeld = (lease: Lease): LocalLease | undefined => {
    const found = held.get(idOf(lease.key));
    return found === lease ? found : undefined;
  };

  ownerChecks.set(storage, (key) => {
    if (held.has(idOf(key))) throw new OwnedConflict();
  });

  async function store(lease: LocalLease, { bytes, extension }: FencedWrite): Promise<void> {
    if (lease.unconfirmed) {
      const found = await storage.read(lease.key);
      if (found && Buffer.compare(found.bytes, lease.unconfirmed) === 0) lease.revision = found.revision;
    }
    lease.unconfirmed = bytes;
    lease.revision = await storage.write(lease.key, bytes, { extension, replaces: lease.revision });
    lease.unconfirmed = undefined;
  }

  return {
    canTrade: false,
    acquire: (key, claim) =>
      queue.run([idOf(key)], async () => {
        const old = held.get(idOf(key));
        if (old) return old.claim === claim ? old : undefined;
        // A file's revision is free of its date only after a whole read.
        const revision = (await storage.read(key))?.revision;
        const lease: LocalLease = { key, token: ++tokens, claim, wantedUntil: 0, revision };
        held.set(idOf(key), lease);
        return lease;
      }),
    async ask(key, seconds) {
      const lease = held.get(idOf(key));
      if (lease) lease.wantedUntil = now() + seconds;
    },
    renew: async (leases) =>
      leases.map(ifHeld).map((lease) => (!lease ? 'lost' : lease.wantedUntil > now() ? 'wanted' : 'held')),
    write: ([write]) =>
      queue.run([idOf(write!.lease.key)], async () => {
        const lease = ifHeld(write!.lease);
        if (!lease) return [write!.lease];
        try {
          await store(lease, write!);
          return [];
        } catch (error) {
          if (hasCode(error, 'conflict')) return [lease];
          throw error;
        }
      }),
    release: (lease) =>
      queue.run([idOf(lease.key)], async () => {
        if (ifHeld(lease)) held.delete(idOf(lease.key));
      }),
  };
}
