import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type BrowserContext, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { build, defaultClientConditions, type Rolldown } from 'vite';
import { describeUnless } from './skipping.ts';

export const NO_CHROMIUM =
  'Chromium was not found. Install it (Debian: apt-get install chromium), or set CHROMIUM to its path.';

/** The first of these programs that is on the PATH. */
export function findProgram(...names: string[]) {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find((path) => existsSync(path));
}

export const chromiumPath =
  process.env.CHROMIUM || findProgram('chromium', 'chromium-browser', 'google-chrome', 'chrome.exe');

/** A suite for Chromium under Playwright, which can click and take pictures. `browsers/` has all three engines. */
export function describeInBrowser(title: string, suite: () => void) {
  describeUnless(chromiumPath ? undefined : NO_CHROMIUM, title, suite);
}

/** Bundles a module and what it imports for a browser, as a game's build would. The entry is `entry.js`. */
export async function bundle(entry: URL, { minify = false } = {}) {
  const { output } = (await build({
    configFile: false,
    logLevel: 'error',
    resolve: { conditions: ['savekit-source', ...defaultClientConditions] },
    build: {
      write: false,
      minify,
      rolldownOptions: {
        input: fileURLToPath(entry),
        preserveEntrySignatures: 'strict',
        output: { entryFileNames: 'entry.js' },
      },
    },
  })) as Rolldown.RolldownOutput;
  return new Map(
    output.map((file) => [`/${file.fileName}`, file.type === 'chunk' ? file.code : file.source]),
  );
}

export interface Site {
  readonly origin: string;
  /** A browser profile with empty storage. Its pages are tabs that share that storage. */
  newProfile(options?: BrowserContextOptions): Promise<BrowserContext>;
  /** Opens a tab, by default in a new profile. The entry's exports are its global `entry`. */
  open(profile?: BrowserContext): Promise<Page>;
  reload(page: Page): Promise<void>;
  close(): Promise<void>;
}

/** Serves a bundled module on loopback, and starts Chromium. */
export async function startSite(
  entry: URL,
  options: { minify?: boolean; policy?: string } = {},
): Promise<Site> {
  if (!chromiumPath) throw new Error(NO_CHROMIUM);
  const files = await bundle(entry, options);
  files.set('/boot.js', `import * as entry from '/entry.js'; globalThis.entry = entry;`);
  const html = `<!doctype html><meta name="viewport" content="width=device-width"><script type="module" src="/boot.js"></script>`;
  const browser = await chromium.launch({ executablePath: chromiumPath });
  const server = createServer(({ url = '/' }, response) => {
    const body = url === '/' ? html : files.get(url);
    const type = url === '/' ? 'text/html' : 'text/javascript';
    if (options.policy) response.setHeader('content-security-policy', options.policy);
    response.writeHead(body ? 200 : 404, { 'content-type': `${type}; charset=utf-8` }).end(body);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  async function navigate(page: Page, go: () => Promise<unknown>) {
    const errors: Error[] = [];
    const note = (error: Error) => errors.push(error);
    page.on('pageerror', note);
    await go();
    await page
      .waitForFunction(() => 'entry' in globalThis, null, { timeout: errors.length ? 1 : 30_000 })
      .catch((error) => {
        throw errors[0] ?? error;
      });
    page.off('pageerror', note);
  }

  return {
    origin,
    newProfile: (contextOptions) => browser.newContext(contextOptions),
    async open(profile) {
      const page = await (profile ?? (await browser.newContext())).newPage();
      await navigate(page, () => page.goto(origin));
      return page;
    },
    reload: (page) => navigate(page, () => page.reload()),
    async close() {
      await browser.close();
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
