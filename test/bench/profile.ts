import { writeFile } from 'node:fs/promises';
import type { Profiler } from 'node:inspector';
import { basename } from 'node:path';
import { withHost } from './hosts/host.ts';
import type { NodeVenue } from './hosts/node-venue.ts';
import { table } from './report/table.ts';
import type { Entry, Repeated } from './trial/trial.ts';

const SHOWN = 15;
/** The harness's own work between two runs, and its wait for the next turn of the event loop. */
const UNTIMED = new Set(['#prepare', 'watch', '(idle)', 'post']);

/** Each function's own milliseconds, the largest first. */
function selfTimes({ nodes, samples = [], timeDeltas = [] }: Profiler.Profile): [string, number][] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const labels = new Map<number, string>();
  const label = ({ id, callFrame: { functionName, url }, children = [] }: Profiler.ProfileNode): void => {
    if (UNTIMED.has(functionName) && !url.includes('/dist/')) return;
    labels.set(id, `${functionName || '(anonymous)'} ${basename(url)}`);
    for (const child of children) label(byId.get(child)!);
  };
  label(nodes[0]!);
  const times = new Map<string, number>();
  samples.forEach((id, at) => {
    const name = labels.get(id);
    if (name) times.set(name, (times.get(name) ?? 0) + timeDeltas[at]! / 1000);
  });
  return [...times].sort((a, b) => b[1] - a[1]);
}

/** Writes a CPU profile of each operation into the working folder, and prints its largest costs. */
export async function profile(venue: NodeVenue, entry: Entry, operations: Repeated[]): Promise<void> {
  await withHost(await venue.start(), async (host) => {
    await host.call('open', entry);
    for (const operation of operations) {
      await host.call('time', operation);
      const result = await host.call('profile', operation);
      if (!result) continue;
      const file = `${entry.contender}-${entry.workload}-${entry.size}-${operation}.cpuprofile`;
      await writeFile(file, JSON.stringify(result.profile));
      const rows = selfTimes(result.profile).map(([name, time]) => [name, (time / result.runs).toFixed(2)]);
      console.log(
        `\n${table([[`${file}, ${result.runs} runs`, 'own ms per run'], ...rows.slice(0, SHOWN)])}`,
      );
    }
  });
}
