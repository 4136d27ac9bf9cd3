import { setOwn } from '../../base/built-ins.ts';
import { lostArgumentRemedy } from '../../base/class-problems.ts';
import { isObject } from '../../base/protocol.ts';
import { objectList } from '../snapshot/object-list.ts';
import { keyStep } from '../snapshot/places.ts';
import type { RecordsWriter } from '../snapshot/records-writer.ts';
import { DICT, EXTRA, INSTANCE, KEPT, type Layout, NOTHING, ONGOING } from '../snapshot/records.ts';
import { Listing } from '../snapshot/value-output.ts';
import { noteComponents } from './components.ts';
import { withDeletedFields } from './deleted-fields.ts';
import { kept, type Reading, readWithDict } from './dictionaries.ts';
import { readExtras } from './extra-fields.ts';
import { OMITTED } from './field-loader.ts';
import type { SaveDict, SaveHooks } from './hooks.ts';
import { holdsOtherFunction } from './function-states.ts';
import { nameOfMethod } from './method-values.ts';
import { findState } from './object-state.ts';
import { holdsItsKitItem } from './kit.ts';
import type { Baseline, Plan } from './plan.ts';
import { OF_SPARE } from './remedies.ts';
import { SavedMethod, SavedObject } from './stand-ins.ts';
import type { ValueWriter, WriterHost } from './value-writer.ts';

/** @internal What a save held for a node or object, as plain data. */
export type StandIn = Pick<
  SavedObject,
  'type' | 'props' | 'dict' | 'ongoing' | 'layout' | 'bases' | 'keys' | 'extraKeys'
>;

