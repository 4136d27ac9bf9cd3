import { Copier } from '../../base/copy-value.ts';
import { isNode, isObject } from '../../base/protocol.ts';
import { isPlainObject } from '../snapshot/plain-object.ts';
import { NOTHING } from '../snapshot/records.ts';
import { areAlike } from './alike.ts';
import type { Binding } from './binding.ts';
import type { Catalogue } from './catalogue.ts';
import { componentOf, homeOf, instancesIn } from './components.ts';
import { contentOf, peek } from './content.ts';
import { gainKey, valueAt } from '../../base/default-keys.ts';
import { applyDict, readValues, toDict } from './dictionaries.ts';
import type { Baseline, Plan } from './plan.ts';
import { replaceFrom } from './replace.ts';

/** Gives the fields that a save lacks, and whose defaults are objects, the values that a new instance has. */
export class AddedFields {
  readonly #catalogue: Catalogue;
  readonly #constants = new Map<object, Set<object>>();
  /** By object: the keys that it has gained, with their values, which a second filling gives it again. */
  readonly #gained = new Map<object, Map<string, unknown>>();
  readonly #isClaimed: (object: object) => boolean;

  constructor(catalogue: Catalogue, isClaimed: (object: object) => boolean) {
    this.#catalogue = catalogue;
    this.#isClaimed = isClaimed;
  }

