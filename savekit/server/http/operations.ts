import { toBase64 } from '#platform';
import { SaveError } from '../../errors.ts';
import { idOf } from '../../slots/slot-name.ts';
import { HEAD_BYTES, type StorageKey } from '../../storage/storage.ts';
import { checkKey } from '../../sync/check-key.ts';
import { checkKeyLength, HEADERS, type Listed, tooLarge } from '../../sync/http/protocol.ts';
import { readBody, TooSlow } from '../../sync/http/read-body.ts';
import type { ServerLimits } from './limits.ts';
import type { PlayerStore } from './player-store.ts';
import { Refusal } from './refusal.ts';

export interface Reply {
  readonly status: number;
  readonly headers?: Record<string, string>;
  readonly body?: Uint8Array | string;
}

export const JSON_TYPE = { 'content-type': 'application/json' };

function keyIn(json: string | null | undefined, fewest?: number): StorageKey {
  try {
    return checkKey(JSON.parse(checkKeyLength(json ?? '')), fewest);
  } catch (error) {
    const message =
      error instanceof SaveError ? error.message : 'A key is a JSON list, such as ?key=["saves","Slot 1"].';
    throw new Refusal(400, 'invalid-name', message);
  }
}

function headerIn({ headers }: Request, name: string): string | undefined {
  const value = headers.get(name);
  try {
    return value === null ? undefined : decodeURIComponent(value);
  } catch {
    throw new Refusal(400, 'unavailable', `The header ${name} must be percent-encoded text.`);
  }
}

function lengthIn(query: URLSearchParams): number {
  const length = query.get('length');
  if (length === null) return Infinity;
  if (/^\d{1,16}$/.test(length)) return Number(length);
  throw new Refusal(400, 'unavailable', 'length must be a whole number.');
}

/** Refuses at the first byte too many, and before any if the request says how many there are. */
async function bodyOf(request: Request, { traffic }: PlayerStore, limits: ServerLimits): Promise<Uint8Array> {
  if (request.bodyUsed)
    throw new TypeError('Other code has read the body. Put serveStorage before any parser of bodies.');
  const declared = Number(request.headers.get('content-length') ?? NaN);
  let charged = 0;
  const admit = (total: number): void => {
    if (total > limits.saveBytes) throw new Refusal(413, 'too-large', tooLarge(limits.saveBytes).message);
    if (total > charged) traffic.take(total - charged);
    charged = Math.max(charged, total);
  };
  admit(declared || 0);
  try {
    const bytes = await readBody(request.body, limits.bodySeconds, admit);
    // Some runtimes end the stream of a dropped connection as if it were whole.
    if (bytes.length < declared) throw new Error('The body was cut short.');
    return bytes;
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const message = error instanceof TooSlow ? error.message : 'The body was cut short.';
    throw new Refusal(408, 'unavailable', message);
  }
}

/** Does what a player's request asks. It never looks into a save. */
export async function perform(request: Request, store: PlayerStore, limits: ServerLimits): Promise<Reply> {
  const { method } = request;
  const query = new URL(request.url).searchParams;
  store.requests.take(1);

  if (method === 'GET' && query.has('prefix')) {
    const saves = await store.list(keyIn(query.get('prefix'), 1), Math.min(lengthIn(query), HEAD_BYTES));
    const listed = saves.map(({ key, size, revision, bytes }): Listed => ({
      key,
      size,
      revision,
      start: toBase64(bytes),
    }));
    return { status: 200, headers: JSON_TYPE, body: JSON.stringify(listed) };
  }
  const key = keyIn(query.get('key'));
  if (method === 'GET') {
    const save = await store.read(key, lengthIn(query));
    if (!save) throw new Refusal(404, 'not-found', 'There is no such save.');
    const headers = {
      'content-type': 'application/octet-stream',
      [HEADERS.revision]: encodeURIComponent(save.revision),
      [HEADERS.size]: String(save.size),
    };
    return { status: 200, headers, body: save.bytes };
  }
  const replaces = headerIn(request, HEADERS.replaces);
  if (method === 'DELETE') {
    await store.delete(key, replaces);
    return { status: 204 };
  }
  const keptAs = headerIn(request, HEADERS.keepAs);
  const keepAs = keptAs === undefined ? undefined : keyIn(keptAs);
  if (keepAs && idOf(keepAs) === idOf(key))
    throw new Refusal(400, 'invalid-name', 'A save cannot be kept under its own key.');
  store.writes.take(1);
  const revision = await store.write(key, await bodyOf(request, store, limits), replaces, keepAs);
  return { status: 204, headers: { [HEADERS.revision]: encodeURIComponent(revision) } };
}
