import type { Segments } from '../slots/slot-name.ts';
import { button, element, focusedNear, heading, setText } from './dom.ts';
import { exportRunningGame } from './file-actions.ts';
import { ListPage } from './list-page.ts';
import type { Modal } from './modal.ts';
import type { Page, PageContext } from './page.ts';
import { SlotPage } from './slot-page.ts';

/** The open menu. It turns the pages, and keeps the one that it shows in step with the storage. */
export class Panel {
  readonly #context: PageContext;
  readonly #modal: Modal;
  readonly #title = heading('');
  readonly #back: HTMLElement;
  readonly #body = element('div', 'body');
  /** Stands for what the storage has not given yet, or cannot give. */
  readonly #waiting = Object.assign(element('p', 'empty'), { role: 'status' });
  readonly #remedies: HTMLElement;
  readonly #rescue: HTMLElement;
  #list: Page | undefined;
  #page: Page | undefined;
  /** Where the player left the list. */
  #leftAt: { focused: HTMLElement | null; scrollTop: number } | undefined;
  #isReading = false;
  #isStale = false;
  #sorts = false;

  constructor(context: Omit<PageContext, 'turnTo'>, modal: Modal, foot: readonly HTMLElement[]) {
    const { words, run } = (this.#context = { ...context, turnTo: (name) => this.#turnTo(name) });
    this.#modal = modal;
    this.#back = button(words.text('back'), () => this.#turnTo());
    this.#rescue = button(words.text('exportRunning'), () => run(() => exportRunningGame(this.#context)));
    this.#remedies = element(
      'div',
      'actions remedies',
      button(words.text('tryAgain'), () => this.#readAnew()),
      this.#rescue,
    );
    const close = button(words.text('close'), () => modal.close());
    modal.dialog.append(
      element('div', 'head', this.#back, this.#title, close),
      this.#body,
      element('div', 'foot', ...foot),
    );
    modal.dialog.setAttribute('aria-labelledby', (this.#title.id = 'title'));
    modal.goBack = () => (this.#page === this.#list ? modal.close() : this.#turnTo());
  }

  open(): void {
    if (this.#modal.isOpen) return;
    this.#list = new ListPage(this.#context);
    this.#leftAt = undefined;
    void this.#modal.show(this.#title);
    this.#turnTo();
  }

  /** Reads the storage again. Only what the player has done `sorts` the cards anew. */
  refresh(sorts = false): void {
    this.#isStale = true;
    this.#sorts ||= sorts;
    if (!this.#isReading) void this.#readUntilFresh();
  }

  /** Makes a change to the foot, and shows what else has changed outside the storage. */
  redraw(change: () => void): void {
    this.#keepingFocus(() => {
      change();
      if (this.#modal.isOpen) this.#page?.redraw?.();
    });
  }

  #turnTo(name?: Segments): void {
    const body = this.#body;
    if (name) this.#leftAt = { focused: focusedNear(body), scrollTop: body.scrollTop };
    const page: Page = (this.#page = name ? new SlotPage(this.#context, name) : this.#list!);
    setText(this.#title, page.title);
    this.#back.hidden = !name;
    body.replaceChildren(page.element, this.#waiting, this.#remedies);
    page.redraw?.();
    const { focused, scrollTop = 0 } = (!name && this.#leftAt) || {};
    body.scrollTop = scrollTop;
    (focused?.isConnected ? focused : this.#title).focus();
    this.#readAnew();
  }

  #readAnew(): void {
    this.#keepingFocus(() => this.#showWaiting(this.#context.words.text('looking')));
    this.refresh();
  }

  async #readUntilFresh(): Promise<void> {
    this.#isReading = true;
    while (this.#isStale && this.#modal.isOpen) {
      const page = this.#page!;
      const sorts = this.#sorts;
      this.#isStale = this.#sorts = false;
      const show = await page.read().then(
        (showPage) => () => {
          this.#showWaiting('');
          showPage(sorts);
        },
        (error: unknown) => () => this.#showWaiting(this.#context.words.error(error), true),
      );
      if (page === this.#page) this.#keepingFocus(show);
      else this.#sorts ||= sorts;
    }
    this.#isReading = false;
  }

  #showWaiting(text: string, hasFailed = false): void {
    setText(this.#waiting, text);
    this.#waiting.dataset.tone = hasFailed ? 'problem' : 'idle';
    this.#remedies.hidden = !hasFailed;
    this.#rescue.hidden = !this.#context.game.canSave;
  }

  /** A focus that is left nowhere would send the next keys to the game. */
  #keepingFocus(change: () => void): void {
    const { dialog } = this.#modal;
    const before = focusedNear(dialog);
    change();
    if (!this.#modal.isOpen || this.#modal.isCovered() || focusedNear(dialog)?.getClientRects().length)
      return;
    (before?.getClientRects().length ? before : this.#title).focus({ preventScroll: true });
  }
}
