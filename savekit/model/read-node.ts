import type { NodeState } from '../../engine/node-state.ts';
import { type Reading, readValues, readWithDict, refreshed } from '../values/dictionaries.ts';
import { readExtras } from '../values/extra-fields.ts';
import type { SaveDict, SaveHooks } from '../values/hooks.ts';
import { FixedMath } from '../values/math.ts';
import type { Plan } from '../values/plan.ts';
import { POSITION } from './engine-fields.ts';
import { forgetReadings, type Ledger, type Tag } from './ledger.ts';
import { mathTypeOf } from './math-types.ts';
import { StoredReading } from './stored-reading.ts';

/** What a capture writes for a node. Undefined means its automatic fields, as they are. */
export function readNode(state: NodeState, plan: Plan, tag: Tag): Reading | undefined {
  const node = state.node as SaveHooks;
  const stored = tag.notes?.stored?.reading;
  if (stored) return { ...peekReadingOf(state, plan, tag), values: refreshed(node, plan, stored) };
  if (typeof node.needsSave !== 'function') return node.saveToDict && readWithDict(node, plan);
  const notes = (tag.notes ??= {});
  if (node.needsSave() === false && notes.lastReading) return notes.lastReading;
  forgetReadings(state);
  const reading = node.saveToDict
    ? readWithDict(node, plan)
    : { values: readValues(node, plan), dict: undefined, extras: readExtras(node, plan) };
  for (let slot = POSITION; slot < plan.engineCount; slot++) {
    const value = reading.values[slot];
    if (value instanceof Object) reading.values[slot] = FixedMath.of(mathTypeOf(value)!, value).make();
  }
  return (notes.lastReading = reading);
}

/** A node's dictionary, for a search. The node has had no `beforeSave`, so no save may use what it gives. */
export function peekDict(state: NodeState, plan: Plan, tag: Tag): SaveDict | undefined {
  return peekReadingOf(state, plan, tag).dict;
}

function peekReadingOf(state: NodeState, plan: Plan, { notes }: Tag): Reading {
  const node = state.node as SaveHooks;
  if (node.needsSave?.() === false && notes?.lastReading) return notes.lastReading;
  // The call may mark the node as unchanged.
  forgetReadings(state);
  return notes?.stored ? (notes.lastReading = notes.stored.present()) : readWithDict(node, plan);
}

/** For a node that begins to wait. `isOwn` is false for a reading from a save. */
export function storeReading(state: NodeState, ledger: Ledger, reading: Reading, isOwn: boolean): void {
  const plan = ledger.tables.catalogue.planOf(state.type)!;
  forgetReadings(state);
  ledger.notesOf(state).stored = new StoredReading(state.node, plan, reading, isOwn);
}
