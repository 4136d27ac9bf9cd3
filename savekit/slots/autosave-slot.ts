import type { Snapshot } from '../snapshot/snapshot.ts';
import { hasCode, ignore } from '../storage/storage-errors.ts';
import type { SaveInfo } from './save-info.ts';
import { segmentsOf, type SlotName } from './slot-name.ts';
import type { SlotSession } from './slot-session.ts';

/**
 * Resolves to undefined if `capture` gives nothing, or if the slot is not this game's to write. An urgent
 * write is for a page that may be closing.
 */
type Write = (capture: () => Snapshot | undefined, isUrgent: boolean) => Promise<SaveInfo | undefined>;

/** Makes a slot one for saves that the player has not asked for, and gives the way to write those. */
export function autosaveSlot(session: SlotSession, slot: SlotName, keep: number): Write {
  const writer = session.writerOf(segmentsOf(slot));
  writer.keep = keep;
  session.game.deleted.delete(writer);
  // A closing page cannot wait for a database to open.
  if (session.parking.isNeeded) session.inTurn([writer.name], async () => {}).catch(ignore);

  return async (capture, isUrgent) => {
    const expectsOldSave = !session.game.isChosen && !session.game.failedLoads.has(writer);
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
      return await session.write(writer, captureUnlessHeld, { isAutomatic: true, isUrgent });
    } catch (error) {
      if (expectsOldSave && hasCode(error, 'conflict') && !writer.seen) return undefined;
      throw error;
    }
  };
}
