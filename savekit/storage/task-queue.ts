import { ignore } from './storage-errors.ts';

/** Runs tasks that share an id in the order of the calls, and the others side by side. */
export class TaskQueue {
  readonly #last = new Map<string, Promise<void>>();

  run<T>(ids: readonly string[], task: () => Promise<T>): Promise<T> {
    const result = Promise.all(ids.flatMap((id) => this.#last.get(id) ?? [])).then(task);
    const leave = (): void => {
      for (const id of ids) if (this.#last.get(id) === done) this.#last.delete(id);
    };
    const done = result.then(leave, leave);
    for (const id of ids) this.#last.set(id, done);
    return result;
  }

  /** Takes a place in line. `turn` resolves when it has come, and later tasks wait for `leave`. */
  reserve(ids: readonly string[]): { turn: Promise<void>; leave: () => void } {
    let leave!: () => void;
    const left = new Promise<void>((resolve) => (leave = resolve));
    const turn = new Promise<void>((resolve) => {
      void this.run(ids, () => {
        resolve();
        return left;
      });
    });
    return { turn, leave };
  }

  /** Resolves when the tasks that are queued now have ended. */
  settled(): Promise<void> {
    return Promise.all(this.#last.values()).then(ignore);
  }
}
