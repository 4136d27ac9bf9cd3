import { prototypeOf } from '../../base/built-ins.ts';
import { isNode } from '../../base/protocol.ts';
import { typeOfArray } from '../snapshot/typed-arrays.ts';
import type { Catalogue } from './catalogue.ts';
import { contentOf } from './content.ts';
import { extraKeysOf } from './extra-fields.ts';
import { kitItems } from './kit.ts';
import { findClassMethod, nameOfMethod } from './method-values.ts';
import type { Plan } from './plan.ts';
import { SavedAsset, SavedCoded, SavedMethod, SavedObject } from './stand-ins.ts';

/** Whether a save can hold a value and all that it leads to, dictionaries aside. `known` gains the objects of one that it can. */
export function isSaveable(value: unknown, catalogue: Catalogue, known: Set<unknown>): boolean {
  const found = new Set([value]);
  try {
    for (const each of found) {
      if (typeof each === 'symbol' && Symbol.keyFor(each) === undefined) return false;
      const inner = Object(each) !== each || known.has(each) ? [] : savedIn(each as object, catalogue);
      if (!inner) return false;
      for (const item of inner) found.add(item);
    }
  } catch {
    // A getter or a codec has thrown, as it would in the save.
    return false;
  }
  for (const each of found) known.add(each);
  return true;
}

/** The values that a save would go on to, or false if it would refuse the object. */
function savedIn(object: object, catalogue: Catalogue): unknown[] | false {
  const { project, codecs, constants } = catalogue;
  if (project.asContent(object) || kitItems.byValue?.has(object) || constants.has(object)) return [];
  if (typeof object === 'function')
    return !!(project.classOf(object) ?? findClassMethod(project, object, false)) && [];
  if (isNode(object)) return (!!project.classOf(object.constructor) || !isLoose(object)) && [];
  const standIn = codecs.standInOf?.(object);
  if (standIn) return [standIn];
  const prototype = prototypeOf(object);
  if (prototype === Object.prototype || prototype === null)
    return Object.getOwnPropertySymbols({ ...object }).length === 0 && Object.values(object);
  if (prototype === Array.prototype)
    return Object.keys(object).every((key) => Number(key) >= 0) && Object.values(object);
  if ([Map, Set, Date].some((type) => prototype === type.prototype))
    return Object.keys(object).length === 0 && contentOf(object);
  const plan = catalogue.planOf(object.constructor);
  if (plan) return fieldsIn(object, plan);
  const codec = codecs.forPrototype(prototype);
  if (codec) return [codec.save(object)];
  const isStandIn = [SavedAsset, SavedCoded, SavedMethod, SavedObject].some((type) => object instanceof type);
  return (isStandIn || !!catalogue.math.of(object) || typeOfArray(object) >= 0) && [];
}

/** A load would have to make such a node. */
function isLoose(node: object): boolean {
  const live = node as { isFreed(): boolean; getParent(): unknown; isInsideTree(): boolean };
  return !live.isFreed() && !live.isInsideTree() && !live.getParent();
}

function fieldsIn(instance: object, plan: Plan): unknown[] {
  if ('saveToDict' in instance || plan.catalogue.project.sceneGraph?.isObject(instance)) return [];
  return [...plan.keys, ...(extraKeysOf(instance, plan) ?? [])]
    .map((key) => plan.peek(instance, key))
    .filter((value) => typeof value !== 'function' || !nameOfMethod(instance, value, plan.methods));
}
