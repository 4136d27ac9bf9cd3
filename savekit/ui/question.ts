import type { SaveInfo } from '../slots/save-info.ts';
import { button, element, heading } from './dom.ts';
import type { Modal } from './modal.ts';
import { summaryOf } from './summary.ts';
import type { TextKey } from './texts.ts';
import type { Wording } from './wording.ts';

export interface Question<Answer extends TextKey> {
  readonly title: TextKey;
  readonly text: readonly (TextKey | false | undefined)[];
  /** For the title and the text. */
  readonly values?: Readonly<Record<string, string>>;
  /** Shown side by side, each with the button that chooses it, if it has one. */
  readonly games?: readonly { readonly heading: string; readonly info: SaveInfo; readonly answer?: Answer }[];
  readonly answers?: readonly Answer[];
  /** Takes the question back when it has settled itself. */
  readonly signal?: AbortSignal;
}

/** Resolves to the answer, or to undefined if the player gives none. */
export type Ask = <Answer extends TextKey>(question: Question<Answer>) => Promise<Answer | undefined>;

const DESTRUCTIVE: readonly TextKey[] = ['replace', 'delete'];

export function askIn(modal: Modal, words: Wording): Ask {
  return async <Answer extends TextKey>(question: Question<Answer>) => {
    const { games = [], answers = [], values, signal } = question;
    let given: Answer | undefined;
    const close = (): void => modal.close();
    const buttonFor = (answer: Answer): HTMLElement =>
      button(
        words.text(answer),
        () => {
          given = answer;
          close();
        },
        DESTRUCTIVE.includes(answer) ? 'danger' : 'primary',
      );

    const title = heading(words.text(question.title, values));
    const sentences = question.text.flatMap((key) => (key ? words.text(key, values) : []));
    const text = element('p', 'text', sentences.join(' '));
    const cards = games.map(({ heading: name, info, answer }) =>
      element('div', 'game', summaryOf(words, name, info), answer && buttonFor(answer)),
    );
    const cancel = button(words.text(answers.length > 0 ? 'cancel' : 'later'), close);
    const { dialog } = modal;
    dialog.replaceChildren(
      title,
      text,
      element('div', 'games', ...cards),
      element('div', 'answers', cancel, ...answers.map(buttonFor)),
    );
    dialog.setAttribute('aria-labelledby', (title.id = 'question'));
    dialog.setAttribute('aria-describedby', (text.id = 'question-text'));

    if (signal?.aborted) return undefined;
    signal?.addEventListener('abort', close);
    // A question can come in the middle of play, when the next key is still meant for the game.
    await modal.show(title);
    signal?.removeEventListener('abort', close);
    dialog.replaceChildren();
    return given;
  };
}
