import { parseArgs } from 'node:util';
import { CONTENDERS, type ContenderName } from './contenders/index.ts';
import { REPEATED } from './trial/trial.ts';
import { TUNED_WORKLOADS, UNTUNED_WORKLOADS, type WorkloadName } from './workloads/index.ts';

/** What is measured for each contender, workload and size. */
export const MEASURES = [...REPEATED, 'first', 'size', 'compressed'] as const;
export type Measure = (typeof MEASURES)[number];
const OPERATIONS = [...MEASURES, 'memory', 'bundle', 'playthrough', 'changes'] as const;
export type Operation = (typeof OPERATIONS)[number];

const USAGE = `npm run bench -- [flags]      Lists are separated by commas.

  --sizes       node counts, such as 500,10k (default 1k,10k,100k)
  --workloads   ${TUNED_WORKLOADS.join(', ')} (the default), "untuned" for all of these, or any of:
                ${UNTUNED_WORKLOADS.join(', ')}
  --contenders  ${CONTENDERS.join(', ')}
  --operations  ${OPERATIONS.join(', ')}
  --rounds      timed rounds (by default, fewer for larger worlds)
  --profile     a contender: prints where its time goes, and writes a .cpuprofile per operation
  --chromium    runs in Chromium (by default World's save, loads and longest block)`;

export interface Options {
  sizes: number[];
  workloads: WorkloadName[];
  contenders: ContenderName[];
  operations: Operation[];
  rounds: number | undefined;
  profile: ContenderName | undefined;
  chromium: boolean;
}

function choose<T extends string>(list: string | undefined, known: readonly T[], usual = known): T[] {
  if (list === undefined) return [...usual];
  const names = list.split(',');
  const stray = names.find((name) => !known.includes(name as T));
  if (stray !== undefined) throw new Error(`"${stray}" is not one of ${known.join(', ')}.`);
  return known.filter((name) => names.includes(name));
}

function count(text: string): number {
  if (!/^[1-9]\d*k?$/.test(text)) throw new Error(`"${text}" is not a count, such as 5 or 10k.`);
  return parseInt(text) * (text.endsWith('k') ? 1000 : 1);
}

export function readOptions(): Options {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean', default: false } as const;
  const { values } = parseArgs({
    options: {
      sizes: text,
      workloads: text,
      contenders: text,
      operations: text,
      rounds: text,
      profile: text,
      chromium: flag,
      help: flag,
    },
  });
  if (values.help) {
    console.log(USAGE);
    process.exit();
  }
  const { chromium } = values;
  const [profile] = choose(values.profile, CONTENDERS, []);
  if (profile && chromium) throw new Error('--profile works in Node only.');
  const contenders = choose(values.contenders, CONTENDERS, profile ? [] : CONTENDERS);
  return {
    sizes: (values.sizes ?? '1k,10k,100k').split(',').map(count),
    workloads: choose(
      values.workloads?.replace('untuned', UNTUNED_WORKLOADS.join()),
      [...TUNED_WORKLOADS, ...UNTUNED_WORKLOADS],
      chromium ? ['world'] : TUNED_WORKLOADS,
    ),
    contenders: CONTENDERS.filter((name) => name === profile || contenders.includes(name)),
    operations: choose<Operation>(values.operations, OPERATIONS, chromium || profile ? REPEATED : OPERATIONS),
    rounds: values.rounds === undefined ? undefined : count(values.rounds),
    profile,
    chromium,
  };
}
