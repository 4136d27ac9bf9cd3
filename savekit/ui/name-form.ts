import type { Segments } from '../slots/slot-name.ts';
import type { Context } from './context.ts';
import { element } from './dom.ts';
import { LONGEST_NAME } from './menu-slots.ts';
import type { TextKey } from './texts.ts';

/** A field for a save's name, with its button. It refuses a name that no save may have. */
export class NameForm {
  readonly element: HTMLFormElement;
  /** The segments before the typed one. */
  parent: Segments;
  readonly #input = Object.assign(element('input', 'input'), {
    maxLength: LONGEST_NAME,
    autocomplete: 'off',
    enterKeyHint: 'done',
    dir: 'auto',
  });
  readonly #problem = Object.assign(element('p', 'problem'), { role: 'alert' });
  #isTyped = false;

  constructor({ slots, words }: Context, label: TextKey, onSubmit: (name: Segments) => void) {
    const input = this.#input;
    const submit = element('button', label === 'save' ? 'button primary' : 'button', words.text(label));
    this.parent = slots.prefix;
    this.element = element(
      'form',
      'form',
      element('label', 'label', words.text('name'), input),
      submit,
      this.#problem,
    );
    input.setAttribute('aria-describedby', (this.#problem.id = `${label}-problem`));
    input.addEventListener('input', () => {
      this.#isTyped = true;
      this.#complain('');
    });
    this.element.addEventListener('submit', (event) => {
      event.preventDefault();
      const name = slots.slotFor(input.value, this.parent);
      const isBlank = !/[^\s\p{Default_Ignorable_Code_Point}\p{Cc}]/u.test(input.value);
      if (!isBlank && !slots.isAuto(name)) return onSubmit(name);
      this.#complain(words.text(isBlank ? 'blankName' : 'reservedName'));
      input.focus();
    });
  }

  /** Fills the field, unless the player has typed in it. */
  offer(name: string): void {
    if (!this.#isTyped && this.#input.value !== name) this.#input.value = name;
  }

  forgetTyping(): void {
    this.#isTyped = false;
    this.#complain('');
  }

  #complain(text: string): void {
    this.#problem.textContent = text;
    this.#input.ariaInvalid = String(!!text);
  }
}
