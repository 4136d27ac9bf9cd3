import { type Decision, type DecisionLog, extendLog, LOG_KEY, logIn, united } from '../slots/decisions.ts';
import type { SaveStorage, StoredSave } from '../storage/storage.ts';
import { isStartOf, LISTED_BYTES } from './side.ts';

/** One side's log of decisions, which is fetched in full only when it has changed. */
export class LogReader {
  readonly #storage: SaveStorage;
  #last: { revision: string; file: StoredSave; log: DecisionLog } | undefined;

  constructor(storage: SaveStorage) {
    this.#storage = storage;
  }

  /** Starts the log if there is none. */
  async read(): Promise<DecisionLog> {
    const start = await this.#storage.read(LOG_KEY, LISTED_BYTES);
    const last = this.#last;
    if (start && start.revision === last?.revision && isStartOf(last.file.bytes, start)) return last.log;
    const file = start && start.bytes.length < start.size ? await this.#storage.read(LOG_KEY) : start;
    const log = file && logIn(file);
    if (!log) return extendLog(this.#storage, () => []);
    this.#last = { revision: start!.revision, file, log };
    return log;
  }

  /** Adds those of the decisions that a log, as it was read, lacks. */
  async learn({ decisions: known }: DecisionLog, decisions: readonly Decision[]): Promise<void> {
    const isNews = united(known, decisions).some(({ id }, at) => id !== known[at]?.id);
    if (isNews) await extendLog(this.#storage, () => decisions);
  }
}
