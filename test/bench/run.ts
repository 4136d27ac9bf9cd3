import { measureBundle } from './bundle-size.ts';
import { type Heat, runHeat } from './heat.ts';
import { type NodeVenue, nodeVenue } from './hosts/node-venue.ts';
import { measureMemory } from './memory.ts';
import { MEASURES, type Operation, type Options, readOptions } from './options.ts';
import { profile } from './profile.ts';
import { targetsTable } from './report/targets.ts';
import { timesTable } from './report/times.ts';
import { REPEATED } from './trial/trial.ts';
import { TINY_SIZE } from './workloads/index.ts';

async function runHeats(node: NodeVenue, options: Options): Promise<Heat[]> {
  const heats: Heat[] = [];
  const browser = options.chromium
    ? await (await import('./hosts/chromium-venue.ts')).chromiumVenue()
    : undefined;
  const venue = browser ?? node;
  const profiled = REPEATED.filter((operation) => options.operations.includes(operation));
  console.log(`${venue.title}. Times are medians. Every load is checked first to restore the world exactly.`);
  if (options.contenders.includes('three'))
    console.log('three.js stores matrices, so its turns and scales alone are allowed a rounding error.');
  try {
    for (const workload of options.workloads) {
      for (const size of workload === 'tiny' ? [TINY_SIZE] : options.sizes) {
        const heat = await runHeat(venue, workload, size, options);
        heats.push(heat);
        console.log(`\n${timesTable(heat)}`);
        const contender = options.profile;
        if (contender)
          await profile(node, { contender, workload, size, slotFolder: node.slotFolder }, profiled);
      }
    }
  } finally {
    await browser?.close();
  }
  return heats;
}

async function run(options: Options): Promise<void> {
  if (!import.meta.resolve('savekit').endsWith('.js'))
    throw new Error('The benchmark measures the built package. Start it with npm run bench.');
  const wants = (operation: Operation) => options.operations.includes(operation);
  const node = await nodeVenue();
  try {
    const heats = MEASURES.some(wants) ? await runHeats(node, options) : [];
    const memory = wants('memory') ? await measureMemory(node) : [];
    const bundle = wants('bundle') ? await measureBundle() : undefined;
    if (wants('playthrough')) console.log(`\n${(await import('./playthrough.ts')).playthroughTables()}`);
    const changes = wants('changes')
      ? await (await import('./changes/index.ts')).changeLines(node.slotFolder)
      : [];
    console.log(`\n${targetsTable(heats, memory, bundle, changes, options.chromium)}`);
  } finally {
    await node.close();
  }
}

try {
  await run(readOptions());
} catch (error) {
  console.error(`\nTHE BENCHMARK FAILED\n${(error as Error).message}`);
  process.exitCode = 1;
}
