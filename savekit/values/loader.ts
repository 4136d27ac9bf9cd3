import type { Failures } from '../../base/failures.ts';
import { hookFailed } from '../errors.ts';
import { Cursor } from '../snapshot/cursor.ts';
import type { Places } from '../snapshot/places.ts';
import { holderOfObject } from '../snapshot/records-index.ts';
import { FROZEN, INSTANCE } from '../snapshot/records.ts';
import { loadLate, useFixedMath } from './accessor-loads.ts';
import { REFERENCE } from '../snapshot/tags.ts';
import { dropAdded, setAdded } from './added-properties.ts';
import type { Binding } from './binding.ts';
import { Byproducts, type LookAtGame } from './byproducts.ts';
import { CreateArguments } from './create-arguments.ts';
import { loadDict } from './dictionaries.ts';
import { type Age, FieldLoader } from './field-loader.ts';
import type { SaveHooks } from './hooks.ts';
import { InPlace, type InPlaceHost } from './in-place.ts';
import { isKeyOfPart } from './math-parts.ts';
import { classMethod } from './method-values.ts';
import { noteLoaded } from './object-state.ts';
import type { ResolvedValues } from './resolved-values.ts';
import { fillInDefaults, makeSavedObject, readStandIn } from './stand-in-reader.ts';
import { SavedCoded, SavedMethod, SavedObject } from './stand-ins.ts';
import { identitiesIn, type Identity, type ReaderHost, ValueReader } from './value-reader.ts';

export interface LoaderHost extends InPlaceHost {
  reference(target: number): unknown;
}

/** Loads the objects of some records as instances of the game's classes. */
export class Loader implements ReaderHost {
  readonly places: Places;
  readonly reader: ValueReader;
  readonly fields: FieldLoader;
  readonly inPlace: InPlace;
  readonly arguments: CreateArguments;
  readonly identities: readonly Identity[];
  /** Whether everything has been filled once, so that what follows puts back what game code has changed. */
  isFilled = false;
  /** Whether a codec's data was not whole in the first filling. */
  hasLateCodecs = false;
  /** A load of entries gives it. */
  lookAtGame: LookAtGame | undefined;
  readonly #resolved: ResolvedValues;
  readonly #host: LoaderHost;
  readonly #failures: Failures;
  /** The objects that have had their dictionaries early, for a codec. */
  readonly #early = new Set<number>();
  readonly #saveable = new Set<unknown>();
  #byproducts: Byproducts | undefined;

  constructor(resolved: ResolvedValues, host: LoaderHost, failures: Failures) {
    this.places = resolved.places;
    this.#resolved = resolved;
    this.#host = host;
    this.#failures = failures;
    this.identities = identitiesIn(resolved.index);
    this.reader = new ValueReader(resolved.index, resolved.catalogue.math, this, failures);
    this.reader.takeImmutables();
    this.arguments = new CreateArguments(this.reader);
    this.inPlace = new InPlace(resolved, this.reader, this.identities, host);
    this.fields = new FieldLoader(this.reader, resolved, (object) => this.inPlace.isClaimed(object));
  }

