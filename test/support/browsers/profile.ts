import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Engine, Running } from './engines.ts';
import { serveSite, type Site, type Tab } from './site.ts';

/** A running browser, with its storage in a folder of its own. Two profiles are two devices. */
export interface Profile {
  readonly engine: Engine;
  /** Opens a tab in front of the others, which hides them. */
  open(site: Site): Promise<Tab>;
  /** Leaves a site about `QUOTA_BYTES`. It needs `hasSmallQuota`, and comes before the site stores anything. */
  limitQuota(site: Site): Promise<void>;
  /** Kills the browser without warning, and starts it again with no tabs. */
  crash(): Promise<void>;
  close(): Promise<void>;
}

export async function startProfile(engine: Engine, { hasSmallQuota = false } = {}): Promise<Profile> {
  if (engine.missing) throw new Error(engine.missing);
  const home = mkdtempSync(join(tmpdir(), 'savekit-profile-'));
  const blank = await serveSite();
  const children = new Set<ChildProcess>();
  let running!: Running;
  let opener!: Tab;

  function start(program: string, args: string[], options: SpawnOptions = {}) {
    const folders = ['HOME', 'TMPDIR', 'XDG_DATA_HOME', 'XDG_CACHE_HOME', 'XDG_CONFIG_HOME'];
    const env = {
      ...process.env,
      ...Object.fromEntries(folders.map((name) => [name, home])),
      ...options.env,
    };
    // In a process group of its own, so that its helpers end with it.
    const child = spawn(program, args, { stdio: 'ignore', ...options, env, detached: true });
    // Its input ends with this process, also if that is killed.
    const guard = spawn('sh', ['-c', `read line; kill -s KILL -- -${child.pid}`], { detached: true });
    children.add(child);
    return child.on('exit', () => {
      children.delete(child);
      guard.kill();
    });
  }

  async function launch() {
    opener = await blank.expectTab(async (url) => {
      running = await engine.launch({ home, url, hasSmallQuota, start });
    });
  }

  async function stop() {
    const exits = [...children].map((child) => once(child, 'exit'));
    for (const { pid } of children) process.kill(-pid!, 'SIGKILL');
    await Promise.all(exits);
  }

  const profile: Profile = {
    engine,
    open: (site) =>
      site.expectTab(
        (url) =>
          running.openTab?.(url) ?? opener.evaluate((address) => void open(address, '', 'noopener'), url),
      ),
    async limitQuota({ origin }) {
      if (!hasSmallQuota) throw new Error('Start the profile with hasSmallQuota.');
      await running.limitQuota?.(origin);
    },
    crash: () => stop().then(launch),
    async close() {
      await stop();
      await blank.close();
      rmSync(home, { recursive: true, force: true, maxRetries: 10 });
    },
  };
  await launch().catch(async (error) => {
    await profile.close();
    throw error;
  });
  return profile;
}
