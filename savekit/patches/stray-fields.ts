import { isFirstSight } from '../snapshot/first-sight.ts';
import { SavedObject } from '../values/stand-ins.ts';
import { walkSaved } from './saved-content.ts';
import { SavedNode } from './thaw.ts';

/** The fields of a record are in its `props`. One that a migration puts on the record itself would be lost. */

const EDITABLE = new Set(['type', 'props', 'dict', 'ongoing', 'isRemoved']);
const EDITABLE_OF_NODE = new Set([...EDITABLE, 'scene', 'unchanged', 'name']);
const MEMBER_COUNT = Object.keys(new SavedObject('')).length;

function holderOf(record: SavedObject, key: string): 'dict' | 'props' | undefined {
  return (['dict', 'props'] as const).find((holder) => Object.hasOwn(record[holder] ?? {}, key));
}

function strayField(record: SavedObject, key: string): TypeError {
  const holder = holderOf(record, key) ?? 'props';
  return new TypeError(
    `The fields of a saved ${record.type} are in its ${holder}. Use .${holder}.${key}, not .${key}.`,
  );
}

/** `before` has the values of its members, as a field may have the name of one, such as `keys`. */
export function refuseStrayFields(
  record: SavedObject,
  before: readonly unknown[] = Object.values(record).slice(0, MEMBER_COUNT),
): void {
  const editable = record instanceof SavedNode ? EDITABLE_OF_NODE : EDITABLE;
  const stray = Object.keys(record).find(
    (key, i) => i >= before.length || !(editable.has(key) || Object.is(Reflect.get(record, key), before[i])),
  );
  if (stray !== undefined) throw strayField(record, stray);
}

/** As a prototype, it hears only of the keys that a record lacks. */
const REFUSES_READS: object = new Proxy(Object.create(SavedObject.prototype), {
  get(members: object, key, record: SavedObject): unknown {
    if (typeof key === 'string' && !(key in members) && holderOf(record, key)) throw strayField(record, key);
    return Reflect.get(members, key, record);
  },
});

/**
 * Runs a migration, and throws if it takes a record for the object itself. In the entries, where records stand among
 * plain objects, that goes for reading too: `if (purse.coins)` would skip the change.
 */
export function withoutStrayFields<T>(records: readonly SavedObject[], entries: object, run: () => T): T {
  const before = records.map((record) => Object.values(record));
  const held = new Set<object>();
  walkSaved([entries], (object) => isFirstSight(held, object));
  const guarded = [...held].filter((object) => Object.getPrototypeOf(object) === SavedObject.prototype);
  for (const record of guarded) Reflect.setPrototypeOf(record, REFUSES_READS);
  try {
    const result = run();
    records.forEach((record, i) => refuseStrayFields(record, before[i]));
    return result;
  } finally {
    for (const record of guarded) Reflect.setPrototypeOf(record, SavedObject.prototype);
  }
}
