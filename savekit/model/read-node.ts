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
  if (stored)
    return {
      values: refreshed(node, plan, stored),
      dict: peekDict(state, plan, tag),
      extras: stored.extras && readExtras(node, plan),
    };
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
export function peekDict(state: NodeState, plan: Plan, { notes }: Tag): SaveDict | undefined {
  const node = state.node as SaveHooks;
  if (node.needsSave?.() === false && notes?.lastReading) return notes.lastReading.dict;
  // The call may mark the node as unchanged.
  forgetReadings(state);
  if (!notes?.stored) return readWithDict(node, plan).dict;
  return (notes.lastReading = { ...notes.stored.reading, dict: notes.stored.presentDict() }).dict;
}

/** For a node that begins to wait. `isWhole` says whether it has all the state of the reading. */
export function storeReading(state: NodeState, ledger: Ledger, reading: Reading, isWhole: boolean): void {
  const plan = ledger.tables.catalogue.planOf(state.type)!;
  forgetReadings(state);
  ledger.notesOf(state).stored = new StoredReading(state.node, plan, reading, isWhole);
}
