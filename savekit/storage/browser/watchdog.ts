import { SaveError } from '../../errors.ts';

/** Work that waits for the database. */
export interface Job {
  /** How many bytes it moves, as far as that is known. */
  size: number;
  /** Set once it has been given up, after which it must start nothing. */
  isOver?: boolean;
  abort?: () => void;
}

const TICK_SECONDS = 0.5;
const SLOWEST_BYTES_PER_SECOND = 2_000_000;

/** A database that has got into this state may never work in that page again. */
export function databaseLost(problem: string, cause?: unknown): SaveError {
  return new SaveError(
    'unavailable',
    `The browser's database ${problem}. Reload the page. Until then, saveSceneTreeInMemory can still export the running game.`,
    { cause },
  );
}

const noAnswer = (): SaveError => databaseLost('does not answer');

/** Fails all jobs once none of them has ended for too long. A long queue that moves is no failure. */
export class Watchdog {
  readonly #seconds: number;
  readonly #jobs = new Map<Job, (error: SaveError) => void>();
  #timer: ReturnType<typeof setInterval> | undefined;
  #silence = 0;
  #hasJustFailed = false;

  constructor(seconds: number) {
    this.#seconds = seconds;
  }

  watch<T>(job: Job, work: () => Promise<T>): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      // Calls that stood in line behind the failed ones have waited as long.
      if (this.#hasJustFailed) throw noAnswer();
      this.#jobs.set(job, reject);
      this.#timer ??= setInterval(() => this.#tick(), TICK_SECONDS * 1000);
      work().then(resolve, reject);
    }).finally(() => {
      this.#silence = 0;
      this.#jobs.delete(job);
      if (this.#jobs.size > 0) return;
      clearInterval(this.#timer);
      this.#timer = undefined;
    });
  }

  /** Ticks are counted, since the clock also runs while the page is busy or suspended. */
  #tick(): void {
    const size = [...this.#jobs.keys()].reduce((most, job) => Math.max(most, job.size), 0);
    if ((this.#silence += TICK_SECONDS) < this.#seconds + size / SLOWEST_BYTES_PER_SECOND) return;
    this.#hasJustFailed = true;
    setTimeout(() => (this.#hasJustFailed = false));
    for (const [job, reject] of this.#jobs) {
      job.isOver = true;
      job.abort?.();
      reject(noAnswer());
    }
  }
}
