import { quote, SaveError } from '../errors.ts';

/** Segments such as `['Alice', 'Slot 1']`. A string is one segment, even with a slash in it. */
export type SlotName = string | readonly string[];

/** A name that has been checked. */
export type Segments = readonly string[];

/** Half of a surrogate pair has no form in a file name or a database. */
export function isSegment(segment: unknown): segment is string {
  return typeof segment === 'string' && /^\P{Cs}{1,255}$/u.test(segment);
}

/** Checks a name and copies it. A prefix passes 0 for `fewest`. */
export function segmentsOf(name: SlotName, fewest = 1): string[] {
  const segments: unknown[] = Array.isArray(name) ? [...name] : [name];
  if (segments.length >= fewest && segments.length <= 16 && segments.every(isSegment)) return segments;
  throw new SaveError(
    'invalid-name',
    `${describeSlot(segments.map(String))}: A name is 1 to 16 strings, each of 1 to 255 whole characters.`,
  );
}

/** A name as the key of a map. */
export function idOf(name: Segments): string {
  return JSON.stringify(name);
}

export function describeSlot(name: Segments): string {
  return `Slot [${name.map(quote).join(', ')}]`;
}
