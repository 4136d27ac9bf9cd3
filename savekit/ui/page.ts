import type { Segments } from '../slots/slot-name.ts';
import type { Action, Context, Outcome } from './context.ts';
import type { GameActions } from './game-actions.ts';

/** What the menu shows between its title and its foot. */
export interface Page {
  readonly title: string;
  readonly element: HTMLElement;
  /** Reads the storage, and gives the function that shows what it found. */
  read(): Promise<(sorts: boolean) => void>;
  /** Shows what has changed outside the storage. */
  redraw?(): void;
}

/** What a page needs of its menu. */
export interface PageContext extends Context {
  readonly actions: GameActions;
  /** Runs what the player has asked for, and says how it went. */
  readonly run: (action: Action) => Promise<Outcome | undefined>;
  /** Turns to one slot's page, or to the list. */
  readonly turnTo: (name?: Segments) => void;
}
