import { setOwn } from '../../base/built-ins.ts';
import type { Failures } from '../../base/failures.ts';
import { isPlainObject } from '../snapshot/plain-object.ts';
import { CODED } from '../snapshot/records.ts';
import type { SaveDict } from '../values/hooks.ts';
import { EntryLoad } from './entry-load.ts';
import type { Declared } from './entry.ts';
import { loadValues, resolveValues } from './load-values.ts';
import { addedKeys, parseOutline, shapeAt } from './outline.ts';
import type { EntryTable } from './table.ts';

/**
 * Puts a tracked entry back as it started, or makes the value that a bound one started with. `made` has the objects
 * that other entries have got in place of those that they started with.
 */
export function restart(
  table: EntryTable,
  entry: Declared,
  failures: Failures,
  made: Map<object, unknown> = new Map(),
): EntryLoad {
  const { records, objects, links } = entry.copy;
  const resolved = resolveValues(records, table.host.catalogue);
  const load = new EntryLoad(table, resolved, [entry]);
  load.match(true);
  objects.map(table.heirOf).forEach((original, object) => {
    if (!original || table.dropped.has(original) || resolved.index.shapeOf(object) === CODED) return;
    const known = table.homes.has(original) ? original : made.get(original);
    if (known || !entry.binding) load.seed(object, known ?? original, !entry.binding);
  });
  loadValues(resolved, load, links.map(table.heirOf), failures);
  load.passPlaces();
  if (entry.binding)
    objects.forEach((original, i) => original && made.set(original, load.loader.reader.objects[i]));
  return load;
}

/** Gives the plain objects in a bound entry's value the keys that a patch has added since the save with this outline. */
export function addKeys(value: unknown, start: unknown, outlineText: string): void {
  const outline = parseOutline(outlineText);
  const seen = new Set();
  const steps = [[value, start, outline.at(-1)] as const];
  for (const [target, source, shape] of steps) {
    if (!isPlainObject(target) || !isPlainObject(source) || !shape || seen.size === seen.add(target).size)
      continue;
    const [to, from] = [target as SaveDict, source as SaveDict];
    for (const key of Object.keys(from)) steps.push([to[key], from[key], shapeAt(outline, shape, key)]);
    for (const key of addedKeys(Object.keys(from), shape))
      if (!Object.hasOwn(to, key)) setOwn(to, key, from[key]);
  }
}
