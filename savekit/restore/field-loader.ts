import { Quaternion, Vector3 } from 'three';
import { setOwn } from '../../engine/copy-value.ts';
import type { Failures } from '../../engine/failures.ts';
import { EULER_LEADS, type NodeState, PROCESS_OFF } from '../../engine/node-state.ts';
import { pathOf } from '../../engine/paths.ts';
import type { Template } from '../../engine/scene.ts';
import type { Catalogue } from '../model/catalogue.ts';
import {
  madePart,
  MODE,
  NODE_3D,
  NOTHING,
  part,
  POSITION,
  PRIORITY,
  PROCESSING,
  QUATERNION_3D,
  ROTATION_3D,
  SCALE_3D,
  writeEngineValue,
} from '../model/engine-fields.ts';
import type { SaveDict } from '../model/hooks.ts';
import type { Reading } from '../model/ledger.ts';
import { FixedMath, mathTypeOfTag, writeMath } from '../model/math-types.ts';
import type { Baseline, Plan } from '../model/plan.ts';
import type { SaveKitResource } from '../model/resource.ts';
import * as C from '../snapshot/cells.ts';
import { QUATERNION, VECTOR3 } from '../snapshot/math-kinds.ts';
import type { Records } from '../snapshot/records.ts';
import { AddedFields } from './added-fields.ts';
import { Binding } from './binding.ts';
import type { ValueReader } from './value-reader.ts';

/** Whether an object comes straight from its constructor, was in the game before, or has been filled already. */
export type Age = 'new' | 'used' | 'filled';

const IN_ORDER = /* @__PURE__ */ Int32Array.from({ length: NODE_3D }, (_, slot) => slot);

function fits(cell: number, tag: number): boolean {
  return cell === C.OMITTED || (cell & C.TAG_MASK) === tag;
}

/** Sets the automatic fields of nodes and objects from their records. */
export class FieldLoader {
  /** Whether a field has to wait for the second filling, such as one whose setter threw outside the tree. */
  needsRetry = false;
  readonly #records: Records;
  readonly #catalogue: Catalogue;
  readonly #reader: ValueReader;
  readonly #failures: Failures;
  readonly #added: AddedFields;
  #slots = new Int32Array(32);
  readonly #values: unknown[] = Array.from({ length: 32 }, () => null);

  constructor(
    records: Records,
    catalogue: Catalogue,
    reader: ValueReader,
    failures: Failures,
    isClaimed: (resource: SaveKitResource) => boolean,
  ) {
    this.#records = records;
    this.#catalogue = catalogue;
    this.#reader = reader;
    this.#failures = failures;
    this.#added = new AddedFields(catalogue, isClaimed);
  }