  /** The first filling, once the objects are made. */
  fill(hasContent: boolean): void {
    this.#byproducts?.dropStrays(this.#failures);
    useFixedMath(this.#resolved, this.reader);
    this.inPlace.mathParts?.loosen();
    this.reader.fill(hasContent, (object) => (this.hasLateCodecs ||= this.#isLate(object)));
    this.#endFilling();
    this.fields.needsRetry ||= this.inPlace.kits.lacksAny;
  }

  fillAgain(): void {
    this.fields.withUnsaved.length = 0;
    this.inPlace.mathParts?.loosen();
    this.reader.fill(true, (object) => this.#loadDict(object) && this.#early.add(object));
    this.#endFilling();
  }

  /** Calls `afterLoad` on the objects that it has filled, inner ones first. */
  runAfterLoad(failures: Failures, picks: (object: object) => boolean = () => true): void {
    const { objects, untouched } = this.reader;
    if (!this.#resolved.bindings.some((binding) => binding && 'afterLoad' in binding.plan.info.spare)) return;
    for (let object = objects.length - 1; object >= 0; object--) {
      if (!this.#resolved.bindingOf(object) || untouched.has(object)) continue;
      try {
        const target = objects[object] as SaveHooks | null;
        if (target?.afterLoad && picks(target)) target.afterLoad();
      } catch (error) {
        failures.errors.push(hookFailed(`in afterLoad of ${this.places.ofObject(object)}`, error));
      }
    }
  }

  /** The last step: the objects get their dictionaries, inner ones first, and those that were frozen are so again. */
  finish(): void {
    const { objects, untouched } = this.reader;
    this.inPlace.adoptHomes();
    this.#byproducts?.finish();
    this.inPlace.kits.finish();
    loadLate(this.#resolved, this.reader, this.#failures);
    if (this.#resolved.bindings.some((binding) => binding?.readsDict))
      for (let object = objects.length - 1; object >= 0; object--) this.#loadDict(object);
    for (const { object, how } of this.identities) {
      const live = objects[object];
      const isOwn = how === FROZEN && !untouched.has(object) && !this.inPlace.isOlder(live as object);
      if (isOwn && !ArrayBuffer.isView(live) && !(live instanceof SavedObject)) Object.freeze(live);
    }
  }

  reference(target: number): unknown {
    return this.#host.reference(target);
  }

  asset(path: string): unknown {
    return this.#resolved.catalogue.assetAt(path);
  }

  method(name: string): unknown {
    const { catalogue, needsListing } = this.#resolved;
    return classMethod(catalogue.project, name, needsListing) ?? new SavedMethod(name);
  }

  decode(codec: string, data: unknown): unknown {
    const known = this.#resolved.catalogue.codecs.named(codec);
    return known && !this.#resolved.dormant?.[this.reader.current]
      ? known.load(data)
      : new SavedCoded(codec, data);
  }

  find(object: number): unknown {
    return this.inPlace.findEarly(object, this.arguments.needRow);
  }

  makeInstance(object: number): object {
    const binding = this.#resolved.bindingOf(object);
    if (!binding) return makeSavedObject(this.reader, object);
    const { plan, baseline } = binding;
    const { info } = plan;
    const saved = (): object => this.arguments.of(holderOfObject(object), binding, baseline);
    const { sceneGraph, hasTeardowns } = plan.catalogue.project;
    if (sceneGraph || hasTeardowns)
      this.#byproducts ??= new Byproducts(this.#resolved, this.reader.objects, this.inPlace, this.identities);
    this.#byproducts?.prepare(plan, this.lookAtGame);
    const made = (plan.accessors.size > 0 && sceneGraph?.make(saved)) || info.make(saved);
    if (plan.mayBeWired || plan.isResource) noteLoaded(made);
    if (this.#byproducts) return this.#byproducts.noteMade(object, made);
    this.inPlace.noteMade(object, made);
    return made;
  }

  fillInstance(instance: object, object: number): void {
    const binding = this.#resolved.bindingOf(object);
    const holder = holderOfObject(object);
    if (binding) return this.#fillObject(instance, holder, binding);
    readStandIn(instance as SavedObject, this.reader, holder);
    fillInDefaults(instance as SavedObject, this.#resolved.catalogue, (path) => this.asset(path));
  }

  /** What start-up code adds stays, as a save of version 1 has no such properties. */
  clearAdded(value: object): void {
    if (!this.isFilled) dropAdded(value, this.#resolved.catalogue, this.#saveable);
  }

  setAdded(value: object, key: string, item: unknown): void {
    if (!isKeyOfPart(key)) setAdded(value, key, item, this.#resolved.catalogue);
  }

  #endFilling(): void {
    const { constants, kits, mathParts } = this.inPlace;
    mathParts?.join();
    constants.restoreUnchanged();
    kits.restoreUnchanged();
  }

  #fillObject(target: object, holder: number, binding: Binding): void {
    const { fields } = this;
    const { plan, baseline } = binding;
    // Its constructor has frozen it, with what `create` gave.
    if (plan.info.takesArguments && Object.isFrozen(target)) return;
    const age: Age = this.isFilled ? 'filled' : this.inPlace.isOlder(target) ? 'used' : 'new';
    try {
      const record = this.reader.index.open(holder, fields.cursor).openRecord(binding.slots.length);
      if (binding.isDirect && fields.fillDirectly(target, binding, baseline, record, age)) return;
      fields.fill(
        target,
        plan,
        baseline,
        fields.read(holder, binding, this.isFilled ? target : undefined),
        age,
      );
    } catch (error) {
      // Its node may have yet to be filled, or to enter the tree.
      if (this.isFilled) throw error;
      fields.needsRetry = true;
    }
  }

  /** Whether an object is not whole in the first filling: its codec threw, it has a dictionary, or it refers to a node. */
  #isLate(object: number): boolean {
    const { index, objects } = this.reader;
    let isLate = !objects[object] || (objects[object] as SaveHooks).loadFromDict !== undefined;
    index.eachValue(
      holderOfObject(object),
      new Cursor(index.records),
      (tag) => (isLate ||= tag === REFERENCE),
    );
    return isLate;
  }

  /** Returns whether it had a dictionary to load. */
  #loadDict(object: number): boolean {
    const { index, objects, untouched } = this.reader;
    const binding = index.shapeOf(object) === INSTANCE && this.#resolved.bindingOf(object);
    const target = objects[object] as SaveHooks | null;
    if (!binding || !target?.loadFromDict || untouched.has(object) || this.#early.has(object)) return false;
    try {
      loadDict(target, binding.plan, this.fields.read(holderOfObject(object), binding));
    } catch (error) {
      this.#failures.add(error, () => `in loadFromDict of ${this.places.ofObject(object)}`);
    }
    return true;
  }
}