/** Writes the records of objects of registered classes, and the fields that a game has given its nodes. */
export class RecordWriter {
  /** The objects that a load has to know again, in the order in which they were met. */
  readonly identified: object[] = objectList();
  readonly identifiedNumbers: number[] = [];
  /** The resources among them. */
  readonly resources: object[] = objectList();
  readonly #values: ValueWriter;
  readonly #out: RecordsWriter;
  readonly #host: WriterHost;
  readonly #rounds: boolean;
  /** Whether the keys that `#writeUsualKeys` last met were those of a new instance. */
  #hadUsualKeys = true;
  readonly #keyLists = new Listing<readonly string[]>();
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
    if (plan.info.isSpare(value)) this.#values.refuseHere(OF_SPARE);
    const target = value as SaveHooks;
    const reading = target.saveToDict && readWithDict(target, plan);
    // Nothing tells when play makes an object, so its components are looked for now.
    if (plan.makesComponents) noteComponents(value, -1, plan.catalogue, 'met');
    if (plan.lostArgument !== undefined) this.#checkArgument(value, plan, plan.lostArgument);
    out.startObject(INSTANCE, out.layouts.positionOf(plan.layout));
    this.writeFields(out.startRecord(plan.slots.length), target, plan, plan.baseline, reading);
    if (plan.isResource || plan.info.hasBeenComponent || plan.info.needsHolder !== undefined)
      this.#identify(value);
    if (plan.isResource) this.resources.push(value);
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
    const hasUsualKeys = this.#hadUsualKeys;
    for (; slot < keys.length; slot++)
      this.#writeField(
        record,
        target,
        plan,
        slot,
        reading ? reading.values[slot] : plan.read(target, keys[slot]!),
        bases[slot],
      );
    if (plan.choice.functionKeys.length > 0 && !reading) this.#checkFunctions(target, plan);
    const tail = plan.slots.length;
    if (reading) this.#writeTail(record, tail + DICT, reading.dict);
    if (kept.byHolder) this.#writeTail(record, tail + KEPT, kept.byHolder.get(target));
    if (this.#host.ongoing) this.#writeTail(record, tail + ONGOING, this.#host.ongoing.read(target, plan));
    if (hasUsualKeys && !reading) return;
    const added = reading ? reading.extras : readExtras(target, plan);
    const extras = withDeletedFields(added, target, plan, reading?.values);
    if (extras) this.#writeTail(record, tail + EXTRA, this.#withMethodNames(target, plan, extras));
  }

  /** @internal The layout that a stand-in is written with. */
  layoutOf({ type, props, layout, bases: savedBases, keys, extraKeys }: StandIn): Layout {
    if (layout) return layout;
    const fields = Object.keys(props).filter((field) => !extraKeys.includes(field));
    const key = JSON.stringify([type, fields, keys && this.#keyLists.positionOf(keys)]);
    let made = this.#madeLayouts.get(key);
    if (made) return made;
    const bases = this.#values.catalogue.planNamed(type)?.layout.bases ?? savedBases;
    this.#madeLayouts.set(
      key,
      (made = { name: type, bases, fields, defaults: fields.map(() => NOTHING), ...(keys && { keys }) }),
    );
    return made;
  }

  /** @internal Writes values that came from a save, into the fields that the layout has and beside them. */
  writeStandIn({ fields }: Layout, { props, dict, ongoing, extraKeys }: StandIn): void {
    const out = this.#out;
    const record = out.startRecord(fields.length);
    let rest: SaveDict | undefined;
    let extras: SaveDict | undefined;
    fields.forEach((key, position) => {
      if (!Object.hasOwn(props, key) || props[key] === OMITTED) return;
      out.field(record, position);
      if (props[key] === NOTHING) out.absent();
      else this.#values.write(props[key]);
    });
    for (const key of Object.keys(props))
      if (!fields.includes(key))
        setOwn(extraKeys.includes(key) ? (extras ??= {}) : (rest ??= {}), key, props[key]);
    [dict && { ...dict }, rest, ongoing && { ...ongoing }, extras].forEach((tail, i) =>
      this.#writeTail(record, fields.length + i, tail),
    );
  }

  #identify(value: object): void {
    this.identified.push(value);
    this.identifiedNumbers.push(this.#values.current);
  }

  #writeSavedObject(value: SavedObject): true {
    const layout = this.layoutOf(value);
    this.#out.startObject(INSTANCE, this.#out.layouts.positionOf(layout));
    this.writeStandIn(layout, value);
    if (value.identities) this.#identify(value);
    return true;
  }

  /**
   * Reads the data fields and checks the keys in one loop, as long as those are the keys of a new instance.
   * Returns the slot that comes next.
   */
  #writeUsualKeys(record: number, target: object, plan: Plan, bases: readonly unknown[]): number {
    const { ownKeys, ownSlots } = plan;
    const out = this.#out;
    const offset = plan.engineSlotCount - plan.engineCount;
    const isExact = !this.#rounds || plan.choice.precision.size === 0;
    let next = plan.engineCount;
    let i = 0;
    this.#hadUsualKeys = true;
    for (const key in target) {
      if (i === ownKeys.length || key !== ownKeys[i]) {
        this.#hadUsualKeys = false;
        break;
      }
      const slot = ownSlots[i++]!;
      if (slot < 0) continue;
      const value: unknown = (target as SaveDict)[key];
      const base = bases[slot];
      next = slot + 1;
      if (Object.is(value, base)) continue;
      if (isExact && (typeof value === 'number' || typeof value === 'string' || typeof value === 'boolean')) {
        out.field(record, slot + offset);
        out.primitive(value);
      } else this.#writeField(record, target, plan, slot, value, base);
    }
    if (i < ownKeys.length) this.#hadUsualKeys = false;
    return next;
  }

  #writeField(record: number, target: object, plan: Plan, slot: number, value: unknown, base: unknown): void {
    if (value !== NOTHING && Object.is(value, base)) return;
    if (typeof value === 'function' && this.#writeMethod(record, target, plan, slot, value)) return;
    // A world in which a node has died equals one in which the field is null.
    if (base === null && isObject(value) && this.#host.isGone(value)) return;
    this.#out.field(record, slot - plan.engineCount + plan.engineSlotCount);
    if (value === NOTHING || (plan.usualKit && holdsItsKitItem(target, plan.keys[slot]!, value)))
      this.#out.absent();
    else this.#values.write(value, base, this.stepOf(plan, slot));
  }

  /** Returns false if it is none of the holder's own methods. */
  #writeMethod(record: number, target: object, plan: Plan, slot: number, method: Function): boolean {
    const name = nameOfMethod(target, method, plan.methods);
    if (name === undefined) return false;
    const key = plan.keys[slot]!;
    const isAllowed = plan.methods.allows(name, !!this.#host.needsListing);
    // Every instance starts with it, so a branch need not name it.
    if (!isAllowed && plan.choice.defaultMethods.get(key) === name) return true;
    if (!isAllowed)
      this.#values.refuseHere(`is the method ${name}. ${plan.methods.whyNot(name)}`, keyStep(key));
    this.#out.field(record, slot - plan.engineCount + plan.engineSlotCount);
    this.#out.method(name);
    return true;
  }

  #withMethodNames(target: object, { methods }: Plan, extras: SaveDict): SaveDict | undefined {
    const entries = Object.entries(extras).map(([key, value]) => {
      const name = typeof value === 'function' && nameOfMethod(target, value, methods);
      if (name && !methods.allows(name, !!this.#host.needsListing))
        this.#values.refuseHere(`is the method ${name}. ${methods.whyNot(name)}`, keyStep(key));
      return [key, name ? new SavedMethod(name) : value];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  #checkFunctions(target: object, { choice, info, catalogue }: Plan): void {
    for (const key of choice.functionKeys) {
      if (!holdsOtherFunction(target, key, (info.spare as SaveDict)[key], catalogue)) continue;
      this.#values.refuseHere(
        'has changed to another function, but starts as one that a save cannot name, so it is not saved. ' +
          `Give it only public, unbound methods of ${info.name}, from the start, or registered classes, ` +
          `or functions from a table for defineAssets. If start-up code sets it, list it in never.`,
        keyStep(key),
      );
    }
  }

  /** A component or a constant is made again by the code that made it. A load has no argument for any other object. */
  #checkArgument(object: object, { info, catalogue }: Plan, key: string): void {
    const isUnset = key[0] === '_' && Object.is((object as SaveDict)[key], (info.spare as SaveDict)[key]);
    if (
      isUnset ||
      findState(object)?.holder ||
      findState(object)?.isLoaded ||
      catalogue.constants.has(object)
    )
      return;
    this.#values.refuseHere(
      `is a ${info.name}, whose constructor keeps an argument in ${key}, which is not saved. ${lostArgumentRemedy(info, key)}`,
    );
  }

  #writeTail(record: number, position: number, tail: object | undefined): void {
    if (!tail) return;
    this.#out.field(record, position);
    this.#values.writeUnshared(tail);
  }
}
