import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { bundle } from '../browser.ts';
import { pack, unpack } from './wire.ts';

const PAGE = '<!doctype html><script type="module" src="/harness/agent.js"></script>';
const PAGE_TIMEOUT_MS = 60_000;

export interface Tab {
  /** Runs a function in the page, where the entry's exports are the global `entry`. It can use only its arguments. */
  evaluate<Args extends unknown[], Result>(
    action: (...args: Args) => Result,
    ...args: Args
  ): Promise<Awaited<Result>>;
  /** Runs a function that leaves the page, and resolves once the tab shows one of this site again. */
  navigate<Args extends unknown[]>(action: (...args: Args) => unknown, ...args: Args): Promise<void>;
  reload(): Promise<void>;
  /** Resolves once the page has gone. */
  close(): Promise<void>;
  /** What the page has thrown or rejected with, and nothing caught. */
  problems(): Promise<string[]>;
}

export interface Site {
  readonly origin: string;
  /** Has `open` show a page's address, and resolves to the tab in which that turns up. */
  expectTab(open: (url: string) => unknown): Promise<Tab>;
  /** Closes its tabs too. */
  close(): Promise<void>;
}

export interface SiteOptions {
  /** Answers the requests for anything but the page and its scripts. */
  handle?: (request: IncomingMessage, response: ServerResponse) => unknown;
}

const bundles = new Map<string, ReturnType<typeof bundle>>();

function bundleOnce(entry: URL) {
  if (!bundles.has(entry.href)) bundles.set(entry.href, bundle(entry));
  return bundles.get(entry.href)!;
}

/**
 * Serves a module on an origin of its own, so each site starts with empty storage in every profile. A
 * browser holds six connections to an origin and each tab takes one: open no more than four.
 */
export async function serveSite(entry?: URL, { handle }: SiteOptions = {}): Promise<Site> {
  const files = new Map(entry ? await bundleOnce(entry) : [['/entry.js', 'export {};']]);
  const agent = await bundleOnce(new URL('agent.ts', import.meta.url));
  files.set('/harness/agent.js', agent.get('/entry.js')!).set('/', PAGE);
  const events = new EventEmitter();
  const closers: (() => Promise<void>)[] = [];

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const { pathname, searchParams } = new URL(request.url!, 'http://site');
    if (pathname === '/harness/commands') {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(':\n\n');
      events.emit(searchParams.get('tab')!, response);
    } else if (pathname === '/harness/outcome') {
      const outcome = unpack(await text(request));
      response.end();
      events.emit(outcome.id, outcome);
    } else if (files.has(pathname)) {
      const type = pathname === '/' ? 'text/html' : 'text/javascript';
      response.writeHead(200, { 'content-type': `${type}; charset=utf-8` }).end(files.get(pathname));
    } else if (handle) await handle(request, response);
    else response.writeHead(404).end();
  }

  const server = createServer(
    (request, response) => void answer(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  async function expectTab(open: (url: string) => unknown): Promise<Tab> {
    const name = randomUUID().slice(0, 8);
    let commands: ServerResponse;
    events.on(name, (response) => (commands = response));
    const nextPage = () => once(events, name, { signal: AbortSignal.timeout(PAGE_TIMEOUT_MS) });
    async function evaluate(action: (...args: any[]) => unknown, ...args: unknown[]) {
      const id = randomUUID();
      commands.write(`data: ${pack({ id, source: String(action), args })}\n\n`);
      const [{ result, error }] = await once(events, id);
      if (error) throw Object.assign(new Error(error.message), error);
      return result;
    }
    async function navigate(action: (...args: any[]) => unknown, ...args: unknown[]) {
      const arrival = nextPage();
      // A page that is leaving may never answer.
      await Promise.race([arrival, evaluate(action, ...args).then(() => arrival)]);
    }
    async function close() {
      if (commands.destroyed) return;
      const closing = once(commands, 'close', { signal: AbortSignal.timeout(PAGE_TIMEOUT_MS) });
      void evaluate(() => {
        window.close();
        // A tab with a history may refuse.
        setTimeout(() => location.replace('about:blank'), 200);
      });
      await closing;
    }
    await Promise.all([nextPage(), open(`${origin}/?tab=${name}`)]);
    closers.push(close);
    return {
      close,
      evaluate,
      navigate,
      reload: () => navigate(() => location.reload()),
      problems: () => evaluate(() => Reflect.get(globalThis, 'problems')),
    };
  }

  return {
    origin,
    expectTab,
    async close() {
      await Promise.all(closers.map((close) => close()));
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
