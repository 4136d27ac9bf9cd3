// How each browser is found and started. None is automated, as that changes when a page counts as hidden.
import { type ChildProcess, execFile, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { promisify } from 'node:util';
import { chromiumPath, findProgram, NO_CHROMIUM } from '../browser.ts';

/** How much room a site has after `limitQuota`. */
export const QUOTA_BYTES = 20 << 20;

export interface Launch {
  /** The profile's folder. */
  readonly home: string;
  readonly url: string;
  readonly hasSmallQuota: boolean;
  /** Starts a program that ends with the browser. */
  readonly start: (program: string, args: string[], options?: SpawnOptions) => ChildProcess;
}

export interface Running {
  /** For a browser whose `window.open` makes a window and not a tab. */
  openTab?(url: string): Promise<void>;
  /** For a browser that does not take its quota at the start. */
  limitQuota?(origin: string): unknown;
}

export interface Engine {
  readonly name: 'Chromium' | 'Firefox' | 'WebKit';
  /** What to install, if it is not there. */
  readonly missing: string | undefined;
  launch(launch: Launch): Promise<Running>;
}

const chromium: Engine = {
  name: 'Chromium',
  missing: process.platform === 'win32' ? 'It needs Linux or macOS.' : chromiumPath ? undefined : NO_CHROMIUM,
  async launch({ home, url, start }) {
    const flags = [
      '--headless',
      '--disable-gpu',
      '--no-first-run',
      '--disable-popup-blocking',
      // On a busy machine a hidden tab would hardly get a turn.
      '--disable-renderer-backgrounding',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      '--remote-debugging-pipe',
      `--user-data-dir=${home}`,
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ];
    const { stdio } = start(chromiumPath!, [...flags, url], {
      stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
    });
    const [requests, answers] = [stdio[3] as Writable, stdio[4] as Readable];
    for (const pipe of [requests, answers]) pipe.on('error', () => {});
    const send = async (method: string, params: object, sessionId?: string) => {
      requests.write(`${JSON.stringify({ id: 1, method, params, sessionId })}\0`);
      for (let text = ''; ;) {
        text += (await once(answers, 'data'))[0];
        const messages = text.split('\0').slice(0, -1);
        const answer = messages.map((message) => JSON.parse(message)).find(({ id }) => id);
        if (answer?.error) throw new Error(answer.error.message);
        if (answer) return answer.result;
      }
    };
    return {
      async limitQuota(origin) {
        const { targetInfos } = await send('Target.getTargets', {});
        const { targetId } = targetInfos.find((target) => target.url === url);
        const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
        await send('Storage.overrideQuotaForOrigin', { origin, quotaSize: QUOTA_BYTES }, sessionId);
      },
    };
  },
};

const firefoxPath = process.env.FIREFOX || findProgram('firefox-esr', 'firefox');

const firefox: Engine = {
  name: 'Firefox',
  missing: firefoxPath
    ? undefined
    : 'Firefox was not found. Install it (Debian: apt-get install firefox-esr), or set FIREFOX to its path.',
  async launch({ home, url, hasSmallQuota, start }) {
    const preferences = {
      'dom.disable_open_during_load': false,
      'dom.popup_maximum': -1,
      'dom.allow_scripts_to_close_windows': true,
      // After a kill it neither asks anything nor opens the old tabs.
      'browser.sessionstore.resume_from_crash': false,
      'toolkit.startup.max_resumed_crashes': -1,
      'browser.aboutwelcome.enabled': false,
      'browser.preonboarding.enabled': false,
      'browser.startup.homepage_override.mstone': 'ignore',
      'datareporting.policy.dataSubmissionEnabled': false,
      // Whatever it would fetch for itself stays on this machine.
      'network.dns.disabled': true,
      'network.trr.mode': 5,
      'network.captive-portal-service.enabled': false,
      'network.connectivity-service.enabled': false,
      // In kilobytes, for all sites. One site gets a fifth.
      ...(hasSmallQuota && { 'dom.quotaManager.temporaryStorage.fixedLimit': (5 * QUOTA_BYTES) / 1024 }),
    };
    const lines = Object.entries(preferences).map(
      (pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});`,
    );
    writeFileSync(join(home, 'user.js'), lines.join('\n'));
    start(firefoxPath!, ['--headless', '--no-remote', '--profile', home, url]);
    return {};
  },
};

const miniBrowser =
  process.env.WEBKIT ||
  (existsSync('/usr/lib') ? readdirSync('/usr/lib') : [])
    .map((folder) => join('/usr/lib', folder, 'webkit2gtk-4.1', 'MiniBrowser'))
    .find((path) => existsSync(path));
const WEBKIT_QUOTA_BYTES = 1000 << 20;

const webkit: Engine = {
  name: 'WebKit',
  missing:
    miniBrowser && findProgram('Xvfb') && findProgram('xdotool')
      ? undefined
      : "WebKit was not found. Install it (Debian: apt-get install webkit2gtk-driver xvfb xdotool), or set WEBKIT to WebKitGTK's MiniBrowser.",
  async launch({ home, url, start }) {
    const screen = start('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp'], {
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const env = {
      DISPLAY: `:${String((await once(screen.stdout!, 'data'))[0]).trim()}`,
      // A session bus would start desktop services that outlive the browser.
      DBUS_SESSION_BUS_ADDRESS: 'disabled:',
      WEBKIT_DISABLE_COMPOSITING_MODE: '1',
    };
    start(miniBrowser!, [url], { env });
    const press = (...args: string[]) =>
      promisify(execFile)('xdotool', args, { env: { ...process.env, ...env } });
    // The search fails if a helper's window goes while it looks.
    const focus = (retries = 5): Promise<unknown> =>
      press('search', '--sync', '--onlyvisible', '--class', 'MiniBrowser', 'windowfocus', '--sync').catch(
        (error) => (retries > 0 ? focus(retries - 1) : Promise.reject(error)),
      );
    let focusing: Promise<unknown> | undefined;
    return {
      async openTab(address) {
        await (focusing ??= focus());
        await press('key', 'ctrl+t', 'ctrl+l', 'type', '--delay=2', address);
        await press('key', 'Return');
      },
      // It has no setting for this, and measures a site's folder. An empty stretch in a file takes no room.
      limitQuota(origin) {
        const site = origin.replace(/:\/\/|:/g, '_');
        const folder = join(home, 'webkitgtk-4.1/MiniBrowser/databases/indexeddb/v1', site, 'ballast');
        mkdirSync(folder, { recursive: true });
        writeFileSync(join(folder, 'IndexedDB.sqlite3'), '');
        truncateSync(join(folder, 'IndexedDB.sqlite3'), WEBKIT_QUOTA_BYTES - QUOTA_BYTES);
      },
    };
  },
};

export const ENGINES: readonly Engine[] = [chromium, firefox, webkit];
