import { element } from './dom.ts';
import { followGamepads } from './gamepad.ts';
import { type Direction, moveFocus } from './move-focus.ts';

// Releases still reach the game, so that no key stays held.
const KEPT_FROM_GAME = ['keydown', 'keypress', 'pointerdown', 'mousedown', 'touchstart', 'click', 'wheel'];

const ARROWS: Readonly<Record<string, Direction>> = {
  ArrowUp: 'up',
  ArrowDown: 'down',
  ArrowLeft: 'left',
  ArrowRight: 'right',
};

/** A modal dialog that has the keyboard, the pointer and the gamepads to itself. */
export class Modal {
  readonly dialog: HTMLDialogElement;
  /** What Escape and a gamepad's B do. */
  goBack: () => void = () => this.close();
  /** Whether another one lies over it. */
  isCovered: () => boolean = () => false;
  readonly #onToggle: () => void;
  #end: (() => void) | undefined;

  constructor(part: string, onToggle: () => void) {
    const dialog = (this.dialog = element('dialog', `dialog ${part}`));
    this.#onToggle = onToggle;
    for (const type of KEPT_FROM_GAME)
      dialog.addEventListener(type, (event) => event.stopPropagation(), { passive: true });
    dialog.addEventListener('keydown', (event) => this.#onKey(event));
    dialog.addEventListener('pointerdown', () => dialog.removeAttribute('data-gamepad'));
    // The browser can close it too, as for a phone's back button. That event comes late.
    dialog.addEventListener('close', () => !dialog.open && this.close());
  }

  get isOpen(): boolean {
    return !!this.#end;
  }

  /** Resolves when it has closed. */
  show(focused: HTMLElement): Promise<void> {
    const { dialog } = this;
    // The Escape with which a game opens it would otherwise go on to close it.
    if (window.event?.type === 'keydown') window.event.preventDefault();
    document.exitPointerLock?.();
    dialog.showModal();
    focused.focus();
    const stopFollowing = followGamepads((command) => {
      // Browsers show the focus only after a key.
      dialog.toggleAttribute('data-gamepad', true);
      if (command === 'back') this.goBack();
      else if (command !== 'accept') moveFocus(dialog, command);
      else dialog.querySelector<HTMLElement>('button:focus')?.click();
    });
    return new Promise((resolve) => {
      this.#end = () => {
        stopFollowing();
        resolve();
      };
      this.#onToggle();
    });
  }

  close(): void {
    const end = this.#end;
    if (!end) return;
    this.#end = undefined;
    this.dialog.close();
    end();
    this.#onToggle();
  }

  #onKey(event: KeyboardEvent): void {
    const { key, target, isComposing, altKey, metaKey } = event;
    const direction = ARROWS[key];
    const movesCaret = target instanceof HTMLInputElement && (direction === 'left' || direction === 'right');
    if (isComposing || altKey || metaKey || movesCaret || (!direction && key !== 'Escape')) return;
    event.preventDefault();
    if (direction) moveFocus(this.dialog, direction);
    else if (!event.repeat) this.goBack();
  }
}
