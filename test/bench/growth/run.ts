// npm run bench:growth [-- pattern [scale]]: times each case at a size N and at 10 N. `scale` multiplies N.
import { type ChildProcess, fork } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { figure } from '../report/table.ts';
import { CASES } from './cases.ts';
import type { Result } from './measure.ts';

const GIVE_UP_MS = 30_000;
const MOST_RATIO = { linear: 25, constant: 3 };
// Below these, a ratio is mostly noise.
const LEAST = { ms: 30, megabytes: 50 };

const pattern = new RegExp(process.argv[2] ?? '', 'i');
const scale = Number(process.argv[3] ?? 1);
if (!(Number.isInteger(scale) && scale > 0)) throw new Error('The scale must be a whole number from 1 up.');
const chosen = [...CASES.entries()].filter(([, [name]]) => pattern.test(name));
if (chosen.length === 0) throw new Error(`No case matches ${pattern}.`);
const folder = mkdtempSync(join(tmpdir(), 'savekit-growth-'));
let child: ChildProcess | undefined;

function measure(index: number, n: number): Promise<Result> {
  const running = (child ??= fork(join(import.meta.dirname, 'measure.ts'), {
    execArgv: [...process.execArgv, '--expose-gc'],
    env: { ...process.env, GROWTH_FOLDER: folder },
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  }));
  const timer = setTimeout(() => running.kill('SIGKILL'), GIVE_UP_MS);
  return new Promise<Result>((resolve) => {
    running.once('message', resolve).once('exit', () => {
      child = undefined;
      resolve(`crashed, or took over ${GIVE_UP_MS / 1000} s`);
    });
    running.send([index, n]);
  }).finally(() => {
    clearTimeout(timer);
    running.removeAllListeners('exit');
  });
}

function print(name: string, cells: string[], note = ''): void {
  console.log(`${name.padEnd(40)}${cells.map((cell) => cell.padStart(10)).join('')}  ${note}`.trimEnd());
}

print('Case', ['N', 'ms at N', 'at 10 N', 'ratio', 'MB at N', 'at 10 N']);
for (const [index, [name, usual, , growth = 'linear' as const]] of chosen) {
  const n = usual * scale;
  const result = await measure(index, n);
  if (typeof result === 'string') {
    print(name, [String(n)], `FAILED: ${result}`);
    process.exitCode = 1;
    continue;
  }
  const [small, large] = result;
  const steep = (['ms', 'megabytes'] as const).filter(
    (unit) => large[unit] > LEAST[unit] && large[unit] > small[unit] * MOST_RATIO[growth],
  );
  const figures = [small.ms, large.ms, large.ms / small.ms, small.megabytes, large.megabytes].map(figure);
  print(name, [String(n), ...figures], steep.length > 0 ? `MORE THAN ${growth}: ${steep.join(', ')}` : '');
}
child?.kill();
rmSync(folder, { recursive: true, force: true });
