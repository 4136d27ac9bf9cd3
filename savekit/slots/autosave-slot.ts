import type { Snapshot } from '../snapshot/snapshot.ts';
import { hasCode, ignore } from '../storage/storage-errors.ts';
import { differenceOf } from './difference.ts';
import type { Game } from './game.ts';
import type { SaveInfo } from './save-info.ts';
import { segmentsOf, type SlotName } from './slot-name.ts';
import type { SlotSession } from './slot-session.ts';
import type { SlotWriter } from './slot-writer.ts';

/** Why the running game may not write there. */
export type Obstacle = 'deleted' | 'occupied' | 'conflict';

/** A slot for saves that the player has not asked for. */
export class AutosaveSlot {
  readonly #session: SlotSession;
  readonly #writer: SlotWriter;
  /** The game whose last write the slot has refused. */
  #refused: Game | undefined;
  /** The game whose next write replaces whatever is there. */
  #entitled: Game | undefined;

  constructor(session: SlotSession, slot: SlotName, keep: number) {
    this.#session = session;
    const writer = (this.#writer = session.writerOf(segmentsOf(slot)));
    writer.keep = keep;
    session.parking.differenceOf = differenceOf;
    session.game.deleted.delete(writer);
    // A closing page cannot wait for a database to open.
    if (session.parking.isNeeded) session.inTurn([writer.name], async () => {}).catch(ignore);
  }

  get name(): string[] {
    return [...this.#writer.name];
  }

  get obstacle(): Obstacle | undefined {
    const { game } = this.#session;
    if (game.deleted.has(this.#writer)) return 'deleted';
    if (game.failedLoads.has(this.#writer)) return 'occupied';
    if (this.#refused !== game) return undefined;
    return this.#writer.seen ? 'conflict' : game.isChosen ? undefined : 'occupied';
  }

  /** Clears every obstacle. */
  takeOver(): void {
    const { game } = this.#session;
    game.deleted.delete(this.#writer);
    game.failedLoads.delete(this.#writer);
    game.isChosen = true;
    this.#refused = undefined;
    this.#entitled = game;
  }

  /**
   * Resolves to undefined if `capture` gives nothing, or if the slot is not this game's to write. An urgent
   * write is for a page that may be closing.
   */
  async write(capture: () => Snapshot | undefined, isUrgent: boolean): Promise<SaveInfo | undefined> {
    const session = this.#session;
    const writer = this.#writer;
    const { game } = session;
    const expectsOldSave = !game.isChosen && !game.failedLoads.has(writer);
    // A game that imports a save and reloads the page wants to come back to that save.
    const isHeld = (): boolean =>
      session.game.deleted.has(writer) || (isUrgent && session.game.received.has(writer));
    const captureUnlessHeld = (): Snapshot | undefined => {
      const snapshot = isHeld() ? undefined : capture();
      // The capture runs game code, which may delete the slot.
      if (!snapshot || isHeld()) return undefined;
      session.game.received.delete(writer);
      return snapshot;
    };
    try {
      const overwrite = this.#entitled === game || undefined;
      const info = await session.write(writer, captureUnlessHeld, { isAutomatic: true, isUrgent, overwrite });
      if (info) this.#refused = this.#entitled = undefined;
      return info;
    } catch (error) {
      if (!hasCode(error, 'conflict')) throw error;
      this.#refused = game;
      if (expectsOldSave && !writer.seen) return undefined;
      throw error;
    }
  }
}
