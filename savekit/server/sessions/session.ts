import { DYING, type NodeState, QUEUED } from '../../../engine/node-state.ts';
import { type Node, stateOf } from '../../../engine/node.ts';
import { pathOf } from '../../../engine/paths.ts';
import { Signal } from '../../../engine/signal.ts';
import { captureBranch } from '../../branches.ts';
import { emitSafely, hookFailed, SaveError } from '../../errors.ts';
import type { LoadReport } from '../../restore/report.ts';
import { audienceOf } from '../../slots/changes.ts';
import { descend } from '../../slots/lineage.ts';
import type { SaveInfo } from '../../slots/save-info.ts';
import type { Lineage } from '../../snapshot/header.ts';
import { randomId } from '../../storage/random-id.ts';
import { hasCode, ignore } from '../../storage/storage-errors.ts';
import type { Lease, LeaseStatus } from '../leases.ts';
import { about, type Host } from './host.ts';
import type { Loaded } from './opening.ts';
import type { EndReason, OpenOptions, PlayerSession } from './session-types.ts';
import { leaseLost, type Part, type Party, type Trade, tradeLost } from './writer.ts';

/** Whether a later try may store what this failure did not. */
function isOutage(error: unknown): boolean {
  return hasCode(error, 'unavailable', 'storage-full');
}

/** A session is open, then closing for as long as its final state is unwritten, and then over. */
export class Session<T extends Node = Node> implements PlayerSession<T>, Party {
  readonly key: readonly string[];
  readonly slot: string[];
  readonly node: T;
  readonly report: LoadReport | undefined;
  readonly lease: Lease;
  readonly ended: Signal<[reason: EndReason]> = new Signal();
  readonly trades: Set<Trade> = new Set();
  /** Resolves once the session is over and has let go of its key. */
  readonly released: Promise<void>;
  isOpen = true;
  isOver = false;
  /** Why the final state is not stored, or not yet. */
  failure: SaveError | undefined;
  serial = 0;
  size: number;
  readonly #host: Host;
  readonly #options: OpenOptions;
  readonly #createdAt: number;
  #lineage: Lineage | undefined;
  #onOver: () => void = ignore;
  #timer: NodeJS.Timeout | undefined;
  #reported: SaveError | undefined;
  #discarding: Promise<void> | undefined;
  #final: Part | undefined;
  #finalWrite: Promise<void> | undefined;

