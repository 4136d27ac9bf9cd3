import { Phrase } from './phrase.ts';

export function lineKey(name: string, more = ''): Phrase {
  return new Phrase(`,"${name}":${more}`);
}

/** What stands between the values of a node's line. */
export const FIRST_KEY = new Phrase('\n{"id":');
export const PARENT = lineKey('parent');
export const UNLOADED = lineKey('unloaded', 'true');
export const NAME = lineKey('name');
export const PLACED = lineKey('placed');
export const OWNER = lineKey('owner');
export const SPAWNER = lineKey('spawner');
export const GAP = lineKey('gap');
export const ORIGIN = lineKey('origin');
export const LINK = lineKey('link');
export const PROPS = lineKey('props', '{');
