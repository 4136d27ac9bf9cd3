import { type ContenderName, takesPart } from './contenders/index.ts';
import { type Host, type Venue, withHost } from './hosts/host.ts';
import type { Measure, Options } from './options.ts';
import { REPEATED, type Trial } from './trial/trial.ts';
import type { WorkloadName } from './workloads/index.ts';

/** Milliseconds or bytes. */
export type Figures = Partial<Record<Measure, number>>;

/** The results of all contenders for one workload at one size. */
export interface Heat {
  workload: WorkloadName;
  size: number;
  figures: Partial<Record<ContenderName, Figures>>;
}

/** A first save needs a process for each sample. */
const FIRST_SAVE_ROUNDS = 3;

function schedule(size: number): { warmUps: number; rounds: number } {
  // The exactness check has already run a large world's code often enough to have it compiled.
  if (size >= 50_000) return { warmUps: 0, rounds: 5 };
  return size >= 5000 ? { warmUps: 2, rounds: 9 } : { warmUps: 5, rounds: 11 };
}

function median(samples: number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** Checks every contender, then has them take turns, so that a noisy moment is not one contender's alone. */
export async function runHeat(
  venue: Venue,
  workload: WorkloadName,
  size: number,
  options: Options,
): Promise<Heat> {
  const contenders = options.contenders.filter((name) => takesPart(name, workload));
  const wants = (measure: Measure) => options.operations.includes(measure);
  const { warmUps, rounds: usualRounds } = schedule(size);
  const rounds = options.rounds ?? usualRounds;
  const hosts = new Map<ContenderName, Host<Trial>>();
  const heat: Heat = { workload, size, figures: {} };

  const open = (host: Host<Trial>, contender: ContenderName) =>
    host.call('open', {
      contender,
      workload,
      size,
      slotFolder: venue.slotFolder && `${venue.slotFolder}/${contender}`,
    });

  async function as<T>(contender: ContenderName, action: (host: Host<Trial>) => Promise<T>): Promise<T> {
    try {
      return await action(hosts.get(contender)!);
    } catch (error) {
      throw new Error(`${contender} failed on ${workload} at ${size} nodes: ${(error as Error).message}`);
    }
  }

  /** Nothing here is timed, so the contenders do it at once. */
  async function checkAndWeigh(contender: ContenderName, host: Host<Trial>): Promise<number> {
    const figures: Figures = (heat.figures[contender] = {});
    await open(host, contender);
    const fingerprint = await host.call('check', wants('block') || wants('compressed'));
    if (wants('size')) figures.size = await host.call('rawSize');
    if (wants('compressed')) figures.compressed = await host.call('compressedSize');
    return fingerprint;
  }

  async function takeTurns(
    measure: Measure,
    count: number,
    sample: (host: Host<Trial>, contender: ContenderName) => Promise<number | null>,
  ): Promise<void> {
    const samples = contenders.map((): number[] => []);
    for (let round = 0; round < count; round++) {
      for (const [index, contender] of contenders.entries()) {
        const time = await as(contender, (host) => sample(host, contender));
        if (time !== null) samples[index]!.push(time);
      }
    }
    samples.forEach((times, index) => {
      if (times.length > 0) heat.figures[contenders[index]!]![measure] = median(times);
    });
  }

  async function firstSave(contender: ContenderName): Promise<number | null> {
    return withHost(await venue.start(), async (host) => {
      await open(host, contender);
      return host.call('time', 'save');
    });
  }

  try {
    for (const contender of contenders) hosts.set(contender, await venue.start());
    const prints = await Promise.all(contenders.map((name) => as(name, (host) => checkAndWeigh(name, host))));
    const odd = contenders.find((_, index) => prints[index] !== prints[0]);
    if (odd)
      throw new Error(`${odd} and ${contenders[0]} did not build the same ${workload} at ${size} nodes.`);

    for (const operation of REPEATED.filter(wants)) {
      // The second pass replaces the figures of the first.
      for (const count of [warmUps, rounds])
        await takeTurns(operation, count, (host) => host.call('time', operation));
    }
    if (wants('first'))
      await takeTurns('first', Math.min(rounds, FIRST_SAVE_ROUNDS), (_, name) => firstSave(name));
    return heat;
  } finally {
    await Promise.all([...hosts.values()].map((host) => host.close()));
  }
}
