import { hidingPlacesOf } from '../../base/class-source.ts';
import type { Failures } from '../../base/failures.ts';
import { keysOfPath } from '../../base/memento.ts';
import { isPublic, serials } from '../../base/protocol.ts';
import type { SceneGraph } from '../../base/scene-graph.ts';
import { Cursor } from '../snapshot/cursor.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { eachKeyedValue } from '../snapshot/keyed-values.ts';
import { BARE, BY_HOLDER, INSTANCE } from '../snapshot/records.ts';
import { OBJECT } from '../snapshot/tags.ts';
import { IF_MADE, placesIn, problemOfHidden } from './byproduct-places.ts';
import type { InPlace } from './in-place.ts';
import { ensureState } from './object-state.ts';
import { isSavedField, type Plan } from './plan.ts';
import type { ResolvedValues } from './resolved-values.ts';
import { isMortal, tearDown } from './teardown.ts';
import type { Identity } from './value-reader.ts';

/** `had` tells whether the game had an object at the look, and `now` gives what it holds by now. */
export type LookAtGame = () => { readonly had: (object: object) => boolean; now(): Iterable<object> };

/** In place of an object's number: the save has another sort of value there, or has no word on the key. */
const NO_OBJECT = -1;
const UNKNOWN = -2;

/**
 * The scene objects, and others with a teardown, that constructors make during a load. Each takes the record that the save has in its place, or
 * is dropped, so that none is in the game twice. Without a spare instance, a save cannot say which objects these are.
 */
export class Byproducts {
  readonly #resolved: ResolvedValues;
  readonly #graph: SceneGraph | undefined;
  readonly #objects: unknown[];
  readonly #inPlace: InPlace;
  readonly #cursor: Cursor;
  readonly #isNewInScene: ((object: object) => boolean) | undefined;
  #game: ReturnType<LookAtGame> | undefined;
  readonly #searched = new WeakSet<object>();
  /** Each new object that has been met, with its byproducts. */
  readonly #byHolder = new Map<object, readonly object[]>();
  /** Those that the load has made by themselves, before any holder brought its own. */
  readonly #loose = new Set<unknown>();
  readonly #dropped = new Set<object>();
  /** By a holder's number and a path into its unsaved fields: the object that was there. */
  readonly #unsaved = new Map<string, number>();

  constructor(
    resolved: ResolvedValues,
    objects: unknown[],
    inPlace: InPlace,
    identities: readonly Identity[],
  ) {
    for (const { object, how, tag, first, second } of identities)
      if (how === BY_HOLDER && tag === OBJECT)
        this.#unsaved.set(`${first as number} ${second as string}`, object);
    this.#resolved = resolved;
    this.#graph = resolved.catalogue.project.sceneGraph;
    this.#objects = objects;
    this.#inPlace = inPlace;
    this.#cursor = new Cursor(resolved.index.records);
    this.#isNewInScene = this.#graph?.watch();
  }

  /** Before a constructor runs. Only a look at the game can tell which objects outside the scene are new after it. */
  prepare({ info, catalogue }: Plan, lookAtGame: LookAtGame | undefined): void {
    if (info.isHollow && catalogue.project.hasTeardowns) this.#game ??= lookAtGame?.();
  }

