import { isMap, isSet } from '../../base/built-ins.ts';
import { isNode, isObject, serials } from '../../base/protocol.ts';
import { Cursor } from '../snapshot/cursor.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import { holderOfObject } from '../snapshot/records-index.ts';
import * as R from '../snapshot/records.ts';
import * as T from '../snapshot/tags.ts';
import { matchSaved } from './as-saved.ts';
import { IF_MADE } from './byproduct-places.ts';
import { adoptHome, componentOf, homeOf, noteComponents, resetUnsaved, splitKey } from './components.ts';
import { ConstantLoader } from './constant-loader.ts';
import { peek } from './content.ts';
import type { PartJoiner } from './math-parts.ts';
import { findState, isResource } from './object-state.ts';
import { KitLoader } from './kit-loader.ts';
import { isKitKey, kitItems } from './kit.ts';
import type { ResolvedValues } from './resolved-values.ts';
import type { Identity, ValueReader } from './value-reader.ts';

/** What the search for live objects asks of the load that it is part of. */
export interface InPlaceHost {
  /** The live node of a row. */
  nodeAt(row: number): object | undefined;
  /** The live resource that had this id. */
  resourceWith(id: number): object | undefined;
  /** Whether something that the load leaves alone holds it too. This is the costly question. */
  isShared: ((object: object) => boolean) | null;
  /** The serial number below which boot code made things. */
  readonly bootEnd: number;
}

/** Holders in the records, each with its live object. */
export type Holders = [holder: number, live: object][];

/** An object that the records say is a component. */
interface Component {
  readonly object: number;
  readonly holder: number;
  readonly key: string;
}

/**
 * Finds the live objects that a load fills in place, so that whatever holds them stays right: constants by their
 * class, components by their holder, and other resources by their id or by where they are held.
 */
export class InPlace {
  readonly constants: ConstantLoader;
  readonly kits: KitLoader;
  readonly mathParts: PartJoiner | undefined;
  /** The objects that the load links to, but that are not its own. */
  readonly shared: Set<number> = new Set();
  /** Each object that has had to give its record to another, with that one. */
  readonly replaced: Map<object, object> = new Map();
  readonly #resolved: ResolvedValues;
  readonly #reader: ValueReader;
  readonly #host: InPlaceHost;
  readonly #objects: unknown[];
  readonly #cursor: Cursor;
  readonly #resources: number[] = [];
  readonly #claimed = new Set<unknown>();
  readonly #loadStart = serials.next;
  /** The resources that still want a live object. */
  readonly #open = new Set<number>();
  /** Those that need no filling, each with the objects in it. */
  readonly #unchanged = new Map<number, Map<number, object>>();
  readonly #ids = new Map<number, Identity>();
  /** By their objects, and by their holders. */
  readonly #components = new Map<number, Component>();
  readonly #componentsOf = new Map<number, Component[]>();
  #hasBegun = false;
  #hasFound = false;
  #hasStartUpRun = false;
  /** While `findAnew` runs: what it returns. */
  #changed: number[] | null = null;

