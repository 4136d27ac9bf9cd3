import type { Emitter } from '../../base/emitter.ts';
import type { Autosave } from '../autosave.ts';
import { hasCode } from '../storage/storage-errors.ts';
import { TaskQueue } from '../storage/task-queue.ts';
import type { Sync } from '../sync/sync-types.ts';
import { idOf } from '../slots/slot-name.ts';
import { Choices } from './choices.ts';
import type { Action, Context, Outcome } from './context.ts';
import { button, element } from './dom.ts';
import { GameActions } from './game-actions.ts';
import { autosaveState, Indicator, type State, syncState } from './indicators.ts';
import { MenuSlots } from './menu-slots.ts';
import { Modal } from './modal.ts';
import { Notices } from './notices.ts';
import type { PausableSaves, SaveMenuOptions } from './options.ts';
import { Panel } from './panel.ts';
import { askIn } from './question.ts';
import { RunningGame } from './running-game.ts';
import { Wording } from './wording.ts';

/** An action that takes longer says that it is working. */
const PATIENCE_MS = 400;

/** Joins the parts of a menu to each other and to the game. It runs one action at a time. */
export class Menu {
  readonly elements: readonly HTMLElement[];
  readonly actions: GameActions;
  readonly #context: Context;
  readonly #pausable: { paused: boolean };
  readonly #onToggle: (isOpen: boolean) => void;
  readonly #main = new Modal('menu', () => this.#afterToggle());
  readonly #question = new Modal('question', () => this.#afterToggle());
  readonly #notices = new Notices();
  readonly #queue = new TaskQueue();
  readonly #choices: Choices;
  readonly #indicators: Indicator[] = [];
  readonly #panel: Panel;
  readonly #disconnects: (() => void)[] = [];
  /** The forks that the player has been asked about, by id. */
  #askedForks = new Set<string>();
  #actionCount = 0;
  #autosavedAt: number | undefined;
  /** While a dialog is open: how the game was before. */
  #before: { paused: boolean } | undefined;

