import { dataAt, isMap, isSet } from '../base/built-ins.ts';
import { isObject, isPublic } from '../base/protocol.ts';
import { isTable } from '../base/tables.ts';
import { branchOf, type NodeState } from './node-state.ts';

/** Only these notes tell what boot code has put into a node's fields from what its start-up code has. */

/** It is the same for the values that one piece of code makes. */
export type Sketch = readonly unknown[];

/** By key: the value, and its sketch at that time. */
export type FieldNotes = ReadonlyMap<string, readonly [value: unknown, sketch: Sketch]>;

const SKETCHED_ITEMS = 8;

export function sketchOf(value: unknown): Sketch {
  if (typeof value === 'function') return [value.name, String(value)];
  if (!isObject(value)) return [value];
  if (!isTable(value)) return [Object.getPrototypeOf(value)];
  const items = isMap(value) || isSet(value) ? [...value.values()] : Object.values(value);
  return [
    Object.getPrototypeOf(value),
    items.length,
    ...items.slice(0, SKETCHED_ITEMS).map((item) => (Object(item) === item ? typeof item : item)),
  ];
}

/** Of the nodes that boot code has added: before any start-up code of their branch, and after it all. */
export const bootFields: Record<'before' | 'after', WeakMap<NodeState, FieldNotes>> = {
  before: new WeakMap(),
  after: new WeakMap(),
};

export function noteBootFields(top: NodeState, moment: keyof typeof bootFields): void {
  for (const state of top.family ? branchOf(top) : [top]) {
    let notes: Map<string, [unknown, Sketch]> | undefined;
    for (const key in state.node) {
      const value = dataAt(state.node, key);
      if (!isPublic(key) || typeof value === 'function')
        (notes ??= new Map()).set(key, [value, sketchOf(value)]);
    }
    if (notes) bootFields[moment].set(state, notes);
  }
}
