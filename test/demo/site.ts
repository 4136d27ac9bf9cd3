import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { memoryStorage } from 'savekit';
import { serveStorage } from 'savekit/server';
import { build, preview } from 'vite';
import { chromiumPath } from '../support/browser.ts';
import { listen } from '../sync/listen.ts';

const POLICY = "default-src 'self'; img-src data:";

/** Serves the demo's production build on loopback under the policy, with a sync server behind it, and starts Chromium. */
export async function startDemo() {
  const outDir = await mkdtemp(join(tmpdir(), 'savekit-demo-build-'));
  const config = {
    root: 'demo',
    logLevel: 'error',
    build: { outDir },
  } as const;
  await build(config);
  const headers = { 'Content-Security-Policy': POLICY };
  const cloud = await listen(
    serveStorage(memoryStorage(), { authorize: () => 'player', origins: (origin) => url.startsWith(origin) }),
  );
  const proxy = { '/sync': new URL(cloud.url).origin };
  const server = await preview({ ...config, preview: { host: '127.0.0.1', port: 0, headers, proxy } });
  const url = server.resolvedUrls!.local[0]!;
  const browser = await chromium.launch({ executablePath: chromiumPath });
  return {
    outDir,
    browser,
    url,
    async close() {
      await browser.close();
      await server.close();
      await cloud.close();
      await rm(outDir, { recursive: true });
    },
  };
}

/** Runs in the page before its scripts. Frames then come only from `runFrames`, so every run is the same. */
export function takeOverFrames(draws: boolean) {
  let waiting: FrameRequestCallback[] = [];
  let now = 0;
  // WebGL in software is slow, so at most the last frame of a run reaches the screen.
  let isSkipping = !draws;
  for (const name of ['clear', 'drawArrays', 'drawElements', 'drawElementsInstanced'] as const) {
    const draw = WebGL2RenderingContext.prototype[name];
    WebGL2RenderingContext.prototype[name] = function (...args: unknown[]) {
      if (!isSkipping) Reflect.apply(draw, this, args);
    };
  }
  Object.assign(globalThis, {
    requestAnimationFrame: (callback: FrameRequestCallback) => waiting.push(callback),
    runFrames(count: number, ms: number) {
      for (let frame = 0; frame < count; frame++) {
        now += ms;
        isSkipping = !draws || frame < count - 1;
        const callbacks = waiting;
        waiting = [];
        for (const callback of callbacks) callback(now);
      }
    },
  });
  addEventListener('securitypolicyviolation', (event) =>
    console.error('Violation:', event.violatedDirective),
  );
}
