import type { Node } from '../../../engine/node.ts';
import { restoreBranch } from '../../branches.ts';
import { SaveError } from '../../errors.ts';
import type { LoadReport } from '../../restore/report.ts';
import { lineageOf } from '../../slots/lineage.ts';
import type { Lineage } from '../../snapshot/header.ts';
import { ignore } from '../../storage/storage-errors.ts';
import type { StorageKey } from '../../storage/storage.ts';
import type { Lease } from '../leases.ts';
import { backOff, retrying } from '../../storage/retry.ts';
import type { Host } from './host.ts';
import type { OpenOptions } from './session-types.ts';
import { leaseLost } from './writer.ts';

/** What a session starts from. */
export interface Loaded {
  readonly lease: Lease;
  readonly report: LoadReport | undefined;
  readonly createdAt: number;
  readonly lineage: Lineage | undefined;
  readonly size: number;
}

const MOST_SECONDS_BETWEEN_ASKS = 0.25;
// It outlasts the owner's next check, but the request of a player who has left soon lapses.
const ASK_SECONDS = 1;

function noAnswer(): SaveError {
  return new SaveError('unavailable', 'The storage gave no answer in time. Try again.');
}

/** Takes a key and loads its save. It cannot write, so nothing that goes wrong here costs any progress. */
export class Opening<Result> {
  /** Rejects as soon as the opening is cancelled. */
  readonly result: Promise<Result>;
  /** Resolves once a session has the lease, or it has been let go. */
  readonly finished: Promise<void>;
  /** Whether a save has been put into the node, even in part. */
  hasTouchedNode = false;
  readonly #host: Host;
  readonly #node: Node;
  #reject: (error: unknown) => void = ignore;
  #cancellation: SaveError | undefined;
  /** What the opening is waiting for. */
  #obstacle: SaveError | undefined;

  constructor(
    host: Host,
    key: StorageKey,
    node: Node,
    options: OpenOptions & { timeout: number },
    start: (loaded: Loaded) => Result,
  ) {
    const { signal, timeout } = options;
    const onAbort = (): void =>
      this.cancel(new SaveError('conflict', 'Its opening was cancelled.', { cause: signal!.reason }));
    const timer = setTimeout(() => this.cancel(this.#obstacle ?? noAnswer()), timeout * 1000);
    let resolve!: (result: Result) => void;
    this.#host = host;
    this.#node = node;
    this.result = new Promise<Result>((...settlers) => ([resolve, this.#reject] = settlers)).finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onAbort);
    });
    signal?.addEventListener('abort', onAbort);
    if (signal?.aborted) onAbort();
    this.finished = this.#run(key, options, (loaded) => resolve(start(loaded))).catch(this.#reject);
  }

  cancel(error: SaveError): void {
    this.#reject((this.#cancellation ??= error));
  }

  async #run(key: StorageKey, options: OpenOptions, start: (loaded: Loaded) => void): Promise<void> {
    const { keeper, manager, storage } = this.#host;
    const lease = await this.#acquire(key, options);
    this.#obstacle = undefined;
    try {
      keeper.keep(lease, (status) => {
        if (status === 'lost') this.cancel(leaseLost());
      });
      const formats = manager.front.formats;
      const save = await this.#persist(() => storage.read(key, formats.limits.bytes));
      if (save) formats.checkSize(save.size);
      const snapshot = save && (await formats.decodeInBackground(save.bytes, ignore));
      this.#assertWanted();
      this.hasTouchedNode = true;
      const report = snapshot && restoreBranch(manager.context, snapshot, this.#node, options, true);
      // The load's hooks may have sent the player away.
      this.#assertWanted();
      const lineage = snapshot && lineageOf(snapshot.header, save.bytes);
      start({
        lease,
        report,
        createdAt: snapshot?.header.createdAt ?? Date.now(),
        lineage,
        size: save?.size ?? 0,
      });
    } catch (error) {
      await this.#host.release(lease);
      throw error;
    }
  }

  async #acquire(key: StorageKey, { takeOver = true }: OpenOptions): Promise<Lease> {
    const { leases, timing } = this.#host;
    const claim = crypto.randomUUID();
    for (let tries = 0; ; tries++) {
      const lease = await this.#persist(() => leases.acquire(key, claim, timing.lease));
      if (lease) return lease;
      this.#obstacle = new SaveError('conflict', 'Another session owns it and has not let go. Try again.');
      if (!takeOver) throw this.#obstacle;
      await this.#persist(() => leases.ask(key, ASK_SECONDS + timing.checkEvery));
      await backOff(tries, MOST_SECONDS_BETWEEN_ASKS);
    }
  }

  #persist<T>(attempt: () => Promise<T>): Promise<T> {
    return retrying(
      () => {
        this.#assertWanted();
        return attempt();
      },
      (error) => {
        this.#obstacle = error;
        return !this.#cancellation;
      },
    );
  }

  #assertWanted(): void {
    if (this.#cancellation) throw this.#cancellation;
    if (!this.#node.isInsideTree() || this.#node.isQueuedForDeletion())
      throw new SaveError('conflict', 'Its node left the tree before it was open.');
  }
}
