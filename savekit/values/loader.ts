import type { Failures } from '../../base/failures.ts';
import { Cursor } from '../snapshot/cursor.ts';
import type { Places } from '../snapshot/places.ts';
import { holderOfObject } from '../snapshot/records-index.ts';
import { INSTANCE } from '../snapshot/records.ts';
import { REFERENCE } from '../snapshot/tags.ts';
import type { Binding } from './binding.ts';
import { loadDict } from './dictionaries.ts';
import { type Age, FieldLoader } from './field-loader.ts';
import type { SaveHooks } from './hooks.ts';
import { InPlace, type InPlaceHost } from './in-place.ts';
import type { ResolvedValues } from './resolved-values.ts';
import { SaveKitResource } from './resource.ts';
import { fillInDefaults, makeSavedObject, readStandIn } from './stand-in-reader.ts';
import { SavedCoded, type SavedObject } from './stand-ins.ts';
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
  readonly identities: readonly Identity[];
  /** Whether everything has been filled once, so that what follows puts back what game code has changed. */
  isFilled = false;
  /** Whether a codec's data was not whole in the first filling. */
  hasLateCodecs = false;
  readonly #resolved: ResolvedValues;
  readonly #host: LoaderHost;
  readonly #failures: Failures;
  /** The objects that have had their dictionaries early, for a codec. */
  readonly #early = new Set<number>();

  constructor(resolved: ResolvedValues, host: LoaderHost, failures: Failures) {
    this.places = resolved.places;
    this.#resolved = resolved;
    this.#host = host;
    this.#failures = failures;
    this.identities = identitiesIn(resolved.index);
    this.reader = new ValueReader(resolved.index, resolved.catalogue.math, this, failures);
    this.inPlace = new InPlace(resolved, this.reader, this.identities, host);
    this.fields = new FieldLoader(this.reader, resolved.catalogue, (object) =>
      this.inPlace.isClaimed(object),
    );
  }

  /** The resources that the load has filled. */
  get resources(): SaveKitResource[] {
    const { numbers, shared } = this.inPlace;
    return numbers.flatMap((object) => {
      const live = this.reader.objects[object];
      return live instanceof SaveKitResource && !shared.has(object) ? live : [];
    });
  }

  /** The first filling, once the objects are made. */
  fill(hasContent: boolean): void {
    this.reader.fill(hasContent, (object) => (this.hasLateCodecs ||= this.#isLate(object)));
  }

  fillAgain(): void {
    this.reader.fill(true, (object) => this.#loadDict(object) && this.#early.add(object));
  }

  /** Inner objects come before their holders. */
  loadDicts(): void {
    if (!this.#resolved.bindings.some((binding) => binding?.readsDict)) return;
    for (let object = this.reader.objects.length - 1; object >= 0; object--) this.#loadDict(object);
  }

  reference(target: number): unknown {
    return this.#host.reference(target);
  }

  asset(path: string): unknown {
    return this.#resolved.catalogue.assetAt(path);
  }

  decode(codec: string, data: unknown): unknown {
    const known = this.#resolved.catalogue.codecs.byName.get(codec);
    return known && !this.#resolved.dormant?.[this.reader.current]
      ? known.load(data)
      : new SavedCoded(codec, data);
  }

  makeInstance(object: number): object {
    const binding = this.#resolved.bindingOf(object);
    return binding ? new binding.plan.info.type() : makeSavedObject(this.reader, object);
  }

  fillInstance(instance: object, object: number): void {
    const binding = this.#resolved.bindingOf(object);
    const holder = holderOfObject(object);
    if (binding) return this.#fillObject(instance, holder, binding);
    readStandIn(instance as SavedObject, this.reader, holder);
    fillInDefaults(instance as SavedObject, this.#resolved.catalogue, (path) => this.asset(path));
  }

  #fillObject(target: object, holder: number, binding: Binding): void {
    const { fields } = this;
    const { plan, baseline } = binding;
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
