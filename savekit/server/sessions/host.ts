import { branchOf, type NodeState } from '../../../engine/node-state.ts';
import { Signal } from '../../../engine/signal.ts';
import { emitSafely, hookFailed, quote, SaveError } from '../../errors.ts';
import type { Internals } from '../../manager-internals.ts';
import type { SaveInfo } from '../../slots/save-info.ts';
import { ignore } from '../../storage/storage-errors.ts';
import type { SaveStorage } from '../../storage/storage.ts';
import type { Lease, Leases } from '../leases.ts';
import { during, retrying } from '../../storage/retry.ts';
import { LeaseKeeper } from './lease-keeper.ts';
import type { PlayerSession } from './session-types.ts';
import { Writer } from './writer.ts';

/** In seconds. */
interface Timing {
  readonly every: number;
  readonly lease: number;
  readonly checkEvery: number;
  readonly retryFor: number;
}

/** Names the player. It makes a copy, as one error can reach many sessions. */
export function about(key: readonly string[], error: unknown): SaveError {
  const { code, message, cause, missing, problems } =
    error instanceof SaveError ? error : hookFailed('in a session', error);
  const details = { cause, ...(missing && { missing }), ...(problems && { problems }) };
  return new SaveError(code, `Session [${key.map(quote).join(', ')}]: ${message}`, details);
}

/** What the sessions of one server share. */
export class Host {
  readonly manager: Internals;
  readonly storage: SaveStorage;
  readonly leases: Leases;
  readonly timing: Timing;
  readonly keeper: LeaseKeeper;
  readonly writer: Writer;
  readonly saved: Signal<[info: SaveInfo, session: PlayerSession]> = new Signal();
  readonly failed: Signal<[error: SaveError, session: PlayerSession]> = new Signal();
  /** The roots of the branches that are being opened or are open. */
  readonly roots: Set<NodeState> = new Set();
  /** How many trades' exchanges are running. */
  exchanges = 0;
  /** Whether the deadline of a shutdown has passed. */
  hasStopped = false;

  constructor(manager: Internals, storage: SaveStorage, leases: Leases, timing: Timing) {
    this.manager = manager;
    this.storage = storage;
    this.leases = leases;
    this.timing = timing;
    this.keeper = new LeaseKeeper(leases, timing.lease, timing.checkEvery);
    this.writer = new Writer(leases, () => manager.front.formats, timing.retryFor);
  }

  /** Another session's root within a branch, which a save of that branch would duplicate. */
  guestIn(root: NodeState): NodeState | undefined {
    return branchOf(root).find(
      (state) => state !== root && this.roots.has(state) && !state.node.isQueuedForDeletion(),
    );
  }

  /** Runs `action` now, or right after the exchange, save or load from which it was called. */
  whenWhole<T>(action: () => Promise<T>): Promise<T> {
    const { activities, ledger } = this.manager.context;
    const isBusy = this.exchanges > 0 || activities.answer('saveBranch', ledger) === 'refuse';
    return isBusy ? Promise.resolve().then(action) : action();
  }

  /** Never fails: a lease that cannot be released runs out. */
  async release(lease: Lease): Promise<void> {
    const hasTime = during(Math.min(this.timing.retryFor, this.timing.lease));
    this.keeper.drop(lease);
    await retrying(
      () => this.leases.release(lease),
      () => hasTime() && !this.hasStopped,
    ).catch(ignore);
  }

  /** For a failure that no call of the game waits for. */
  report(error: SaveError, session: PlayerSession): void {
    if (this.failed.hasConnections) emitSafely(this.failed, error, session);
    else console.error('A player session failed.', error);
  }
}
