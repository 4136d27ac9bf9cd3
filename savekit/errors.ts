import { describeError, type Failures } from '../base/failures.ts';

export const ERROR_CODES = [
  'not-found',
  'corrupt',
  'unknown-format',
  'too-new',
  'too-large',
  'unsaveable',
  'missing-content',
  'invalid-name',
  'conflict',
  'storage-full',
  'unavailable',
  'wrong-password',
  'hook-failed',
] as const;

export type SaveErrorCode = (typeof ERROR_CODES)[number];

/** What a save names and this build lacks. */
export interface MissingContent {
  readonly classes: readonly string[];
  readonly scenes: readonly string[];
  readonly assets: readonly string[];
}

/** One thing that a save cannot hold. */
export interface SaveProblem {
  readonly path: string;
  readonly problem: string;
  readonly remedy: string;
}

interface SaveErrorDetails {
  /** With `unsaveable`, for the values of a game. */
  problems?: readonly SaveProblem[];
  cause?: unknown;
  /** With `missing-content`. */
  missing?: MissingContent;
  /** With `corrupt` or `unknown-format`, from a slot: whether `loadGame(name, { backup: true })` has a save to load. */
  hasBackup?: boolean;
}

/** Every failure of saving or loading. Branch on `code`; the message is for people. */
export class SaveError extends Error {
  override readonly name = 'SaveError';
  readonly code: SaveErrorCode;
  declare readonly missing?: MissingContent;
  declare readonly problems?: readonly SaveProblem[];
  declare readonly hasBackup?: boolean;

  constructor(code: SaveErrorCode, message: string, { cause, ...details }: SaveErrorDetails = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    Object.assign(this, details);
  }
}

/** Says which slot or file an error is about. */
export function within(place: string, error: unknown): unknown {
  if (error instanceof SaveError) error.message = `${place}: ${error.message}`;
  return error;
}

/** One UTF-16 code unit, as JSON escapes it. */
export function escapeUnit(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Quotes text from a save or a player, so that it is short and holds no control codes. */
export function quote(text: string): string {
  const quoted = JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}…` : text);
  return quoted.replace(/[\x7f-\x9f]/g, escapeUnit);
}

export function hookFailed(when: string, cause: unknown): SaveError {
  return new SaveError('hook-failed', `The game's code threw ${when}: ${describeError(cause)}`, { cause });
}

/** The first thing that went wrong, if anything did. */
export function firstFailure({ errors, firstPlace }: Failures, when: string): SaveError | null {
  if (errors.length === 0) return null;
  const [first] = errors;
  return first instanceof SaveError && (first.code === 'hook-failed' || first.code === 'too-large')
    ? first
    : hookFailed(firstPlace ?? when, first);
}

/** For a signal that tells of work which is done, so that a handler which throws cannot make that fail. */
export function emitSafely<Args extends unknown[], Result>(
  signal: { emit(...args: Args): Result },
  ...args: Args
): Result | undefined {
  try {
    return signal.emit(...args);
  } catch (error) {
    console.error("A handler of one of savekit's signals threw.", error);
    return undefined;
  }
}

export function damagedBy(damage: SaveError): SaveError {
  const message = `Saving is refused until a load or newGame succeeds, as the last load was cut short. ${damage.message}`;
  return new SaveError('hook-failed', message, { cause: damage });
}
