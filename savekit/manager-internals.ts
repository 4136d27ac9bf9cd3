import type { FormatSet } from './formats/format-set.ts';
import type { Context } from './playthrough/context.ts';
import type { HeaderOptions } from './snapshot/make-header.ts';
import type { Start } from './playthrough/start.ts';
import type { SlotSession } from './slots/slot-session.ts';
import type { Snapshot } from './snapshot/snapshot.ts';

/** What the functions that take a manager need of it. */
export interface Internals {
  readonly context: Context;
  readonly session: SlotSession;
  readonly start: Start;
  formats(): FormatSet;
  capture(options: HeaderOptions): Snapshot;
}

export const internals: WeakMap<object, Internals> = new WeakMap();

export function internalsOf(saves: object): Internals {
  const found = internals.get(saves);
  if (!found) throw new TypeError('The first argument must be a SaveManager.');
  return found;
}
