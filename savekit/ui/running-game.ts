import { type Front, frontOf } from '../front/front.ts';
import type { Saves } from '../front/saves.ts';
import { audienceOf } from '../slots/changes.ts';
import { infoOf, type SaveInfo } from '../slots/save-info.ts';
import type { Segments } from '../slots/slot-name.ts';
import { type HeaderOptions, headerWith } from '../snapshot/make-header.ts';
import { randomId } from '../storage/random-id.ts';
import type { SaveMenuOptions } from './options.ts';

/** The game that is being played, as the menu needs to know it. */
export class RunningGame {
  readonly #front: Front;
  readonly #options: SaveMenuOptions;

  constructor(saves: Saves, options: SaveMenuOptions) {
    this.#front = frontOf(saves);
    this.#options = options;
  }

  get isPlaying(): boolean {
    return this.#options.isPlaying?.() ?? !this.#front.world.isInMenu;
  }

  get canSave(): boolean {
    return this.isPlaying && (this.#options.canSave?.() ?? true);
  }

  header(): HeaderOptions {
    return { meta: this.#options.meta?.(), thumbnail: this.#options.thumbnail?.() };
  }

  /** What a save of it would say. */
  info(): SaveInfo {
    const { clock, world } = this.#front;
    return infoOf(headerWith(this.header(), Date.now(), clock.time, world.version), [], 0);
  }

  isOfPlaythrough({ playthrough }: SaveInfo): boolean {
    return playthrough === this.#front.session.game.playthrough;
  }

  /** Whether the manager has loaded or saved the slot, and so notices a rival there by itself. */
  guards(name: Segments): boolean {
    return !!this.#front.session.writerOf(name).seen;
  }

  /** Whether it was loaded from the slot, or has been saved there. */
  goesOnFrom(name: Segments): boolean {
    const { session } = this.#front;
    return session.writerOf(name).seen?.game === session.game;
  }

  /** A save that is in no slot. It needs no storage. */
  toBytes(): Promise<Uint8Array> {
    const front = this.#front;
    const snapshot = front.capture(this.header());
    const { playthrough } = front.session.game;
    snapshot.header.lineage = { playthrough, order: snapshot.header.savedAt, counters: [[randomId(), 1]] };
    return front.formats.encodeInBackground(snapshot);
  }

  /** Adds it to a slot's kept saves. The slot's own save stays, so another tab plays on undisturbed. */
  async keepBeside(name: Segments): Promise<void> {
    const { session } = this.#front;
    const bytes = await this.toBytes();
    await session.inTurn([name], () => session.shelf.keep(name, bytes, 'fork'));
    audienceOf(session.shelf.storage).tell(name);
  }
}
