import { scattered } from '../storage/retry.ts';
import { now } from '../storage/time.ts';

/** Saves that follow closer than this share a pass. */
const LEAST_GAP = 0.5;
const FIRST_RETRY = 1;
const LONGEST_RETRY = 60;

/** When a sync runs unasked: soon after a change, ever more rarely in an outage, and when the page comes back. */
export class Schedule {
  readonly #run: () => void;
  readonly #every: number | undefined;
  readonly #listening = new AbortController();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #lastEnd = -Infinity;
  #failures = 0;

  constructor(run: () => void, every: number | undefined) {
    this.#run = run;
    this.#every = every;
    const page = globalThis.document as Document | undefined;
    const { signal } = this.#listening;
    // Node has no such events, and a worker no page.
    (globalThis as Partial<EventTarget>).addEventListener?.('online', run, { signal });
    page?.addEventListener('visibilitychange', () => page.visibilityState === 'visible' && run(), { signal });
  }

  /** After a change, while no pass is running. */
  soon(): void {
    if (this.#failures === 0) this.#wait(this.#lastEnd + LEAST_GAP - now(), true);
  }

  beforePass(): void {
    clearTimeout(this.#timer);
  }

  afterPass(hasFailed: boolean): void {
    this.#lastEnd = now();
    this.#failures = hasFailed ? this.#failures + 1 : 0;
    if (hasFailed)
      this.#wait(scattered(Math.min(FIRST_RETRY * 2 ** (this.#failures - 1), LONGEST_RETRY)), false);
    else if (this.#every) this.#wait(this.#every, false);
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#listening.abort();
  }

  /** Only a save that is about to be sent keeps a process from ending. */
  #wait(seconds: number, holdsProcess: boolean): void {
    if (this.#listening.signal.aborted) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#run, Math.max(0, seconds * 1000));
    if (!holdsProcess) (this.#timer as { unref?: () => void }).unref?.();
  }
}
