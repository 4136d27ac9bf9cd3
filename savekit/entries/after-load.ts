import type { Failures } from '../../base/failures.ts';
import type { SaveHooks } from '../../base/hooks.ts';
import { hookFailed, quote } from '../errors.ts';
import type { EntryLoad } from './entry-load.ts';
import { searchable, valueOf } from './entry-writer.ts';
import type { Declared } from './entry.ts';
import { searchOf } from './survey.ts';
import type { EntryTable } from './table.ts';

/**
 * Calls the `afterLoad` methods that the loader of `load` does not: those of the objects that only a restart has
 * filled, and of a tracked object whose class is not registered.
 */
export function runOtherAfterLoads(
  table: EntryTable,
  entries: Iterable<Declared>,
  load: EntryLoad | undefined,
  restarts: ReadonlyMap<Declared, EntryLoad>,
  failures: Failures,
): void {
  let done: Set<unknown> | undefined;
  const isFirst = (object: object): boolean =>
    (done ??= new Set(load?.loader.reader.objects)).size < done.add(object).size;
  for (const entry of entries) {
    let held: ReadonlySet<object> | undefined;
    // The save has replaced most of what the restart of its entry gave.
    const isHeld = (object: object): boolean =>
      !load?.targets.includes(entry) ||
      (held ??= searchOf(table, [searchable(entry, valueOf(entry))]).objects).has(object);
    restarts.get(entry)?.loader.runAfterLoad(failures, (object) => isHeld(object) && isFirst(object));
    const [top] = entry.places;
    const hooks = top?.object as SaveHooks;
    try {
      if (!entry.binding && top!.isKeyed && typeof hooks.afterLoad === 'function') hooks.afterLoad();
    } catch (error) {
      failures.errors.push(hookFailed(`in afterLoad of the entry ${quote(entry.name)}`, error));
    }
  }
}
