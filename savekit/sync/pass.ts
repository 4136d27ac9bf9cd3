import type { SaveError } from '../errors.ts';
import { type Decision, type DecisionLog, type Deed, united } from '../slots/decisions.ts';
import { idOf, type Segments } from '../slots/slot-name.ts';
import type { SlotSession } from '../slots/slot-session.ts';
import { ignore, storageError } from '../storage/storage-errors.ts';
import { claimDevice } from './account.ts';
import { Fates } from './fates.ts';
import type { LogReader } from './log-reader.ts';
import { mergeSettings } from './merge-settings.ts';
import { Notes } from './notes.ts';
import { isOutage } from './remote-link.ts';
import { changedMeanwhile } from './side.ts';
import { type Choice, type SlotContext, SlotPass, type Split } from './slot-pass.ts';
import type { SideName } from './sync-types.ts';
import type { Pair } from './verdict.ts';

export type Area = 'saves' | 'settings';

/** What lasts from one pass to the next. */
export interface Setting {
  readonly session: SlotSession;
  readonly sides: SlotContext['sides'];
  readonly logs: Record<SideName, LogReader>;
  readonly signal: AbortSignal;
  /** The slots that a pass is writing, so that its changes are not taken for the game's. */
  readonly writing: Set<string>;
  /** Whether the game has said which slots take part. */
  readonly choosesSlots: boolean;
  wants(area: Area, name: Segments): boolean;
  onReceived(area: Area, name: Segments): void;
}

/** One without a name has ended its pass. */
export type Problem = { readonly error: SaveError } & ({ area: Area; name: Segments } | { name?: undefined });

export interface Outcome {
  /** For each slot that was settled: its fork, or undefined if it is in step. */
  readonly slots: Map<string, Split | undefined>;
  readonly problems: Problem[];
}

type Listing = Map<string, { readonly name: Segments; readonly listed: Pair<string> }>;

const SLOTS_AT_ONCE = 4;

/** A failure is thrown once nothing is running any more. */
async function sideBySide<T>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
  const waiting = items.toReversed();
  const drain = async (): Promise<void> => {
    for (let item = waiting.pop(); item; item = waiting.pop()) await work(item);
  };
  const workers = Array.from({ length: SLOTS_AT_ONCE }, drain);
  await Promise.allSettled(workers);
  await Promise.all(workers);
}

/** Compares all slots and settings of the two sides once, and moves what has changed. */
export class Pass implements SlotContext {
  readonly sides: SlotContext['sides'];
  notes!: Notes;
  fates!: Fates;
  readonly #setting: Setting;
  readonly #outcome: Outcome = { slots: new Map(), problems: [] };
  /** Those of both sides. */
  #decisions: readonly Decision[] = [];
  /** The ids of all that it has read, also those too old to keep. */
  readonly #met = new Set<string>();

  constructor(setting: Setting) {
    this.#setting = setting;
    this.sides = setting.sides;
  }

  /** Never rejects. */
  async run(forks: ReadonlyMap<string, Split>, choice?: Choice): Promise<Outcome> {
    const end = (error: unknown): void => void this.#outcome.problems.push({ error: storageError(error) });
    await this.#run(forks, choice).catch(end);
    await this.notes?.save().catch(end);
    return this.#outcome;
  }

  wants(name: Segments): boolean {
    return this.#setting.wants('saves', name);
  }

  async decide(deed: Deed): Promise<void> {
    const { logs } = this.#setting;
    await this.sides.local.shelf.decisions.add(deed);
    const { decisions } = await logs.local.read();
    const own = decisions.filter(({ name }) => idOf(name) === idOf(deed.name));
    this.#take(own);
    await logs.remote.learn(await logs.remote.read(), own);
  }

