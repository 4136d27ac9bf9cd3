import { SaveError } from '../errors.ts';
import type { BackupInfo, SaveInfo } from '../slots/save-info.ts';
import type { SaveShelf } from '../slots/save-shelf.ts';
import type { SlotName } from '../slots/slot-name.ts';
import type { LoadReport } from '../snapshot/load-report.ts';
import { hasCode, isDamage } from '../storage/storage-errors.ts';
import { frontOf, type LoadOptions } from './front.ts';
import type { Saves } from './saves.ts';

export interface ContinueOptions extends Pick<LoadOptions, 'onProgress'> {
  /** Only the slots whose names start with these segments, such as one profile's. */
  prefix?: SlotName;
}

export interface Continued {
  /** The save that was loaded. */
  readonly info: SaveInfo;
  /** Its `id`, if it is a backup of a damaged slot. */
  readonly backup: string | undefined;
  /** The damaged slots that were passed over, and that may have been newer. */
  readonly damaged: readonly { readonly name: string[]; readonly error: SaveError }[];
  readonly report: LoadReport;
}

/** What is left to try of one slot, best first. */
type Versions = (SaveInfo | BackupInfo)[];

const backupOf = (info: SaveInfo | BackupInfo): string | undefined => ('id' in info ? info.id : undefined);

/**
 * Loads the newest whole save, for which the backups of a damaged slot count too. Resolves to undefined if there are no
 * saves. Only damage is passed over: after an outage, or a save from a newer build, an older game must not take its place.
 */
export async function continueGame(
  saves: Saves,
  options: ContinueOptions = {},
): Promise<Continued | undefined> {
  const { session } = frontOf(saves);
  const { game } = session;
  session.searches++;
  try {
    return await loadNewest(saves, options);
  } catch (error) {
    // Many games boot with `newGame`. That world is not the one that the player wanted, so no autosave may put it in its place.
    game.isChosen = false;
    throw error;
  } finally {
    session.searches--;
  }
}

async function loadNewest(
  saves: Saves,
  { prefix, ...options }: ContinueOptions,
): Promise<Continued | undefined> {
  const { session } = frontOf(saves);
  const { game, shelf } = session;
  const damaged: Continued['damaged'][number][] = [];
  const listed = await saves.slots.list(prefix);
  const slots = listed.filter((info) => !info.damaged);
  const fallbacks: Versions[] = [];

  async function passOver(name: string[], error: unknown): Promise<void> {
    if (!isDamage(error)) throw error;
    damaged.push({ name, error: error as SaveError });
    const best = (await session.inTurn([name], () => shelf.bestBackup(name)))?.id;
    const backups = (await saves.slots.backups(name)).filter((each) => !each.damaged && !each.isSetAside);
    fallbacks.push(backups.sort((a, b) => Number(b.id === best) - Number(a.id === best)));
  }

  for (const info of listed) if (info.damaged) await passOver(info.name, info.damaged);
  for (;;) {
    const info = (await newestOf(shelf, [slots, ...fallbacks]))?.shift();
    if (!info) break;
    const backup = backupOf(info);
    // The player has not waited, and has loaded or begun another game.
    if (session.game !== game) throw overtaken();
    try {
      return { info, backup, damaged, report: await saves.loadGame(info.name, { ...options, backup }) };
    } catch (error) {
      if (!hasCode(error, 'not-found') && !(backup && isDamage(error))) await passOver(info.name, error);
    }
  }
  if (damaged[0]) throw damaged[0].error;
  return undefined;
}

function overtaken(): SaveError {
  return new SaveError('conflict', 'A load or newGame has cancelled continueGame.');
}

/** The list whose first save is the newest, by the order that no clock can set back. */
async function newestOf(shelf: SaveShelf, lists: Versions[]): Promise<Versions | undefined> {
  const rivals = lists.filter((list) => list.length > 0);
  if (rivals.length < 2) return rivals[0];
  const orders = await Promise.all(
    rivals.map(async ([info]) => {
      const backup = backupOf(info!);
      const key = backup ? shelf.backupKey(info!.name, backup) : shelf.key(info!.name);
      return (await shelf.lineageAt(key))?.order ?? info!.savedAt;
    }),
  );
  return rivals[orders.indexOf(Math.max(...orders))];
}
