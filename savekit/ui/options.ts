import type { Autosave, AutosaveOptions } from '../autosave.ts';
import type { PlayerMessages } from '../front/player-messages.ts';
import type { Saves } from '../front/saves.ts';
import type { SaveInfo } from '../slots/save-info.ts';
import type { SlotName } from '../slots/slot-name.ts';
import type { Sync } from '../sync/sync-types.ts';
import type { MenuTexts } from './texts.ts';

/** A `SaveManager`, or what `createSaves` returns. */
export type PausableSaves = Saves & ({ paused: boolean } | { readonly tree: { paused: boolean } });

export interface SaveMenuOptions extends Pick<AutosaveOptions, 'meta' | 'thumbnail'> {
  /** The menu shows and makes only the slots whose names start with these segments. */
  prefix?: SlotName;
  autosave?: Autosave;
  sync?: Sync;
  /** The slot of `quickSave` and `quickLoad`, under the prefix. The default is `Quick save`. */
  quickSlot?: string;
  /** Starts a new game. Without it, the menu has no such button. */
  newGame?: () => unknown;
  /** A line about a save, such as its place. By default it is `meta`, if that is a string. */
  describe?: (info: SaveInfo) => string;
  /** False on a title screen, where there is nothing to save or lose. By default it is false in a menu scene. */
  isPlaying?: () => boolean;
  /** False while the player may not save, as in a fight. */
  canSave?: () => boolean;
  /** Throws to refuse a player's file, after the menu's own checks. */
  checkImport?: (bytes: Uint8Array) => unknown;
  /** False lets the game run on behind the menu. */
  pauses?: boolean;
  /** False leaves a conflict or fork to wait until the player opens the menu. */
  interrupts?: boolean;
  texts?: Partial<MenuTexts>;
  errors?: Partial<PlayerMessages>;
  /** The language of the texts, for dates and screen readers. The default is the page's. */
  locale?: string;
}