  /** The cells of a record, by slot. They last until the next call. */
  gather(binding: Binding, start: number, leftOver?: (key: string, cell: number) => void): Int32Array {
    const count = binding.plan.keys.length;
    if (count > this.#slots.length) this.#slots = new Int32Array(count);
    binding.gather(start, this.#slots, leftOver);
    return this.#slots;
  }

  /** The values in a record that its class has no field for, if there are any. */
  keptOf(binding: Binding, start: number): SaveDict | undefined {
    if (!binding.mayLeaveOver(start)) return undefined;
    let kept: SaveDict | undefined;
    this.gather(binding, start, (key, cell) => setOwn((kept ??= {}), key, this.#reader.value(cell)));
    return kept;
  }

  /** Which slots a record has, and its dictionary. */
  readingOf(binding: Binding, start: number): Reading {
    const slots = this.gather(binding, start);
    const values = binding.plan.keys.map((_, slot) => (slots[slot] === C.ABSENT ? NOTHING : null));
    // A patch may have moved automatic fields into the dictionary.
    const dict = this.#reader.value(binding.dictCell(start)) as SaveDict | undefined;
    return { values, dict: dict ?? this.keptOf(binding, start) };
  }

  /** Sets a node back to how its scene defines it. */
  reset(state: NodeState): void {
    const plan = this.#catalogue.planOf(state.type);
    if (!plan) return;
    const binding = new Binding(this.#records, this.#catalogue.project, plan);
    this.fillNode(state, binding, plan.baselineOf(state.template), -1, 'used', false);
  }

  /** `keepsPlace` leaves the transform alone. */
  fillNode(
    state: NodeState,
    binding: Binding,
    baseline: Baseline,
    start: number,
    age: Age,
    keepsPlace: boolean,
  ): void {
    const { plan } = binding;
    const { cells } = this.#records;
    const isPlain = baseline.isPlain3D && !keepsPlace && !state.extras && !(state.flags & PROCESS_OFF);
    try {
      if (
        isPlain &&
        age !== 'filled' &&
        binding.isDirect(start) &&
        this.#fillTransform(state, baseline, cells, start, binding.sources) &&
        plan.access.writeRecord(state.node, cells, start, binding.sources, baseline.plainValues, this.#reader)
      )
        return;
      const slots = this.gather(binding, start);
      if (!isPlain || !this.#fillTransform(state, baseline, slots, 0, IN_ORDER))
        this.#fillEngine(state, binding, baseline, slots, keepsPlace);
      this.#fillOwn(state.node, plan, baseline, slots, age, state.template);
    } catch (error) {
      // A node that has no record gets no second filling.
      if (age !== 'filled' && (start >= 0 || !state.tree)) this.needsRetry = true;
      else this.#failures.add(error, () => `while the fields of ${pathOf(state)} were set`);
    }
  }

  fillObject(target: object, binding: Binding, baseline: Baseline, start: number, age: Age): void {
    try {
      this.#fillOwn(target, binding.plan, baseline, this.gather(binding, start), age, null);
    } catch (error) {
      // Its node may have yet to be filled, or to enter the tree.
      if (age === 'filled') throw error;
      this.needsRetry = true;
    }
  }

  /** The usual case of `fillEngine`, written out. Returns false for any other. */
  #fillTransform(
    state: NodeState,
    baseline: Baseline,
    cells: Int32Array,
    start: number,
    positions: Int32Array,
  ): boolean {
    const position = cells[start + positions[POSITION]!]!;
    const quaternion = cells[start + positions[QUATERNION_3D]!]!;
    const scale = cells[start + positions[SCALE_3D]!]!;
    if (
      cells[start + positions[MODE]!]! |
      cells[start + positions[PRIORITY]!]! |
      cells[start + positions[PROCESSING]!]! |
      cells[start + positions[ROTATION_3D]!]!
    )
      return false;
    if (!fits(position, VECTOR3) || !fits(quaternion, QUATERNION) || !fits(scale, VECTOR3)) return false;
    const { floats } = this.#records;
    const { unmade } = baseline;
    if (position !== C.OMITTED || state.position || !unmade[POSITION]) {
      const from = position === C.OMITTED ? baseline.position : floats;
      const at = position >> C.TAG_BITS;
      ((state.position ??= new Vector3()) as Vector3).set(from[at]!, from[at + 1]!, from[at + 2]!);
    }
    if (quaternion !== C.OMITTED || state.quaternion || !unmade[QUATERNION_3D]) {
      const from = quaternion === C.OMITTED ? baseline.quaternion : floats;
      const at = quaternion >> C.TAG_BITS;
      (state.quaternion ??= new Quaternion()).set(from[at]!, from[at + 1]!, from[at + 2]!, from[at + 3]!);
    }
    if (scale !== C.OMITTED || state.scale || !unmade[SCALE_3D]) {
      const from = scale === C.OMITTED ? baseline.scale : floats;
      const at = scale >> C.TAG_BITS;
      ((state.scale ??= new Vector3()) as Vector3).set(from[at]!, from[at + 1]!, from[at + 2]!);
    }
    return true;
  }

  #fillEngine(
    state: NodeState,
    binding: Binding,
    baseline: Baseline,
    slots: Int32Array,
    keepsPlace: boolean,
  ): void {
    const { plan } = binding;
    const { engineCount, partTypes } = plan;
    let angles = false;
    // Backwards, so that the angles come before the quaternion, which setting them changes.
    for (let i = plan.engineSlotCount - 1; i >= 0; i--) {
      const slot = plan.slots[i]!;
      const cell = slots[slot]!;
      if (cell === C.ABSENT || (keepsPlace && slot >= POSITION)) continue;
      const type = partTypes[slot];
      const base = baseline.values[slot];
      // The root has nothing to inherit from.
      if (
        slot === MODE &&
        state === state.tree?.root &&
        (cell === C.OMITTED ? base : this.#reader.value(cell)) === 'inherit'
      )
        continue;
      if (!type || cell === C.NULL || (cell === C.OMITTED && base === null)) {
        writeEngineValue(state, engineCount, slot, cell === C.OMITTED ? base : this.#reader.value(cell));
        continue;
      }
      const isQuaternion = plan.is3D && slot === QUATERNION_3D;
      if (cell !== C.OMITTED) {
        const at = ((cell & C.TAG_MASK) === C.OBJECT ? binding.unshared(cell) : cell) >> C.TAG_BITS;
        const { floats } = this.#records;
        if (isQuaternion && angles && new FixedMath(type, floats.slice(at, at + 4)).matches(state.quaternion))
          continue;
        writeMath(type, madePart(state, engineCount, slot) ?? part(state, engineCount, slot), floats, at);
      } else if (base instanceof FixedMath && !(isQuaternion && angles)) {
        if (baseline.unmade[slot] && !madePart(state, engineCount, slot)) continue;
        writeMath(type, madePart(state, engineCount, slot) ?? part(state, engineCount, slot), base.floats, 0);
      }
      angles = plan.is3D && slot === ROTATION_3D && (state.flags & EULER_LEADS) !== 0;
    }
  }

  #fillOwn(
    target: object,
    plan: Plan,
    baseline: Baseline,
    slots: Int32Array,
    age: Age,
    template: Template | null,
  ): void {
    const { keys, accessorStart } = plan;
    const values = this.#values;
    let added: number[] | undefined;
    for (let slot = plan.engineCount; slot < keys.length; slot++) {
      const cell = slots[slot]!;
      let value: unknown;
      if (cell === C.OMITTED) {
        value = baseline.values[slot];
        if (typeof value === 'object' && value instanceof FixedMath)
          value = this.#mathFor(target, keys[slot]!, value, age);
        else if (typeof value === 'symbol' && age !== 'filled') (added ??= []).push(slot);
      } else if (cell === C.ABSENT) value = NOTHING;
      else if (age === 'filled' && (cell & C.TAG_MASK) >= C.MATH) {
        const type = mathTypeOfTag(cell & C.TAG_MASK);
        const at = cell >> C.TAG_BITS;
        value = this.#mathFor(
          target,
          keys[slot]!,
          new FixedMath(type, this.#records.floats.slice(at, at + type.size)),
          age,
        );
      } else value = this.#reader.value(cell);
      values[slot] = value;
    }
    if (added) this.#added.fill(target, added, values, baseline, template, age === 'new');
    if (age === 'new' && plan.orphanSlots.length > 0) {
      // Start-up code is about to add these, and the second filling then sets the fields.
      for (const slot of plan.orphanSlots) values[slot] = NOTHING;
      this.needsRetry = true;
    }
    plan.access.write(target, values);
    if (accessorStart === keys.length) return;
    // One setter may limit another's value, as a maximum does, so a second round follows the first.
    for (let round = Math.min(keys.length - accessorStart, 2); round > 0; round--) {
      for (let slot = accessorStart; slot < keys.length; slot++) {
        const key = keys[slot]!;
        if (values[slot] === NOTHING || Object.is(Reflect.get(target, key), values[slot])) continue;
        // It may read what is not filled yet, or change what is.
        this.needsRetry = true;
        (target as SaveDict)[key] = values[slot];
      }
    }
    // A setter may also change a plain field.
    plan.access.write(target, values);
  }

  /** The old value may be a constant, so it is never written into. Start-up code may hold the new one. */
  #mathFor(target: object, key: string, wanted: FixedMath, age: Age): unknown {
    return age === 'filled' && wanted.matches(Reflect.get(target, key)) ? NOTHING : wanted.make();
  }
}
