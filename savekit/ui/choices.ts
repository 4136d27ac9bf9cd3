import type { Autosave } from '../autosave.ts';
import { idOf, type Segments } from '../slots/slot-name.ts';
import { hasCode, ignore } from '../storage/storage-errors.ts';
import type { Fork } from '../sync/sync-types.ts';
import type { Context, Outcome } from './context.ts';
import type { GameActions } from './game-actions.ts';

const isHeldUp = ({ status }: Autosave): boolean => status === 'conflict' || status === 'occupied';

/** The choice between two games that claim one slot. Either answer keeps both. */
export class Choices {
  readonly #context: Context;
  readonly #actions: GameActions;
  #asking: { readonly isNeeded: () => boolean; readonly end: AbortController } | undefined;

  constructor(context: Context, actions: GameActions) {
    this.#context = context;
    this.#actions = actions;
  }

  /** Takes back a question that has been answered elsewhere, as on the other device. */
  review(): void {
    if (this.#asking && !this.#asking.isNeeded()) this.#asking.end.abort();
  }

  get forks(): Fork[] {
    const { options, slots } = this.#context;
    return options.sync?.forks.filter(({ name }) => slots.has(name)) ?? [];
  }

  async settleAutosave(autosave: Autosave): Promise<Outcome | undefined> {
    const { slots, words, game, ask } = this.#context;
    const { slot } = autosave;
    const saved = await slots.find(slot);
    if (!isHeldUp(autosave)) return undefined;
    if (!saved) return autosave.takeOver().then(ignore);
    const answer = await ask({
      title: 'conflictTitle',
      text: [autosave.status === 'conflict' ? 'conflictText' : 'occupiedText'],
      games: [
        { heading: words.text('thisGame'), info: game.info(), answer: 'playThis' },
        { heading: words.text('savedGame'), info: saved, answer: 'playSaved' },
      ],
      signal: this.#askWhile(() => isHeldUp(autosave)),
    });
    if (answer === 'playThis') {
      await autosave.takeOver();
      if (autosave.error) throw autosave.error;
      return this.#chosen(slot);
    }
    return answer && this.#switchTo(slot);
  }

  async settleFork(name: Segments): Promise<Outcome | undefined> {
    const { options, slots, words, game, ask } = this.#context;
    const find = (): Fork | undefined => this.forks.find((each) => idOf(each.name) === idOf(name));
    const fork = find();
    if (!fork) return undefined;
    const answer = await ask({
      title: 'forkTitle',
      text: ['forkText'],
      values: slots.valuesOf(name),
      games: [
        { heading: words.text('thisDevice'), info: fork.local, answer: 'keepLocal' },
        { heading: words.text('otherDevice'), info: fork.remote, answer: 'keepRemote' },
      ],
      signal: this.#askWhile(() => !!find()),
    });
    if (!answer) return undefined;
    // The running game would otherwise undo the choice at its next autosave.
    const isRunning =
      answer === 'keepRemote' && slots.isAuto(name) && game.isPlaying && game.goesOnFrom(name);
    const isSaved = isRunning && (await options.autosave!.saveNow());
    try {
      await fork.keep(answer === 'keepLocal' ? 'local' : 'remote');
    } catch (error) {
      if (hasCode(error, 'conflict') && find() && find() !== fork) return this.settleFork(name);
      throw error;
    }
    return isRunning ? this.#switchTo(name, isSaved) : this.#chosen(name);
  }

  async #switchTo(name: Segments, isSaved = false): Promise<Outcome | undefined> {
    const { game } = this.#context;
    if (game.isPlaying && !isSaved) await game.keepBeside(name);
    const loaded = await this.#actions.loadAtOnce(name);
    return loaded && { ...loaded, ...this.#chosen(name) };
  }

  #chosen(name: Segments): Outcome {
    return { text: this.#context.words.text('chosen', this.#context.slots.valuesOf(name)) };
  }

  #askWhile(isNeeded: () => boolean): AbortSignal {
    this.#asking = { isNeeded, end: new AbortController() };
    return this.#asking.end.signal;
  }
}
