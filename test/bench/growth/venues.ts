import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { chromiumPath, startSite } from '../../support/browser.ts';
import { startCluster } from '../../support/postgres.ts';
import type { CASES } from './cases.ts';
import type { Result } from './cost.ts';
import { scratch } from './scratch.ts';

/** Where cases run. Closing it ends one that hangs. */
export interface Venue {
  /** Rejects if the venue has crashed. */
  measure(index: number, n: number): Promise<Result>;
  close(): Promise<unknown>;
}

function inProcess(name: keyof typeof CASES, env: Record<string, string> = {}): Venue {
  const child = fork(join(import.meta.dirname, 'measure.ts'), [name], {
    execArgv: [...process.execArgv, '--expose-gc'],
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const exited = once(child, 'exit');
  return {
    async measure(index, n) {
      child.send([index, n]);
      const [result] = await Promise.race([once(child, 'message'), exited.then(() => [])]);
      if (!result) throw new Error('The process crashed.');
      return result as Result;
    },
    close() {
      child.kill('SIGKILL');
      return exited;
    },
  };
}

export const VENUES: Record<keyof typeof CASES, () => Promise<Venue>> = {
  node: async () => inProcess('node'),

  async postgres() {
    const cluster = await startCluster();
    const venue = inProcess('postgres', { GROWTH_POSTGRES: JSON.stringify(cluster.config) });
    return { ...venue, close: () => venue.close().then(() => cluster.remove()) };
  },

  async chromium() {
    const site = await startSite(new URL('page.ts', import.meta.url));
    // The site's own profiles are private ones, which keep IndexedDB in memory.
    const profile = await chromium.launchPersistentContext(scratch(), { executablePath: chromiumPath! });
    const page = await site.open(profile);
    return {
      measure: (index, n) => page.evaluate(`entry.measure(${index}, ${n})`),
      close: () => profile.close().then(() => site.close()),
    };
  },
};
