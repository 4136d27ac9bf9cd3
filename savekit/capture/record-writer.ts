import type { Vector3 } from 'three';
import { fingerprint } from '../../engine/names.ts';
import { type NodeState, PROCESS_OFF } from '../../engine/node-state.ts';
import { FULL_SIZE, ORIGIN, UPRIGHT } from '../../engine/node-3d.ts';
import type { Catalogue } from '../model/catalogue.ts';
import {
  DERIVED,
  NOTHING,
  POSITION,
  QUATERNION_3D,
  readEngineValues,
  ROTATION_3D,
  SCALE_3D,
} from '../model/engine-fields.ts';
import type { SaveDict, SaveHooks } from '../model/hooks.ts';
import type { Ledger, Reading, Tag } from '../model/ledger.ts';
import { areSame, FixedMath } from '../model/math-types.ts';
import type { Baseline, Plan } from '../model/plan.ts';
import { resourceStateOf, SaveKitResource } from '../model/resource.ts';
import { type SavedLayout, SavedObject } from '../model/stand-ins.ts';
import * as C from '../snapshot/cells.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import { QUATERNION, VECTOR3 } from '../snapshot/math-kinds.ts';
import { objectList } from '../snapshot/object-list.ts';
import type { RecordsBuilder } from '../snapshot/records-builder.ts';
import { DICT, INSTANCE, KEPT, OBJECT_SIZE, RECORD_TAIL, RESOURCE_ID } from '../snapshot/records.ts';
import { roundRecord } from './precision.ts';
import { readParked, readUnusual } from './read-node.ts';
import { checkKeys, readWithDict, Refusal } from './read-record.ts';
import type { ValueWriter } from './value-writer.ts';

interface StandIn {
  readonly props: SaveDict;
  readonly dict: SaveDict | undefined;
}

/** Writes the records of nodes and of objects of registered classes. */
export class RecordWriter {
  /** In the order that they were met. */
  readonly resources: SaveKitResource[] = objectList();
  readonly #out: RecordsBuilder;
  readonly #values: ValueWriter;
  readonly #catalogue: Catalogue;
  readonly #ledger: Ledger;
  readonly #rounds: boolean;
  readonly #layouts = new Map<string, number>();
  readonly #scratch: unknown[] = Array.from({ length: 16 }, () => null);
  /** For each resource: its object number, and what its first id is made from. */
  readonly #resourceNotes: number[] = [];

  constructor(
    out: RecordsBuilder,
    values: ValueWriter,
    catalogue: Catalogue,
    ledger: Ledger,
    rounds: boolean,
  ) {
    this.#out = out;
    this.#values = values;
    this.#catalogue = catalogue;
    this.#ledger = ledger;
    this.#rounds = rounds;
  }

  layoutOf(plan: Plan): number {
    const known = this.#layouts.get(plan.info.name);
    if (known !== undefined) return known;
    const { values } = plan.baselineOf(null);
    const defaults = plan.slots.map((slot) => values[slot]);
    return this.#addLayout({ name: plan.info.name, fields: [...plan.slotOf.keys()], defaults });
  }

