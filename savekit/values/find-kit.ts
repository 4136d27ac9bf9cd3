import { dataAt, isGetter, isMap, isPlainObject, isSet } from '../../base/built-ins.ts';
import { stepOf } from '../../base/memento.ts';
import { methodAt } from '../../base/methods.ts';
import { isObject } from '../../base/protocol.ts';
import { codeAndTablesIn, isTable, MAX_VALUES } from '../../base/tables.ts';
import { spellingOf, isFromStartUp } from './closure-source.ts';
import { contentOf } from './content.ts';
import type { SaveDict } from './hooks.ts';
import { findClassMethod } from './method-values.ts';
import { ensureKit, Kit, kitOf, KitItem, kitItems } from './kit.ts';
import type { Plan } from './plan.ts';

function entriesOf(table: object): [key: unknown, entry: unknown][] {
  if (isMap(table)) return [...table];
  if (Array.isArray(table) || isSet(table)) return Array.from(table, (entry) => [undefined, entry]);
  return Object.keys(table).map((key) => [key, dataAt(table, key)]);
}

/** Tells a kit item from others that might stand in its place. */
function signatureOf(value: object, path: string): string {
  if (typeof value === 'function') return `${path} ${spellingOf(value)}`;
  const show = (each: unknown): string => typeof each + (Object(each) === each ? '' : String(each));
  return `${path} ${entriesOf(value).flat().map(show).join()}`;
}

/** Adds what those fields lead to, as far as `isItem` agrees. Without a `maker`, a constructor has made it. */
function addItems(
  kit: Kit,
  holder: object,
  fields: ReadonlyMap<string, ReadonlySet<object>>,
  maker: object | undefined,
  isItem: (value: object, path: string) => boolean,
): void {
  // A field such as `current` only points at what has its place in another.
  const doubtOf = (field: string): number => {
    const value = dataAt(holder, field) as object;
    const isWithin = [...fields].some(([other, all]) => all.has(value) && dataAt(holder, other) !== value);
    return isWithin ? 2 : Number(typeof value === 'function' && value.name !== field);
  };
  const seen = new Set<KitItem>();
  for (const field of [...fields.keys()].sort((a, b) => doubtOf(a) - doubtOf(b))) {
    const places: [value: unknown, place: string, outer?: KitItem, key?: unknown][] = [
      [dataAt(holder, field), stepOf(field)],
    ];
    for (const [value, place, outer, key] of places as [object, string, KitItem?, unknown?][]) {
      if (!fields.get(field)!.has(value)) continue;
      let item = kit.byValue.get(value);
      if (!item) {
        let path = place;
        for (let n = 1; kit.byPath.has(path) && !kit.byPath.get(path)!.settle; n++) path = `${place}~${n}`;
        if (!isItem(value, path)) continue;
        kit.byPath.get(path)?.settle!(value);
        kit.byPath.set(path, (item = new KitItem(value, holder, path, maker)));
        kit.byValue.set(value, item);
      }
      if (outer) outer.inner.set(item, key);
      else kit.byField.set(field, item);
      if (!isObject(value) || seen.size === seen.add(item).size) continue;
      for (const [step, entry] of entriesOf(value))
        places.push([
          entry,
          `${place}/${typeof step === 'string' || typeof step === 'number' ? stepOf(String(step)) : '*'}`,
          item,
          step,
        ]);
    }
  }
}

function fieldsOf(
  holder: object,
  keys: Iterable<string>,
  { catalogue, choice }: Plan,
): Map<string, Set<object>> {
  const fields = new Map<string, Set<object>>();
  for (const key of keys) {
    const value = dataAt(holder, key);
    if ((typeof value === 'function' || isTable(value)) && !choice.hidden.has(key))
      fields.set(key, codeAndTablesIn(value, catalogue.project));
  }
  return fields;
}

/** The fields in which new instances of a class have kit items, and the signatures of those. */
export interface UsualKit {
  readonly fields: Set<string>;
  readonly signatures: Set<string>;
}

