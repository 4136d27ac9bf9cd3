import { fieldsDeclaredBy } from '../../base/class-source.ts';
import { derived } from '../snapshot/derived.ts';
import { NOTHING } from '../snapshot/records.ts';
import { mayBeExtra } from './extra-fields.ts';
import type { SaveDict } from './hooks.ts';
import type { Plan } from './plan.ts';

/** Among the extra fields of a record: the list of the fields that a new instance has, and that play has deleted. */
export const DELETED_FIELDS = '(deleted)';

/** The saved data fields of a new instance. Without a spare one, only the source tells most of them. */
const dataFieldsOf = derived((plan: Plan): string[] => [
  ...plan.keys.slice(plan.engineCount, plan.accessorStart),
  ...(plan.info.isHollow ? fieldsDeclaredBy(plan.info.type).filter((key) => mayBeExtra(plan, key)) : []),
]);

/** Adds that list to `extras`. A dictionary has no word on the fields that are `NOTHING` among its `values`. */
export function withDeletedFields(
  extras: SaveDict | undefined,
  target: object,
  plan: Plan,
  values?: readonly unknown[],
): SaveDict | undefined {
  let deleted: string[] | undefined;
  for (const key of dataFieldsOf(plan))
    if (!(key in target) && values?.[plan.slotOf.get(key)!] !== NOTHING) (deleted ??= []).push(key);
  return deleted ? { ...extras, [DELETED_FIELDS]: deleted } : extras;
}

/** Call it when the fields are set. One that a migration has given a value stays. */
export function deleteFields(target: object, plan: Plan, deleted: unknown, extras: SaveDict = {}): void {
  for (const saved of Array.isArray(deleted) ? deleted : []) {
    const key = plan.choice.renamed.get(saved) ?? saved;
    const value: unknown = plan.slotOf.has(key) ? (target as SaveDict)[key] : extras[key];
    if (dataFieldsOf(plan).includes(key) && value === undefined) Reflect.deleteProperty(target, key);
  }
}
