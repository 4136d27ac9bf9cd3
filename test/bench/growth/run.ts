// npm run bench:growth [-- pattern [scale]]: times each case at a size N and at 10 N. `scale` multiplies N.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { figure } from '../report/table.ts';
import type { Case } from './case.ts';
import { CASES } from './cases.ts';
import type { Result } from './cost.ts';
import { type Venue, VENUES } from './venues.ts';

const GIVE_UP_MS = 60_000;
const MOST_RATIO = { linear: 25, constant: 3 };
// Below these, a ratio is mostly noise.
const LEAST = { ms: 30, megabytes: 50 };

const pattern = new RegExp(process.argv[2] ?? '', 'i');
const scale = Number(process.argv[3] ?? 1);
if (!(Number.isInteger(scale) && scale > 0)) throw new Error('The scale must be a whole number from 1 up.');
const isChosen = ([name]: Case): boolean => pattern.test(name);
if (!Object.values(CASES).flat().some(isChosen)) throw new Error(`No case matches ${pattern}.`);

function print(name: string, cells: string[], note = ''): void {
  console.log(`${name.padEnd(52)}${cells.map((cell) => cell.padStart(10)).join('')}  ${note}`.trimEnd());
}

function report([name, , , growth]: Case, n: number, result: Result): void {
  if (typeof result === 'string') {
    process.exitCode = 1;
    return print(name, [String(n)], `FAILED: ${result}`);
  }
  const [small, large] = result;
  const allowed = growth ?? 'linear';
  const steep = (['ms', 'megabytes'] as const).filter(
    (unit) => (large[unit] ?? 0) > Math.max(LEAST[unit], (small[unit] ?? 0) * MOST_RATIO[allowed]),
  );
  const figures = [small.ms, large.ms, large.ms / small.ms, small.megabytes, large.megabytes].map((value) =>
    value === undefined ? '' : figure(value),
  );
  print(name, [String(n), ...figures], steep.length > 0 ? `MORE THAN ${allowed}: ${steep.join(', ')}` : '');
}

async function giveUp(): Promise<never> {
  await sleep(GIVE_UP_MS, undefined, { ref: false });
  throw new Error(`It took over ${GIVE_UP_MS / 1000} s.`);
}

async function runIn(start: () => Promise<Venue>, cases: Case[]): Promise<void> {
  let venue: Venue | undefined;
  for (const [index, each] of cases.entries()) {
    if (!isChosen(each)) continue;
    const n = each[1] * scale;
    venue ??= await start();
    try {
      report(each, n, await Promise.race([venue.measure(index, n), giveUp()]));
    } catch (error) {
      report(each, n, String(error));
      await venue.close();
      venue = undefined;
    }
  }
  await venue?.close();
}

const folder = (process.env.GROWTH_FOLDER = mkdtempSync(join(tmpdir(), 'savekit-growth-')));
print('Case', ['N', 'ms at N', 'at 10 N', 'ratio', 'MB at N', 'at 10 N']);
try {
  for (const name of Object.keys(CASES) as (keyof typeof CASES)[]) {
    await runIn(VENUES[name], CASES[name]).catch((error: Error) => {
      // One that is there and does not start is a failure.
      if (!/^\w+ was not found\./.test(error.message)) throw error;
      console.log(`Skipped ${CASES[name].filter(isChosen).length} cases. ${error.message}`);
    });
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