/** Learns them from a spare instance, or from an object that one holds. */
export function learnKit(sample: object, plan: Plan): void {
  const { choice, catalogue, info } = plan;
  const fields = fieldsOf(sample, Object.keys(sample), plan);
  const isSaved = (key: string): boolean => choice.saved.get(key) ?? (info.isHollow && key[0] !== '_');
  const saved = [...fields.keys()].filter(isSaved).map((key) => dataAt(sample, key) as object);
  const isClosure = (each: object): boolean =>
    typeof each === 'function'
      ? !findClassMethod(catalogue.project, each, false)
      : isPlainObject(each) && Object.keys(each).some((key) => isGetter(each, key));
  const hasState = saved.some((value) => typeof value === 'function' && isClosure(value));
  for (const [key, found] of fields) {
    const isPointedInto = !isSaved(key) && saved.some((value) => isObject(value) && found.has(value));
    // A lone function that is not saved matters only to a field that picks among such.
    const isLone = !isSaved(key) && typeof dataAt(sample, key) === 'function' && !hasState;
    if (isLone || choice.defaultMethods.has(key) || !(isPointedInto || [...found].some(isClosure)))
      fields.delete(key);
  }
  if (fields.size === 0) return;
  const usual = (plan.usualKit ??= { fields: new Set(), signatures: new Set() });
  for (const key of fields.keys()) usual.fields.add(key);
  addItems(
    new Kit(),
    sample,
    fields,
    sample,
    (value, path) => !!usual.signatures.add(signatureOf(value, path)),
  );
}

function isMethodOf(holder: object, value: object): boolean {
  return typeof value === 'function' && methodAt(Object.getPrototypeOf(holder), value.name) === value;
}

/** Lets a save find them. A method has a name of its own. */
function publish(kit: Kit, holder: object): void {
  const byValue = kitItems.byValue!;
  for (const item of kit.byValue.values()) {
    const known = byValue.get(item.value);
    if (known === item || isMethodOf(holder, item.value)) continue;
    item.isShared = !!known;
    byValue.set(item.value, item);
  }
}

/** For a new node or component: notes the kit items that its constructor has made. Other code may have had it since. */
export function noteInbornKit(holder: object, plan: Plan): void {
  const { usualKit, catalogue } = plan;
  if (!usualKit || kitOf(holder)) return;
  const isUsual = (value: object, path: string): boolean => usualKit.signatures.has(signatureOf(value, path));
  const kit = ensureKit(holder);
  addItems(kit, holder, fieldsOf(holder, usualKit.fields, plan), undefined, (value, path) =>
    // A class's constant is saved as one.
    isObject(value) ? !catalogue.constants.has(value) : isUsual(value, path),
  );
  const isKnown = (entry: unknown): boolean =>
    Object(entry) !== entry || kit.byValue.has(entry) || !!catalogue.project.pathOfAsset(entry as object);
  for (const item of kit.byPath.values()) {
    const { value, path } = item;
    item.isUsual = !isObject(value) || (isUsual(value, path) && contentOf(value).every(isKnown));
  }
  publish(kit, holder);
}

/** A quick look, which spares most nodes the search. */
export function mayLeadToFunction(value: unknown): boolean {
  if (!isTable(value)) return typeof value === 'function';
  const size = Array.isArray(value) ? value.length : isMap(value) || isSet(value) ? value.size : 0;
  return (
    size <= MAX_VALUES && contentOf(value).some((entry) => typeof entry === 'function' || isTable(entry))
  );
}

/**
 * Notes the closures that the start-up code of `maker` has given a holder, and the tables that lead to them.
 * Returns whether there are any.
 */
export function noteStartUpKit(holder: object, plan: Plan, maker: object): boolean {
  const keys = Object.keys(holder).filter((key) =>
    mayLeadToFunction(plan.hasOnlyData ? (holder as SaveDict)[key] : dataAt(holder, key)),
  );
  if (keys.length === 0) return false;
  const fields = fieldsOf(holder, keys, plan);
  const { project, constants } = plan.catalogue;
  const isNew = (each: object): boolean =>
    typeof each === 'function' &&
    !kitItems.byValue?.has(each) &&
    isFromStartUp(each, maker, holder) &&
    !isMethodOf(holder, each) &&
    !findClassMethod(project, each, false);
  for (const [key, found] of fields) {
    const isLone = plan.choice.saved.get(key) === false && typeof dataAt(holder, key) === 'function';
    const isInborn =
      isLone && spellingOf(dataAt(holder, key) as Function) === String(dataAt(plan.info.spare, key));
    if (isInborn || ![...found].some(isNew)) fields.delete(key);
  }
  if (fields.size === 0) return false;
  const kit = ensureKit(holder);
  addItems(
    kit,
    holder,
    fields,
    maker,
    (value) => !constants.has(value) && [...codeAndTablesIn(value, project)].some(isNew),
  );
  publish(kit, holder);
  return true;
}
