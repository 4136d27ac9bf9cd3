import { type Layout, NOTHING } from '../snapshot/records.ts';
import { addedPaths } from '../../base/default-keys.ts';
import { mayBeExtra } from './extra-fields.ts';
import type { SaveHooks } from './hooks.ts';
import { FixedMath } from './math.ts';
import type { Baseline, Plan } from './plan.ts';

/** In place of a slot: the class no longer has the field, or has it and does not save it. */
export const LEFT_OVER = -1;
const NOT_SAVED = -2;
/** It is one that play had added, and is added again. */
export const EXTRA_FIELD = -3;

const NO_LAYOUT: Layout = { name: '', bases: null, fields: [], defaults: [] };
const bindings = new WeakMap<Layout, Binding>();

/** Joins a class as a save had it to the class of this build, field by field. */
export class Binding {
  readonly plan: Plan;
  readonly layout: Layout;
  /** By position in a record. */
  readonly slots: Int32Array;
  readonly leavesOver: boolean;
  /** Whether the class has the very fields of the layout, and setting them runs none of the game's code. */
  readonly isDirect: boolean;
  /** Under the defaults of the save. It is the plan's own while those are this build's. */
  readonly baseline: Baseline;
  /** The keys that lead to each place that a patch has added within a default. */
  readonly gains: readonly string[][];
  readonly readsDict: boolean;
  readonly writesDict: boolean;

  /** Without a layout, every field is at this build's baseline. */
  static of(plan: Plan, layout: Layout = NO_LAYOUT): Binding {
    let binding = bindings.get(layout);
    if (binding?.plan !== plan) bindings.set(layout, (binding = new Binding(plan, layout)));
    return binding;
  }

  private constructor(plan: Plan, layout: Layout) {
    const spare = plan.info.spare as SaveHooks;
    const present = plan.baseline.values;
    const values = [...present];
    this.plan = plan;
    this.layout = layout;
    this.readsDict = spare.loadFromDict !== undefined;
    this.writesDict = spare.saveToDict !== undefined;
    this.slots = Int32Array.from(layout.fields, (key) => this.slotFor(key));
    this.leavesOver = this.slots.includes(LEFT_OVER);
    this.slots.forEach((slot, position) => {
      const saved = slot < 0 ? NOTHING : plan.catalogue.fromDefault(layout.defaults[position]);
      const now = present[slot];
      const isSame = saved instanceof FixedMath && now instanceof FixedMath && saved.matches(now.make());
      if (saved !== NOTHING && !isSame) values[slot] = saved;
    });
    this.gains = layout.keys
      ? addedPaths(
          plan.layout.keys ?? [],
          layout.keys.map((path) => plan.presentPath(path)),
        )
      : [];
    this.isDirect =
      this.gains.length === 0 &&
      this.slots.length === plan.slots.length &&
      plan.slots.every((slot, position) => this.slots[position] === slot) &&
      plan.accessorStart === plan.keys.length &&
      plan.orphanSlots.length === 0;
    this.baseline = values.every((value, slot) => Object.is(value, present[slot]))
      ? plan.baseline
      : { values, props: null };
  }

  slotFor(key: string): number {
    return this.plan.slotOf.get(key) ?? (this.plan.choice.saved.has(key) ? NOT_SAVED : LEFT_OVER);
  }

  /** The same for a key of a record's kept fields or dictionary, which no renaming has reached. */
  slotForStray(key: string): number {
    return this.slotFor(this.plan.choice.renamed.get(key) ?? key);
  }

  /** The same for a field that play had added. */
  slotForExtra(key: string): number {
    const slot = this.slotForStray(key);
    return slot === LEFT_OVER && mayBeExtra(this.plan, key) ? EXTRA_FIELD : slot;
  }
}