  constructor(host: Host, key: readonly string[], node: T, options: OpenOptions, loaded: Loaded) {
    this.key = key;
    this.slot = loaded.lease.key.slice(1);
    this.node = node;
    this.report = loaded.report;
    this.lease = loaded.lease;
    this.size = loaded.size;
    this.#host = host;
    this.#options = options;
    this.#createdAt = loaded.createdAt;
    this.#lineage = loaded.lineage;
    this.released = new Promise<void>((resolve) => (this.#onOver = resolve)).then(() => this.#letGo());
    host.keeper.keep(this.lease, (status) => this.#onRenewal(status));
    node.treeExiting.connect(this.#onExiting);
    // Players who join together must not all be captured in the same frame ever after.
    this.#scheduleAutosave(1 - Math.random() / 2);
  }

  get isNew(): boolean {
    return !this.report;
  }

  get isInDoubt(): boolean {
    return this.#host.keeper.isInDoubt(this.lease);
  }

  save(): Promise<SaveInfo> {
    return this.#host.whenWhole(async () => {
      this.assertOpen();
      return this.write();
    });
  }

  close({ save = true }: { save?: boolean } = {}): Promise<void> {
    return this.#host.whenWhole(
      () => this.#discarding ?? (save ? this.#finish('closed') : (this.#discarding = this.#discard())),
    );
  }

  assertOpen(): void {
    if (!this.isOpen) throw about(this.key, new SaveError('conflict', 'It has ended. Open a new session.'));
  }

  write(): Promise<SaveInfo> {
    return this.#host.writer.write(this).catch((error: unknown) => {
      throw (this.isOver && this.failure) || about(this.key, error);
    });
  }

  /** Closes it when the game has not asked to. */
  closeFor(reason: EndReason): void {
    if (this.isOpen) this.#inBackground(this.#finish(reason));
  }

  capture(): Part {
    if (!this.isOpen) return this.#final ?? tradeLost();
    if (!this.node.isInsideTree())
      return new SaveError(
        'unsaveable',
        'Its node has left the tree. Close a session before removing its node.',
      );
    const guest = this.#host.guestIn(stateOf(this.node));
    if (guest)
      return new SaveError(
        'unsaveable',
        `${pathOf(guest)} has a session of its own, so it would be stored twice. Move it out of this branch.`,
      );
    try {
      const header = { meta: this.#options.meta?.() };
      const snapshot = captureBranch(this.#host.manager.context, this.node, header, Date.now(), true);
      snapshot.header.createdAt = this.#createdAt;
      snapshot.header.lineage = this.#nextLineage(snapshot.header.savedAt);
      return snapshot;
    } catch (error) {
      // A capture first runs the pending frees, and freeing the node closes the session.
      if (!this.isOpen) return this.capture();
      return error instanceof SaveError ? error : hookFailed('in meta', error);
    }
  }

  noteSaved(info: SaveInfo): void {
    audienceOf(this.#host.storage).tell(this.slot);
    emitSafely(this.#host.saved, info, this);
  }

  lose(error: SaveError): void {
    if (this.isOver) return;
    const failure = about(this.key, error);
    this.giveUp(failure);
    this.#report(failure);
  }

  /** Ends the session without its final state. */
  giveUp(failure: SaveError): void {
    if (this.isOver) return;
    this.failure = failure;
    this.#setOver();
    this.#end('lost');
  }

  /** A node that is being freed can still be captured as it exits. One that only moves plays on. */
  readonly #onExiting = (): void => {
    const chain: NodeState[] = [];
    for (let state: NodeState | null = stateOf(this.node); state; state = state.parent) chain.push(state);
    if (!chain.some(({ flags }) => flags & DYING)) return;
    // A capture takes a queued node for one that is gone, and would write null for each reference to it.
    const queued = chain.filter(({ flags }) => flags & QUEUED);
    for (const state of queued) state.flags &= ~QUEUED;
    this.#inBackground(this.close());
    for (const state of queued) state.flags |= QUEUED;
  };

  /** Leases make all sessions of a key one writer, so its header does not grow with each visit. */
  #nextLineage(order: number): Lineage {
    const last = this.#lineage;
    const playthrough = last?.playthrough ?? randomId();
    const count = last?.counters.find(([writer]) => writer === playthrough)?.[1] ?? 0;
    return (this.#lineage = descend({ playthrough, order, counters: [[playthrough, count + 1]] }, last));
  }

  #setOver(): void {
    this.isOver = true;
    this.#final = undefined;
    this.#onOver();
  }

  async #letGo(): Promise<void> {
    await this.#host.writer.settled(this);
    for (const trade of this.trades) for (const party of trade) party.lose(tradeLost());
    await this.#host.release(this.lease);
  }

  /** A handler of `ended` may close again, so `beforeTelling` sets up what that call waits for. */
  #end(reason: EndReason, beforeTelling: () => unknown = ignore): void {
    const { isOpen } = this;
    this.isOpen = false;
    clearTimeout(this.#timer);
    if (isOpen) this.node.treeExiting.disconnect(this.#onExiting);
    beforeTelling();
    if (isOpen) emitSafely(this.ended, reason);
  }

  async #finish(reason: EndReason): Promise<void> {
    if (this.isOpen) this.#final = this.capture();
    if (!this.isOver) this.#end(reason, () => (this.#finalWrite ??= this.#writeFinal()));
    await this.#finalWrite;
    if (this.isOver) await this.released;
    if (this.failure) throw this.failure;
  }

  /** Leaves its outcome in `failure`. */
  async #writeFinal(): Promise<void> {
    try {
      await this.write();
      this.failure = undefined;
      this.#setOver();
    } catch (error) {
      if (isOutage(error)) this.failure = error as SaveError;
      else this.giveUp(error as SaveError);
    }
    this.#finalWrite = undefined;
  }

  async #discard(): Promise<void> {
    const failure = about(this.key, new SaveError('conflict', 'It was closed without saving.'));
    this.#final = undefined;
    // Saves that the game has asked for still count.
    const settled = this.#host.writer.settled(this);
    this.#end('closed', () => (this.#discarding = settled));
    await settled;
    this.giveUp(failure);
    await this.released;
  }

  #onRenewal(status: LeaseStatus): void {
    if (status === 'lost') this.lose(leaseLost());
    else if (this.isOpen) {
      // Nothing can be saved from a freed node, and nobody may be left to close its session.
      if (this.node.isFreed()) this.closeFor('lost');
      else if (status === 'wanted') this.closeFor('handed-over');
    } else if (this.#final && !this.#finalWrite) {
      // The storage answers again. The game has heard of the outage already.
      this.#inBackground(
        this.#finish('closed').catch((error: unknown) => {
          if (!isOutage(error)) throw error;
        }),
      );
    }
  }

  #scheduleAutosave(periods: number): void {
    const { every } = this.#host.timing;
    if (every === Infinity || !this.isOpen) return;
    const autosave = async (): Promise<void> => {
      try {
        if (this.#options.when?.() ?? true) await this.save();
      } finally {
        this.#scheduleAutosave(1);
      }
    };
    this.#timer = setTimeout(() => this.#inBackground(autosave()), periods * every * 1000).unref();
  }

  #inBackground(work: Promise<void>): void {
    work.catch((error: unknown) => this.#report(error instanceof SaveError ? error : about(this.key, error)));
  }

  /** A loss also fails the write that found it, and the game hears of it once. */
  #report(error: SaveError): void {
    if (error === this.#reported) return;
    this.#reported = error;
    this.#host.report(error, this);
  }
}
