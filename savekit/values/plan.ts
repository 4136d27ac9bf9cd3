import { accessorsOf, type ClassInfo } from '../../base/class-info.ts';
import { engineFieldsOf, isNode, isObject } from '../../base/protocol.ts';
import { type Layout, NOTHING } from '../snapshot/records.ts';
import type { Catalogue } from './catalogue.ts';
import { contentOf } from './content.ts';
import { SaveKitResource } from './resource.ts';
import { chooseFields, type FieldChoice } from './saved-fields.ts';

/** What the omitted fields of a record are. */
export interface Baseline {
  /** By slot: a primitive, an asset, a `FixedMath`, or `NOTHING`. */
  readonly values: readonly unknown[];
  /** The values that a scene gives in place of the class's. */
  readonly props: ReadonlyMap<string, unknown> | null;
}

/** How one class is saved and loaded, worked out once. Each field has a slot in a list of values. */
export class Plan {
  readonly catalogue: Catalogue;
  readonly info: ClassInfo;
  readonly choice: FieldChoice;
  /** By slot: the engine's values, then the data fields, then the getter and setter pairs. */
  readonly keys: readonly string[];
  readonly engineCount: number;
  readonly accessorStart: number;
  /** The slots that are saved, in the order of the layout. Only the engine's can be missing. */
  readonly slots: readonly number[];
  /** How many of `slots` are the engine's. */
  readonly engineSlotCount: number;
  readonly slotOf: ReadonlyMap<string, number>;
  /** The keys of a new instance, and the slot of each, or -1. */
  readonly ownKeys: readonly string[];
  readonly ownSlots: Int32Array;
  /** By slot, what a new instance holds. */
  readonly spareValues: readonly unknown[];
  /** Whether it extends a built-in class whose content is not in its fields. */
  readonly hidesContent: boolean;
  /** Whether a load fills the live object, rather than making another. */
  readonly isLoadedInPlace: boolean;
  /** The slots in which a new instance holds nodes that its start-up code has yet to add. */
  readonly orphanSlots: readonly number[];
  readonly baseline: Baseline;
  readonly layout: Layout;

  constructor(catalogue: Catalogue, info: ClassInfo) {
    const { spare } = info;
    this.catalogue = catalogue;
    this.info = info;
    this.choice = chooseFields(catalogue.project, info);
    const isSaved = (key: string): boolean => this.choice.saved.get(key) === true;
    const engineKeys = engineFieldsOf(spare);
    const accessors = accessorsOf(spare).filter((key) => isSaved(key) && !engineKeys.includes(key));
    this.ownKeys = Object.keys(spare);
    const data = this.ownKeys.filter((key) => isSaved(key) && !accessors.includes(key));
    this.keys = [...engineKeys, ...data, ...accessors];
    this.engineCount = engineKeys.length;
    this.accessorStart = this.engineCount + data.length;
    this.slots = [...this.keys.keys()].filter((slot) => isSaved(this.keys[slot]!));
    this.engineSlotCount = engineKeys.filter(isSaved).length;
    this.slotOf = new Map(this.slots.map((slot) => [this.keys[slot]!, slot]));
    this.ownSlots = Int32Array.from(this.ownKeys, (key) => (data.includes(key) ? this.slotOf.get(key)! : -1));
    this.hidesContent =
      ArrayBuffer.isView(spare) || [Array, Map, Set, Date].some((type) => spare instanceof type);
    this.isLoadedInPlace = spare instanceof SaveKitResource;

    const values = this.keys.map((key, slot) => {
      try {
        return slot < this.engineCount ? NOTHING : Reflect.get(spare, key);
      } catch {
        // A getter may need the tree. Its field then has no default, and is always stored.
        return NOTHING;
      }
    });
    if (this.engineCount > 0) catalogue.nodes.read(spare, this, values);
    this.spareValues = values.map((value, slot) =>
      slot < this.engineCount && typeof value === 'symbol'
        ? catalogue.nodes.show(spare, this, slot, value)
        : value,
    );
    this.orphanSlots = this.slots.filter(
      (slot) => slot >= this.engineCount && this.#holdsOrphan(values[slot]),
    );
    this.baseline = { values: this.spareValues.map((value) => catalogue.fix(value)), props: null };
    this.layout = {
      name: info.name,
      bases: this.choice.bases,
      fields: [...this.slotOf.keys()],
      defaults: this.slots.map((slot) => catalogue.toDefault(this.baseline.values[slot])),
    };
  }

  #holdsOrphan(value: unknown): boolean {
    const { project, nodes } = this.catalogue;
    if (!isObject(value) || project.pathOfAsset(value) !== undefined) return false;
    return (isNode(value) ? [value] : contentOf(value)).some(
      (item) => isObject(item) && isNode(item) && item !== this.info.spare && nodes.isUnborn(item),
    );
  }
}