  /** The layout for stand-ins of a class: this build's if it has one, or else `fallback`. */
  layoutOfStandIn(fallback: SavedLayout): number {
    const plan = this.#catalogue.planNamed(fallback.name);
    return plan ? this.layoutOf(plan) : (this.#layouts.get(fallback.name) ?? this.#addLayout(fallback));
  }

  /** Fills the record that starts at `start`. */
  writeNode(start: number, state: NodeState, plan: Plan, tag: Tag): void {
    const node = state.node as SaveHooks;
    const { notes } = tag;
    const baseline = plan.baselineOf(state.template);
    let reading: Reading | undefined;
    if (notes?.parked) reading = readParked(node, plan, notes.parked);
    else if (!plan.access.isAutomatic(node)) reading = readUnusual(state, plan, tag);
    this.#values.place = state.birth;
    if (reading) this.#writeValues(start, plan, baseline, reading.values, plan.slots.length);
    else {
      this.#writeEngineValues(start, plan, baseline, state);
      this.#writeOwnFields(start, plan, baseline, node);
    }
    if (reading || notes || plan.hasPrecision) this.#finishRecord(start, plan, reading?.dict, notes?.kept);
  }

  writeInstance(index: number, value: object): boolean {
    const out = this.#out;
    const plan = this.#catalogue.planOf(value.constructor);
    if (!plan) {
      if (!(value instanceof SavedObject)) return false;
      const layout = this.layoutOfStandIn({
        name: value.type,
        fields: Object.keys(value.props),
        defaults: [],
      });
      const length = out.layouts[layout]!.fields.length + RECORD_TAIL;
      this.writeStandIn(out.shapeObject(index, INSTANCE, length, layout), layout, value);
      out.objects[index * OBJECT_SIZE + RESOURCE_ID] = value.resourceId;
      return true;
    }
    const target = value as SaveHooks;
    const reading = target.saveToDict ? readWithDict(target, plan) : undefined;
    if (!reading) checkKeys(target, plan);
    if (!reading && plan.hidesContent) {
      throw new Refusal(
        'extends a built-in class, whose content is not in its fields. Give it saveToDict and loadFromDict.',
      );
    }
    const start = out.shapeObject(index, INSTANCE, plan.slots.length + RECORD_TAIL, this.layoutOf(plan));
    if (reading) this.#writeValues(start, plan, plan.baselineOf(null), reading.values, plan.slots.length);
    else this.#writeOwnFields(start, plan, plan.baselineOf(null), target);
    this.#finishRecord(start, plan, reading?.dict, this.#ledger.keptFields?.get(value));
    if (value instanceof SaveKitResource) {
      this.resources.push(value);
      this.#resourceNotes.push(index, this.#values.place);
    }
    return true;
  }

  /** Writes values that came from a save, into the fields that the layout has and beside them. */
  writeStandIn(start: number, layout: number, { props, dict }: StandIn): void {
    const { fields } = this.#out.layouts[layout]!;
    const rest = { ...props };
    const lacking = dict && Object.keys(props).length === 0 ? C.ABSENT : C.OMITTED;
    fields.forEach((key, i) => {
      if (Object.hasOwn(props, key)) this.#values.write(start + i, props[key]);
      else this.#out.cells[start + i] = lacking;
      delete rest[key];
    });
    this.#writeTail(start + fields.length, dict, Object.keys(rest).length > 0 ? rest : undefined);
  }

  /** Gives out resource ids. A new one mixes a count with where it is held, so that playthroughs do not confuse theirs. */
  identifyResources(): void {
    const taken = new Set<number>();
    const ids = this.resources.map((resource) => {
      const id = this.#catalogue.commonResources.get(resource) ?? resourceStateOf(resource).id;
      return id !== 0 && isFirstSight(taken, id) ? id : 0;
    });
    this.resources.forEach((resource, i) => {
      let id = ids[i]!;
      if (id === 0) {
        const { name } = this.#catalogue.planOf(resource.constructor)!.info;
        id = fingerprint(this.#resourceNotes[i * 2 + 1]!, name + this.#ledger.nextId++);
        while (!isFirstSight(taken, id)) id = fingerprint(id + i, name);
      }
      resourceStateOf(resource).id = id;
      this.#out.objects[this.#resourceNotes[i * 2]! * OBJECT_SIZE + RESOURCE_ID] = id;
    });
  }

  #addLayout({ name, fields, defaults }: SavedLayout): number {
    const out = this.#out;
    const start = out.addCells(fields.length);
    fields.forEach((_, i) => {
      const value = i < defaults.length ? defaults[i] : NOTHING;
      if (value === NOTHING) out.cells[start + i] = C.ABSENT;
      else if (value instanceof FixedMath)
        out.cells[start + i] = this.#values.mathCell(value.type, value.make());
      else this.#values.write(start + i, value);
    });
    this.#layouts.set(name, out.layouts.length);
    return out.layouts.push({ name, fields, defaults: start }) - 1;
  }

  #writeEngineValues(start: number, plan: Plan, baseline: Baseline, state: NodeState): void {
    if (!baseline.isPlain3D || state.extras || state.flags & PROCESS_OFF) {
      readEngineValues(state, plan.engineCount, this.#scratch);
      return this.#writeValues(start, plan, baseline, this.#scratch, plan.engineSlotCount);
    }
    // Going through `mathCell` for these three slows a save by up to a tenth.
    const out = this.#out;
    const floats = out.roomForFloats();
    this.#writeVector(floats, start + POSITION, (state.position ?? ORIGIN) as Vector3, baseline.position);
    const { x, y, z, w } = state.quaternion ?? UPRIGHT;
    const at = out.floatCount;
    floats[at] = x;
    floats[at + 1] = y;
    floats[at + 2] = z;
    floats[at + 3] = w;
    if (!areSame(floats, at, baseline.quaternion)) {
      out.cells[start + QUATERNION_3D] = C.cellOf(QUATERNION, at);
      out.floatCount = at + 4;
    }
    this.#writeVector(floats, start + SCALE_3D, (state.scale ?? FULL_SIZE) as Vector3, baseline.scale);
  }

  #writeVector(floats: Float64Array, cell: number, { x, y, z }: Vector3, base: Float64Array): void {
    const out = this.#out;
    const at = out.floatCount;
    floats[at] = x;
    floats[at + 1] = y;
    floats[at + 2] = z;
    if (areSame(floats, at, base)) return;
    out.cells[cell] = C.cellOf(VECTOR3, at);
    out.floatCount = at + 3;
  }

