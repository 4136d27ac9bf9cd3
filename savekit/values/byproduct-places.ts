import { fieldsBuiltBy, isTelling } from '../../base/class-source.ts';
import { isObject } from '../../base/protocol.ts';
import { homeOf, instancesIn } from './components.ts';
import { isSavedField, type Plan } from './plan.ts';
import { isMortal } from './teardown.ts';
import type { ValueWriter } from './value-writer.ts';

/**
 * After the path of an unsaved field. No fingerprint is 0, so the object there is no component: it takes the record
 * only if the holder's constructor makes it during the load.
 */
export const IF_MADE = '@0';

/** The objects that a holder's fields and getters lead to, each with its path. */
export function placesIn(
  holder: object,
  plan: Plan,
  searched: WeakSet<object>,
  isWanted: (value: object) => boolean,
): { key: string; field: string; value: object }[] {
  const found = instancesIn(holder, searched, isWanted, plan.catalogue.project, plan);
  for (const key of plan.keys.slice(plan.accessorStart)) {
    const value = plan.peek(holder, key);
    if (isObject(value) && isWanted(value)) found.push({ key, field: key, value });
  }
  return found;
}

/**
 * Tells `write` of each saved object with a teardown that an instance without a spare keeps in an unsaved field. A load
 * would otherwise make one for the record, beside the one that the instance's constructor makes.
 */
export function writeByproductPlaces(
  values: ValueWriter,
  write: (object: object, holder: object, key: string) => void,
): void {
  const { catalogue } = values;
  const searched = new WeakSet<object>();
  const instances = values.objects.filter((each) => catalogue.project.classOf(each.constructor));
  const saved = new Set(instances.filter((each) => isMortal(each, catalogue) && !homeOf(each)));
  const unheld = new Set(saved);
  const holders = instances.flatMap((holder) => {
    const plan = catalogue.planOf(holder.constructor)!;
    return plan.info.isHollow && !('saveToDict' in holder) ? { holder, plan } : [];
  });
  for (const { holder, plan } of holders) {
    for (const { key, field, value } of placesIn(holder, plan, searched, (each) => saved.has(each))) {
      unheld.delete(value);
      if (!isSavedField(plan, field)) write(value, holder, key + IF_MADE);
    }
  }
  // A load finds a scene object among its holder's children.
  const { sceneGraph } = catalogue.project;
  const names = new Set(
    [...unheld].flatMap((each) => (sceneGraph?.isObject(each) ? [] : each.constructor.name)),
  );
  for (const { holder, plan } of names.size > 0 ? holders : [])
    for (const [key, name] of fieldsBuiltBy(plan.info.type))
      if (key[0] === '#' && names.has(name) && isTelling(name) && !plan.slotOf.has(key.slice(1)))
        values.refuseObject(values.numberOf(holder), problemOfHidden(name, key));
}

export function problemOfHidden(className: string, place: string): string {
  return `keeps a ${className} in ${place}, where a load cannot tell it from the saved one. Keep it in the field _${place.replace('#', '')}.`;
}