  constructor(saves: PausableSaves, options: SaveMenuOptions, onToggle: (isOpen: boolean) => void) {
    const { autosave, sync } = options;
    const words = new Wording(options);
    const game = new RunningGame(saves, options);
    const slots = new MenuSlots(saves, options, words);
    const context = (this.#context = {
      saves,
      options,
      words,
      slots,
      game,
      ask: askIn(this.#question, words),
    });
    const actions = (this.actions = new GameActions(context));
    const choices = (this.#choices = new Choices(context, actions));
    this.#pausable = 'tree' in saves ? saves.tree : saves;
    this.#onToggle = onToggle;

    // The second click of a double click is ignored.
    const run = async (action: Action): Promise<Outcome | undefined> =>
      this.#actionCount > 0 ? undefined : this.run(action);
    const remedy = (action: Action): void => void run(action);
    const indicators = this.#indicators;
    if (autosave) {
      const state = (): State => autosaveState(context, choices, autosave, this.#autosavedAt);
      indicators.push(new Indicator(context, 'autosave', state, remedy));
    }
    if (sync)
      indicators.push(new Indicator(context, 'sync', () => syncState(context, choices, sync), remedy));

    const foot = [this.#notices.inMenu, ...indicators.map(({ full }) => full)];
    this.#panel = new Panel({ ...context, actions, run }, this.#main, foot);
    this.#main.isCovered = () => this.#question.isOpen;
    this.#question.dialog.role = 'alertdialog';
    const opener = button(words.text('title'), () => this.open(), 'opener');
    opener.ariaHasPopup = 'dialog';
    // After a click the focus goes back to the game, where Space must not open the menu again.
    opener.addEventListener('mousedown', (event) => event.preventDefault());
    const bar = element('div', 'bar', ...indicators.map(({ brief }) => brief), opener);
    this.elements = [bar, this.#notices.overGame, this.#main.dialog, this.#question.dialog];
  }

  get isOpen(): boolean {
    return this.#main.isOpen || this.#question.isOpen;
  }

  open(): void {
    if (this.isOpen) return;
    this.#notices.clear();
    this.#panel.open();
    this.#redraw();
  }

  close(): void {
    this.#question.close();
    this.#main.close();
  }

  /** Runs an action after those before it, and tells the player how it went. It never rejects. */
  run(action: Action, { opensAtFailure = false } = {}): Promise<Outcome | undefined> {
    const { words } = this.#context;
    const notices = this.#notices;
    this.#actionCount++;
    return this.#queue.run([''], async () => {
      notices.clear();
      const timer = setTimeout(() => {
        if (!this.#question.isOpen) notices.show({ text: words.text('working') }, this.#main.isOpen);
      }, PATIENCE_MS);
      let failure: unknown;
      const outcome = await action().catch((error: unknown): Outcome => {
        // The player gets the short message, and the programmer the whole.
        console.warn('The save menu reported a failure.', (failure = error));
        return { text: words.error(error), tone: 'problem' };
      });
      clearTimeout(timer);
      this.#actionCount--;
      if (outcome?.hasLoaded) this.close();
      if (failure && opensAtFailure && this.#disconnects.length > 0) this.open();
      if (outcome) notices.show(outcome, this.#main.isOpen, hasCode(failure, 'unavailable', 'storage-full'));
      else notices.clear();
      this.#panel.refresh(!!outcome);
      this.#redraw();
      return outcome;
    });
  }

  connect(): void {
    const { saves, options, slots } = this.#context;
    this.#listen(saves.afterLoad, () => {
      this.actions.notePlayingOn();
      this.#redraw();
    });
    this.#listen(saves.slots.changed, (name) => {
      if (!slots.has(name)) return;
      this.actions.noteWritten(name);
      this.#notices.noteRecovery();
      this.#panel.refresh();
    });
    if (options.autosave) this.#followAutosave(options.autosave);
    if (options.sync) this.#followSync(options.sync);
    this.#redraw();
  }

  disconnect(): void {
    for (const disconnect of this.#disconnects.splice(0)) disconnect();
    this.close();
    this.#notices.clear();
  }

  #followAutosave(autosave: Autosave): void {
    const { words, game } = this.#context;
    const onChange = (): void => {
      const { status, error } = autosave;
      if (status === 'conflict' && game.isPlaying)
        this.#interrupt(() => this.#choices.settleAutosave(autosave));
      if (status === 'failed' && !this.isOpen)
        this.#notices.show(
          { text: `${words.text('autosaveFailed')}. ${words.error(error)}`, tone: 'problem' },
          false,
          true,
        );
      this.#redraw();
    };
    this.#listen(autosave.changed, onChange);
    this.#listen(autosave.failed, (error) => {
      if (error.code !== 'conflict') console.warn('Autosave failed.', error);
      this.#redraw();
    });
    this.#listen(autosave.saved, ({ savedAt }) => {
      this.#autosavedAt = savedAt;
      this.#redraw();
    });
    onChange();
  }

  #followSync(sync: Sync): void {
    const onChange = (): void => {
      const { forks } = this.#choices;
      // Once for each, although the other device may go on saving.
      for (const { name } of forks)
        if (!this.#askedForks.has(idOf(name))) this.#interrupt(() => this.#choices.settleFork(name));
      this.#askedForks = new Set(forks.map(({ name }) => idOf(name)));
      this.#redraw();
    };
    this.#listen(sync.changed, onChange);
    onChange();
  }

  #interrupt(choice: Action): void {
    if (this.#context.options.interrupts ?? true) void this.run(choice);
  }

  #listen<Args extends unknown[]>(signal: Emitter<Args>, handler: NoInfer<(...args: Args) => void>): void {
    signal.connect(handler);
    this.#disconnects.push(() => signal.disconnect(handler));
  }

  #redraw(): void {
    this.#choices.review();
    this.#panel.redraw(() => {
      for (const indicator of this.#indicators) indicator.update();
    });
  }

  #afterToggle(): void {
    const { isOpen } = this;
    const before = this.#before;
    if (this.#question.isOpen) this.#notices.clear();
    if (isOpen === !!before) return;
    this.#before = isOpen ? { paused: this.#pausable.paused } : undefined;
    if (this.#context.options.pauses ?? true) this.#pausable.paused = before?.paused ?? true;
    this.actions.notePlayingOn();
    this.#onToggle(isOpen);
  }
}
