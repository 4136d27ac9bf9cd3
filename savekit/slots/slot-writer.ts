import type { FormatSet } from '../formats/format-set.ts';
import type { Lineage } from '../snapshot/header.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { randomId } from '../storage/random-id.ts';
import type { Game } from './game.ts';
import { descend, hasWrite } from './lineage.ts';
import { nextOrder } from './order.ts';
import type { Claim, Parking } from './parking.ts';
import { infoOf, type SaveInfo } from './save-info.ts';
import { factsOf, type Plan, type SaveShelf, type Version } from './save-shelf.ts';

/** A captured world on its way to a slot. */
export interface Draft {
  readonly snapshot: Snapshot;
  readonly formats: FormatSet;
  readonly game: Game;
  readonly playthrough: string;
  /** The writer's `count` at the call. */
  readonly count: number;
  readonly overwrite: boolean | undefined;
  /** It replaces only what this manager loaded or saved. */
  readonly isCautious: boolean;
  /** The page may be closing. */
  readonly isUrgent: boolean;
}

/** What one manager knows of one slot, and the conflict rules by which it writes there. */
export class SlotWriter {
  readonly name: string[];
  /** What the manager last loaded or saved, with the game that goes on from it. Anything else is a rival's. */
  seen: (Version & { readonly game?: Game }) | undefined;
  /** How many backups its autosave keeps. */
  keep: number | undefined;
  /** How many saves have been called. */
  count = 0;
  readonly #shelf: SaveShelf;
  readonly #parking: Parking;
  /** Its name in lineages, and the count of its last confirmed write under that name. */
  #id: string | undefined;
  #confirmed = 0;

  constructor(name: string[], shelf: SaveShelf, parking: Parking) {
    this.name = name;
    this.#shelf = shelf;
    this.#parking = parking;
  }

  /** Writes a draft after `turn`. An urgent one is parked within this call, as a closing page may run no more. */
  async write(draft: Draft, turn: Promise<void>): Promise<SaveInfo> {
    const { snapshot, formats, game, isCautious, isUrgent } = draft;
    const next = nextOrder(this.#shelf.storage, snapshot.header.savedAt);
    const order = typeof next === 'number' ? next : await next;
    if (!isUrgent || !this.#parking.isNeeded) return this.#store(draft, order, turn);
    const { seen } = this;
    const claim: Claim = seen ? (seen.game === game ? 'next' : 'guarded') : isCautious ? 'cautious' : 'free';
    const bytes = formats.encode(this.#stamp(draft, order, seen));
    const store = (): Promise<SaveInfo> => this.#store(draft, order, turn, { over: seen, bytes });
    return this.#parking.during(this.name, bytes, order, claim, store);
  }

  /** `encoded` is the draft as it would replace one version. */
  async #store(
    draft: Draft,
    order: number,
    turn: Promise<void>,
    encoded?: { over: Version | undefined; bytes: Uint8Array },
  ): Promise<SaveInfo> {
    const { formats, game, count, overwrite, isCautious, isUrgent } = draft;
    await turn;
    const { seen } = this;
    let bytes = encoded?.bytes;
    const plan: Plan = async (old, conflict) => {
      const ownCount = this.#countOf(old);
      // Another tab has taken up the parked copy.
      if (bytes && ownCount === count) return undefined;
      // A write can land and report a failure.
      const isOwn = ownCount > this.#confirmed;
      if (conflict && (overwrite === false || (!overwrite && !isOwn && (seen || isCautious)))) throw conflict;
      const snapshot = this.#stamp(draft, order, old);
      if (encoded && encoded.over === old) ({ bytes } = encoded);
      else bytes = isUrgent ? formats.encode(snapshot) : await formats.encodeInBackground(snapshot);
      const isRivals = !isOwn && (seen ? old?.revision !== seen.revision : game.downloaded.has(this));
      const oldBecomes = isRivals ? 'fork' : isUrgent && seen?.game === game ? 'exit' : 'earlier';
      return { ...factsOf(snapshot.header, bytes), bytes, extension: formats.writes.extension, oldBecomes };
    };
    // Reading is slow for a large save and impossible in a closing page, so what is known is not read.
    const isBlind = seen || isCautious || isUrgent;
    const expected = overwrite === false ? undefined : isBlind ? seen : await this.#shelf.inspect(this.name);
    this.seen = { ...(await this.#shelf.put(this.name, expected, plan, this.keep))!, game };
    this.#confirmed = count;
    this.#parking.noteStored(this.name, bytes!, this.keep !== undefined);
    game.downloaded.delete(this);
    return infoOf(draft.snapshot.header, [...this.name], bytes!.length);
  }

  /** Makes the draft's header that of a save which replaces `old`. */
  #stamp({ snapshot, playthrough, count }: Draft, order: number, old: Version | undefined): Snapshot {
    const { header } = snapshot;
    const writer = this.#idAfter(old?.lineage);
    header.createdAt = old?.createdAt ?? header.savedAt;
    header.lineage = descend({ playthrough, order, counters: [[writer, count]] }, old?.lineage);
    return snapshot;
  }

  /** Which of this writer's saves it is, or 0 if it is another's. */
  #countOf(version: Version | undefined): number {
    const counter = version?.lineage?.counters[0];
    return counter && counter[0] === this.#id ? counter[1] : 0;
  }

  /**
   * A counter says that a save descends from all earlier writes of that writer. So once the slot no longer
   * does, as after a delete or a copied file, this becomes a new writer.
   */
  #idAfter(replaced: Lineage | undefined): string {
    if (this.#confirmed > 0 && !(replaced && hasWrite(replaced, [this.#id!, this.#confirmed]))) {
      this.#id = undefined;
      this.#confirmed = 0;
    }
    return (this.#id ??= randomId());
  }
}
