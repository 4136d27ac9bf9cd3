import { accessorsOf } from '../../base/class-info.ts';
import { hasPrivateFields } from '../../base/class-source.ts';
import { isData, isNode, isObject, isPublic } from '../../base/protocol.ts';
import { isPlainObject } from '../snapshot/plain-object.ts';
import type { Catalogue } from '../values/catalogue.ts';
import { peek } from '../values/content.ts';
import { extraKeysOf } from '../values/extra-fields.ts';
import { noteBootCallbacks } from '../values/play-closures.ts';
import { SavedObject } from '../values/stand-ins.ts';

/** Where an entry held an object at its start. The object is known by this from then on, wherever play moves it. */
export class Place {
  /** Undefined where a save no longer has it. In records it is a number. */
  object: unknown;
  readonly parent: Place | null;
  readonly key: string;
  /** By key, the places of the objects that it held. One that it only shared has another parent. */
  held: Map<string, Place> | null = null;
  /** The keys that it had, unless it is a collection. */
  keys: readonly string[] | null = null;
  /** Those of its keys that held no state, such as methods, each with its value. */
  fixtures: Map<string, unknown> | null = null;
  /** Whether it is saved as those keys, and not as an instance of a class. */
  isKeyed = false;
  /** Whether the object was part of the game before this entry, which then only refers to it. */
  isForeign = false;

  constructor(object: unknown, parent: Place | null, key: string) {
    this.object = object;
    this.parent = parent;
    this.key = key;
    if (parent) (parent.held ??= new Map()).set(key, this);
  }

  /** The keys that lead to it, each after a slash. */
  get path(): string {
    let path = '';
    for (let { parent, key } = this as Place; parent; { parent, key } = parent)
      path = `/${key.replace(/[%/]/g, encodeURIComponent)}${path}`;
    return path;
  }

  /** Whether it is the place of what its parent holds under that key, and that is not only shared or referred to there. */
  isAt(parent: Place, key: string): boolean {
    return this.parent === parent && this.key === key && !this.isForeign;
  }

  /** Whether a save leaves the key out, and a load leaves it alone. */
  skips(key: string): boolean {
    const start = this.fixtures?.get(key);
    if (start === undefined || start === ALWAYS) return start === ALWAYS;
    const now = peek(this.object as object, key);
    return now === start || isPlatformObject(now);
  }
}

/** It begins the key of an object that only its parent in the scene holds. */
export const CHILD = '>';

/** In `fixtures`: the key is skipped whatever it holds. */
export const ALWAYS: unique symbol = Symbol('always');

export function keysOfPath(path: string): string[] {
  return path
    .split('/')
    .slice(1)
    .map((key) => key.replace(/%2[5F]/g, decodeURIComponent));
}

/** Such as a canvas, its context or a sound. A game's own class that extends one has no tag of its own. */
export function isPlatformObject(value: unknown): boolean {
  const prototype: object | null = isObject(value) ? Object.getPrototypeOf(value) : null;
  const tag: unknown = prototype && Object.getOwnPropertyDescriptor(prototype, Symbol.toStringTag)?.value;
  return (
    typeof tag === 'string' &&
    /^(HTML|SVG|Canvas|Offscreen|WebGL|GPU|Audio|ImageBitmap)|(Node|Worker|Socket|Window|Observer)$/.test(tag)
  );
}

/** Whether it is saved as its own keys, as a plain object is, and an entry's object of an unregistered class. */
export function isKeyed(object: object, catalogue: Catalogue, isTop: boolean): boolean {
  if (isPlainObject(object)) return true;
  const isOrdinary = Object.prototype.toString.call(object) === '[object Object]';
  return isTop && isOrdinary && !catalogue.math.of(object) && !catalogue.planOf(object.constructor);
}

/** Whether it is of an unregistered class that has a dictionary, or only `#private` state. */
export function hidesItsState({ object, keys, isKeyed: isSavedAsKeys }: Place): boolean {
  if (!isSavedAsKeys || isPlainObject(object)) return false;
  return 'saveToDict' in (object as object) || (keys!.length === 0 && hasPrivateFields(object!.constructor));
}

/** Tells `visit` of each value that a key or position leads to. */
export function eachHeld(
  holder: object,
  catalogue: Catalogue,
  visit: (value: unknown, key: unknown) => void,
  keys?: readonly string[] | null,
): void {
  const plan = keys && catalogue.planOf(holder.constructor);
  if (keys) for (const key of keys) visit(plan ? plan.peek(holder, key) : peek(holder, key), key);
  else if (Array.isArray(holder)) holder.forEach(visit);
  else if (holder instanceof Set) [...holder].forEach(visit);
  else if (holder instanceof Map) holder.forEach((value, key) => isObject(key) || visit(value, key));
  else if (holder instanceof SavedObject) eachHeld(holder.props, catalogue, visit);
  else eachHeld(holder, catalogue, visit, savedKeysOf(holder, catalogue) ?? []);
}

function savedKeysOf(object: object, catalogue: Catalogue): readonly string[] | undefined {
  if (isPlainObject(object)) return Object.keys(object);
  const plan = catalogue.planOf(object.constructor);
  return plan?.info.isHollow ? [...plan.keys, ...(extraKeysOf(object, plan) ?? [])] : plan?.keys;
}

/**
 * The places of an object and of all that it holds now, parents first. It does not go into an object that
 * `isForeign` picks. A shared default that it holds only through instances of the class has no place: a load
 * knows it by that class, and a patch may change it.
 */
