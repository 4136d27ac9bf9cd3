import { quote } from '../../errors.ts';
import type { Arrival } from '../../../base/tree-terms.ts';
import { ARRIVALS, type Kind } from '../../snapshot/records.ts';
import { type Fields, isBoolean, isCount, isFields, isText, isTexts } from '../envelope.ts';

/** One item of a document's `nodes`. */
export interface NodeLine extends Fields {
  id?: number;
  parent?: number;
  owner?: number;
  index?: number;
  gap?: number;
  name?: string;
  placed?: string;
  in?: string;
  class?: string;
  scene?: string;
  role?: Kind['role'];
  groups?: string[];
  late?: boolean;
  destroyed?: string[];
  maybeDestroyed?: string[];
  leftAtStart?: string[];
  rolls?: Record<string, string>;
  unsaved?: string[];
  ids?: Record<string, number>;
  origin?: {
    how: Arrival;
    by?: number;
    as?: string;
    nthOfName?: number;
    nthOfClass?: number;
    fingerprint: number;
  };
}

function isOrigin(value: unknown): boolean {
  if (!isFields(value)) return false;
  const { how, by = 0, as = '', nthOfName = 0, nthOfClass = 0, fingerprint, ...rest } = value;
  return (
    ARRIVALS.includes(how as Arrival) &&
    isText(as) &&
    [by, nthOfName, nthOfClass, fingerprint].every(isCount) &&
    (fingerprint as number) < 2 ** 30 &&
    Object.keys(rest).length === 0
  );
}

const COUNT = [isCount, 'a whole number'] as const;
const TEXT = [isText, 'text'] as const;
const OBJECT = [isFields, 'an object'] as const;
const BOOLEAN = [isBoolean, 'true or false'] as const;
const IDS = [isTexts, 'a list of the ids of placed nodes'] as const;
const NODE_KEYS = new Map<string, readonly [(value: unknown) => boolean, string]>(
  Object.entries({
    id: COUNT,
    parent: COUNT,
    owner: COUNT,
    index: COUNT,
    gap: COUNT,
    link: COUNT,
    name: TEXT,
    placed: TEXT,
    in: TEXT,
    class: TEXT,
    scene: TEXT,
    props: OBJECT,
    dict: OBJECT,
    kept: OBJECT,
    ongoing: OBJECT,
    extra: OBJECT,
    role: [
      (role: unknown) => role === 'saved' || role === 'structure' || role === 'held',
      'saved, structure or held',
    ],
    groups: [(groups: unknown) => isTexts(groups) && !groups.includes(''), 'a list of names'],
    late: BOOLEAN,
    unloaded: BOOLEAN,
    pooled: [(pooled: unknown) => pooled === 'used' || pooled === 'unused', 'used or unused'],
    destroyed: IDS,
    maybeDestroyed: IDS,
    leftAtStart: IDS,
    rolls: [(rolls: unknown) => isFields(rolls) && isTexts(Object.values(rolls)), 'an object of texts'],
    unsaved: IDS,
    ids: [(ids: unknown) => isFields(ids) && Object.values(ids).every(isCount), 'an object of whole numbers'],
    origin: [isOrigin, 'what the game wrote, or nothing,'],
  }),
);

/** What is wrong with the keys of a line, or with the types of their values. */
export function problemOf(line: unknown): string | undefined {
  if (!isFields(line)) return 'must be an object.';
  for (const key in line) {
    const rule = NODE_KEYS.get(key);
    if (!rule) return `has the key ${quote(key)}. A node's fields go in props.`;
    if (!rule[0](line[key])) return `needs ${rule[1]} as its ${key}.`;
  }
  return undefined;
}

/** A line with every key. Lines that are copied over it have one shape, which compiled code can rely on. */
export const BLANK_LINE: NodeLine = Object.fromEntries(
  Array.from(NODE_KEYS.keys(), (key) => [key, undefined]),
);
