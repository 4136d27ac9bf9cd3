import type { Action } from './context.ts';
import { Menu } from './menu.ts';
import type { PausableSaves, SaveMenuOptions } from './options.ts';
import { STYLES } from './styles.ts';

const TAG = 'savekit-menu';

// A server that renders the game's page imports this too.
const Base = (globalThis.HTMLElement ?? Object) as typeof HTMLElement;

/**
 * The element `<savekit-menu>`. In its place it shows the state of the autosave and the sync, and a button that
 * opens the menu. It fires `open` and `close`. Its methods tell the player of a failure, and do not reject.
 */
export class SaveMenu extends Base {
  readonly #menu: Menu;

  /** @internal */
  constructor(saves: PausableSaves, options: SaveMenuOptions) {
    super();
    this.#menu = new Menu(saves, options, (isOpen) =>
      this.dispatchEvent(new Event(isOpen ? 'open' : 'close')),
    );
    const root = this.attachShadow({ mode: 'open' });
    // Unlike a style element, this is allowed by every Content Security Policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    root.adoptedStyleSheets = [sheet];
    root.append(...this.#menu.elements);
    if (options.locale) this.lang = options.locale;
  }

  /** Whether the menu or one of its questions is in front of the game. */
  get isOpen(): boolean {
    return this.#menu.isOpen;
  }

  open(): void {
    this.#inPage().open();
  }

  close(): void {
    this.#menu.close();
  }

  /** Loads the newest whole save. After a failure the menu is open, and says why. */
  continueGame(): Promise<'loaded' | 'none' | 'failed'> {
    return this.#inPage()
      .run(() => this.#menu.actions.continue(), { opensAtFailure: true })
      .then((outcome) => (!outcome ? 'none' : outcome.hasLoaded ? 'loaded' : 'failed'));
  }

  /** Asks first if the slot holds another game, or another tab's progress. Resolves to whether it saved. */
  quickSave(): Promise<boolean> {
    return this.#succeeds(() => this.#menu.actions.quickSave());
  }

  /** Resolves to whether it loaded. */
  quickLoad(): Promise<boolean> {
    return this.#succeeds(() => this.#menu.actions.quickLoad());
  }

  /** Asks first if there is a game to lose. Resolves to whether one was started. */
  newGame(): Promise<boolean> {
    return this.#succeeds(() => this.#menu.actions.newGame());
  }

  /** @internal */
  connectedCallback(): void {
    this.#menu.connect();
  }

  /** @internal */
  disconnectedCallback(): void {
    this.#menu.disconnect();
  }

  #succeeds(action: Action): Promise<boolean> {
    return this.#inPage()
      .run(action)
      .then((outcome) => !!outcome && !outcome.tone);
  }

  #inPage(): Menu {
    if (this.isConnected) return this.#menu;
    throw new Error('The save menu is not in the page. Call document.body.append(menu) first.');
  }
}

/** Makes a save menu for a `SaveManager` or the result of `createSaves`. It works once it is in the page. */
export function createSaveMenu(saves: PausableSaves, options: SaveMenuOptions = {}): SaveMenu {
  if (!customElements.get(TAG)) customElements.define(TAG, SaveMenu);
  // After a hot reload of this module, only the class that was defined first can be made.
  return new (customElements.get(TAG) as typeof SaveMenu)(saves, options);
}
