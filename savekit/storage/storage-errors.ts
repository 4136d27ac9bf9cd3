import { describeError } from '../../base/failures.ts';
import { SaveError } from '../errors.ts';

/** Whether a `SaveError` or a system error has one of these codes. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as { code?: string } | undefined)?.code ?? '');
}

/** Whether a save's bytes are at fault. Damage to the first ones makes it look like another format. */
export function isDamage(error: unknown): boolean {
  return hasCode(error, 'corrupt', 'unknown-format');
}

/** Turns whatever a storage threw into a `SaveError`. */
export function storageError(cause: unknown, isFull = false): SaveError {
  if (cause instanceof SaveError) return cause;
  const [code, message] = isFull
    ? (['storage-full', 'The storage is full. Free some space'] as const)
    : (['unavailable', 'The storage failed. Check the access to it'] as const);
  return new SaveError(code, `${message} and try again. ${describeError(cause)}`, { cause });
}

/** For a failure that changes no outcome, such as one in tidying up. */
export function ignore(): undefined {}
