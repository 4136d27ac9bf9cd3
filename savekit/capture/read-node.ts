import type { NodeState } from '../../engine/node-state.ts';
import { NOTHING, POSITION } from '../model/engine-fields.ts';
import type { SaveHooks } from '../model/hooks.ts';
import { forgetReadings, type Reading, type Tag } from '../model/ledger.ts';
import { FixedMath, mathTypeOf } from '../model/math-types.ts';
import type { Plan } from '../model/plan.ts';
import { checkKeys, readFields, readWithDict } from './read-record.ts';

/** Outside the tree a node may lack what its `saveToDict` reads, so its last dictionary stands. */
export function readParked(node: SaveHooks, plan: Plan, parked: Reading): Reading {
  const values = [...parked.values];
  if (values.some((value) => value !== NOTHING)) readFields(node, plan, values);
  return {
    values: values.map((value, slot) => (parked.values[slot] === NOTHING ? NOTHING : value)),
    dict: parked.dict,
  };
}

/** Undefined for a node whose fields are read as usual after all. */
export function readUnusual(state: NodeState, plan: Plan, tag: Tag): Reading | undefined {
  const node = state.node as SaveHooks;
  if (typeof node.needsSave === 'function') return readIfNeeded(state, plan, tag);
  if (node.saveToDict) return readWithDict(node, plan);
  checkKeys(node, plan);
  return undefined;
}

function readIfNeeded(state: NodeState, plan: Plan, tag: Tag): Reading {
  const node = state.node as SaveHooks;
  const notes = (tag.notes ??= {});
  if (node.needsSave!() === false && notes.lastReading) return notes.lastReading;
  forgetReadings(state);
  const reading = node.saveToDict ? readWithDict(node, plan) : { values: [], dict: undefined };
  if (!reading.dict) readFields(node, plan, reading.values);
  for (let slot = POSITION; slot < plan.engineCount; slot++) {
    const value = reading.values[slot];
    if (value instanceof Object) reading.values[slot] = FixedMath.of(mathTypeOf(value)!, value).make();
  }
  return (notes.lastReading = reading);
}
