import type { EntryHost } from '../entries/table.ts';
import type { SaveHeader } from '../snapshot/header.ts';
import type { LoadReport } from '../snapshot/load-report.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { Precedent } from '../snapshot/value-output.ts';

/** The steps of a game whose frame loop savekit can see. */
export interface Steps {
  /** Seconds of game time. */
  readonly time: number;
  /** Whether any game time has passed. */
  readonly haveBegun: boolean;
  /** Returns the function that ends the listening. */
  listen(onStep: (delta: number) => void): () => void;
}

/** What a front saves: a scene tree, or entries alone. */
export interface World extends EntryHost {
  readonly version: string;
  /** How many this build has. */
  readonly migrationCount: number;
  readonly steps?: Steps;
  readonly isPaused: boolean;
  readonly isLoading: boolean;
  readonly isInMenu?: boolean;
  /** Tells when the game is about to leave for a menu. Returns the function that ends the listening. */
  beforeMenu?(listener: () => void): () => void;
  /** Notes for a new game what it has besides the entries. */
  markStart?(): void;
  /** Runs an action as soon as the world can be captured, which is mostly at once. */
  whenWhole(action: () => void): void;
  /** Captures with all hooks. A snapshot with a `precedent` stays in memory, and is not rounded. */
  capture(header: () => SaveHeader, precedent?: Precedent): Snapshot;
  /** `onLoaded` runs once the world is whole, before `afterLoad`. `isOwn` says that this process captured the snapshot. */
  load(snapshot: Snapshot, onLoaded: () => void, isOwn: boolean): LoadReport;
  preview(snapshot: Snapshot): LoadReport;
}
