import { type FieldRule, ruleOf } from '../../engine/field-rules.ts';
import type { Project } from '../../engine/project.ts';
import type { Template } from '../../engine/scene.ts';
import { NOTHING, ROTATION_3D } from '../model/engine-fields.ts';
import type { SaveHooks } from '../model/hooks.ts';
import { FixedMath } from '../model/math-types.ts';
import type { Baseline, Plan } from '../model/plan.ts';
import * as C from '../snapshot/cells.ts';
import { MATH_NAMES } from '../snapshot/math-kinds.ts';
import * as R from '../snapshot/records.ts';
import { shapeOf } from '../snapshot/verify.ts';
import { baselineValueOf, primitiveOf } from './scalars.ts';

const NO_LAYOUT: R.Layout = { name: '', fields: [], defaults: 0 };

/** Calls `visit` with each key and value cell of a record's dictionary or kept fields. */
export function eachEntry(
  records: R.Records,
  cell: number,
  visit: (key: string, cell: number) => void,
): void {
  if (cell === C.OMITTED) return;
  const { objects, cells, strings } = records;
  const at = (cell >> C.TAG_BITS) * R.OBJECT_SIZE;
  const first = objects[at + R.FIRST]!;
  for (let i = first; i < first + objects[at + R.LENGTH]!; i += 2)
    visit(strings[cells[i]! >> C.TAG_BITS]!, cells[i + 1]!);
}

/** Joins a class as a save had it to the class of this build, field by field. */
export class Binding {
  readonly plan: Plan;
  readonly layout: R.Layout;
  /** The slots whose values the engine would refuse, so that they are checked before anything changes. */
  readonly checkedSlots: readonly number[];
  readonly #rules: readonly (FieldRule | undefined)[];
  readonly #records: R.Records;
  /** By slot: the position of its cell in a record, or -1. */
  readonly sources: Int32Array;
  /** The positions of the saved fields that the class no longer has. */
  readonly #leftOver: number[] = [];
  /** By slot. Null while the save's defaults are this build's. */
  readonly #defaults: unknown[] | null;
  /** Whether a record has a cell for each slot and no other, and setting them runs none of the game's code. */
  readonly #isDirect: boolean;
  readonly #readsDict: boolean;
  readonly #writesDict: boolean;

