// Timers overflow after 24 days, and then fire at once.
const MOST_SECONDS = 2_000_000;

/** Checks an option that is given in seconds. */
export function checkSeconds(option: string, seconds: number, allowsZero = false): number {
  const isAllowed = seconds > 0 || (allowsZero && seconds === 0);
  if (typeof seconds === 'number' && isAllowed && seconds <= MOST_SECONDS) return seconds;
  const least = allowsZero ? 'at least' : 'more than';
  throw new RangeError(`${option} must be ${least} 0 and at most ${MOST_SECONDS} seconds, not ${seconds}.`);
}

/** Seconds on a clock that is never set back. */
export function now(): number {
  return performance.now() / 1000;
}

/** Settles as `work` does, or as `onTimeout` does if the time is up first. The work is not stopped. */
export function timeLimited<T>(work: Promise<T>, seconds: number, onTimeout: () => T): Promise<T> {
  let timer: ReturnType<typeof setTimeout>;
  const timeout = new Promise((resolve) => (timer = setTimeout(resolve, seconds * 1000))).then(onTimeout);
  return Promise.race([work, timeout]).finally(() => clearTimeout(timer));
}
