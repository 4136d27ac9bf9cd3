import type { SaveInfo } from '../slots/save-info.ts';
import { button, element, setChildren, setText } from './dom.ts';
import { summaryOf } from './summary.ts';
import type { TextKey } from './texts.ts';
import type { Wording } from './wording.ts';

export interface CardContent {
  readonly id: string;
  readonly heading: string;
  readonly info: SaveInfo;
  readonly badge?: string | undefined;
  /** What a screen reader calls the save. */
  readonly spokenName: string;
  readonly actions: readonly (readonly [label: TextKey, onClick: () => unknown])[];
}

/** One save. Its buttons outlive each update, so an autosave costs the player neither a click nor the focus. */
class Card {
  readonly element: HTMLElement = element('li', 'card');
  readonly #words: Wording;
  readonly #badge = element('p', 'badge');
  readonly #actions = element('div', 'actions');
  readonly #buttons = new Map<TextKey, HTMLElement>();
  #content: CardContent | undefined;
  #shown = '';

  constructor(words: Wording) {
    this.#words = words;
  }

  update(content: CardContent): void {
    const { heading, info, badge = '', spokenName, actions } = (this.#content = content);
    const shown = JSON.stringify([heading, info.savedAt, info.size, info.playTime, info.damaged?.code]);
    if (shown !== this.#shown) {
      const summary = summaryOf(this.#words, heading, info);
      summary.lastElementChild!.append(this.#badge);
      setChildren(this.element, [summary, this.#actions]);
      this.#shown = shown;
    }
    setText(this.#badge, badge);
    setChildren(
      this.#actions,
      actions.map(([label]) => this.#buttonFor(label, spokenName)),
    );
  }

  #buttonFor(label: TextKey, name: string): HTMLElement {
    const action = this.#words.text(label);
    const onClick = (): unknown => this.#content!.actions.find(([each]) => each === label)?.[1]();
    const part = label === 'load' ? 'primary' : label === 'delete' ? 'danger' : '';
    const made = this.#buttons.get(label) ?? button(action, onClick, part);
    this.#buttons.set(label, made);
    made.ariaLabel = this.#words.text('buttonOf', { action, name });
    return made;
  }
}

/** A list of saves in which no card moves under the player's finger. */
export class CardList {
  readonly element: HTMLElement = Object.assign(element('ul', 'cards'), { role: 'list' });
  readonly #words: Wording;
  #cards = new Map<string, Card>();

  constructor(words: Wording) {
    this.#words = words;
  }

  /** Unless it `sorts`, the cards stay in their order and new ones come last. */
  update(contents: readonly CardContent[], sorts: boolean): void {
    const byId = new Map(contents.map((content) => [content.id, content]));
    const ids = new Set([...(sorts ? [] : this.#cards.keys()), ...byId.keys()].filter((id) => byId.has(id)));
    this.#cards = new Map([...ids].map((id) => [id, this.#cards.get(id) ?? new Card(this.#words)]));
    for (const [id, card] of this.#cards) card.update(byId.get(id)!);
    setChildren(
      this.element,
      [...this.#cards.values()].map((card) => card.element),
    );
  }
}