  /** Without a layout, every field is at this build's baseline. */
  constructor(records: R.Records, project: Project, plan: Plan, layout: R.Layout = NO_LAYOUT) {
    const spare = plan.info.spare as SaveHooks;
    this.plan = plan;
    this.layout = layout;
    this.#rules = plan.keys.map((key) => ruleOf(spare, key));
    this.checkedSlots = [...plan.keys.keys()].filter((slot) => plan.partTypes[slot] ?? this.#rules[slot]);
    this.#records = records;
    this.#readsDict = spare.loadFromDict !== undefined;
    this.#writesDict = spare.saveToDict !== undefined;
    this.sources = new Int32Array(plan.keys.length).fill(-1);
    const present = plan.baselineOf(null).values;
    const defaults = [...present];
    layout.fields.forEach((key, position) => {
      const slot = plan.slotOf.get(key);
      if (slot === undefined) {
        if (!plan.choice.saved.has(key)) this.#leftOver.push(position);
        return;
      }
      this.sources[slot] = position;
      const saved = baselineValueOf(records, records.cells[layout.defaults + position]!, project);
      const isSame =
        saved instanceof FixedMath &&
        present[slot] instanceof FixedMath &&
        saved.matches(present[slot].make());
      if (saved !== NOTHING && !isSame) defaults[slot] = saved;
    });
    this.#isDirect =
      this.#leftOver.length === 0 &&
      plan.accessorStart === plan.keys.length &&
      plan.orphanSlots.length === 0 &&
      !this.sources.includes(-1);
    this.#defaults = defaults.every((value, slot) => Object.is(value, present[slot])) ? null : defaults;
  }

  baselineOf(template: Template | null): Baseline {
    return this.#defaults ? this.plan.baselineWith(this.#defaults, template) : this.plan.baselineOf(template);
  }

  dictCell(start: number): number {
    return start < 0 ? C.OMITTED : this.#records.cells[start + this.layout.fields.length + R.DICT]!;
  }

  /** Whether a record can be read where it stands, with no `gather`. */
  isDirect(start: number): boolean {
    if (!this.#isDirect || start < 0) return false;
    const tail = start + this.layout.fields.length;
    return (this.#records.cells[tail + R.DICT]! | this.#records.cells[tail + R.KEPT]!) === C.OMITTED;
  }

  /** Whether a record may hold values that have no slot. */
  mayLeaveOver(start: number): boolean {
    if (start < 0) return false;
    const kept = this.#records.cells[start + this.layout.fields.length + R.KEPT];
    return (
      this.#leftOver.length > 0 ||
      kept !== C.OMITTED ||
      (!this.#readsDict && this.dictCell(start) !== C.OMITTED)
    );
  }

  /**
   * Puts a record's cells into `slots`, and tells `leftOver` of the values that have none. A `start`
   * of -1 is a record with nothing in it.
   */
  gather(start: number, slots: Int32Array, leftOver?: (key: string, cell: number) => void): void {
    const records = this.#records;
    const { cells } = records;
    const sources = this.sources;
    for (let slot = 0; slot < sources.length; slot++) {
      const source = sources[slot]!;
      slots[slot] = source < 0 ? C.OMITTED : cells[start + source]!;
    }
    const dict = this.dictCell(start);
    if (dict !== C.OMITTED && !this.#readsDict && !this.#writesDict) {
      for (let slot = 0; slot < sources.length; slot++) if (slots[slot] === C.ABSENT) slots[slot] = C.OMITTED;
    } else if (dict !== C.OMITTED && this.#areAllAbsent(slots)) {
      // A class that saves only a dictionary has no automatic fields, new ones included.
      for (let slot = 0; slot < sources.length; slot++) slots[slot] = C.ABSENT;
    }
    if (this.mayLeaveOver(start)) this.#gatherStrays(start, slots, leftOver);
  }

  #areAllAbsent(slots: Int32Array): boolean {
    const sources = this.sources;
    for (let slot = 0; slot < sources.length; slot++)
      if (sources[slot]! >= 0 && slots[slot] !== C.ABSENT) return false;
    return true;
  }

  #gatherStrays(start: number, slots: Int32Array, leftOver?: (key: string, cell: number) => void): void {
    const records = this.#records;
    const { cells } = records;
    const { fields, defaults } = this.layout;
    for (const position of this.#leftOver) {
      const cell = cells[start + position] || cells[defaults + position]!;
      if (cell !== C.ABSENT) leftOver?.(fields[position]!, cell);
    }
    const { slotOf, choice } = this.plan;
    const place = (key: string, cell: number): void => {
      const slot = slotOf.get(choice.renamed.get(key) ?? key);
      if (slot !== undefined) slots[slot] = cell;
      else if (!choice.saved.has(key)) leftOver?.(key, cell);
    };
    eachEntry(records, cells[start + fields.length + R.KEPT]!, place);
    if (!this.#readsDict) eachEntry(records, this.dictCell(start), place);
  }

  /** A quick answer for most nodes: nothing is left over, and of the engine's values it has only a transform. */
  isPlainlySound(start: number): boolean {
    const { cells } = this.#records;
    const sources = this.sources;
    const tags = this.plan.partTags;
    for (let slot = 0; slot < tags.length; slot++) {
      const cell = sources[slot]! < 0 ? C.OMITTED : cells[start + sources[slot]!]!;
      if (cell !== C.OMITTED && cell !== C.ABSENT && (cell & C.TAG_MASK) !== tags[slot]) return false;
    }
    return this.checkedSlots.length === tags.length && !this.mayLeaveOver(start);
  }

  /** The math cell behind one that may be shared. */
  unshared(cell: number): number {
    const records = this.#records;
    if (shapeOf(records, cell) !== R.SHARED_MATH) return cell;
    return records.cells[records.objects[(cell >> C.TAG_BITS) * R.OBJECT_SIZE + R.FIRST]!]!;
  }

  /** What a checked slot must hold, if `cell` is something else. */
  misfit(slot: number, cell: number): string | undefined {
    if (cell === C.OMITTED || cell === C.ABSENT) return undefined;
    const type = this.plan.partTypes[slot];
    if (type) {
      const fits =
        (this.unshared(cell) & C.TAG_MASK) === type.tag ||
        (cell === C.NULL && this.plan.is3D && slot === ROTATION_3D);
      return fits ? undefined : `a ${MATH_NAMES[type.tag - C.MATH]}`;
    }
    const value = (cell & C.TAG_MASK) < C.ASSET ? primitiveOf(this.#records, cell) : undefined;
    const { accepts, needs } = this.#rules[slot]!;
    return accepts(value) ? undefined : needs;
  }
}
