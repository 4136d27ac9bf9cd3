import type { World } from './world.ts';

/** A tick costs little, and this many to a period keep a timed write close to its time. */
const TICKS_PER_PERIOD = 10;
const LONGEST_TICK = 1;

let shown: { seconds: number; since: number | null } | undefined;

/** Real seconds, less those for which the page was hidden. */
function shownSeconds(): number {
  const page = globalThis.document as Document | undefined;
  const now = performance.now() / 1000;
  if (!shown) page?.addEventListener('visibilitychange', shownSeconds);
  const { seconds = 0, since = null } = shown ?? {};
  shown = {
    seconds: seconds + now - (since ?? now),
    since: page?.visibilityState === 'hidden' ? null : now,
  };
  return shown.seconds;
}

/** Play time. It follows the game's steps, and real time in a game that takes none. */
export class PlayClock {
  readonly #getWorld: () => World;
  #played = 0;
  #readAt = shownSeconds();

  constructor(getWorld: () => World) {
    this.#getWorld = getWorld;
  }

  get time(): number {
    const { steps } = this.#getWorld();
    return steps?.haveBegun ? steps.time : this.update();
  }

  set time(seconds: number) {
    this.update();
    this.#played = seconds;
  }

  /** Counts the real time so far. Call it before the game is paused or goes on. */
  update(): number {
    const { isPaused, isInMenu } = this.#getWorld();
    const passed = -this.#readAt + (this.#readAt = shownSeconds());
    return (this.#played += isPaused || isInMenu ? 0 : passed);
  }

  /** Calls `tick` after each step or, while there are none, several times in each `period`. Returns what ends that. */
  onTick(tick: (delta: number) => void, period: number): () => void {
    const { steps } = this.#getWorld();
    const stopListening = steps?.listen(tick);
    let last = shownSeconds();
    const onTimer = (): void => {
      const delta = -last + (last = shownSeconds());
      if (steps?.haveBegun) clearInterval(timer);
      else if (delta > 0) tick(delta);
    };
    const timer = setInterval(onTimer, Math.min(period / TICKS_PER_PERIOD, LONGEST_TICK) * 1000);
    // A game that has ended must not be kept running for its autosave.
    (timer as { unref?: () => void }).unref?.();
    return () => {
      clearInterval(timer);
      stopListening?.();
    };
  }
}
