import stringify from 'fast-json-stable-stringify';
import type { Context } from '../../playthrough/context.ts';
import { keyStep } from '../../snapshot/places.ts';
import { peek } from '../../values/content.ts';
import { GLOBALS } from './examples.ts';
import type { Release } from './release.ts';
import { kindOf, partsOf, type Sample, sampleOf, textOfSample } from './samples.ts';

/** A default that a patch has changed. An old save keeps the value that it has. */
export interface ChangedDefault {
  readonly name: string;
  readonly from: string;
  readonly to: string;
}

export function changedDefaults(
  release: Release,
  { tree: { project }, ledger, initialGlobals }: Context,
): ChangedDefault[] {
  const changes = Object.entries(release.globals).flatMap(([key, field]) =>
    Object.hasOwn(initialGlobals, key)
      ? changesIn(GLOBALS + keyStep(key), field.default, sampleOf(project, initialGlobals[key]))
      : [],
  );
  for (const [type, { fields }] of Object.entries(release.classes)) {
    const plan = ledger.tables.catalogue.planNamed(project.presentName('class', type));
    let other: object | undefined;
    for (const [old, field] of Object.entries(fields)) {
      const key = plan?.choice.renamed.get(old) ?? old;
      if (!plan?.slotOf.has(key)) continue;
      const name = plan.info.name + keyStep(key);
      const now = sampleOf(project, plan.spareValues[plan.slotOf.get(key)!]);
      const found = changesIn(name, field.default, now);
      // One that differs from instance to instance, such as a roll, has not changed.
      const again =
        found.length > 0 && !plan.info.takesArguments
          ? sampleOf(project, peek((other ??= new plan.info.type()), key))
          : now;
      const restless = changesIn(name, now, again).map((change) => change.name);
      changes.push(...found.filter((change) => !restless.includes(change.name)));
    }
  }
  return changes;
}

/** An old save gains the new keys of a plain object, and an instance's fields are listed with its class. */
function changesIn(name: string, from: Sample, to: Sample): ChangedDefault[] {
  const kind = kindOf(from);
  if (
    stringify(from) === stringify(to) ||
    (kind === kindOf(to) && kind.startsWith('class ') && partsOf(from).length === 0)
  )
    return [];
  if (kind !== 'object' || kindOf(to) !== kind)
    return [{ name, from: textOfSample(from), to: textOfSample(to) }];
  const now = new Map(partsOf(to));
  return partsOf(from).flatMap(([key, part]) =>
    now.has(key) ? changesIn(name + keyStep(key), part, now.get(key)!) : [],
  );
}