export function placesIn(
  top: object,
  catalogue: Catalogue,
  never: readonly string[],
  isForeign: (place: Place) => boolean,
  entersFrozen = false,
): Place[] {
  // Every spare instance must be built before the lists that it may join are read.
  for (const name of catalogue.project.contents.class)
    catalogue.planOrNone(catalogue.project.classNamed(name)!.type);
  const walk = (skips?: Skips): Place[] => walkPlaces(top, catalogue, never, isForeign, entersFrozen, skips);
  // The defaults are read after this walk, which takes the spare instances out of the game's lists.
  const places = walk();
  const { byObject } = catalogue.constants;
  const isDefault: Skips = (value, holder) =>
    !!byObject.get(value)?.plans.some(({ info }) => isInInstanceOf(holder, info.type));
  return places.some(({ object, parent }) => isDefault(object as object, parent)) ? walk(isDefault) : places;
}

type Skips = (value: object, holder: Place | null) => boolean;

function isInInstanceOf(place: Place | null, type: Function): boolean {
  while (place && !(place.object instanceof type)) place = place.parent;
  return !!place;
}

function walkPlaces(
  top: object,
  catalogue: Catalogue,
  never: readonly string[],
  isForeign: (place: Place) => boolean,
  entersFrozen: boolean,
  skips?: Skips,
): Place[] {
  const places = [new Place(top, null, '')];
  const known = new Map<unknown, Place>([[top, places[0]!]]);
  const { sceneGraph } = catalogue.project;
  const enter = (place: Place): void => {
    const holder = place.object as object;
    place.isForeign = !!place.parent && isForeign(place);
    if (place.isForeign || (!entersFrozen && Object.isFrozen(holder))) return;
    removeSpares(holder, catalogue);
    const plan = catalogue.planOf(holder.constructor);
    if (plan) noteBootCallbacks(holder, plan);
    if (isKeyed(holder, catalogue, !place.parent)) noteKeys(place, takesNever(place) ? never : []);
    else place.keys = savedKeysOf(holder, catalogue) ?? null;
    eachHeld(holder, catalogue, (value, key) => add(value, place, String(key)), place.keys);
  };
  const add = (value: unknown, holder: Place, key: string): void => {
    if (!isObject(value) || isNode(value) || catalogue.project.pathOfAsset(value) !== undefined) return;
    const shared = known.get(value);
    if (!shared && (skips?.(value, holder) || sceneGraph?.canBePlaced(value) === false)) return;
    if (shared) (holder.held ??= new Map()).set(key, shared);
    else known.set(value, places[places.push(new Place(value, holder, key)) - 1]!);
  };
  const takesNever = ({ parent, key }: Place): boolean =>
    !parent || (!parent.parent && key === 'userData' && !!sceneGraph?.isObject(top));
  let entered = 0;
  for (const place of places) {
    // A field tells more of an object than its turn among its siblings does, so all fields come first.
    while (entered < places.length) enter(places[entered++]!);
    if (place.isForeign || !sceneGraph?.isObject(place.object as object)) continue;
    const counts = new Map<string, number>();
    const keys = [...(place.keys ?? [])];
    for (const child of sceneGraph.childrenOf(
      place.object as object,
      (each) => known.has(each) || sceneGraph.canMake(each),
    )) {
      if (known.has(child) || !sceneGraph.canBePlaced(child)) continue;
      const label = sceneGraph.labelOf(child);
      const count = counts.set(label, (counts.get(label) ?? 0) + 1).get(label)!;
      keys.push(CHILD + label + (count > 1 ? CHILD + count : ''));
      add(child, place, keys.at(-1)!);
    }
    place.keys = keys;
  }
  return places;
}

/** A constructor may put its instance in one of the game's lists, also the one that only shows the class's fields. */
function removeSpares(holder: object, { project }: Catalogue): void {
  const isSpare = (item: unknown): boolean =>
    isObject(item) && !!project.classOf(item.constructor)?.isSpare(item);
  if (holder instanceof Map || holder instanceof Set)
    holder.forEach((item: unknown, key: unknown) => isSpare(item) && holder.delete(key));
  else if (Array.isArray(holder)) for (let at; (at = holder.findIndex(isSpare)) >= 0;) holder.splice(at, 1);
}

function noteKeys(place: Place, never: readonly string[]): void {
  const holder = place.object as object;
  const isPlain = isPlainObject(holder);
  const fix = (key: string, value: unknown): unknown => (place.fixtures ??= new Map()).set(key, value);
  place.isKeyed = true;
  for (const key of never) fix(key, ALWAYS);
  place.keys = fieldsIn(holder).filter((key) => {
    const field = Object.getOwnPropertyDescriptor(holder, key) ?? { value: peek(holder, key) };
    if (never.includes(key) || (field.get && !field.set) || !(isPlain || isPublic(key))) fix(key, ALWAYS);
    else if (!isData(field.value) || isPlatformObject(field.value)) fix(key, field.value);
    return !place.fixtures?.has(key);
  });
}

/** The keys that a save has of a placed object that `isKeyed`. */
export function keysToSave(place: Place): string[] {
  const isPlain = isPlainObject(place.object);
  return fieldsIn(place.object as object).filter((key) => !place.skips(key) && (isPlain || isPublic(key)));
}

/** The getter and setter pairs that an object has from its class. */
export function inheritedPairsOf(object: object): string[] {
  return isPlainObject(object) ? [] : accessorsOf(object).filter((key) => !Object.hasOwn(object, key));
}

function fieldsIn(object: object): string[] {
  return isPlainObject(object) ? Object.keys(object) : [...Object.keys(object), ...inheritedPairsOf(object)];
}
