import { ERROR_CODES, SaveError } from '../errors.ts';

/** Makes an error of what another program has sent as `{ code, message }`. Its text goes to consoles, and stays text. */
export function sentError(sent: unknown, cause?: unknown): SaveError {
  const { code, message } = Object(sent) as Record<string, unknown>;
  const text = typeof message === 'string' ? message : 'The other side failed, and did not say why.';
  const known = ERROR_CODES.find((each) => each === code) ?? 'unavailable';
  return new SaveError(known, text.slice(0, 1000).replace(/\p{Cc}/gu, ' '), { cause });
}
