import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { chromium } from 'playwright-core';
import { chromiumPath } from '../../support/browser.ts';
import { bundle } from '../bundle.ts';
import type { Venue } from './host.ts';

const PAGE = '<!doctype html><script type="module" src="/main.js"></script>';
/** An isolated page gets a finer clock. */
const ISOLATED = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/**
 * A browser context, and so a process, per trial, with slots in IndexedDB. The tests' site would not do:
 * this one is built from `dist/`, and needs `gc` and a fine clock.
 */
export async function chromiumVenue(): Promise<Venue> {
  if (!chromiumPath) throw new Error('Chromium was not found on PATH, or in the CHROMIUM setting.');
  // Class names are part of the exactness check, so they must not be minified.
  const files = await bundle(new URL('page.ts', import.meta.url), { minify: false });
  const browser = await chromium.launch({ executablePath: chromiumPath, args: ['--js-flags=--expose-gc'] });
  const server = createServer(({ url }, response) => {
    const script = files.get(url!.slice(1));
    response.writeHead(200, { ...ISOLATED, 'Content-Type': script ? 'text/javascript' : 'text/html' });
    response.end(script ?? PAGE);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    title: `Chromium ${browser.version()}`,
    async start() {
      const page = await browser.newPage();
      await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
      return {
        call: (method, ...args) => page.evaluate(`trial.${method}(...${JSON.stringify(args)})`),
        close: () => page.close(),
      };
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}
