import type { Failures } from '../../engine/failures.ts';
import { FREED } from '../../engine/node-state.ts';
import { pathOf } from '../../engine/paths.ts';
import { applyDict, readValues, toDict } from '../model/dictionaries.ts';
import { NOTHING } from '../model/engine-fields.ts';
import type { SaveDict, SaveHooks } from '../model/hooks.ts';
import type { Reading } from '../model/ledger.ts';
import type { Plan } from '../model/plan.ts';
import * as R from '../snapshot/records.ts';
import { type Cast, HELD } from './cast.ts';
import type { FieldLoader } from './field-loader.ts';
import type { ValueReader } from './value-reader.ts';

/** Calls `loadFromDict`, once for each object and node. */
export class DictLoader {
  /** Whether any node has the method. */
  hasNodes = false;
  readonly #cast: Cast;
  readonly #reader: ValueReader;
  readonly #fields: FieldLoader;
  readonly #failures: Failures;
  /** The objects that have had theirs early, for a codec. */
  readonly #early = new Set<number>();

  constructor(cast: Cast, reader: ValueReader, fields: FieldLoader, failures: Failures) {
    this.#cast = cast;
    this.#reader = reader;
    this.#fields = fields;
    this.#failures = failures;
  }

  loadEarly(index: number): void {
    if (this.#loadObject(index)) this.#early.add(index);
  }

  /** Objects come first, inner ones before their holders, and then nodes in tree order. */
  loadAll(): void {
    const { nodes, how, resolved, ledger } = this.#cast;
    for (let index = this.#reader.objects.length - 1; index >= 0; index--) this.#loadObject(index);
    for (let row = 0; this.hasNodes && row < nodes.length; row++) {
      const state = nodes[row];
      const binding = resolved.specs[row]?.binding;
      if (!state || !binding || how[row] === HELD) continue;
      if (!(state.node as SaveHooks).loadFromDict || state.flags & FREED) continue;
      const reading = this.#fields.readingOf(binding, resolved.column(row, R.START));
      // Outside the tree it may lack what it needs, so the dictionary waits with it.
      if (state.tree) this.#load(state.node as SaveHooks, binding.plan, reading, () => pathOf(state));
      else ledger.notesOf(state).parked = reading;
    }
  }

  /** Returns whether it had a dictionary to load. */
  #loadObject(index: number): boolean {
    const { records, objectBindings, places } = this.#cast.resolved;
    const at = index * R.OBJECT_SIZE;
    if (records.objects[at + R.SHAPE] !== R.INSTANCE) return false;
    const binding = objectBindings[records.objects[at + R.DETAIL]!];
    const target = this.#reader.objects[index] as SaveHooks | null;
    if (!binding || !target?.loadFromDict || this.#reader.untouched.has(index) || this.#early.has(index))
      return false;
    const reading = this.#fields.readingOf(binding, records.objects[at + R.FIRST]!);
    this.#load(target, binding.plan, reading, () => places.ofObject(index));
    return true;
  }

  #load(target: SaveHooks, plan: Plan, { values, dict }: Reading, place: () => string): void {
    try {
      const data = values.some((value) => value !== NOTHING)
        ? { ...automaticFields(target, plan, values), ...dict }
        : { ...dict };
      target.loadFromDict?.({ defaultLoadFromDict: (given) => applyDict(target, plan, given) }, data);
    } catch (error) {
      this.#failures.add(error, () => `in loadFromDict of ${place()}`);
    }
  }
}

function automaticFields(target: object, plan: Plan, saved: readonly unknown[]): SaveDict {
  const present: unknown[] = [];
  readValues(target, plan, present);
  return toDict(
    target,
    plan,
    saved.map((value, slot) => (value === NOTHING ? NOTHING : present[slot])),
  );
}