  #writeOwnFields(start: number, plan: Plan, { values: bases }: Baseline, target: object): void {
    const { keys } = plan;
    const offset = start + plan.engineSlotCount - plan.engineCount;
    plan.access.readChanged(target, bases, this.#values, offset);
    for (let slot = plan.accessorStart; slot < keys.length; slot++) {
      const value: unknown = Reflect.get(target, keys[slot]!);
      if (!Object.is(value, bases[slot])) this.#values.write(offset + slot, value, bases[slot]);
    }
  }

  /** Writes the first `count` saved slots from values that were read before. */
  #writeValues(
    start: number,
    plan: Plan,
    { values: bases, unmade }: Baseline,
    values: readonly unknown[],
    count: number,
  ): void {
    for (let i = 0; i < count; i++) {
      const slot = plan.slots[i]!;
      const value = values[slot];
      const base = bases[slot];
      if (value === NOTHING) this.#out.cells[start + i] = C.ABSENT;
      else if (value === DERIVED || Object.is(value, base)) continue;
      else if (slot >= plan.engineCount || typeof value !== 'object' || value === null)
        this.#values.write(start + i, value, base);
      else if (value !== unmade[slot]) {
        // Beside angles, an omitted quaternion would mean that it follows from them.
        const isBesideAngles = slot === QUATERNION_3D && plan.is3D && values[ROTATION_3D] !== null;
        this.#out.cells[start + i] = this.#values.mathCell(
          plan.partTypes[slot]!,
          value,
          isBesideAngles ? undefined : base,
        );
      }
    }
  }

  #finishRecord(start: number, plan: Plan, dict: SaveDict | undefined, kept: SaveDict | undefined): void {
    if (plan.hasPrecision && this.#rounds) roundRecord(this.#out, start, plan);
    if (dict || kept) this.#writeTail(start + plan.slots.length, dict, kept);
  }

  #writeTail(tail: number, dict: SaveDict | undefined, kept: SaveDict | undefined): void {
    if (dict) this.#values.writeEntries(tail + DICT, dict);
    if (kept) this.#values.writeEntries(tail + KEPT, kept);
  }
}
