import { SaveError } from '../../errors.ts';
import type { FormatSet } from '../../formats/format-set.ts';
import { infoOf, type SaveInfo } from '../../slots/save-info.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { ignore } from '../../storage/storage-errors.ts';
import type { FencedWrite, Lease, Leases } from '../leases.ts';
import { during, retrying } from '../../storage/retry.ts';

/** The parties to a trade that is not known to be stored. Until it is, none is written without the others. */
export type Trade = readonly Party[];

/** What the writer needs of a session. */
export interface Party {
  readonly slot: string[];
  readonly lease: Lease;
  readonly trades: Set<Trade>;
  /** Once it is true, nothing more is written. */
  readonly isOver: boolean;
  serial: number;
  /** Of the last save, in bytes. */
  size: number;
  capture(): Part;
  lose(error: SaveError): void;
  noteSaved(info: SaveInfo): void;
}

/** A state to write, or why there is none. */
export type Part = Snapshot | SaveError;

/** The latest state of a party that is not being written yet. */
interface Pending {
  /** Until it is encoded. */
  part: Part | undefined;
  /** The unconfirmed trades that are in that state. */
  trades: ReadonlySet<Trade>;
  /** Whether to retry. Undefined if only a partner has asked for a write. */
  hasTime?: () => boolean;
  /** Undefined if it turns out that no write is needed. */
  readonly result: Promise<SaveInfo | undefined>;
  readonly settle: (result?: Promise<SaveInfo>) => void;
}

interface Encoded {
  readonly bytes: Uint8Array;
  readonly info: SaveInfo;
}

// Below this, encoding takes less time than waiting for a turn in the background.
const SMALL_BYTES = 65_536;

export function leaseLost(): SaveError {
  return new SaveError(
    'conflict',
    'It has another owner now, so what followed its last confirmed save may be lost. Open a new session.',
  );
}

export function tradeLost(): SaveError {
  return new SaveError(
    'conflict',
    'A session that it traded with ended before the trade was confirmed, and saving one side alone could ' +
      'duplicate items. Open a new session: the trade is stored for all sides or for none.',
  );
}

/** Everyone whom trades tie to `first`, directly or through others. */
function circleOf(first: Party, tradesOf: (party: Party) => Iterable<Trade>): Party[] {
  const parties = new Set([first]);
  for (const party of parties)
    for (const trade of tradesOf(party)) for (const other of trade) parties.add(other);
  return [...parties];
}

/** Lets go of the snapshot, as one that outlives the wait for the storage is costly to collect. */
function encode(party: Party, state: Pending, formats: FormatSet): Encoded | Promise<Encoded> {
  const part = state.part!;
  state.part = undefined;
  if (part instanceof SaveError) throw part;
  const { header } = part;
  const describe = (bytes: Uint8Array): Encoded => ({
    bytes,
    info: infoOf(header, party.slot, bytes.length),
  });
  const isSmall = party.size < SMALL_BYTES && part.records.bytes.length < SMALL_BYTES;
  return isSmall ? describe(formats.encode(part)) : formats.encodeInBackground(part).then(describe);
}

/**
 * Writes the sessions of one server. A party has at most one write running and one state pending, which
 * a later capture replaces, so nothing piles up when saves come faster than the storage takes them.
 */
export class Writer {
  readonly #leases: Leases;
  readonly #formats: () => FormatSet;
  readonly #retryFor: number;
  readonly #pending = new Map<Party, Pending>();
  readonly #running = new Map<Party, Promise<unknown>>();

  constructor(leases: Leases, formats: () => FormatSet, retryFor: number) {
    this.#leases = leases;
    this.#formats = formats;
    this.#retryFor = retryFor;
  }

  /** Captures a party and its circle now, and stores them in one step. */
  write(first: Party): Promise<SaveInfo> {
    const own = first.capture();
    if (own instanceof SaveError) return this.settled(first).then(() => Promise.reject(own));
    for (const party of circleOf(first, ({ trades }) => trades))
      this.#note(party, party === first ? own : party.capture());
    const pending = this.#pending.get(first)!;
    pending.hasTime = during(this.#retryFor);
    queueMicrotask(() => this.#start(first));
    return pending.result as Promise<SaveInfo>;
  }

  /** Resolves when the writes that the party has now have ended. */
  async settled(party: Party): Promise<void> {
    await Promise.allSettled([this.#running.get(party), this.#pending.get(party)?.result]);
  }

  /** A failed capture does not replace a state that has all of the party's trades. */
  #note(party: Party, part: Part): void {
    const trades = new Set(party.trades);
    const old = this.#pending.get(party);
    if (!old) {
      let settle!: Pending['settle'];
      const result = new Promise<SaveInfo | undefined>((resolve) => (settle = resolve));
      result.catch(ignore);
      this.#pending.set(party, { part, trades, result, settle });
    } else if (!(part instanceof SaveError && [...trades].every((trade) => old.trades.has(trade)))) {
      Object.assign(old, { part, trades });
    }
  }

  /** Writes the pending states of a circle, unless it has to wait for a write that is running. */
  #start(first: Party): void {
    if (!this.#pending.has(first)) return;
    // Some trades may have been confirmed since the capture, and later ones are not in it.
    const tradesOf = (party: Party): Trade[] =>
      [...this.#pending.get(party)!.trades].filter((trade) => party.trades.has(trade));
    const parties = circleOf(first, tradesOf);
    if (parties.some((party) => this.#running.has(party))) return;
    const trades = parties.flatMap(tradesOf);
    const states = parties.map((party) => this.#pending.get(party)!);
    for (const party of parties) this.#pending.delete(party);
    if (!states.some(({ hasTime }) => hasTime)) return states.forEach(({ settle }) => settle());

    const storing = this.#store(parties, states, trades).finally(() => {
      for (const party of parties) this.#running.delete(party);
      for (const party of parties) queueMicrotask(() => this.#start(party));
    });
    for (const party of parties) this.#running.set(party, storing);
    states.forEach(({ settle }, at) => settle(storing.then((infos) => infos[at]!)));
  }

  async #store(parties: Party[], states: Pending[], trades: Trade[]): Promise<SaveInfo[]> {
    const formats = this.#formats();
    const writes: FencedWrite[] = [];
    const infos: SaveInfo[] = [];
    const isAnyOver = (): boolean => parties.some(({ isOver }) => isOver);
    const breakUp = (lost: readonly Lease[]): SaveError => {
      for (const party of parties) party.lose(lost.includes(party.lease) ? leaseLost() : tradeLost());
      return leaseLost();
    };

    if (isAnyOver()) throw breakUp([]);
    for (const [at, party] of parties.entries()) {
      const encoded = encode(party, states[at]!, formats);
      const { bytes, info } = encoded instanceof Promise ? await encoded : encoded;
      party.size = bytes.length;
      writes.push({ lease: party.lease, serial: ++party.serial, bytes, extension: formats.writes.extension });
      infos.push(info);
    }
    const lost = await retrying(
      () => this.#leases.write(writes),
      () => states.some(({ hasTime }) => hasTime?.()) && !isAnyOver(),
    );
    if (lost.length > 0) throw breakUp(lost);
    for (const trade of trades) for (const party of trade) party.trades.delete(trade);
    parties.forEach((party, at) => party.noteSaved(infos[at]!));
    return infos;
  }
}
