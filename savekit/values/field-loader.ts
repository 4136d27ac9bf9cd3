import { setOwn } from '../../base/built-ins.ts';
import { Cursor } from '../snapshot/cursor.ts';
import { objectList } from '../snapshot/object-list.ts';
import { DICT, EXTRA, KEPT, NOTHING, ONGOING } from '../snapshot/records.ts';
import * as T from '../snapshot/tags.ts';
import { AddedFields } from './added-fields.ts';
import { type Binding, EXTRA_FIELD, LEFT_OVER } from './binding.ts';
import type { Catalogue } from './catalogue.ts';
import { bornValue, noteBorn } from './components.ts';
import { peek } from './content.ts';
import { DELETED_FIELDS, deleteFields } from './deleted-fields.ts';
import { kept, type Reading } from './dictionaries.ts';
import { fillExtras } from './extra-fields.ts';
import type { SaveDict } from './hooks.ts';
import { FixedMath, isMath } from './math.ts';
import { ownMethod } from './method-values.ts';
import { findState } from './object-state.ts';
import { kitOf } from './kit.ts';
import type { Baseline, Plan } from './plan.ts';
import type { ResolvedValues } from './resolved-values.ts';
import { SavedMethod } from './stand-ins.ts';
import type { ValueReader } from './value-reader.ts';

/** Whether an object comes straight from its constructor, was in the game before, or has been filled already. */
export type Age = 'new' | 'used' | 'filled';

/** In a reading: the field is at its baseline. */
export const OMITTED: unique symbol = Symbol('omitted');

const NEEDS_READING = (1 << DICT) | (1 << KEPT) | (1 << EXTRA);

/** A record as this build reads it. */
export interface LoadedRecord extends Reading {
  readonly binding: Binding;
  /** The values that the class has no field for. */
  readonly rest: SaveDict | undefined;
  /** The list of the fields that play had deleted. */
  readonly deleted?: unknown;
}

/** Sets the fields that a game has given its nodes and objects, from their records. */
export class FieldLoader {
  readonly cursor: Cursor;
  /** Whether a field has to wait for the second filling, such as one whose setter threw outside the tree. */
  needsRetry = false;
  /** Whether the value that is being read is only kept for later saves. */
  isKeeping = false;
  /** Those of its targets that may have fields which it has not set. */
  withUnsaved: object[] = objectList();
  readonly #reader: ValueReader;
  readonly #catalogue: Catalogue;
  readonly #needsListing: boolean;
  readonly #added: AddedFields;

  constructor(
    reader: ValueReader,
    { catalogue, needsListing }: ResolvedValues,
    isClaimed: (object: object) => boolean,
  ) {
    this.cursor = new Cursor(reader.index.records);
    this.#reader = reader;
    this.#catalogue = catalogue;
    this.#needsListing = needsListing;
    this.#added = new AddedFields(catalogue, isClaimed);
  }

  /**
   * The usual case of `read` and `fill`, for a direct binding, with `cursor` at the game's first field.
   * Returns false if the record needs those after all.
   */
  fillDirectly(
    target: object,
    { plan }: Binding,
    { values: bases }: Baseline,
    record: number,
    age: Age,
  ): boolean {
    const { keys, engineCount, ownKeys, ownSlots } = plan;
    const offset = plan.engineSlotCount - engineCount;
    const { cursor } = this;
    if (kept.byHolder || cursor.hasAny(record, keys.length + offset, NEEDS_READING)) return false;
    let next = engineCount;
    let count = 0;
    // Reading a field in this loop is quick, and setting one is not. Most have their value already.
    for (const key in target) {
      if (key !== ownKeys[count]) {
        count = -1;
        break;
      }
      const slot = ownSlots[count++]!;
      if (slot < 0) continue;
      const tag = cursor.field(record, slot + offset);
      let value = tag === T.OMITTED ? bases[slot] : cursor.value;
      if (tag >= T.ASSET || tag === T.ABSENT || (tag === T.OMITTED && typeof value === 'object' && value))
        value = this.#valueOf(target, plan, key, tag, value, age);
      if (value === NOTHING) return false;
      if (!Object.is((target as SaveDict)[key], value)) (target as SaveDict)[key] = value;
      next = slot + 1;
    }
    if (next < keys.length) return false;
    if (count < 0 || plan.unsavedKeys.length > 0) this.withUnsaved.push(target);
    if (count < 0 && age !== 'new') fillExtras(target, plan, undefined, false);
    return true;
  }

