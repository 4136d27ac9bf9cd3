import { crc32 } from '#platform';
import { utf8 } from '../../formats/byte-views.ts';
import type { SaveStorage } from '../../storage/storage.ts';
import { checkSeconds } from '../../storage/time.ts';
import { HEADERS, VERSION } from '../../sync/http/protocol.ts';
import { type ServerLimits, serverLimitsFrom } from './limits.ts';
import { JSON_TYPE, perform, type Reply } from './operations.ts';
import { originGuard, type Origins } from './origins.ts';
import { PlayerStore } from './player-store.ts';
import { Refusal, refusalFor } from './refusal.ts';

type PlayerId = string | undefined | null;

export interface ServeOptions {
  /** Gives the id of the player who sends the request, or undefined to refuse it. It must not read the body. */
  authorize(request: Request): PlayerId | Promise<PlayerId>;
  /** The origins of the pages that may call, beside the server's own. */
  origins?: Origins;
  limits?: Partial<ServerLimits>;
  /** Hears of failures of the storage and of `authorize`. By default they go to the console. */
  onError?(error: unknown, request: Request): void;
}

const METHODS = ['GET', 'PUT', 'DELETE', 'OPTIONS'];
/** A player who is forgotten starts with full rates, and has their saves counted again. */
const MOST_PLAYERS = 50_000;

const ALWAYS = {
  [HEADERS.version]: VERSION,
  'cache-control': 'no-store',
  // A save is a player's own bytes, and must never run as a page of this origin.
  'x-content-type-options': 'nosniff',
};

/** Serves each player their own part of a storage, for `httpStorage`. The handler never rejects. */
export function serveStorage(
  storage: SaveStorage,
  options: ServeOptions,
): (request: Request) => Promise<Response> {
  if (typeof storage?.write !== 'function') throw new TypeError('serveStorage needs a storage.');
  if (typeof options?.authorize !== 'function')
    throw new TypeError("serveStorage needs authorize: a function from a request to the player's id.");
  const limits = serverLimitsFrom(options.limits);
  checkSeconds('limits.bodySeconds', limits.bodySeconds);
  const admit = originGuard(options.origins ?? []);
  const always = { ...ALWAYS, [HEADERS.mostBytes]: String(limits.saveBytes) };
  let recent = new Map<string, PlayerStore>();
  let earlier = new Map<string, PlayerStore>();

  function storeOf(player: string): PlayerStore {
    const known = recent.get(player);
    if (known) return known;
    const store = earlier.get(player) ?? new PlayerStore(storage, player, limits);
    if (recent.size >= MOST_PLAYERS / 2) [earlier, recent] = [recent, new Map()];
    recent.set(player, store);
    return store;
  }

  async function playerOf(request: Request): Promise<string> {
    const player: unknown = await options.authorize(request);
    if (!player)
      throw new Refusal(401, 'unavailable', 'The server does not know this player. Sign in again.');
    // Made into text, every object would be the same player.
    if (typeof player === 'string' && !/\p{Cs}/u.test(player)) return player;
    throw new TypeError("authorize must give the player's id as a string, or undefined to refuse.");
  }

  function report(error: unknown, request: Request): void {
    try {
      if (options.onError) return options.onError(error, request);
    } catch {}
    console.error('serveStorage failed.', error);
  }

  return async (request) => {
    let access: Record<string, string> = {};
    let reply: Reply;
    try {
      access = admit(request);
      if (!METHODS.includes(request.method))
        throw new Refusal(405, 'unavailable', 'The server takes GET, PUT and DELETE.', {
          allow: METHODS.join(', '),
        });
      if (request.method === 'OPTIONS') reply = { status: 204 };
      else {
        const player = await playerOf(request);
        access[HEADERS.player] = String(crc32(utf8(player)));
        reply = await perform(request, storeOf(player), limits);
      }
    } catch (error) {
      const refusal = refusalFor(error);
      const { status, code, message, headers } = refusal;
      if (refusal !== error && status >= 500) report(error, request);
      reply = { status, headers: { ...headers, ...JSON_TYPE }, body: JSON.stringify({ code, message }) };
    }
    const { status, headers, body = null } = reply;
    return new Response(body as BodyInit | null, { status, headers: { ...always, ...access, ...headers } });
  };
}
