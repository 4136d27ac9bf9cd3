import type { Records } from '../records.ts';
import type { Assembly } from './assembly.ts';

export type Work<T> = Generator<undefined, T, void>;

export interface Pending {
  readonly assembly: Assembly;
  readonly splice: (assembly: Assembly) => Work<Records>;
  readonly steps: Work<void>;
}

const pending = new WeakMap<Records, Pending>();

/** Records that are spliced when they are first read, unless their `steps` have been run by then. */
export function pendingRecords(assembly: Assembly, splice: Pending['splice'], like: Records): Records {
  const records = {} as Records;
  const define = (key: string, how: PropertyDescriptor): unknown =>
    Object.defineProperty(records, key, { ...how, enumerable: true, configurable: true });
  const steps = (function* (): Work<void> {
    for (const [key, value] of Object.entries(yield* splice(assembly))) define(key, { value });
    pending.delete(records);
  })();
  const read = (key: string): unknown => {
    while (!steps.next().done);
    return Object.getOwnPropertyDescriptor(records, key)!.value;
  };
  for (const key of Object.keys(like)) define(key, { get: () => read(key) });
  define('rowCount', { value: assembly.parts[0]!.rowCount });
  pending.set(records, { assembly, splice, steps });
  return records;
}

/** Undefined once they are spliced. */
export function pendingOf(records: Records): Pending | undefined {
  return pending.get(records);
}
