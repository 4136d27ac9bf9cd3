import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';
import type { Host, Venue } from './host.ts';
import type { MemoryProbe } from './memory-process.ts';
import { startProcess } from './process.ts';
import type { ProfiledTrial } from './trial-process.ts';

export interface NodeVenue extends Venue {
  start(): Promise<Host<ProfiledTrial>>;
  startProbe(): Host<MemoryProbe>;
}

/**
 * Compiles the benchmark's own code ahead. A TypeScript loader would slow the start of each of a hundred
 * processes, and add its helpers to the peers' code. Packages, savekit among them, are loaded as they are.
 */
async function compileInto(folder: string, modules: string[]): Promise<void> {
  await build({
    configFile: false,
    logLevel: 'error',
    build: {
      ssr: true,
      outDir: folder,
      rolldownOptions: {
        input: modules.map((module) => fileURLToPath(new URL(`${module}.ts`, import.meta.url))),
        external: /^(savekit|three|msgpackr|node:)/,
        output: { paths: (name) => import.meta.resolve(name) },
      },
    },
  });
  await writeFile(join(folder, 'package.json'), '{ "type": "module" }');
}

/** A process per trial, with slots in real files. */
export async function nodeVenue(): Promise<NodeVenue> {
  const folder = await mkdtemp(join(tmpdir(), 'savekit-bench-'));
  await compileInto(folder, ['trial-process', 'memory-process']);
  return {
    title: `Node ${process.versions.node}`,
    slotFolder: join(folder, 'slots'),
    start: async () => startProcess(join(folder, 'trial-process.js')),
    startProbe: () => startProcess(join(folder, 'memory-process.js')),
    close: () => rm(folder, { recursive: true, force: true }),
  };
}
