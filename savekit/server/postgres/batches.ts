// Few enough statements at once to leave connections for renewals and for the game.
const MOST_STATEMENTS = 4;
const MOST_ROWS = 64;
const MOST_BYTES = 1 << 20;

/** What a request adds to a statement. */
export interface Share {
  /** Anything that stands for its rows. A statement can update a row only once. */
  readonly rows: readonly unknown[];
  readonly bytes: number;
}

interface Waiting<Request, Result> extends Share {
  readonly request: Request;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** Requests that wait at the same time share a statement, and so its planning and its disk flush. */
export class Batches<Request, Result> {
  readonly #send: (requests: Request[]) => Promise<Result[]>;
  readonly #waiting = new Set<Waiting<Request, Result>>();
  #running = 0;

  /** `send` gives a result for each request. */
  constructor(send: (requests: Request[]) => Promise<Result[]>) {
    this.#send = send;
  }

  add(request: Request, { rows, bytes }: Share): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.add({ request, rows, bytes, resolve, reject });
      if (this.#running < MOST_STATEMENTS) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#running++;
    // The saves of one frame get the chance to join.
    await new Promise((resolve) => setImmediate(resolve));
    while (this.#waiting.size > 0) {
      const batch = this.#take();
      await this.#send(batch.map(({ request }) => request)).then(
        (results) => batch.forEach((each, at) => each.resolve(results[at]!)),
        (error: unknown) => batch.forEach((each) => each.reject(error)),
      );
    }
    this.#running--;
  }

  #take(): Waiting<Request, Result>[] {
    const batch: Waiting<Request, Result>[] = [];
    const taken = new Set<unknown>();
    let size = 0;
    for (const each of this.#waiting) {
      size += each.bytes;
      const isFull = size > MOST_BYTES || taken.size >= MOST_ROWS || each.rows.some((row) => taken.has(row));
      if (isFull && batch.length > 0) break;
      for (const row of each.rows) taken.add(row);
      batch.push(each);
      this.#waiting.delete(each);
    }
    return batch;
  }
}

/**
 * Three values: the starts and sizes of some saves, and all their bytes. One value travels as it is, where an
 * array of them would travel as hexadecimal text.
 */
export function packedSaves(saves: readonly { readonly bytes: Uint8Array }[]): unknown[] {
  const all = saves.map(({ bytes }) => bytes);
  let end = 1;
  return [
    all.map(({ length }) => (end += length) - length),
    all.map(({ length }) => length),
    all.length === 1 ? all[0] : Buffer.concat(all),
  ];
}
