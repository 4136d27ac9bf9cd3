import { SaveError } from '../errors.ts';
import { continueGame } from '../front/continue-game.ts';
import { frontOf } from '../front/front.ts';
import type { BackupInfo, SaveInfo } from '../slots/save-info.ts';
import { idOf, type Segments } from '../slots/slot-name.ts';
import { hasCode } from '../storage/storage-errors.ts';
import type { Context, Outcome } from './context.ts';

/** Saving, loading and starting anew, each with the question that comes before it. */
export class GameActions {
  readonly #context: Context;
  /** The slots that have been written while this page was open, by id. */
  readonly #written = new Set<string>();
  /** The play time of the last save from the menu, while the game stands still there. */
  #savedAt: number | undefined;

  constructor(context: Context) {
    this.#context = context;
  }

  noteWritten(name: Segments): void {
    this.#written.add(idOf(name));
  }

  notePlayingOn(): void {
    this.#savedAt = undefined;
  }

  async save(name: Segments): Promise<Outcome | undefined> {
    return this.#saveOver(name, await this.#context.slots.find(name));
  }

  /** It asks only if the slot holds something other than this game's own past. */
  async quickSave(): Promise<Outcome | undefined> {
    const { saves, slots, game } = this.#context;
    const name = slots.quick;
    const old = await slots.find(name);
    if (!old || !game.isOfPlaythrough(old)) return this.#saveOver(name, old);
    if (game.guards(name)) return this.#write(name, undefined);
    if (this.#written.has(idOf(name))) return this.#saveOver(name, old, 'replaceChangedText');
    return old.playTime > saves.playTime ? this.#saveOver(name, old) : this.#write(name, undefined);
  }

  async load(info: SaveInfo | BackupInfo): Promise<Outcome | undefined> {
    const { words, slots, game, ask } = this.#context;
    const auto = slots.auto && (await slots.find(slots.auto));
    // Another playthrough's autosave would be kept, but this one's later progress is soon pushed out.
    const setsBack = !!auto && auto.playthrough === info.playthrough && auto.playTime > info.playTime;
    const atStake = this.#hasProgress()
      ? { heading: words.text('thisGame'), info: game.info() }
      : setsBack && !game.isPlaying && { heading: words.text('autosave'), info: auto };
    const isConfirmed =
      !atStake ||
      (await ask({
        title: 'loadTitle',
        text: [game.isPlaying && 'loadText', setsBack && 'loadSetsBackText'],
        values: slots.valuesOf(info.name),
        games: [atStake, { heading: words.text('savedGame'), info }],
        answers: ['load'],
      }));
    return isConfirmed ? this.loadAtOnce(info.name, 'id' in info ? info.id : undefined) : undefined;
  }

  async quickLoad(): Promise<Outcome | undefined> {
    const { saves, slots, words } = this.#context;
    if (await saves.slots.has(slots.quick)) return this.loadAtOnce(slots.quick);
    return { text: words.text('noQuickSave'), tone: 'warning' };
  }

  /** If the save is damaged, it offers the backup. */
  async loadAtOnce(name: Segments, backup?: string): Promise<Outcome | undefined> {
    const { saves, slots, words, ask } = this.#context;
    const values = slots.valuesOf(name);
    try {
      await saves.loadGame(name, { backup });
      return { text: words.text(backup ? 'loadedEarlier' : 'loaded', values), hasLoaded: true };
    } catch (error) {
      if (!(error instanceof SaveError && error.hasBackup)) throw error;
      const { session } = frontOf(saves);
      const best = await session.inTurn([name], () => session.shelf.bestBackup(name));
      const info = (await saves.slots.backups(name)).find(({ id }) => id === best?.id);
      if (!info) throw error;
      const games = [{ heading: words.text('earlierVersion'), info }];
      const answer = await ask({
        title: 'backupTitle',
        text: ['backupText'],
        values,
        games,
        answers: ['load'],
      });
      return answer && this.loadAtOnce(name, info.id);
    }
  }

  async continue(): Promise<Outcome | undefined> {
    const { saves, slots, words } = this.#context;
    const continued = await continueGame(saves, { prefix: slots.prefix });
    if (!continued) return undefined;
    const { info, backup, damaged } = continued;
    const values = { ...slots.valuesOf(info.name), date: words.date(info.savedAt) };
    if (!damaged[0]) return { text: words.text('continued', values), hasLoaded: true };
    const text = words.text(backup ? 'continuedEarlier' : 'continuedOther', {
      ...values,
      damaged: slots.valuesOf(damaged[0].name).name,
    });
    return { text, tone: 'warning', hasLoaded: true };
  }

  async newGame(): Promise<Outcome | undefined> {
    const { saves, options, slots, words, game, ask } = this.#context;
    const { autosave, newGame = () => saves.newGame() } = options;
    // The question then shows, and the new game keeps, all that has been played.
    const isSafe = !this.#hasProgress() || (autosave?.status === 'on' && (await autosave.saveNow()));
    const old = slots.auto && (await slots.find(slots.auto));
    if (old || !isSafe) {
      const games = [
        ...(isSafe ? [] : [{ heading: words.text('thisGame'), info: game.info() }]),
        ...(old ? [{ heading: words.text('autosave'), info: old }] : []),
      ];
      const text = [!isSafe && 'loadText', old && 'newGameText'] as const;
      if (!(await ask({ title: 'newGameTitle', text, games, answers: ['newGame'] }))) return undefined;
    }
    await newGame();
    return { text: words.text('started'), hasLoaded: true };
  }

  #hasProgress(): boolean {
    return this.#context.game.isPlaying && this.#savedAt !== this.#context.saves.playTime;
  }

  /** `old` is what the slot is known to hold. */
  async #saveOver(
    name: Segments,
    old: SaveInfo | undefined,
    text: 'replaceText' | 'replaceChangedText' = 'replaceText',
  ): Promise<Outcome | undefined> {
    const { slots, words, game, ask } = this.#context;
    if (!old || !game.canSave) return this.#write(name, false);
    const other = await slots.freeLike(name);
    const answer = await ask({
      title: 'replaceTitle',
      text: [text],
      values: { ...slots.valuesOf(name), other: slots.valuesOf(other).name },
      games: [
        { heading: words.text('thisGame'), info: game.info() },
        { heading: words.text('savedGame'), info: old },
      ],
      answers: ['keepBoth', 'replace'],
    });
    if (answer !== 'replace') return answer && this.#write(other, false);
    // The player has agreed to replace what was shown, and nothing that came since.
    const now = await slots.find(name);
    const isAsShown = !now || (now.savedAt === old.savedAt && now.size === old.size);
    return isAsShown ? this.#write(name, true) : this.#saveOver(name, now, 'replaceChangedText');
  }

  async #write(name: Segments, overwrite: boolean | undefined): Promise<Outcome | undefined> {
    const { saves, slots, words, game } = this.#context;
    if (!game.canSave) return { text: words.text('cannotSave'), tone: 'warning' };
    try {
      this.#savedAt = (await saves.saveGame(name, { ...game.header(), overwrite })).playTime;
      return { text: words.text('saved', slots.valuesOf(name)) };
    } catch (error) {
      if (overwrite || !hasCode(error, 'conflict')) throw error;
      const rival = await slots.find(name);
      // With no save there, what stands in the way is a failed load of one that has since been deleted.
      return rival ? this.#saveOver(name, rival, 'replaceChangedText') : this.#write(name, true);
    }
  }
}
