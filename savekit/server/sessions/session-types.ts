import type { Node } from '../../../engine/node.ts';
import type { Signal } from '../../../engine/signal.ts';
import type { LoadBranchOptions } from '../../branches.ts';
import type { LoadReport } from '../../restore/report.ts';
import type { SaveInfo } from '../../slots/save-info.ts';
import type { JsonValue } from '../../snapshot/header.ts';

export interface OpenOptions extends LoadBranchOptions {
  /** Cancels the opening, for a player who leaves meanwhile. It has no effect on an open session. */
  signal?: AbortSignal;
  /** Seconds to wait for the key and its save. The default is `lease` plus `retryFor`. */
  timeout?: number;
  /** False fails as `conflict` if the key has an owner, instead of asking for it. */
  takeOver?: boolean;
  /** While it returns false, autosaves are skipped. */
  when?: () => boolean;
  /** Called for each write. */
  meta?: () => JsonValue | undefined;
}

/** After `lost`, what happened since the last confirmed save is not stored. */
export type EndReason = 'closed' | 'handed-over' | 'lost';

/** The ownership of one key, and the branch that is saved under it. */
export interface PlayerSession<T extends Node = Node> {
  readonly key: readonly string[];
  readonly node: T;
  /** Whether there was no save, so that the branch is as the game made it. */
  readonly isNew: boolean;
  /** Undefined if `isNew`. */
  readonly report: LoadReport | undefined;
  /** False from `ended` on. */
  readonly isOpen: boolean;
  /** Whether the lease has gone unconfirmed for so long that another server may have the key. */
  readonly isInDoubt: boolean;
  /** Once, at the moment from which changes to the branch are no longer saved. Remove the player here. */
  readonly ended: Signal<[reason: EndReason]>;
  /** Captures at the call, and resolves once that state or a later one is durable. */
  save(): Promise<SaveInfo>;
  /**
   * Captures at the call, and resolves once that is durable and the key is let go. If it fails for an
   * outage, the state stays in memory and is written when that ends. `save: false` gives it up.
   */
  close(options?: { save?: boolean }): Promise<void>;
}
