import { dataAt, isMap, isSet } from '../base/built-ins.ts';
import { isObject, isPublic } from '../base/protocol.ts';
import { isTable } from '../base/tables.ts';
import { DEFAULT_GROUP } from '../base/tree-terms.ts';
import { branchOf, type NodeState } from './node-state.ts';

/** Only these notes tell what boot code has put into a node's fields from what its start-up code has. */

/** It is the same for the values that one piece of code makes. */
export type Sketch = readonly unknown[];

/** A field's value, and its sketch at some time. */
export type FieldNote = readonly [value: unknown, sketch: Sketch];

/** Before any start-up code of a node's branch, or after it all. */
export type BootMoment = 'before' | 'after';

const SKETCHED_ITEMS = 8;

export function sketchOf(value: unknown): Sketch {
  if (typeof value === 'function') return [value.name, String(value)];
  if (!isObject(value)) return [value];
  if (!isTable(value)) return [Object.getPrototypeOf(value)];
  const items = Array.isArray(value)
    ? value
    : isMap(value) || isSet(value)
      ? [...value.values()]
      : Object.values(value);
  const first = items.slice(0, SKETCHED_ITEMS).map((item) => (Object(item) === item ? typeof item : item));
  return [Object.getPrototypeOf(value), items.length].concat(first);
}

/** By node, three items for each field: its key, its value, and the sketch of a table. A world may have millions. */
const notes: Record<BootMoment, WeakMap<NodeState, unknown[]>> = {
  before: new WeakMap(),
  after: new WeakMap(),
};

export function noteBootFields(top: NodeState, moment: BootMoment): void {
  for (const state of top.family ? branchOf(top) : [top]) {
    const isSaved = state.groups.has(DEFAULT_GROUP);
    const items: unknown[] = [];
    for (const key in state.node) {
      const value = dataAt(state.node, key);
      if (isSaved && isPublic(key) && typeof value !== 'function') continue;
      items.push(key, value, isTable(value) && sketchOf(value));
    }
    if (items.length > 0) notes[moment].set(state, items.slice());
  }
}

export function bootFieldOf(state: NodeState, key: string, moment: BootMoment): FieldNote | undefined {
  const items = notes[moment].get(state) ?? [];
  for (let i = 0; i < items.length; i += 3)
    if (items[i] === key) return [items[i + 1], (items[i + 2] as Sketch | false) || sketchOf(items[i + 1])];
  return undefined;
}
