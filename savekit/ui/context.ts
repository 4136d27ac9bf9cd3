import type { Saves } from '../front/saves.ts';
import type { MenuSlots } from './menu-slots.ts';
import type { SaveMenuOptions } from './options.ts';
import type { Ask } from './question.ts';
import type { RunningGame } from './running-game.ts';
import type { Wording } from './wording.ts';

/** How an action has ended. One that the player cancels gives undefined instead. */
export interface Outcome {
  readonly text: string;
  readonly tone?: 'warning' | 'problem';
  /** Another game is running now, so the menu closes. */
  readonly hasLoaded?: boolean;
}

export type Action = () => Promise<Outcome | undefined>;

/** What the parts of one menu share. */
export interface Context {
  readonly saves: Saves;
  readonly options: SaveMenuOptions;
  readonly words: Wording;
  readonly slots: MenuSlots;
  readonly game: RunningGame;
  readonly ask: Ask;
}
