import type { SaveStorage, StorageKey } from './storage.ts';

/**
 * For a storage that knows nothing of leases: a check that throws while a player session in this process
 * owns the key. Slots call it before they change a save.
 */
export const ownerChecks: WeakMap<SaveStorage, (key: StorageKey) => void> = new WeakMap();