  /** Returns the object for the record: another one, if making this one has made a holder that brought it along. */
  noteMade(object: number, made: object): object {
    const brought = this.#objects[object] as object | null;
    if (brought) {
      this.#byHolder.set(
        made,
        this.#placesIn(made, object).map(({ value }) => value),
      );
      this.#drop(made);
      return brought;
    }
    this.#loose.add(made);
    this.#match(object, made);
    return made;
  }

  /**
   * When all objects are made: tears down those that constructors have put into the game's lists, and that no field of theirs
   * keeps. The save has its own records of those.
   */
  dropStrays(failures: Failures): void {
    const { catalogue } = this.#resolved;
    const game = this.#game;
    if (!game) return;
    const strays = new Set(
      [...game.now()].filter(
        (each) => !this.#byHolder.has(each) && !game.had(each) && isMortal(each, catalogue),
      ),
    );
    const made = strays.size > 0 ? [...this.#byHolder.keys()] : [];
    for (const holder of made)
      for (const { value } of placesIn(holder, catalogue.planOf(holder.constructor)!, new WeakSet(), (each) =>
        strays.has(each),
      ))
        strays.delete(value);
    const names = new Set([...strays].map((each) => each.constructor.name));
    // A dictionary, or a getter and setter, gives the holder the saved object in place of its own.
    for (const type of new Set(made.flatMap((each) => ('saveToDict' in each ? [] : each.constructor))))
      for (const name of names)
        for (const place of hidingPlacesOf(type, name))
          if (!catalogue.planOf(type)!.slotOf.has(place.replace('#', '')))
            failures.add(
              new Error(`It ${problemOfHidden(name, place)}`),
              () => `while a ${type.name} was made`,
            );
    for (const stray of strays) failures.attempt(() => this.#drop(stray));
  }

  finish(): void {
    const graph = this.#graph;
    graph?.remove([...this.#dropped].filter((object) => graph.isObject(object)));
  }

  /** The byproducts that the record of a holder may have a word on. */
  #placesIn(holder: object, object: number): { key: string; value: object }[] {
    const { catalogue } = this.#resolved;
    const plan = catalogue.planOf(holder.constructor)!;
    const graph = this.#graph;
    const wasInGame = plan.info.isHollow ? this.#game?.had : undefined;
    const mayBeByproduct = (value: object): boolean =>
      graph?.isObject(value) || (!!wasInGame && isMortal(value, catalogue));
    const isNew = (value: object): boolean =>
      graph?.isObject(value) ? this.#isNewInScene!(value) : !wasInGame!(value);
    const isByproduct = (value: object): boolean =>
      value !== holder && isNew(value) && !this.#byHolder.has(value);
    const isSaved = (field: string, key: string): boolean =>
      isSavedField(plan, field) || this.#unsaved.has(`${object} ${key}${IF_MADE}`);
    if (!(plan.makesComponents || wasInGame) || 'saveToDict' in holder) return [];
    const found = placesIn(holder, plan, this.#searched, mayBeByproduct);
    // What the constructor has only looked up, as a missile does its target, must not become its component.
    for (const { field, value } of found)
      if (!isPublic(field) && !isByproduct(value) && graph?.isObject(value) && graph.canMake(value))
        ensureState(value, serials.next++).isLoaded = true;
    // Play is less likely to change the entry of a table than a field that names one of them.
    return found
      .filter(({ key, field, value }) => isSaved(field, key) && isByproduct(value))
      .sort((a, b) => Number(b.key.includes('/')) - Number(a.key.includes('/')));
  }

  #match(object: number, holder: object): void {
    const places = this.#placesIn(holder, object);
    this.#inPlace.noteMade(object, holder);
    const byproducts = places.map(({ value }) => value);
    const unwanted = new Set<object>();
    const given = new Map<object, number>();
    const give = (record: number, byproduct: object): boolean =>
      !given.has(byproduct) && this.#give(record, byproduct) && !!given.set(byproduct, record);
    this.#byHolder.set(holder, byproducts);
    for (const byproduct of byproducts) this.#byHolder.set(byproduct, []);
    const recordAt = this.#finderIn(object);
    for (const { key, value } of places) {
      const record = recordAt(key);
      if (record !== UNKNOWN && !give(record, value)) unwanted.add(value);
    }
    const children = this.#childrenOf(holder);
    const saved = children.length > 0 ? this.#recordsIn(recordAt(this.#graph!.childrenKey)).values() : [];
    const byClass = groupBy(
      [...saved].filter((record) => record >= 0).reverse(),
      (record): unknown => this.#resolved.bindingOf(record)?.plan.info.type,
    );
    for (const child of children) {
      byproducts.push(child);
      this.#byHolder.set(child, []);
      if (!give(byClass.get(child.constructor)?.pop() ?? NO_OBJECT, child)) unwanted.add(child);
    }
    for (const [byproduct, record] of given) this.#match(record, byproduct);
    for (const byproduct of unwanted) if (!this.#inPlace.isClaimed(byproduct)) this.#drop(byproduct);
  }

  /** Those that a save would hold, and that no field or record has accounted for. */
  #childrenOf(holder: object): object[] {
    const graph = this.#graph;
    const { isHollow } = this.#resolved.catalogue.planOf(holder.constructor)!.info;
    if (!isHollow || !graph?.isObject(holder)) return [];
    return graph
      .childrenOf(holder, (child) => graph.canMake(child) || this.#byHolder.has(child))
      .filter(
        (child) =>
          this.#isNewInScene!(child) && !this.#byHolder.has(child) && !this.#inPlace.isClaimed(child),
      );
  }

  #give(record: number, byproduct: object): boolean {
    if (record < 0 || this.#resolved.bindingOf(record)?.plan.info.type !== byproduct.constructor)
      return false;
    const present = this.#objects[record] as object | null;
    if (present === byproduct) return true;
    if (this.#inPlace.isClaimed(byproduct) || this.#graph?.hasArguments(byproduct)) return false;
    if (present && !this.#loose.has(present) && !this.#dropped.has(present)) return false;
    if (present) this.#drop(present);
    this.#inPlace.give(record, byproduct);
    return true;
  }

  /** At once, while the lists that its constructor has joined still hold it. */
  #drop(object: object): void {
    if (this.#dropped.has(object)) return;
    this.#dropped.add(object);
    tearDown(object, this.#resolved.catalogue.project);
    for (const byproduct of this.#byHolder.get(object) ?? []) this.#drop(byproduct);
  }

  /** Gives what a record has at the end of a path. */
  #finderIn(top: number): (path: string) => number {
    const { index } = this.#resolved;
    const known = new Map<number, Map<string, number>>();
    const step = (object: number, key: string): number => {
      if (object < 0) return object;
      if (!known.has(object)) known.set(object, this.#recordsIn(object));
      // A patch may have added the field or key.
      const hasNames = index.shapeOf(object) <= BARE || index.shapeOf(object) === INSTANCE;
      return known.get(object)!.get(key) ?? (hasNames ? UNKNOWN : NO_OBJECT);
    };
    return (path) => this.#unsaved.get(`${top} ${path}${IF_MADE}`) ?? keysOfPath(path).reduce(step, top);
  }

  #recordsIn(object: number): Map<string, number> {
    const cursor = this.#cursor;
    const records = new Map<string, number>();
    if (object >= 0)
      eachKeyedValue(this.#resolved.index, object, cursor, (tag, key) =>
        records.set(key, tag === OBJECT ? cursor.target : NO_OBJECT),
      );
    return records;
  }
}
