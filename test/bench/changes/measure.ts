import type { Line } from '../report/targets.ts';
import { figure } from '../report/table.ts';

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1]!;

/** Gives the milliseconds since it was made. The lesser of the clock and the CPU's time counts neither other processes nor other threads. */
export function stopwatch(): () => number {
  const [cpu, clock] = [process.cpuUsage(), performance.now()];
  return () => {
    const { user, system } = process.cpuUsage(cpu);
    return Math.min(performance.now() - clock, (user + system) / 1000);
  };
}

/** The median of so many rounds. `prepare` gives the work that is timed. */
export function medianTime(rounds: number, prepare: () => () => unknown): number {
  return median(
    Array.from({ length: rounds }, () => {
      const [work, elapsed] = [prepare(), stopwatch()];
      work();
      return elapsed();
    }),
  );
}

/** A figure that is to be at most `most` times another. */
export function atMost(what: string, where: string, [ours, base]: number[], most: number, unit = 'ms'): Line {
  const ratio = ours! / base!;
  return {
    what: `${what} (${figure(ours!)} ${unit} against ${figure(base!)})`,
    where,
    found: `${figure(ratio)}x as much`,
    target: `at most ${most}x`,
    isMet: ratio <= most,
  };
}
