import type { SaveInfo } from '../slots/save-info.ts';
import { idOf, type Segments } from '../slots/slot-name.ts';
import { type CardContent, CardList } from './cards.ts';
import { button, element, setText } from './dom.ts';
import { importFile } from './file-actions.ts';
import { NameForm } from './name-form.ts';
import type { Page, PageContext } from './page.ts';

const BADGES = { pending: 'slotPending', forked: 'slotForked', failed: 'slotFailed' } as const;

/** All saves, under the ways to make another. */
export class ListPage implements Page {
  readonly title: string;
  readonly element: HTMLElement;
  readonly #context: PageContext;
  readonly #form: NameForm;
  readonly #cards: CardList;
  readonly #hint = element('p', 'hint');
  readonly #empty = element('p', 'empty');
  #infos: SaveInfo[] = [];

  constructor(context: PageContext) {
    const { options, slots, words, actions, run } = (this.#context = context);
    this.title = words.text('title');
    this.#cards = new CardList(words);
    this.#form = new NameForm(context, 'save', (name) => this.#saveAs(name));
    this.#form.offer(slots.suggestion([]));

    const picker = Object.assign(element('input', ''), { type: 'file', hidden: true });
    picker.addEventListener('change', () => {
      const [file] = picker.files!;
      if (file) void run(() => importFile(context, file));
      picker.value = '';
    });
    const tools = element(
      'div',
      'actions',
      button(words.text('import'), () => picker.click()),
      options.newGame && button(words.text('newGame'), () => run(() => actions.newGame())),
      picker,
    );
    const toolbar = element('div', 'toolbar', this.#form.element, this.#hint, tools);
    this.element = element('div', 'page', toolbar, this.#empty, this.#cards.element);
  }

  async read(): Promise<(sorts: boolean) => void> {
    const { saves, slots, words } = this.#context;
    const infos = await saves.slots.list(slots.prefix);
    return (sorts) => {
      this.#infos = infos.sort((a, b) => Number(slots.isAuto(b.name)) - Number(slots.isAuto(a.name)));
      setText(this.#empty, infos.length > 0 ? '' : words.text('empty'));
      this.#form.offer(slots.suggestion(infos));
      this.redraw(sorts);
    };
  }

  redraw(sorts = false): void {
    const { words, game } = this.#context;
    const { canSave } = game;
    this.#form.element.hidden = !canSave;
    setText(this.#hint, game.isPlaying && !canSave ? words.text('cannotSave') : '');
    this.#cards.update(
      this.#infos.map((info) => this.#contentOf(info, canSave)),
      sorts,
    );
  }

  #saveAs(name: Segments): void {
    void this.#context.run(async () => {
      const outcome = await this.#context.actions.save(name);
      if (outcome) this.#form.forgetTyping();
      return outcome;
    });
  }

  #contentOf(info: SaveInfo, canSave: boolean): CardContent {
    const { options, slots, words, actions, run, turnTo } = this.#context;
    const { name } = info;
    const heading = slots.labelOf(name);
    const synced = options.sync && options.sync.status !== 'stopped' ? options.sync.statusOf(name) : 'synced';
    return {
      id: idOf(name),
      heading,
      spokenName: heading,
      info,
      badge: synced === 'synced' ? undefined : words.text(BADGES[synced]),
      actions: [
        ['load', () => run(() => actions.load(info))],
        ...(canSave && !slots.isAuto(name)
          ? [['saveHere', () => run(() => actions.save(name))] as const]
          : []),
        ['more', () => turnTo(name)],
      ],
    };
  }
}
