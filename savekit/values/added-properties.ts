import { classSourceOf } from '../../base/class-source.ts';
import { isPublic } from '../../base/protocol.ts';
import { derived } from '../snapshot/derived.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import type { TypedArray } from '../snapshot/typed-arrays.ts';
import type { Catalogue } from './catalogue.ts';
import type { SaveDict } from './hooks.ts';
import { isSaveable } from './is-saveable.ts';
import type { MathType } from './math.ts';

/** The properties that a game has put on a math value or a typed array. */

/**
 * Listing the properties of a typed array lists every index too. So of the longer ones, only the first of each type and
 * length is listed, as the same code has mostly made them all. The others are asked for likely names.
 */
const MAX_LISTED = 64;
/** The items of all those samples together. */
const MAX_SAMPLED = 2 ** 18;
const USUAL_NAMES = '.width.height.depth.size.w.h.rows.columns.cols.stride.count.name.id';
const NONE: readonly string[] = [];

/** `names` are the likely ones: those that the game's classes use, and those that any array has been saved or loaded with. */
const samplesOf = derived((_project: object) => ({
  sorts: new Set<string>(),
  itemCount: 0,
  names: new Set<string>(),
}));

const likelyNamesOf = derived(({ gameClasses, project }: Catalogue): Set<string> => {
  const { names } = samplesOf(project);
  const source = [USUAL_NAMES, ...gameClasses.map(classSourceOf)].join();
  for (const [name] of source.matchAll(/(?<=(?<!this)\.)[a-z$][\w$]*/gi)) names.add(name);
  return names;
});

/** It takes time in proportion to the array's length. */
export function allAddedToArray(array: TypedArray): readonly string[] {
  // Listing values, unlike listing keys, makes no string for each index.
  if (Object.values(array).length === array.length) return NONE;
  return Object.keys(array).slice(array.length).filter(isPublic);
}

/** Sorted, as their order is not known for every array. */
function addedToArray(array: TypedArray, catalogue: Catalogue): readonly string[] {
  const samples = samplesOf(catalogue.project);
  const { length } = array;
  const isSample =
    length > MAX_LISTED &&
    samples.itemCount + length <= MAX_SAMPLED &&
    isFirstSight(samples.sorts, array[Symbol.toStringTag] + length);
  if (isSample) samples.itemCount += length;
  const names =
    isSample || length <= MAX_LISTED
      ? allAddedToArray(array)
      : [...likelyNamesOf(catalogue)].filter((name) => Object.hasOwn(array, name));
  for (const name of names) samples.names.add(name);
  return names.toSorted();
}

const usualKeysOf = derived((type: MathType): string[] => Object.keys(new type.type()));

export function addedToMath(value: object, type: MathType): readonly string[] {
  const keys = Object.keys(value);
  const usual = usualKeysOf(type);
  return keys.length > usual.length ? keys.filter((key) => isPublic(key) && !usual.includes(key)) : NONE;
}

export function addedTo(value: object, catalogue: Catalogue): readonly string[] {
  if (ArrayBuffer.isView(value)) return addedToArray(value as TypedArray, catalogue);
  const type = catalogue.math.of(value);
  return type ? addedToMath(value, type) : NONE;
}

/** Whether a file may give the value a property of this name. */
export function mayBeAdded(value: object, key: string, { math }: Catalogue): boolean {
  const type = math.of(value);
  const isOwn = type ? usualKeysOf(type).includes(key) : !Number.isNaN(Number(key));
  return isPublic(key) && key !== 'then' && !isOwn && !(key in Object.getPrototypeOf(value));
}

export function setAdded(value: object, key: string, item: unknown, catalogue: Catalogue): void {
  if (!mayBeAdded(value, key, catalogue)) return;
  if (ArrayBuffer.isView(value)) samplesOf(catalogue.project).names.add(key);
  Reflect.set(value, key, item);
}

/** The added properties that a save holds. `known` has objects that need no second look. */
export function savedAddedTo(value: object, catalogue: Catalogue, known: Set<unknown> = new Set()): string[] {
  return addedTo(value, catalogue).filter(
    (key) => mayBeAdded(value, key, catalogue) && isSaveable((value as SaveDict)[key], catalogue, known),
  );
}

/** For a value that is loaded in place. */
export function dropAdded(value: object, catalogue: Catalogue, known?: Set<unknown>): void {
  for (const key of savedAddedTo(value, catalogue, known)) Reflect.deleteProperty(value, key);
}
