import { ignore } from '../../storage/storage-errors.ts';
import type { Lease, Leases, LeaseStatus } from '../leases.ts';
import { now } from '../../storage/time.ts';

type Listener = (status: LeaseStatus) => void;

/** Renews all the leases of one server in one call, and tells each holder how its lease stands. */
export class LeaseKeeper {
  readonly #period: number;
  readonly #leases: Leases;
  readonly #seconds: number;
  readonly #kept = new Map<Lease, { listener: Listener; confirmedAt: number }>();
  #timer: NodeJS.Timeout | undefined;
  #isRenewing = false;

  constructor(leases: Leases, seconds: number, checkEvery: number) {
    this.#period = Math.min(checkEvery, seconds / 6);
    this.#leases = leases;
    this.#seconds = seconds;
  }

  /** Starts to renew a lease, or gives it another listener. */
  keep(lease: Lease, listener: Listener): void {
    this.#kept.set(lease, { listener, confirmedAt: this.#kept.get(lease)?.confirmedAt ?? now() });
    this.#timer ??= setInterval(() => void this.#renew(), this.#period * 1000).unref();
  }

  drop(lease: Lease): void {
    this.#kept.delete(lease);
    if (this.#kept.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  isInDoubt(lease: Lease): boolean {
    const kept = this.#kept.get(lease);
    return !kept || now() - kept.confirmedAt > (this.#seconds * 2) / 3;
  }

  async #renew(): Promise<void> {
    if (this.#isRenewing) return;
    this.#isRenewing = true;
    const leases = [...this.#kept.keys()];
    const askedAt = now();
    // An outage ends no session: the token decides, once the storage is back.
    const statuses = await this.#leases.renew(leases).catch(ignore);
    this.#isRenewing = false;
    statuses?.forEach((status, at) => {
      const kept = this.#kept.get(leases[at]!);
      if (!kept) return;
      kept.confirmedAt = askedAt;
      kept.listener(status);
    });
  }
}
