import type { Saves } from '../front/saves.ts';
import type { SaveInfo } from '../slots/save-info.ts';
import { idOf, type Segments, segmentsOf } from '../slots/slot-name.ts';
import { startsWith } from '../storage/storage.ts';
import type { SaveMenuOptions } from './options.ts';
import type { Wording } from './wording.ts';

export const LONGEST_NAME = 60;
/** In a sentence, a name has at most this many characters from each of its ends. */
const ENDS = 16;

/** The slots that one menu shows, and what the player calls them. */
export class MenuSlots {
  readonly prefix: Segments;
  readonly quick: Segments;
  readonly auto: Segments | undefined;
  readonly #saves: Saves;
  readonly #words: Wording;
  /** Those that are shown under a translated name, by id. */
  readonly #labels = new Map<string, string>();

  constructor(saves: Saves, options: SaveMenuOptions, words: Wording) {
    this.#saves = saves;
    this.#words = words;
    this.prefix = segmentsOf(options.prefix ?? [], 0);
    this.quick = segmentsOf([...this.prefix, options.quickSlot ?? 'Quick save']);
    this.auto = options.autosave?.slot;
    this.#labels.set(idOf(this.quick), words.text('quickSave'));
    if (this.auto) this.#labels.set(idOf(this.auto), words.text('autosave'));
    if (this.auto && !this.has(this.auto))
      throw new RangeError(
        `createSaveMenu: the autosave's slot ${idOf(this.auto)} must start with the prefix.`,
      );
  }

  has(name: Segments): boolean {
    return startsWith(name, this.prefix);
  }

  isAuto(name: Segments): boolean {
    return !!this.auto && idOf(name) === idOf(this.auto);
  }

  labelOf(name: Segments): string {
    return this.#labels.get(idOf(name)) ?? (name.slice(this.prefix.length).join(' / ') || name.at(-1)!);
  }

  /** For the `{name}` of a text. The marks keep another writing direction from reordering the sentence. */
  valuesOf(name: Segments): { name: string } {
    const letters = Array.from(new Intl.Segmenter().segment(this.labelOf(name)), ({ segment }) => segment);
    if (letters.length > 2 * ENDS) letters.splice(ENDS, letters.length - 2 * ENDS, '…');
    return { name: `\u2068${letters.join('')}\u2069` };
  }

  /** The slot that a player means by a typed name. The autosave's is found however it is spelt. */
  slotFor(typed: string, parent: Segments = this.prefix): Segments {
    const name = [...parent, typed.trim().normalize().toWellFormed()];
    const isMeant = (slot: Segments | undefined): boolean =>
      !!slot &&
      (idOf(slot).toLowerCase() === idOf(name).toLowerCase() ||
        this.labelOf(slot).toLowerCase() === this.labelOf(name).toLowerCase());
    return [this.auto, this.quick].find(isMeant) ?? name;
  }

  async find(name: Segments): Promise<SaveInfo | undefined> {
    return (await this.#saves.slots.list(name)).find((info) => info.name.length === name.length);
  }

  /** That name, or the first of `Name (2)`, `Name (3)` and so on that a new save can have. */
  async freeLike(name: Segments): Promise<Segments> {
    const parent = name.slice(0, -1);
    const taken = new Set((await this.#saves.slots.list(parent)).map((info) => idOf(info.name)));
    const stem = (this.#labels.get(idOf(name)) ?? name.at(-1)!).replace(/ \(\d+\)$/, '');
    let free = name;
    for (let count = 2; taken.has(idOf(free)) || this.isAuto(free); count++)
      free = [...parent, `${stem} (${count})`];
    return free;
  }

  /** A name to offer, so that a player with a gamepad need not type. */
  suggestion(infos: readonly SaveInfo[]): string {
    const taken = new Set(infos.map(({ name }) => this.labelOf(name)));
    const names = Array.from({ length: taken.size + 1 }, (_, at) =>
      this.#words.text('defaultName', { number: String(at + 1) }),
    );
    return names.find((name) => !taken.has(name)) ?? names[0]!;
  }
}
