import { dataAt, isMap, isSet } from '../base/built-ins.ts';
import { isObject, isPublic } from '../base/protocol.ts';
import { isTable, MAX_VALUES } from '../base/tables.ts';
import { DEFAULT_GROUP } from '../base/tree-terms.ts';
import { branchOf, type NodeState } from './node-state.ts';
import type { TreeCore } from './tree-core.ts';

/** Only these notes tell what boot code has put into a node's fields from what its start-up code has. */

/** It is the same for the values that one piece of code makes. */
export type Sketch = readonly unknown[];

/** A field's value, and its sketch at some time. */
export type FieldNote = readonly [value: unknown, sketch: Sketch];

/** Before any start-up code of a node's branch, or after it all. */
export type BootMoment = 'before' | 'after';

const SKETCHED_ITEMS = 8;

/** Many nodes may share one of these, and listing its keys takes long. */
const largeObjects = new WeakSet<object>();

/** The size of a table, and its first items. No getter runs. */
function sampleOf(table: object): [size: number, items: unknown[]] {
  if (Array.isArray(table)) return [table.length, table.slice(0, SKETCHED_ITEMS)];
  if (isMap(table) || isSet(table)) {
    const items = table.values();
    return [
      table.size,
      Array.from({ length: Math.min(table.size, SKETCHED_ITEMS) }, () => items.next().value),
    ];
  }
  const keys = largeObjects.has(table) ? null : Object.keys(table);
  if (keys && keys.length < MAX_VALUES)
    return [keys.length, keys.slice(0, SKETCHED_ITEMS).map((key) => dataAt(table, key))];
  largeObjects.add(table);
  return [MAX_VALUES, []];
}

export function sketchOf(value: unknown): Sketch {
  if (typeof value === 'function') return [value.name, String(value)];
  if (!isObject(value)) return [value];
  if (!isTable(value)) return [Object.getPrototypeOf(value)];
  const [size, items] = sampleOf(value);
  return [Object.getPrototypeOf(value), size].concat(
    items.map((item) => (Object(item) === item ? Object : item)),
  );
}

/** Whether it is of a table with objects in it. */
export function holdsObjects(sketch: Sketch): boolean {
  return sketch.includes(Object);
}

/** Three items for each field: its key, its value, and the sketch of a table. A world may have millions. */
export type FieldNotes = readonly unknown[];

/** By node. Both are one list if no game code ran as it entered. */
export const bootFields: WeakMap<NodeState, Record<BootMoment, FieldNotes>> = new WeakMap();

export function notesOf({ node, groups }: NodeState): FieldNotes {
  const isSaved = groups.has(DEFAULT_GROUP);
  const items: unknown[] = [];
  for (const key in node) {
    const value = dataAt(node, key);
    if (isSaved && isPublic(key) && typeof value !== 'function') continue;
    items.push(key, value, isTable(value) && sketchOf(value));
  }
  // A copy has no spare room.
  return items.slice();
}

/** Lets a branch that boot code adds `enter` the tree, and notes its fields before and after. */
export function noteBootFields(top: NodeState, core: TreeCore, enter: () => void): void {
  const { gameCalls } = core;
  for (const state of branchOf(top)) {
    const before = notesOf(state);
    if (before.length > 0) bootFields.set(state, { before, after: before });
  }
  enter();
  for (const state of core.gameCalls === gameCalls ? [] : branchOf(top))
    bootFields.set(state, { before: bootFields.get(state)?.before ?? [], after: notesOf(state) });
}

export function noteIn(notes: FieldNotes, key: string): FieldNote | undefined {
  for (let i = 0; i < notes.length; i += 3)
    if (notes[i] === key) return [notes[i + 1], (notes[i + 2] as Sketch | false) || sketchOf(notes[i + 1])];
  return undefined;
}
