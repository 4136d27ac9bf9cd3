import { SaveError } from '../errors.ts';
import type { SaveStorage, StorageKey } from './storage.ts';

/**
 * For a storage that knows nothing of leases: a check that throws while a player session in this process
 * owns the key. Slots call it before they change a save.
 */
export const ownerChecks: WeakMap<SaveStorage, (key: StorageKey) => void> = new WeakMap();

/** For a write or delete that does not go through the lease. Unlike a race, it is not worth a retry. */
export class OwnedConflict extends SaveError {
  constructor() {
    super('conflict', 'A player session owns it. Open a session to take it over, or wait.');
  }
}
