import { classSourceOf } from '../../base/class-source.ts';
import { isPublic } from '../../base/protocol.ts';
import { derived } from '../snapshot/derived.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import type { TypedArray } from '../snapshot/typed-arrays.ts';
import type { Catalogue } from './catalogue.ts';
import type { MathType } from './math.ts';

/** Finds a property that a game has put on a value of which a save holds only the numbers. */

/**
 * Listing the properties of a typed array lists every index too. So of the longer ones, only the first of each type and
 * length is listed, as the same code has mostly made them all. The others are asked for likely names.
 */
const MAX_LISTED = 64;
/** The items of all those samples together. */
const MAX_SAMPLED = 2 ** 18;
const USUAL_NAMES = '.width.height.depth.size.w.h.rows.columns.cols.stride.count.name.id';

const likelyNamesOf = derived(({ gameClasses }: Catalogue): string[] => {
  const sources = gameClasses.map(classSourceOf);
  return [...new Set([USUAL_NAMES, ...sources].join().match(/(?<=(?<!this)\.)[a-z$][\w$]*/gi))];
});

/** It takes time in proportion to the array's length. */
export function anyAddedToArray(array: TypedArray): string | undefined {
  // Listing values, unlike listing keys, makes no string for each index.
  if (Object.values(array).length === array.length) return undefined;
  return Object.keys(array).slice(array.length).find(isPublic);
}

const samplesOf = derived((_project: object) => ({ sorts: new Set<string>(), itemCount: 0 }));

function takeAsSample(array: TypedArray, { project }: Catalogue): boolean {
  const samples = samplesOf(project);
  const hasRoom = samples.itemCount + array.length <= MAX_SAMPLED;
  if (!hasRoom || !isFirstSight(samples.sorts, array[Symbol.toStringTag] + array.length)) return false;
  samples.itemCount += array.length;
  return true;
}

export function addedToArray(array: TypedArray, catalogue: Catalogue): string | undefined {
  return array.length <= MAX_LISTED || takeAsSample(array, catalogue)
    ? anyAddedToArray(array)
    : likelyNamesOf(catalogue).find((name) => Object.hasOwn(array, name));
}

const usualKeysOf = derived((type: MathType): string[] => Object.keys(new type.type()));

export function addedToMath(value: object, type: MathType): string | undefined {
  const [keys, usual] = [Object.keys(value), usualKeysOf(type)];
  return keys.length > usual.length ? keys.find((key) => isPublic(key) && !usual.includes(key)) : undefined;
}
