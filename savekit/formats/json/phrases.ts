import { derived } from '../../snapshot/derived.ts';
import type { Layout } from '../../snapshot/records.ts';
import { escapeKey, keyText, mathTagOfDefault } from './tags.ts';
import { Phrase } from './text-output.ts';

/** What most lines have, for both writing and reading. */
export const ID: Phrase = new Phrase('\n{"id":');
export const PARENT: Phrase = new Phrase(',"parent":');
export const NAME: Phrase = new Phrase(',"name":');
export const OWNER: Phrase = new Phrase(',"owner":');
export const PLACED: Phrase = new Phrase(',"placed":');
export const PROPS: Phrase = new Phrase(',"props":{');
export const NODE: Phrase = new Phrase('{"$node":');
export const TRUE: Phrase = new Phrase('true');
export const FALSE: Phrase = new Phrase('false');

export interface ClassFields {
  /** By a field's key in the file. */
  readonly positions: ReadonlyMap<string, number>;
  /** These are by position: the field's key with its colon, and the tag of a default that is a math value. */
  readonly keys: readonly Phrase[];
  readonly mathTags: readonly number[];
}

export const fieldsOf: (layout: Layout) => ClassFields = derived(({ fields, defaults }) => ({
  positions: new Map(fields.map((field, position) => [escapeKey(field), position])),
  keys: fields.map((field) => new Phrase(keyText(field))),
  mathTags: defaults.map(mathTagOfDefault),
}));
