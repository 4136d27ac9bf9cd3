import type { BackupInfo, SaveInfo } from '../slots/save-info.ts';
import type { Segments } from '../slots/slot-name.ts';
import { type CardContent, CardList } from './cards.ts';
import { element, setText } from './dom.ts';
import { deleteSlot, exportSave, renameSlot } from './file-actions.ts';
import { NameForm } from './name-form.ts';
import type { Page, PageContext } from './page.ts';

/** One save, with what else can be done to it, and its earlier versions. */
export class SlotPage implements Page {
  readonly title: string;
  readonly element: HTMLElement;
  readonly #context: PageContext;
  readonly #name: Segments;
  readonly #own: CardList;
  readonly #form: NameForm;
  readonly #versions: CardList;
  readonly #empty = element('p', 'empty');

  constructor(context: PageContext, name: Segments) {
    const { slots, words } = (this.#context = context);
    this.#name = name;
    this.title = slots.labelOf(name);
    this.#own = new CardList(words);
    this.#versions = new CardList(words);
    this.#form = new NameForm(context, 'rename', (to) => this.#rename(to));
    this.#form.parent = name.slice(0, -1);
    this.#form.offer(name.at(-1)!);
    this.#form.element.hidden = slots.isAuto(name);
    const subtitle = element('h3', 'subtitle', words.text('earlierVersions'));
    this.element = element(
      'div',
      'page',
      this.#own.element,
      this.#form.element,
      subtitle,
      this.#empty,
      this.#versions.element,
    );
  }

  async read(): Promise<(sorts: boolean) => void> {
    const { saves, slots, words, turnTo } = this.#context;
    const [info, backups] = await Promise.all([slots.find(this.#name), saves.slots.backups(this.#name)]);
    return (sorts) => {
      if (!info) return turnTo();
      // A save that cannot be read cannot be moved.
      if (info.damaged) this.#form.element.hidden = true;
      this.#own.update([this.#ownContent(info)], sorts);
      this.#versions.update(
        backups.map((backup) => this.#versionContent(backup)),
        sorts,
      );
      setText(this.#empty, backups.length > 0 ? '' : words.text('noEarlierVersions'));
    };
  }

  /** Once the old name is gone, the menu turns back to the list. */
  #rename(to: Segments): void {
    void this.#context.run(() => renameSlot(this.#context, this.#name, to));
  }

  #ownContent(info: SaveInfo): CardContent {
    const context = this.#context;
    const { actions, run } = context;
    return {
      id: '',
      heading: this.title,
      spokenName: this.title,
      info,
      actions: [
        ['load', () => run(() => actions.load(info))],
        ['export', () => run(() => exportSave(context, info))],
        ['delete', () => run(() => deleteSlot(context, info))],
      ],
    };
  }

  #versionContent(info: BackupInfo): CardContent {
    const context = this.#context;
    const { words, actions, run } = context;
    const heading = words.text(info.isKept ? 'keptVersion' : 'earlierVersion');
    return {
      id: info.id,
      heading,
      spokenName: info.damaged ? heading : `${heading}, ${words.playTime(info.playTime)}`,
      info,
      actions: [
        ...(info.damaged ? [] : [['load', () => run(() => actions.load(info))] as const]),
        ['export', () => run(() => exportSave(context, info))],
      ],
    };
  }
}
