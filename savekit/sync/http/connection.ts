import { describeError } from '../../../base/failures.ts';
import { SaveError } from '../../errors.ts';
import { markLasting } from '../../storage/retry.ts';
import type { Account } from '../../storage/storage.ts';
import { checkSeconds, now, timeLimited } from '../../storage/time.ts';
import { sentError } from '../sent-error.ts';
import { HEADERS, tooLarge, VERSION } from './protocol.ts';
import { LEAST_RATE, readBody, TooSlow } from './read-body.ts';

export interface HttpStorageOptions {
  /** For the server's `authorize`. A function is called for each request, and can renew a token. */
  headers?: HeadersInit | (() => HeadersInit | Promise<HeadersInit>);
  /** In place of the global one. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** `'include'` sends cookies to another origin. */
  credentials?: RequestCredentials;
  /** Seconds without an answer until a call fails as `unavailable`. The default is 15, and large saves get more. */
  timeout?: number;
}

export interface Answer {
  readonly headers: Headers;
  readonly bytes: Uint8Array;
}

/** However long a server asks for, it is tried again after this. */
const LONGEST_PAUSE = 60;

const slow = new WeakSet<SaveError>();

function needingTime(error: SaveError): SaveError {
  slow.add(error);
  return error;
}

/** Sends single requests to one address, and turns every failure into a `SaveError`. */
export class Connection {
  /** As of the last answer to a player whom the server knew. */
  account: Account | undefined;
  readonly #server: string;
  readonly #url: string;
  readonly #options: HttpStorageOptions;
  readonly #timeout: number;
  /** By method, the refusal of a server that has asked for a pause. */
  readonly #pauses = new Map<string, { until: number; message: string }>();
  #mostBytes = Infinity;

  constructor(url: string | URL, options: HttpStorageOptions) {
    const base = (globalThis.location as Location | undefined)?.href;
    const address = url && URL.canParse(url, base) ? new URL(url, base) : undefined;
    if (!address || (!options.fetch && !/^https?:$/.test(address.protocol)))
      throw new TypeError('httpStorage needs the address of a server, such as "https://example.com/saves".');
    address.hash = '';
    this.#server = address.host + address.pathname;
    this.#url = address.search ? `${address.href}&` : `${address.href.replace(/\?$/, '')}?`;
    this.#options = options;
    this.#timeout = checkSeconds('timeout', options.timeout ?? 15);
  }

  /** Whether a try straight afterwards would be of no use. */
  static needsTime(error: SaveError): boolean {
    return slow.has(error);
  }

  async send(
    method: string,
    query: string,
    own: Record<string, string> = {},
    body?: Uint8Array,
  ): Promise<Answer> {
    const pause = this.#pauses.get(method);
    if (pause && now() < pause.until) throw needingTime(new SaveError('unavailable', pause.message));
    if (body && body.length > this.#mostBytes) throw tooLarge(this.#mostBytes);
    const stop = new AbortController();
    // A page cannot see how far its upload has come.
    const seconds = this.#timeout + (body?.length ?? 0) / LEAST_RATE;
    try {
      const response = await timeLimited(this.#fetch(method, query, own, body, stop.signal), seconds, () => {
        stop.abort();
        throw needingTime(
          new SaveError('unavailable', `The server gave no answer in ${Math.ceil(seconds)} seconds.`),
        );
      });
      if (!isAnswerTo(method, response)) {
        stop.abort();
        throw this.#failure(method, response, strangersAnswer(response));
      }
      this.#mostBytes = Number(response.headers.get(HEADERS.mostBytes)) || Infinity;
      const player = response.headers.get(HEADERS.player);
      if (player) this.account = { server: this.#server, player };
      const bytes = await readBody(response.body, this.#timeout);
      if (!response.ok) throw this.#failure(method, response, JSON.parse(new TextDecoder().decode(bytes)));
      return { headers: response.headers, bytes };
    } catch (cause) {
      if (cause instanceof SaveError) throw cause;
      const error = new SaveError('unavailable', `The server is out of reach. ${describeError(cause)}`, {
        cause,
      });
      throw cause instanceof TooSlow ? needingTime(error) : error;
    }
  }

  async #fetch(
    method: string,
    query: string,
    own: Record<string, string>,
    body: Uint8Array | undefined,
    signal: AbortSignal,
  ): Promise<Response> {
    const { headers: given, fetch = globalThis.fetch, credentials } = this.#options;
    const headers = new Headers(typeof given === 'function' ? await given() : given);
    for (const [name, value] of Object.entries(own)) headers.set(name, value);
    if (body) headers.set('content-type', 'application/octet-stream');
    return fetch(this.#url + query, { method, headers, body: body as BodyInit, signal, credentials });
  }

  #failure(method: string, { status, headers }: Response, sent: unknown): SaveError {
    const error = sentError(sent, { status });
    const wait = Math.min(Number(headers.get('retry-after')), LONGEST_PAUSE);
    if (wait > 0) this.#pauses.set(method, { until: now() + wait, message: error.message });
    if (wait > 0 || status === 408 || status === 429) return needingTime(error);
    return status >= 400 && status < 500 ? markLasting(error) : error;
  }
}

/** A gateway's 303 turns a write into a read, whose answer must not confirm it. */
function isAnswerTo(method: string, { headers, status }: Response): boolean {
  return headers.get(HEADERS.version) === VERSION && (method === 'GET' || (status !== 200 && status !== 404));
}

/** For the answer of a proxy, a network's sign-in page or another program. */
function strangersAnswer({ status }: Response): { code: string; message: string } {
  if (status === 413)
    return { code: 'too-large', message: 'The save is too large for a proxy in front of the server.' };
  const message = `The answer, of status ${status}, is not from a save server of this version. Check the address and the network.`;
  return { code: 'unavailable', message };
}