  /** Puts those of `slots` into `values`, which has what the save gives the others. */
  fill(
    target: object,
    slots: readonly number[],
    values: unknown[],
    plan: Plan,
    { props }: Baseline,
    isNew: boolean,
  ): void {
    const { keys, engineCount, spareValues, orphanSlots, info } = plan;
    const donor = isNew ? target : this.#donorOf(plan);
    if (!donor) return;
    // A constructor may have handed its instance, or its other fields, to the new value.
    const successors = new Map<unknown, unknown>([[donor, target]]);
    for (const [key, value] of Object.entries(donor)) {
      const slot = plan.slotOf.get(key) ?? -1;
      if (Object(value) !== value || slots.includes(slot) || value === peek(info.spare, key)) continue;
      const isLoaded = slot >= 0 && values[slot] !== NOTHING && !orphanSlots.includes(slot);
      successors.set(value, isLoaded ? values[slot] : peek(target, key));
    }
    const { nodes } = this.#catalogue;
    (engineCount > 0 ? nodes.partsOf(donor, plan) : []).forEach((part, slot) => {
      if (part) successors.set(part, nodes.show(target, plan, slot, part));
    });
    const added = slots.map((slot) => keys[slot]!).filter((key) => !props?.has(key));
    if (!isNew) this.#useOwnComponents(donor, target, added, successors);
    for (const slot of slots) {
      // Its getter needs the tree, so it has no default.
      const key = keys[slot]!;
      if (spareValues[slot] === NOTHING && !props?.has(key)) continue;
      const holder = [
        props?.has(key) && !isNew
          ? new Copier(this.#catalogue.project).copy(props.get(key))
          : peek(donor, key),
      ];
      const [start] = holder;
      replaceFrom([holder], successors, this.#catalogue, this.#constantsOf(info.spare));
      const current = peek(target, key);
      // A node that the constructor made belongs to the donor, whose start-up code never adds it.
      const isKept =
        holder[0] === start &&
        (orphanSlots.includes(slot) || this.#keeps(current, start, new Set(successors.values())));
      values[slot] = isKept ? NOTHING : holder[0];
      if (isKept && Object(start) === start) successors.set(start, current);
    }
  }

  /** Gives the plain objects among `values` the keys that a patch has added to the defaults. */
  gainKeys(
    target: object,
    { plan, gains }: Binding,
    values: readonly unknown[],
    { props }: Baseline,
    isNew: boolean,
  ): void {
    const catalogue = this.#catalogue;
    const mayGain = (object: object): boolean =>
      !catalogue.project.asContent(object) && !catalogue.constants.has(object);
    for (const [field, ...keys] of gains) {
      const key = keys.at(-1)!;
      const startIn = (holder: object): unknown => valueAt(peek(holder, field!), keys);
      const isOfScene = props?.has(field!);
      const ofScene = valueAt(props?.get(field!), keys.slice(0, -1));
      if (isOfScene && !(isPlainObject(ofScene) && Object.hasOwn(ofScene, key))) continue;
      const start = (): unknown => {
        if (isNew) return startIn(target);
        const value = isOfScene ? valueAt(ofScene, [key]) : startIn(plan.info.spare);
        const donor = Object(value) === value && !isOfScene && this.#donorOf(plan);
        if (!donor) return new Copier(catalogue.project).copy(value);
        const holder = [startIn(donor)];
        replaceFrom([holder], new Map([[donor, target]]), catalogue, this.#constantsOf(plan.info.spare));
        return holder[0];
      };
      const valueFor = (holder: object): unknown => {
        const gained = this.#gained.get(holder) ?? new Map<string, unknown>();
        if (!gained.has(key)) this.#gained.set(holder, gained.set(key, start()));
        return gained.get(key);
      };
      gainKey(values[plan.slotOf.get(field!)!], keys, valueFor, mayGain);
    }
  }

  /** An instance to take defaults from. One that needs arguments would wire itself to them. */
  #donorOf({ info }: Plan): object | undefined {
    return info.options.create || info.needsHolder !== undefined ? undefined : new info.type();
  }

  /** All that a spare instance leads to. What another instance has of it is shared by the class. */
  #constantsOf(spare: object): Set<object> {
    if (!this.#constants.has(spare)) this.#constants.set(spare, this.#catalogue.dataIn(spare));
    return this.#constants.get(spare)!;
  }

  /** Whether the field's present value stays. A resource or a component is reset in place. */
  #keeps(current: unknown, start: unknown, successors: ReadonlySet<unknown>): boolean {
    // A child that the constructor made belongs to the donor.
    if (
      start === current ||
      (isObject(start) && isNode(start) && !(start as { isInsideTree(): boolean }).isInsideTree())
    )
      return true;
    if (!(start instanceof Object && current instanceof Object) || start.constructor !== current.constructor)
      return false;
    const plan = this.#catalogue.planOf(start.constructor);
    if (!plan) return false;
    if (!plan.isResource && !homeOf(current))
      return areAlike(current, start, (object) => this.#savedIn(object, successors));
    if (this.#isClaimed(current)) return false;
    this.#reset(current, start, new Map([[start, current]]));
    return true;
  }

  /** What a save would hold of an object. Null if that cannot be told, or if it is one of the `successors`, which only equal themselves. */
  #savedIn(object: object, successors: ReadonlySet<unknown>): unknown[] | null {
    const catalogue = this.#catalogue;
    const isData = catalogue.isGameData(object) || catalogue.math.of(object);
    if (successors.has(object) || isNode(object) || 'saveToDict' in object || !isData) return null;
    const plan = catalogue.planOf(object.constructor);
    if (plan) return plan.slots.map((slot) => peek(object, plan.keys[slot]!));
    return isPlainObject(object) ? Object.entries(object).flat() : contentOf(object);
  }

  /**
   * A closure or a private field in a donor's component may lead to the donor, and cannot be changed. So the target
   * gets back the component that it came with, at any depth in these fields, with the values of the donor's.
   */
  #useOwnComponents(
    donor: object,
    target: object,
    fields: readonly string[],
    successors: Map<unknown, unknown>,
  ): void {
    const pairs: [start: object, own: object][] = [[donor, target]];
    for (const [holder, ownHolder] of pairs) {
      // The nodes that a donor's component has made never enter the tree.
      for (const [key, value] of holder === donor ? [] : Object.entries(holder))
        if (isObject(value) && isNode(value) && !successors.has(value))
          successors.set(value, peek(ownHolder, key));
      for (const { key, field, value } of instancesIn(holder, new WeakSet(), (each) => !isNode(each))) {
        const own = componentOf(ownHolder, key);
        const isFree =
          own?.constructor === value.constructor && !this.#isClaimed(own) && !successors.has(value);
        if (!isFree || own === value || (holder === donor && !fields.includes(field))) continue;
        successors.set(value, own);
        pairs.push([value, own]);
      }
    }
    for (const [start, own] of pairs.slice(1)) this.#reset(own, start, successors);
  }

  #reset(object: object, start: object, successors: ReadonlyMap<unknown, unknown>): void {
    const plan = this.#catalogue.planOf(start.constructor)!;
    const values = readValues(start, plan);
    replaceFrom([values], successors, this.#catalogue, this.#constantsOf(plan.info.spare));
    applyDict(object, plan, toDict(start, plan, values));
  }
}
