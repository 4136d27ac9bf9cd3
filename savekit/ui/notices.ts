import type { Outcome } from './context.ts';
import { element } from './dom.ts';

const SHORT_MS = 4000;
const LONG_MS = 12_000;

/** Says how an action has ended: in the menu while that is open, and otherwise over the game for a moment. */
export class Notices {
  // A screen reader follows only a region that was there before its text, and that no modal dialog covers.
  readonly inMenu: HTMLElement = Object.assign(element('p', 'notice'), { role: 'status' });
  readonly overGame: HTMLElement = Object.assign(element('p', 'notice toast'), { role: 'status' });
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isAboutStorage = false;

  show({ text, tone }: Outcome, isMenuOpen: boolean, isAboutStorage = false): void {
    this.clear();
    this.#isAboutStorage = isAboutStorage;
    const region = isMenuOpen ? this.inMenu : this.overGame;
    region.textContent = text;
    region.dataset.tone = tone ?? 'good';
    if (!isMenuOpen) this.#timer = setTimeout(() => this.clear(), tone ? LONG_MS : SHORT_MS);
  }

  /** A complaint about the storage goes once a write has succeeded. */
  noteRecovery(): void {
    if (this.#isAboutStorage) this.clear();
  }

  clear(): void {
    clearTimeout(this.#timer);
    this.#isAboutStorage = false;
    this.inMenu.textContent = this.overGame.textContent = '';
  }
}