  changeLocal<T>(names: readonly Segments[], change: (keep: number | undefined) => Promise<T>): Promise<T> {
    const { session, signal, logs, writing } = this.#setting;
    const id = idOf(names[0]!);
    return session.inTurnOf(names, async () => {
      signal.throwIfAborted();
      const { decisions } = await logs.local.read();
      if (decisions.some((each) => !this.#met.has(each.id) && idOf(each.name) === id))
        throw changedMeanwhile();
      writing.add(id);
      return change(session.writerOf(names[0]!).keep).finally(() => writing.delete(id));
    });
  }

  noteReceived(name: Segments): void {
    const { session } = this.#setting;
    session.game.downloaded.add(session.writerOf(name));
    this.#setting.onReceived('saves', name);
  }

  async #run(forks: ReadonlyMap<string, Split>, choice: Choice | undefined): Promise<void> {
    const setting = this.#setting;
    const { session, logs } = setting;
    const [local, remote] = [this.sides.local.shelf, this.sides.remote.shelf];
    remote.formats = local.formats;
    // From the first read on there is a log, and deletes are written down.
    await logs.local.read();
    await session.settled([]);
    // A decision is stored before the save that it brings. So the logs, which are read second, know of all that is listed.
    const [slots, stores] = await Promise.all([this.#list('saves'), this.#list('settings')]);
    const found = { remote: await logs.remote.read(), local: await logs.local.read() };
    const account = remote.storage.account?.();
    if (account) await claimDevice(local.storage, account, setting.choosesSlots);
    this.notes = await Notes.read(local.storage, found.remote.id);
    await this.#syncSlots(slots, found, forks, choice);

    const storages = { local: local.storage, remote: remote.storage };
    for (const { name, listed } of stores.values()) {
      await this.#attempt('settings', name, async () => {
        if (await mergeSettings(name, storages, listed, this.notes, found.local.id))
          setting.onReceived('settings', name);
      });
    }
  }

  async #list(area: Area): Promise<Listing> {
    const listing: Listing = new Map();
    for (const side of ['remote', 'local'] as const) {
      for (const { key, revision } of await this.sides[side].shelf.storage.list([area], 0)) {
        const name = key.slice(1);
        if (this.#setting.wants(area, name))
          listing.set(idOf(name), { name, listed: { ...listing.get(idOf(name))?.listed, [side]: revision } });
      }
    }
    return listing;
  }

  async #syncSlots(
    listing: Listing,
    found: Record<SideName, DecisionLog>,
    forks: ReadonlyMap<string, Split>,
    choice: Choice | undefined,
  ): Promise<void> {
    const { notes } = this;
    const { logs } = this.#setting;
    for (const name of notes.slotNames())
      if (!listing.has(idOf(name)) && this.wants(name)) notes.set('saves', name, undefined);
    const slots = [...listing.values()].map(({ name, listed }) => new SlotPass(name, listed, this));
    this.#take([...found.local.decisions, ...found.remote.decisions]);
    const sent = new Set(found.remote.decisions.map(({ id }) => id));
    const unsent = this.#decisions.filter(({ id }) => !sent.has(id));

    // Before either log changes, as afterwards nothing would tell a save that was put back from one that is to go.
    const defences: Deed[] = [];
    await sideBySide(slots, async (slot) => void defences.push(...(await slot.defences(sent))));
    await logs.local.learn(found.local, this.#decisions);
    await Promise.all(defences.map((deed) => this.sides.local.shelf.decisions.add(deed)));
    if (defences.length > 0) this.#take((await logs.local.read()).decisions);
    for (const { name } of slots) notes.set('saves', name, notes.get('saves', name) ?? {});
    await notes.save();
    await logs.remote.learn(found.remote, this.#decisions);

    await sideBySide(slots, (slot) =>
      this.#attempt('saves', slot.name, async () => {
        const id = idOf(slot.name);
        const own = choice && idOf(choice.shown.name) === id ? choice : undefined;
        this.#outcome.slots.set(id, await slot.settle(forks.get(id), own));
      }),
    );
    for (const slot of slots)
      if (this.#outcome.slots.has(idOf(slot.name)))
        await this.#attempt('saves', slot.name, () => slot.finishRename());
    for (const { name, gone, kept, movedTo } of unsent)
      if (gone && kept && !movedTo) await this.sides.remote.dropKept(name, [gone, ...kept]).catch(ignore);
  }

  #take(decisions: readonly Decision[]): void {
    for (const { id } of decisions) this.#met.add(id);
    this.#decisions = united(
      this.#decisions,
      decisions.filter(({ name }) => this.wants(name)),
    );
    this.fates = new Fates(this.#decisions);
  }

  /** One slot's failure does not hold up the others, unless the whole other side is out of reach. */
  async #attempt(area: Area, name: Segments, work: () => Promise<void>): Promise<void> {
    const { signal, logs } = this.#setting;
    signal.throwIfAborted();
    try {
      await work();
    } catch (thrown) {
      const error = storageError(thrown);
      if (isOutage(error)) await logs.remote.read();
      this.#outcome.problems.push({ area, name, error });
    }
  }
}