  constructor(
    resolved: ResolvedValues,
    reader: ValueReader,
    identities: readonly Identity[],
    host: InPlaceHost,
  ) {
    this.#resolved = resolved;
    this.#reader = reader;
    this.#host = host;
    this.#objects = reader.objects;
    this.#cursor = new Cursor(resolved.index.records);
    this.constants = new ConstantLoader(resolved, reader, identities);
    this.kits = new KitLoader(resolved, reader, identities);
    const { math } = resolved.catalogue;
    this.mathParts = math.PartJoiner && new math.PartJoiner(reader, identities, math.of);
    if (resolved.bindings.some((binding) => binding?.plan.isResource))
      for (let object = 0; object < resolved.index.objectCount; object++)
        if (resolved.bindingOf(object)?.plan.isResource) this.#resources.push(object);
    for (const identity of identities) {
      const { object, how, tag, first, second } = identity;
      if (R.isById(how) && tag === T.NUMBER) this.#ids.set(object, identity);
      if (
        how !== R.BY_HOLDER ||
        !(tag === T.OBJECT || (first as number) >= 0) ||
        this.#components.has(object)
      )
        continue;
      if ((second as string).endsWith(IF_MADE)) continue;
      const holder = tag === T.OBJECT ? holderOfObject(first as number) : (first as number);
      const component = { object, holder, key: second as string };
      if (!isKitKey(second)) this.#components.set(object, component);
      if (!this.#componentsOf.get(holder)?.push(component)) this.#componentsOf.set(holder, [component]);
    }
  }

  /** The resources that the load has filled. */
  get resources(): object[] {
    return this.#filledAmong(this.#resources);
  }

  /** Those, and the other components. */
  get filled(): object[] {
    const others = [...this.#components.keys()].filter((each) => !isResource(this.#objects[each]));
    return this.#filledAmong([...this.#resources, ...others]);
  }

  isClaimed(object: object): boolean {
    return this.#claimed.has(object) || this.#isConstant(object);
  }

  /** Whether it was there before the load. */
  isOlder(object: object): boolean {
    const isKnown = this.#claimed.size > 0 || this.constants.found.size > 0;
    return isKnown && this.#isOlder(object);
  }

  /** The first search, from the nodes and from the objects that are known. */
  find(known: Holders): void {
    const { constants } = this.#resolved.catalogue;
    this.#begin();
    for (const [, live] of kitItems.byValue ? this.#withNodes(known, false) : []) this.kits.rewire(live);
    if (this.#componentsOf.size > 0) {
      for (const holder of this.#componentsOf.keys()) this.#findComponents(holder, this.#liveAt(holder));
      for (const [holder, live] of known) this.#findComponents(holder, live);
    }
    for (const { object, first } of this.#ids.values()) {
      const live = constants.withOldId(first as number) ?? this.#host.resourceWith(first as number);
      if (this.#open.has(object) && live && !this.#isBereft(object, live)) this.#offer(object, live);
    }
    if (this.#open.size > 0) this.#findByPlace(this.#withNodes(known, true));
    this.mathParts?.takeLive();
    this.#hasFound = true;
  }

  /** For an instance that is about to be made. Its holder comes first, as that may bring it along. */
  findEarly(object: number, needRow: (row: number) => void): unknown {
    this.#begin();
    const holder = this.#components.size > 0 ? this.#components.get(object)?.holder : undefined;
    if (holder !== undefined && holder < 0) this.#reader.makeOne(holderOfObject(holder));
    if (this.#hasFound) return this.#objects[object];
    // A node's `create` asks for it, before the search.
    if (holder !== undefined && holder >= 0) needRow(holder);
    if (holder !== undefined) this.#findComponents(holder, this.#liveAt(holder));
    if (this.#ids.has(object))
      this.#offer(object, this.#host.resourceWith(this.#ids.get(object)!.first as number));
    return this.#objects[object];
  }

  /** For an instance that the load has made. What its constructor made takes the records of its components. */
  noteMade(object: number, made: object): void {
    if (this.#open.size > 0) this.#open.delete(object);
    if (this.#componentsOf.size === 0 || !this.#componentsOf.has(holderOfObject(object))) return;
    noteComponents(made, findState(made)?.serial ?? this.#loadStart, this.#resolved.catalogue, 'made');
    this.#findComponents(holderOfObject(object), made);
  }

  /** Lets what a constructor has just made take a record. */
  give(object: number, live: object): void {
    this.#claim(object, live, true);
  }

  /** For a node that has taken over a row. Returns the objects that have changed hands, which need filling. */
  findAnew(row: number, node: object): number[] {
    if (this.#resources.length + this.#componentsOf.size === 0) return [];
    const before = this.replaced.size;
    const changed: number[] = [];
    this.#changed = changed;
    this.#findComponents(row, node);
    // Version 1 does not say which objects are components.
    if (this.replaced.size === before && !this.#componentsOf.has(row) && this.#resources.length > 0)
      this.#findByPlace([[row, node]], true);
    this.#changed = null;
    return changed;
  }

  /** Start-up code may have put objects of its own in the place of those that the load made. */
  findAgain(known: Holders): void {
    this.#hasStartUpRun = true;
    for (const [object, pairs] of this.#unchanged) this.#recheck(object, pairs);
    for (const holder of this.#componentsOf.keys()) this.#findComponents(holder, this.#liveAt(holder));
    for (const object of this.#resources) {
      const live = this.#objects[object] as object | null;
      this.#claimed.add(live);
      const standsIn = live && this.#wasBooted(object) && findState(live)!.serial >= this.#host.bootEnd;
      if (live && (standsIn || !this.#isOlder(live))) this.#open.add(object);
    }
    if (this.#open.size > 0) this.#findByPlace(this.#withNodes(known, true));
  }

  /** Gives the resources the ids of their records. */
  adoptIds(): void {
    for (const { object, how, first } of this.#ids.values()) {
      const live = this.#objects[object];
      const state = isObject(live) && findState(live);
      if (!state || !state.isResource) continue;
      state.id = first as number;
      state.wasBooted = how === R.BY_BOOT_ID;
    }
  }

  /** Makes components of the objects that the load had to make for such records. */
  adoptHomes(): void {
    const { catalogue } = this.#resolved;
    for (const component of this.#components.values()) {
      const [live, holder] = [this.#objects[component.object], this.#liveAt(component.holder)];
      if (!holder || !this.#resolved.bindingOf(component.object) || !live || this.#isConstant(live)) continue;
      const [key, mark] = this.#keyOf(component, holder);
      if (mark !== 0 || !this.#claimed.has(live)) adoptHome(live, holder, key, mark, catalogue);
    }
  }

  #filledAmong(numbers: readonly number[]): object[] {
    const filled: object[] = [];
    for (const object of numbers) {
      const live = this.#objects[object];
      if (live && this.#resolved.bindingOf(object) && !this.shared.has(object)) filled.push(live);
    }
    return filled;
  }

  /** Adds the nodes that have records, or only those whose records hold objects. */
  #withNodes(known: Holders, needsObjects: boolean): Holders {
    const { index } = this.#resolved;
    const holders = [...known];
    for (let row = 0; row < index.rowCount; row++) {
      const node = (needsObjects ? index.holdsObjects(row) : index.layoutOf(row)) && this.#host.nodeAt(row);
      if (node) holders.push([row, node]);
    }
    return holders;
  }

  /** Takes the objects that are known without a search. */
  #begin(): void {
    if (this.#hasBegun) return;
    this.#hasBegun = true;
    for (const object of this.#resources) {
      if (this.#objects[object]) this.#claimed.add(this.#objects[object]);
      else this.#open.add(object);
    }
    this.kits.begin();
    this.constants.claim(!this.#host.isShared);
    this.#reader.hasContent ||= this.constants.writesAny;
    for (const [object, { constant }] of this.constants.found) this.#offer(object, constant.object);
  }

  #liveAt(holder: number): object | undefined {
    return holder >= 0
      ? this.#host.nodeAt(holder)
      : ((this.#objects[holderOfObject(holder)] as object | null) ?? undefined);
  }

  /** Whether a holder is, or is a component of, a node outside the tree. */
  #isOutside(holder: number): boolean {
    const seen = new Set<number>();
    while (holder < 0 && isFirstSight(seen, holder))
      holder = this.#components.get(holderOfObject(holder))?.holder ?? holder;
    return (
      holder >= 0 && !(this.#host.nodeAt(holder) as { isInsideTree(): boolean } | undefined)?.isInsideTree()
    );
  }

  #isOlder(object: object): boolean {
    return (
      (findState(object)?.serial ?? Infinity) < this.#loadStart ||
      this.#resolved.catalogue.constants.has(object)
    );
  }

  #wasBooted(object: number): boolean {
    return this.#ids.get(object)?.how === R.BY_BOOT_ID;
  }

  /** Whether its holder has died, and the record may be that of the holder's next component. */
  #isBereft(object: number, live: object): boolean {
    const holder = homeOf(live)?.holder;
    if (!holder || !isNode(holder) || !(holder as { isFreed(): boolean }).isFreed()) return false;
    return this.#components.size === 0 && !this.#resolved.index.isShared[object];
  }

  #keyOf({ key }: Component, holder: object): [key: string, mark: number] {
    const [path, mark] = splitKey(key);
    return [this.#resolved.catalogue.planOf(holder.constructor)?.presentPath(path) ?? path, mark];
  }

  #findComponents(holder: number, live: object | undefined): void {
    const components = live && this.#componentsOf.get(holder);
    if (!components) return;
    // Nothing has looked at a holder that is neither a node nor a component, and has not been saved.
    if (holder < 0 && !this.#hasFound) noteComponents(live, -1, this.#resolved.catalogue, 'met');
    for (const component of components) {
      const { object } = component;
      if (isKitKey(component.key)) {
        if (this.kits.find(object, live, component.key, this.#hasStartUpRun && this.#isOutside(holder)))
          this.#changed?.push(object);
        continue;
      }
      const [key, mark] = this.#keyOf(component, live);
      const own = componentOf(live, key);
      const state = own && own !== this.#objects[object] && findState(own);
      if (!state || !(state.isSure || state.mark === mark) || this.shared.has(object)) continue;
      // What the load was given stays, unless the holder has surely made its own.
      const present = this.#objects[object] as object | null;
      if (state.isInborn || !present || !this.#isOlder(present)) this.#offer(object, own, true);
    }
  }

  /** Finds objects where the records have them: in the same field, item or key of what holds them now. */
  #findByPlace(found: Holders, replacesNew = false): void {
    const { index } = this.#resolved;
    const cursor = this.#cursor;
    const visited = new Set<number>();
    for (const [holder, live] of found) {
      const itemAt = this.#itemsOf(holder, live);
      let key: unknown;
      index.eachValue(holder, cursor, (tag, position) => {
        const { target } = cursor;
        const item = tag === T.OBJECT ? itemAt(position, key) : undefined;
        key = T.isPrimitive(tag) ? cursor.value : R.NOTHING;
        if (!isObject(item)) return;
        const present = this.#objects[target];
        const isOpen = replacesNew ? isResource(present) && !this.#isOlder(present) : this.#open.has(target);
        if (isOpen && !this.#isConstant(item) && this.#mayPlay(target, item))
          this.#offer(target, item, replacesNew);
        if (index.holdsObjects(holderOfObject(target)) && isFirstSight(visited, target))
          found.push([holderOfObject(target), item]);
      });
      if (this.#open.size === 0 && !replacesNew) return;
    }
  }

  /** What a live holder has where its record has a position. `key` is the value before that. */
  #itemsOf(holder: number, live: object): (position: number, key: unknown) => unknown {
    const { index } = this.#resolved;
    const fields = index.layoutOf(holder)?.fields;
    // A dictionary's keys mostly name the fields that they came from.
    if (fields) return (position) => (position < fields.length ? peek(live, fields[position]!) : live);
    const object = holderOfObject(holder);
    const shape = object < 0 ? R.TYPED : index.shapeOf(object);
    if (shape <= R.BARE) {
      const keys = index.keyLists[index.detailOf(object)]!;
      return (position) => peek(live, keys[position]!) ?? peek(live, `_${keys[position]!}`);
    }
    if (shape === R.MAP && isMap(live)) return (position, key) => position % 2 === 1 && live.get(key);
    const items =
      shape === R.SET && isSet(live) ? [...live] : shape === R.ARRAY && Array.isArray(live) ? live : [];
    return (position) => items[position];
  }

  /** After start-up code, an older object in a field is mostly one that the save overrules. */
  #mayPlay(object: number, live: object): boolean {
    if (!isResource(live)) return false;
    if (!this.#hasStartUpRun || !this.#isOlder(live)) return true;
    return (
      this.#isSame(object, live) || (this.#wasBooted(object) && findState(live)!.serial < this.#host.bootEnd)
    );
  }

  #isSame(object: number, live: object): boolean {
    return (
      findState(live)!.id === this.#ids.get(object)?.first || this.#resolved.catalogue.constants.has(live)
    );
  }

  #offer(object: number, live: unknown, replaces = false): void {
    if (!(replaces || this.#open.has(object)) || !this.#suits(object, live)) return;
    const { isShared } = this.#host;
    const { isInborn, isResource: isSharable } = findState(live)!;
    // Like its holder, a plain component is loaded whoever else refers to it.
    if (!isShared || !this.#isOlder(live) || (isInborn && !isSharable))
      return this.#claim(object, live, true);
    const isSame = isSharable && this.#isSame(object, live);
    if (isSame && !this.#hasStartUpRun && this.#keepUnchanged(object, live)) return;
    if (!isShared(live)) this.#claim(object, live, true);
    // Something has kept the very object that was saved, and the live one wins.
    else if (isSame) this.#leaveAlone(object, live);
  }

  /** For one that is as it was saved, it does not matter who else holds it. */
  #keepUnchanged(object: number, live: object): boolean {
    const pairs = matchSaved(this.#resolved, this.#reader, object, live);
    const isFree = ([at, each]: [number, object]): boolean =>
      this.#objects[at] ? this.#objects[at] === each : !this.#claimed.has(each);
    if (!pairs || ![...pairs].every(isFree)) return false;
    for (const [at, each] of pairs) {
      this.#claim(at, each);
      this.#reader.untouched.add(at);
    }
    this.#unchanged.set(object, pairs);
    return true;
  }

  /** Start-up code may have changed it since, and then it does matter. */
  #recheck(object: number, pairs: Map<number, object>): void {
    const isShared = this.#host.isShared!;
    const live = pairs.get(object)!;
    if (matchSaved(this.#resolved, this.#reader, object, live) || isShared(live)) return;
    for (const [at, each] of pairs) {
      if (!isResource(each) && !homeOf(each)) this.#objects[at] = null;
      else if (isShared(each)) continue;
      this.#reader.untouched.delete(at);
    }
    this.#reader.make();
  }

  #isConstant(object: object): boolean {
    const { constants, project } = this.#resolved.catalogue;
    return constants.has(object) || project.pathOfAsset(object) !== undefined || Object.isFrozen(object);
  }

  #suits(object: number, live: unknown): live is object {
    const type = this.#resolved.bindingOf(object)?.plan.info.type;
    return isObject(live) && live.constructor === type && !this.#claimed.has(live) && !Object.isFrozen(live);
  }

  #leaveAlone(object: number, live: object): void {
    this.#claim(object, live);
    this.shared.add(object);
    this.#reader.untouched.add(object);
  }

  #claim(object: number, live: object, isFilled = false): void {
    const old = this.#objects[object];
    if (isObject(old) && old !== live) this.replaced.set(old, live);
    this.#objects[object] = live;
    this.#claimed.add(live);
    this.#open.delete(object);
    const plan = isFilled ? this.#resolved.bindingOf(object)!.plan : undefined;
    if (plan?.unsavedKeys.length && homeOf(live) && this.#isOlder(live)) resetUnsaved(live, plan);
    this.#changed?.push(object);
    this.#findComponents(holderOfObject(object), live);
  }
}
