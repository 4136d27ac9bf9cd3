import { setOwn } from '../../base/built-ins.ts';
import { isObject } from '../../base/protocol.ts';
import { objectList } from '../snapshot/object-list.ts';
import type { RecordsWriter } from '../snapshot/records-writer.ts';
import { DICT, INSTANCE, KEPT, type Layout, NOTHING, ONGOING } from '../snapshot/records.ts';
import { checkKeys, kept, type Reading, readWithDict, Refusal } from './dictionaries.ts';
import { OMITTED } from './field-loader.ts';
import type { SaveDict, SaveHooks } from './hooks.ts';
import type { Baseline, Plan } from './plan.ts';
import { SavedObject } from './stand-ins.ts';
import type { ValueWriter, WriterHost } from './value-writer.ts';

/** @internal What a save held for a node or object, as plain data. */
export type StandIn = Pick<SavedObject, 'type' | 'props' | 'dict' | 'ongoing' | 'layout' | 'bases'>;

/** Writes the records of objects of registered classes, and the fields that a game has given its nodes. */
export class RecordWriter {
  /** The objects that a load has to know again, in the order in which they were met. */
  readonly identified: object[] = objectList();
  readonly #values: ValueWriter;
  readonly #out: RecordsWriter;
  readonly #host: WriterHost;
  readonly #rounds: boolean;
  readonly #madeLayouts = new Map<string, Layout>();

  constructor(values: ValueWriter, host: WriterHost, rounds: boolean) {
    this.#values = values;
    this.#out = values.out;
    this.#host = host;
    this.#rounds = rounds;
  }

  /** What the numbers in a slot are rounded to, or 0. */
  stepOf({ choice: { precision }, keys }: Plan, slot: number): number {
    return this.#rounds && precision.size > 0 ? (precision.get(keys[slot]!) ?? 0) : 0;
  }

  /** Returns false if the class is not registered. */
  writeInstance(value: object): boolean {
    const out = this.#out;
    const plan = this.#values.catalogue.planOf(value.constructor);
    if (!plan) return value instanceof SavedObject && this.#writeSavedObject(value);
    const target = value as SaveHooks;
    const reading = target.saveToDict ? readWithDict(target, plan) : undefined;
    if (!reading && plan.hidesContent) {
      throw new Refusal(
        'extends a built-in class, whose content is not in its fields. Give it saveToDict and loadFromDict.',
      );
    }
    out.startObject(INSTANCE, out.layouts.positionOf(plan.layout));
    this.writeFields(out.startRecord(plan.slots.length), target, plan, plan.baseline, reading);
    if (plan.isLoadedInPlace) this.identified.push(value);
    return true;
  }

  /** Writes all of a record that follows the engine's fields: from `reading` if there is one, and else from `target`. */
  writeFields(
    record: number,
    target: object,
    plan: Plan,
    { values: bases }: Baseline,
    reading?: Reading,
  ): void {
    const { keys } = plan;
    let slot = reading ? plan.engineCount : this.#writeUsualKeys(record, target, plan, bases);
    for (; slot < keys.length; slot++)
      this.#writeField(
        record,
        plan,
        slot,
        reading ? reading.values[slot] : (target as SaveDict)[keys[slot]!],
        bases[slot],
      );
    if (reading || kept.byHolder)
      this.#writeTail(record, plan.slots.length, reading?.dict, kept.byHolder?.get(target));
    if (this.#host.ongoing)
      this.#writeOngoing(record, plan.slots.length, this.#host.ongoing.read(target, plan));
  }

  /** The layout that a stand-in is written with. */
  layoutOf({ type, props, layout, bases: savedBases }: StandIn): Layout {
    if (layout) return layout;
    const fields = Object.keys(props);
    const key = JSON.stringify([type, fields]);
    let made = this.#madeLayouts.get(key);
    if (made) return made;
    const bases = this.#values.catalogue.planNamed(type)?.layout.bases ?? savedBases;
    this.#madeLayouts.set(key, (made = { name: type, bases, fields, defaults: fields.map(() => NOTHING) }));
    return made;
  }

  /** Writes values that came from a save, into the fields that the layout has and beside them. */
  writeStandIn({ fields }: Layout, { props, dict, ongoing }: StandIn): void {
    const out = this.#out;
    const record = out.startRecord(fields.length);
    let rest: SaveDict | undefined;
    fields.forEach((key, position) => {
      if (!Object.hasOwn(props, key) || props[key] === OMITTED) return;
      out.field(record, position);
      if (props[key] === NOTHING) out.absent();
      else this.#values.write(props[key]);
    });
    for (const key of Object.keys(props)) if (!fields.includes(key)) setOwn((rest ??= {}), key, props[key]);
    this.#writeTail(record, fields.length, dict && { ...dict }, rest);
    this.#writeOngoing(record, fields.length, ongoing && { ...ongoing });
  }

  #writeSavedObject(value: SavedObject): true {
    const layout = this.layoutOf(value);
    this.#out.startObject(INSTANCE, this.#out.layouts.positionOf(layout));
    this.writeStandIn(layout, value);
    if (value.identities) this.identified.push(value);
    return true;
  }

  /**
   * Reads the data fields and checks the keys in one loop, as long as those are the keys of a new instance.
   * Returns the slot that comes next.
   */
  #writeUsualKeys(record: number, target: object, plan: Plan, bases: readonly unknown[]): number {
    const { ownKeys, ownSlots } = plan;
    let next = plan.engineCount;
    let i = 0;
    for (const key in target) {
      if (key !== ownKeys[i]) {
        checkKeys(target, plan);
        break;
      }
      const slot = ownSlots[i++]!;
      if (slot < 0) continue;
      const value: unknown = (target as SaveDict)[key];
      const base = bases[slot];
      if (value !== base || value === 0) this.#writeField(record, plan, slot, value, base);
      next = slot + 1;
    }
    return next;
  }

  #writeField(record: number, plan: Plan, slot: number, value: unknown, base: unknown): void {
    if (value !== NOTHING && Object.is(value, base)) return;
    // A world in which a node has died equals one in which the field is null.
    if (base === null && isObject(value) && this.#host.isGone(value)) return;
    this.#out.field(record, slot - plan.engineCount + plan.engineSlotCount);
    if (value === NOTHING) this.#out.absent();
    else this.#values.write(value, base, this.stepOf(plan, slot));
  }

  #writeOngoing(record: number, fieldCount: number, ongoing: object | undefined): void {
    if (!ongoing) return;
    this.#out.field(record, fieldCount + ONGOING);
    this.#values.writeUnshared(ongoing);
  }

  #writeTail(
    record: number,
    fieldCount: number,
    dict: SaveDict | undefined,
    rest: SaveDict | undefined,
  ): void {
    if (dict) {
      this.#out.field(record, fieldCount + DICT);
      this.#values.writeUnshared(dict);
    }
    if (rest) {
      this.#out.field(record, fieldCount + KEPT);
      this.#values.writeUnshared(rest);
    }
  }
}
