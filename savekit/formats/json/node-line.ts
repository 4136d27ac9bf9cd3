import { quote } from '../../errors.ts';
import type { Kind } from '../../snapshot/records.ts';
import { type Fields, isCount, isFields, isText, isTexts } from '../envelope.ts';

const isBoolean = (value: unknown): boolean => typeof value === 'boolean';
const COUNT = [isCount, 'a whole number'] as const;
const TEXT = [isText, 'text'] as const;
const OBJECT = [isFields, 'an object'] as const;
const NODE_KEYS = new Map<string, readonly [(value: unknown) => boolean, string]>(
  Object.entries({
    id: COUNT,
    parent: COUNT,
    owner: COUNT,
    spawner: COUNT,
    gap: COUNT,
    origin: COUNT,
    link: COUNT,
    name: TEXT,
    placed: TEXT,
    in: TEXT,
    class: TEXT,
    scene: TEXT,
    props: OBJECT,
    dict: OBJECT,
    kept: OBJECT,
    role: [
      (role: unknown) => role === 'saved' || role === 'structure' || role === 'held',
      'saved, structure or held',
    ],
    groups: [isTexts, 'a list of names'],
    late: [isBoolean, 'true or false'],
    unloaded: [isBoolean, 'true or false'],
  }),
);

/** One item of a document's `nodes`. */
export interface NodeLine extends Fields {
  id?: number;
  parent?: number;
  name?: string;
  placed?: string;
  in?: string;
  class?: string;
  scene?: string;
  role?: Kind['role'];
  groups?: string[];
  late?: boolean;
}

/** What is wrong with the keys of a line, or with the types of their values. */
export function problemOf(line: NodeLine): string | undefined {
  if (!isFields(line)) return 'must be an object.';
  for (const key in line) {
    const rule = NODE_KEYS.get(key);
    if (!rule) return `has the key ${quote(key)}. A node's fields go in props.`;
    if (!rule[0](line[key])) return `needs ${rule[1]} as its ${key}.`;
  }
  return undefined;
}
