import { quote } from '../../errors.ts';
import { HEADERS } from '../../sync/http/protocol.ts';
import { Refusal } from './refusal.ts';

export type Origins = readonly string[] | ((origin: string) => boolean);

/** Also an app's own scheme, such as `tauri://localhost`, and the `null` of a file or a sandboxed frame. */
const ORIGIN = /^(null|[a-z][a-z\d+.-]*:\/\/[^\s/?#*A-Z]*)$/;

const EXPOSED = [...Object.values(HEADERS), 'retry-after'].join(', ');

/** Gives the function that refuses a request from a page of another origin, or gives the headers that let it through. */
export function originGuard(origins: Origins): (request: Request) => Record<string, string> {
  const isList = (given: unknown): boolean =>
    Array.isArray(given) && given.every((each) => ORIGIN.test(each));
  if (typeof origins !== 'function' && !isList(origins))
    throw new TypeError(
      'origins must be a list such as ["https://game.example"], with no path and no wildcard.',
    );
  const isListed = typeof origins === 'function' ? origins : (origin: string) => origins.includes(origin);

  return ({ headers, url, method }): Record<string, string> => {
    const origin = headers.get('origin');
    if (origin === null) return {};
    if (isListed(origin) !== true && origin !== new URL(url).origin)
      throw new Refusal(403, 'unavailable', `The server does not list ${quote(origin)} among its origins.`);
    return {
      'access-control-allow-origin': origin,
      'access-control-allow-credentials': 'true',
      'access-control-expose-headers': EXPOSED,
      ...(method === 'OPTIONS' && {
        'access-control-allow-methods': 'GET, PUT, DELETE',
        'access-control-allow-headers': headers.get('access-control-request-headers') ?? '',
        'access-control-max-age': '7200',
      }),
    };
  };
}