  /** The value that the cursor has just read for a field, or that `base` stands for if there is none. */
  #valueOf(target: object, plan: Plan, key: string, tag: number, base: unknown, age: Age): unknown {
    if (tag === T.OMITTED) return base instanceof FixedMath ? mathFor(target, key, base, age) : base;
    if (tag >= T.MATH) return this.#math(target, key, tag, age);
    const value = this.#reader.value(this.cursor, tag);
    return tag === T.METHOD && value instanceof SavedMethod
      ? (ownMethod(target, value.name, plan.methods, this.#needsListing) ?? NOTHING)
      : value;
  }

  /** Reads the record of a holder, or with null one that omits every field. `live` keeps its math values where they are right. */
  read(holder: number | null, binding: Binding, live?: object): LoadedRecord {
    const { cursor } = this;
    const { plan, layout, slots, readsDict, writesDict } = binding;
    const values: unknown[] = plan.keys.map(() => OMITTED);
    let rest: SaveDict | undefined;
    if (holder === null) return { binding, values, dict: undefined, rest };
    const { length } = layout.fields;
    const record = this.#reader.index.open(holder, cursor).openRecord(length);
    let hasFields = false;
    for (let position = 0; position < length; position++) {
      const tag = cursor.field(record, position);
      const slot = slots[position]!;
      if (slot >= 0) {
        hasFields ||= tag !== T.ABSENT;
        const isOwnMath = live && tag >= T.MATH && slot >= plan.engineCount;
        if (tag !== T.OMITTED)
          values[slot] = isOwnMath
            ? this.#math(live, plan.keys[slot]!, tag, 'filled')
            : this.#reader.value(cursor, tag);
      } else if (slot === LEFT_OVER) {
        const value = this.#leftOver(tag, layout.defaults[position]);
        if (value !== NOTHING) setOwn((rest ??= {}), layout.fields[position]!, value);
      }
    }
    const dict = this.#tail(record, length + DICT);
    const strays = this.#tail(record, length + KEPT);
    this.#tail(record, length + ONGOING);
    const added = this.#tail(record, length + EXTRA);
    let extras: SaveDict | undefined;
    if (dict && !readsDict && !writesDict)
      values.forEach((value, slot) => value === NOTHING && (values[slot] = OMITTED));
    // A class that saves only a dictionary has no automatic fields, new ones included.
    else if (dict && !hasFields) values.fill(NOTHING);
    for (const entries of strays || !readsDict ? [strays, readsDict ? undefined : dict] : []) {
      for (const key in entries) {
        const slot = binding.slotForStray(key);
        if (slot >= 0) values[slot] = entries[key];
        else if (slot === LEFT_OVER) setOwn((rest ??= {}), key, entries[key]);
      }
    }
    for (const key in added) {
      if (key === DELETED_FIELDS) continue;
      const slot = binding.slotForExtra(key);
      if (slot >= 0) values[slot] = added[key];
      else if (slot === EXTRA_FIELD || slot === LEFT_OVER)
        setOwn(slot === EXTRA_FIELD ? (extras ??= {}) : (rest ??= {}), key, added[key]);
    }
    // A patch may have moved automatic fields into the dictionary.
    return { binding, values, dict: dict ?? rest, rest, extras, deleted: added?.[DELETED_FIELDS] };
  }

  /** Sets the game's own fields. It throws what a setter throws. */
  fill(target: object, plan: Plan, baseline: Baseline, record: LoadedRecord, age: Age): void {
    const { binding, values, rest, extras } = record;
    const { keys, engineCount, accessorStart } = plan;
    let added: number[] | undefined;
    const kit = kitOf(target);
    // A dictionary that passes on only some fields says nothing of the others. No record has a field that holds its own item.
    const isGiven = (value: unknown, slot: number): unknown =>
      value !== NOTHING || kit?.byField.has(keys[slot]!);
    const hasAllFields = !record.dict || !binding.writesDict || (values.length > 0 && values.every(isGiven));
    this.withUnsaved.push(target);
    if (rest) (kept.byHolder ??= new WeakMap()).set(target, rest);
    else kept.byHolder?.delete(target);
    for (let slot = engineCount; slot < keys.length; slot++) {
      const saved = values[slot];
      if (saved instanceof SavedMethod)
        values[slot] = ownMethod(target, saved.name, plan.methods, this.#needsListing) ?? OMITTED;
      // A migration, or a patch that adds the field, leaves the record with no word on it.
      const isUnknown = kit && values[slot] === OMITTED && !binding.slots.includes(slot);
      const item = (isUnknown || (saved === NOTHING && hasAllFields)) && kit?.byField.get(keys[slot]!);
      if (item) values[slot] = item.value;
      if (item && item.path === keys[slot]) item.restore();
      if (values[slot] !== OMITTED) continue;
      const base = this.#baseOf(target, binding, baseline, slot, age);
      values[slot] = base instanceof FixedMath ? mathFor(target, keys[slot]!, base, age) : base;
      if (base === NOTHING && baseline.values[slot] === NOTHING && age !== 'filled')
        (added ??= []).push(slot);
    }
    if (binding.gains.length > 0) this.#added.gainKeys(target, binding, values, baseline, age === 'new');
    if (added) this.#added.fill(target, added, values, plan, baseline, age === 'new');
    if (extras || hasAllFields) fillExtras(target, plan, extras, this.#needsListing);
    if (age === 'new' && plan.orphanSlots.length > 0) {
      // Start-up code is about to add these, and the second filling then sets the fields.
      for (const slot of plan.orphanSlots) values[slot] = NOTHING;
      this.needsRetry = true;
    }
    writeData(target, plan, values);
    if (accessorStart < keys.length) this.#writeAccessors(target, plan, values);
    if (record.deleted) deleteFields(target, plan, record.deleted, extras);
  }

  #writeAccessors(target: object, plan: Plan, values: readonly unknown[]): void {
    const { keys, accessorStart } = plan;
    // One setter may limit another's value, as a maximum does, so a second round follows the first.
    for (let round = Math.min(keys.length - accessorStart, 2); round > 0; round--) {
      for (let slot = accessorStart; slot < keys.length; slot++) {
        const key = keys[slot]!;
        if (values[slot] === NOTHING || plan.accessors.get(key)?.isLate) continue;
        if (Object.is(plan.read(target, key), values[slot])) continue;
        // It may read what is not filled yet, or change what is.
        this.needsRetry = true;
        plan.write(target, key, values[slot]);
      }
    }
    // A setter may also change a plain field.
    writeData(target, plan, values);
  }

  /** The value of a field that a record omits. One that the save's class lacked starts as in a new game. */
  #baseOf(
    target: object,
    { plan, slots }: Binding,
    { values, props }: Baseline,
    slot: number,
    age: Age,
  ): unknown {
    const key = plan.keys[slot]!;
    const base = values[slot];
    if (props?.has(key)) return base;
    const method = plan.choice.defaultMethods.get(key);
    if (method !== undefined) return (target as SaveDict)[method];
    const { takesArguments, hasBeenComponent } = plan.info;
    const isPrimitive = Object(base) !== base && base !== NOTHING && slot < plan.accessorStart;
    if (!(takesArguments || hasBeenComponent) || !isPrimitive || slots.includes(slot)) return base;
    // It may follow from the constructor's arguments, which the spare instance did not have.
    if (age === 'new' && !findState(target)?.holder) noteBorn(target, plan);
    const start = bornValue(target, plan, key);
    return takesArguments && (start === undefined || Number.isNaN(start)) ? NOTHING : start;
  }

  #math(target: object, key: string, tag: number, age: Age): unknown {
    const present = age === 'filled' && peek(target, key);
    const isRight = present && isMath(present, this.#catalogue.math.ofTag(tag), this.cursor.numbers);
    return isRight ? present : this.#reader.value(this.cursor, tag);
  }

  #leftOver(tag: number, saved: Parameters<Catalogue['fromDefault']>[0]): unknown {
    this.isKeeping = true;
    const value =
      tag === T.OMITTED ? this.#catalogue.fromDefault(saved) : this.#reader.value(this.cursor, tag);
    this.isKeeping = false;
    return value instanceof FixedMath ? value.make() : value;
  }

  #tail(record: number, position: number): SaveDict | undefined {
    return this.cursor.field(record, position) === T.OBJECT
      ? (this.#reader.objects[this.cursor.target] as SaveDict)
      : undefined;
  }
}

function writeData(
  target: object,
  { keys, engineCount, accessorStart }: Plan,
  values: readonly unknown[],
): void {
  for (let slot = engineCount; slot < accessorStart; slot++)
    if (values[slot] !== NOTHING) (target as SaveDict)[keys[slot]!] = values[slot];
}

/** The old value may be a constant, so it is never written into. Start-up code may hold the new one. */
function mathFor(target: object, key: string, wanted: FixedMath, age: Age): unknown {
  const present = age === 'filled' && peek(target, key);
  return wanted.matches(present) ? present : wanted.make();
}
