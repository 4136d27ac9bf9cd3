import { SaveError } from '../errors.ts';
import { isCount, isFields, isList, isText, isTexts, lineageFromFields } from '../formats/envelope.ts';
import type { Lineage } from '../snapshot/header.ts';
import { jsonIn, writeJson } from '../storage/json-file.ts';
import { randomId } from '../storage/random-id.ts';
import { despiteConflicts } from '../storage/retry.ts';
import type { SaveStorage, StorageKey, StoredSave } from '../storage/storage.ts';
import { TaskQueue } from '../storage/task-queue.ts';
import { includes } from './lineage.ts';
import { idOf, type Segments } from './slot-name.ts';

/** What a player did to a slot that no lineage shows: a delete, a rename, an import or the choice at a fork. */
export interface Deed {
  readonly name: Segments;
  /** The save that was given up, and with it its ancestors. */
  readonly gone?: Lineage | undefined;
  /** The save that was put there. Without one, the slot was deleted or renamed. */
  readonly came?: Lineage | undefined;
  readonly movedTo?: Segments | undefined;
  /** The kept saves that a delete took along. */
  readonly kept?: readonly Lineage[] | undefined;
}

export interface Decision extends Deed {
  readonly id: string;
  /** Above that of every decision which its device knew. */
  readonly serial: number;
  /** The earlier decisions whose `came` is among what this one gives up. */
  readonly undoes: readonly string[];
}

/** Only a storage that has been synced has one. */
export interface DecisionLog {
  /** Tells this storage from another account's, and from itself after an eviction. */
  readonly id: string;
  /** Newest first. */
  readonly decisions: readonly Decision[];
}

export const LOG_KEY: StorageKey = ['sync', 'decisions'];
const LOG_VERSION = 1;
const MOST_DECISIONS = 2000;

function isDecision(value: unknown): value is Decision {
  if (!isFields(value)) return false;
  const { id, serial, name, undoes, gone, came, movedTo = [], kept = [] } = value;
  const saves = isList(kept) ? [gone, came, ...kept] : [null];
  return (
    isText(id) &&
    isCount(serial) &&
    [name, undoes, movedTo].every(isTexts) &&
    saves.every((save) => save === undefined || lineageFromFields(save))
  );
}

/** What is damaged counts as never decided, which deletes nothing. */
export function logIn(file: StoredSave): DecisionLog | undefined {
  const log = jsonIn(file);
  if (Number(log.version) > LOG_VERSION)
    throw new SaveError('too-new', 'A later build has synced these saves. Update the game.');
  const { id, decisions } = log;
  return isText(id) && /^\w{1,32}$/.test(id) && isList(decisions)
    ? { id, decisions: decisions.filter(isDecision) }
    : undefined;
}

/** Every device puts them in one order, and so forgets the same ones. */
export function united(known: readonly Decision[], more: readonly Decision[]): Decision[] {
  return [...new Map([...more, ...known].map((decision) => [decision.id, decision])).values()]
    .sort((a, b) => b.serial - a.serial || (a.id < b.id ? -1 : 1))
    .slice(0, MOST_DECISIONS);
}

/** Adds to a storage's log, or starts it. `more` runs again if a rival writes meanwhile. */
export function extendLog(
  storage: SaveStorage,
  more: (known: readonly Decision[]) => readonly Decision[],
): Promise<DecisionLog> {
  return despiteConflicts(async () => {
    const old = await storage.read(LOG_KEY);
    const { id = randomId(), decisions: known = [] } = (old && logIn(old)) ?? {};
    const log = { version: LOG_VERSION, id, decisions: united(known, more(known)) };
    await writeJson(storage, LOG_KEY, log, old?.revision);
    return log;
  });
}

/** A lineage without its ancestors, which is enough to know the save itself again. */
export function alone(lineage: Lineage): Lineage {
  return { ...lineage, counters: lineage.counters.slice(0, 1) };
}

function decided(deeds: readonly Deed[], known: readonly Decision[]): Decision[] {
  const undone = new Set(known.flatMap(({ undoes }) => undoes));
  const standing = known.filter(({ id, came }) => came && !undone.has(id));
  const undoneBy = ({ name, gone }: Deed): Decision[] =>
    standing.filter((each) => gone && includes(gone, each.came!) && idOf(each.name) === idOf(name));
  return deeds.map((deed, at) => ({
    ...deed,
    came: deed.came && alone(deed.came),
    id: randomId(),
    serial: (known[0]?.serial ?? 0) + 1 + at,
    undoes: undoneBy(deed).map(({ id }) => id),
  }));
}

/** Writes down one manager's deeds. Those that wait at the same time, as in a `deleteAll`, share their calls. */
export class Decisions {
  readonly #storage: SaveStorage;
  readonly #queue = new TaskQueue();
  #looking: Promise<unknown> | undefined;
  #next: { readonly deeds: Deed[]; readonly done: Promise<unknown> } | undefined;

  constructor(storage: SaveStorage) {
    this.#storage = storage;
  }

  /** Whether the storage has ever been synced. */
  async areWanted(): Promise<boolean> {
    this.#looking ??= this.#storage.read(LOG_KEY, 0).finally(() => (this.#looking = undefined));
    return !!(await this.#looking);
  }

  async add(deed: Deed): Promise<void> {
    const deeds: Deed[] = [];
    this.#next ??= {
      deeds,
      done: this.#queue.run([''], () => {
        this.#next = undefined;
        return extendLog(this.#storage, (known) => decided(deeds, known));
      }),
    };
    this.#next.deeds.push(deed);
    await this.#next.done;
  }
}
