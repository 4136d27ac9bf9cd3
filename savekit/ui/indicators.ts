import type { Autosave } from '../autosave.ts';
import { ignore } from '../storage/storage-errors.ts';
import type { Sync } from '../sync/sync-types.ts';
import type { Choices } from './choices.ts';
import type { Action, Context } from './context.ts';
import { button, element, setChildren, setText } from './dom.ts';
import { exportRunningGame } from './file-actions.ts';
import type { TextKey } from './texts.ts';

/** How the autosave or the sync stands, and what the player can do about it. */
export interface State {
  readonly text: string;
  readonly tone: 'idle' | 'good' | 'warning' | 'problem';
  readonly reason?: string | undefined;
  readonly remedies?: readonly (readonly [label: TextKey, action: Action])[];
}

export function autosaveState(
  context: Context,
  choices: Choices,
  autosave: Autosave,
  savedAt?: number,
): State {
  const { words, game } = context;
  const off = { text: words.text('autosaveOff'), tone: 'warning' } as const;
  switch (autosave.status) {
    case 'stopped':
      return off;
    case 'deleted':
      return { ...off, remedies: [['turnOn', () => autosave.takeOver().then(ignore)]] };
    case 'failed':
      return {
        text: words.text('autosaveFailed'),
        tone: 'problem',
        reason: words.error(autosave.error),
        remedies: [
          ['tryAgain', () => autosave.saveNow().then(ignore)],
          ...(game.canSave ? [['exportRunning', () => exportRunningGame(context)] as const] : []),
        ],
      };
    case 'conflict':
    case 'occupied':
      // On a title screen the player has yet to choose a game at all.
      if (!game.isPlaying) break;
      return {
        text: words.text('autosaveWaits'),
        tone: 'problem',
        remedies: [['choose', () => choices.settleAutosave(autosave)]],
      };
    case 'on':
      if (savedAt) return { text: words.text('autosaved', { time: words.timeOfDay(savedAt) }), tone: 'good' };
  }
  return { text: words.text('autosaveOn'), tone: 'idle' };
}

export function syncState({ words, slots }: Context, choices: Choices, sync: Sync): State {
  const { status, failures } = sync;
  const [fork] = choices.forks;
  const remedies = [['tryAgain', async () => void sync.now()]] as const;
  if (status === 'stopped') return { text: words.text('syncStopped'), tone: 'idle' };
  if (status === 'offline') return { text: words.text('syncOffline'), tone: 'warning', remedies };
  if (status === 'refused') return { text: words.text('syncRefused'), tone: 'warning', remedies };
  if (fork)
    return {
      text: words.text('syncForked'),
      tone: 'problem',
      remedies: [['choose', () => choices.settleFork(fork.name)]],
    };
  if (status === 'syncing') return { text: words.text('syncing'), tone: 'idle' };
  const failure = failures.find(({ name }) => !name || slots.has(name));
  if (!failure) return { text: words.text('synced'), tone: 'good' };
  const why = words.error(failure.error);
  const reason = failure.name
    ? words.text('syncFailedSlot', { ...slots.valuesOf(failure.name), reason: why })
    : why;
  return { text: words.text('syncFailed'), tone: 'problem', reason, remedies };
}

/** Shows a state twice: briefly beside the game, and with its reason and remedies in the menu. */
export class Indicator {
  readonly brief: HTMLElement;
  readonly full: HTMLElement;
  readonly #text = element('span', 'indicator');
  readonly #buttons = new Map<TextKey, HTMLElement>();
  readonly #buttonFor: (label: TextKey) => HTMLElement;
  readonly #getState: () => State;

  constructor({ words }: Context, part: string, getState: () => State, run: (action: Action) => void) {
    this.brief = element('span', `indicator ${part}`);
    this.full = element('div', 'state');
    this.#getState = getState;
    this.#buttonFor = (label) =>
      button(words.text(label), () => {
        const action = getState().remedies?.find(([each]) => each === label)?.[1];
        if (action) run(action);
      });
  }

  update(): void {
    const { text, tone, reason, remedies = [] } = this.#getState();
    setText(this.brief, text);
    setText(this.#text, reason ? `${text}. ${reason}` : text);
    this.brief.dataset.tone = this.#text.dataset.tone = tone;
    for (const [label] of remedies)
      if (!this.#buttons.has(label)) this.#buttons.set(label, this.#buttonFor(label));
    setChildren(this.full, [this.#text, ...remedies.map(([label]) => this.#buttons.get(label)!)]);
  }
}
