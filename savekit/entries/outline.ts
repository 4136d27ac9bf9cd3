import { isObject } from '../../base/protocol.ts';
import { corrupt } from '../snapshot/damage.ts';
import { MemoryBudget } from '../snapshot/memory-budget.ts';
import { CHILD, type Place } from './places.ts';

/**
 * The places of an entry's start, as a save has them: a list of shapes, of which the last is the entry's own. A
 * shape gives for each key the number of the shape that was there, counted from 1, or 0 if no object was.
 */
export type Outline = readonly Shape[];
export type Shape = Readonly<Record<string, number>>;

/** Bytes of memory that a character of an outline can become. */
const PARSED_SIZE = 24;

/** Equal shapes stand once, so a grid of tiles takes a few lines. */
export function outlineText(places: readonly Place[]): string {
  const numbers = new Map<string, number>();
  const numberOf = new Map<Place | undefined, number>();
  let text = '';
  for (const place of places.toReversed()) {
    const keys = place.keys ?? [...(place.held?.keys() ?? [])];
    const numberAt = (key: string): number => {
      const child = place.held?.get(key);
      return child?.isAt(place, key) ? numberOf.get(child)! : 0;
    };
    const isList = keys.every((key, i) => key === String(i));
    text = JSON.stringify(
      isList ? keys.map(numberAt) : Object.fromEntries(keys.map((key) => [key, numberAt(key)])),
    );
    if (!numbers.has(text)) numbers.set(text, numbers.size + 1);
    numberOf.set(place, numbers.get(text)!);
  }
  return `[${[...numbers.keys()].join()}]`;
}

export function parseOutline(text: string): Outline {
  new MemoryBudget().keepFree(text.length * PARSED_SIZE);
  try {
    const outline: unknown = JSON.parse(text);
    if (Array.isArray(outline) && outline.length > 0 && outline.every(isObject)) return outline as Outline;
  } catch {
    // The same answer as for JSON of another form.
  }
  throw corrupt('an item of starts is not as the game wrote it.');
}

/** The shape of the object that the start had under a key, if it had one. */
export function shapeAt(outline: Outline, shape: Shape | undefined, key: string): Shape | undefined {
  const isKey = shape && Object.prototype.propertyIsEnumerable.call(shape, key);
  return isKey ? outline[shape[key]! - 1] : undefined;
}

/**
 * Of the keys that an object starts with in this build, those that a patch has added. Ids and coordinates are
 * none, and nor are the keys of an object that starts with other ones each time.
 */
export function addedKeys(keys: readonly string[], saved: Shape): string[] {
  const added = keys.filter((key) => !Object.hasOwn(saved, key));
  const isAlike = (keys.length - added.length) * 2 >= Object.keys(saved).length;
  return isAlike ? added.filter((key) => /^[\p{L}_$][\p{L}\d_$]*$/u.test(key)) : [];
}

/** The same for the children in a scene. One more of a numbered kind is none, as a start may roll how many there are. */
export function addedChildren(keys: readonly string[], saved: Shape): string[] {
  const [now, then] = [keys, Object.keys(saved)].map((each) => each.filter((key) => key[0] === CHILD));
  const stemOf = (key: string): string => key.replace(/[>\d\s]/g, '');
  const stems = new Set(then!.map(stemOf));
  const isAlike = now!.filter((key) => Object.hasOwn(saved, key)).length * 2 >= then!.length;
  return isAlike ? now!.filter((key) => !stems.has(stemOf(key))) : [];
}
