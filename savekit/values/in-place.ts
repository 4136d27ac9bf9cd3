import { isNode, isObject, serials } from '../../base/protocol.ts';
import { Cursor } from '../snapshot/cursor.ts';
import { holderOfObject } from '../snapshot/records-index.ts';
import * as R from '../snapshot/records.ts';
import * as T from '../snapshot/tags.ts';
import { matchSaved } from './as-saved.ts';
import { componentOf, homeOf } from './components.ts';
import { peek } from './content.ts';
import type { ResolvedValues } from './resolved-values.ts';
import { resourceStateOf, SaveKitResource } from './resource.ts';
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

/** Tells of each holder in the records that has a live object. */
export type Holders = (visit: (holder: number, live: object) => void) => void;

/** Finds the live objects that a load fills in place, so that whatever holds them stays right. */
export class InPlace {
  /** The numbers of the objects that are loaded in place. */
  readonly numbers: number[] = [];
  /** Those that the load links to, but that are not its own. */
  readonly shared: Set<number> = new Set();
  /** Each object that has had to give its record to another, with that one. */
  readonly replaced: Map<object, object> = new Map();
  readonly #resolved: ResolvedValues;
  readonly #reader: ValueReader;
  readonly #host: InPlaceHost;
  readonly #objects: unknown[];
  readonly #cursor: Cursor;
  readonly #claimed = new Set<unknown>();
  readonly #loadStart = serials.next;
  /** Those that still want a live object. */
  readonly #open = new Set<number>();
  /** Those that need no filling, each with the objects in it. */
  readonly #unchanged = new Map<number, Map<number, object>>();
  readonly #ids = new Map<number, Identity>();
  readonly #ofClasses: Identity[] = [];
  /** By holder. */
  readonly #components = new Map<number, Identity[]>();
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
    if (!resolved.bindings.some((binding) => binding?.plan.isLoadedInPlace)) return;
    for (let object = 0; object < resolved.index.objectCount; object++)
      if (resolved.bindingOf(object)?.plan.isLoadedInPlace) this.numbers.push(object);
    for (const identity of identities) {
      const { object, how, tag, first } = identity;
      if (R.isById(how) && tag === T.NUMBER) this.#ids.set(object, identity);
      else if (how === R.BY_CLASS) this.#ofClasses.push(identity);
      else if (how === R.BY_HOLDER && (tag === T.OBJECT || (tag === T.REFERENCE && (first as number) >= 0))) {
        const holder = tag === T.OBJECT ? holderOfObject(first as number) : (first as number);
        if (!this.#components.get(holder)?.push(identity)) this.#components.set(holder, [identity]);
      }
    }
  }

  isClaimed(object: object): boolean {
    return this.#claimed.has(object) || this.#isConstant(object);
  }

  /** Whether it was there before the load. */
  isOlder(object: object): boolean {
    return object instanceof SaveKitResource && resourceStateOf(object).serial < this.#loadStart;
  }

  /** The first search: by class, as a holder's component, by id, and then by where it is held. */
  find(holders: Holders): void {
    const { catalogue } = this.#resolved;
    for (const object of this.numbers) {
      if (this.#objects[object]) this.#claimed.add(this.#objects[object]);
      else this.#open.add(object);
    }
    for (const { object, first, second } of this.#ofClasses) {
      const plan = catalogue.planNamed(catalogue.project.presentName('class', String(first)));
      const key = plan?.choice.renamed.get(String(second)) ?? String(second);
      this.#offer(object, plan?.spareValues[plan.slotOf.get(key) ?? -1]);
    }
    for (const holder of this.#components.keys())
      if (holder >= 0) this.#findComponents(holder, this.#host.nodeAt(holder));
    for (const [object, { first }] of this.#ids) {
      const live = catalogue.classResourceWith(first as number) ?? this.#host.resourceWith(first as number);
      if (this.#open.has(object) && live && !this.#isBereft(object, live)) this.#offer(object, live);
    }
    this.#findByPlace(holders);
  }

  /** For a node that has taken over a row. Returns the objects that have changed hands, which need filling. */
  findAnew(row: number, node: object): number[] {
    if (this.numbers.length === 0) return [];
    const before = this.replaced.size;
    const changed: number[] = [];
    this.#changed = changed;
    this.#findComponents(row, node);
    // Version 1 does not say which objects are components.
    if (this.replaced.size === before && !this.#components.has(row))
      this.#findByPlace((visit) => visit(row, node), true);
    this.#changed = null;
    return changed;
  }

  /** Start-up code may have put objects of its own in the place of those that the load made. */
  findAgain(holders: Holders): void {
    this.#hasStartUpRun = true;
    for (const [object, pairs] of this.#unchanged) this.#recheck(object, pairs);
    for (const object of this.numbers) {
      const live = this.#objects[object] as SaveKitResource | null;
      this.#claimed.add(live);
      const standsIn = live && this.#wasBooted(object) && resourceStateOf(live).serial >= this.#host.bootEnd;
      if (live && (standsIn || !this.isOlder(live))) this.#open.add(object);
    }
    this.#findByPlace(holders);
  }

  /** Gives the objects the ids of their records. */
  adoptIds(): void {
    for (const [object, { first }] of this.#ids) {
      const live = this.#objects[object];
      if (live instanceof SaveKitResource)
        Object.assign(resourceStateOf(live), { id: first, wasBooted: this.#wasBooted(object) });
    }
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

  #findComponents(holder: number, live: object | undefined): void {
    const renamed = live && this.#resolved.catalogue.planOf(live.constructor)?.choice.renamed;
    for (const { object, second } of (live && this.#components.get(holder)) ?? []) {
      const own = componentOf(
        live!,
        String(second).replace(/^[^/]+/, (key) => renamed?.get(key) ?? key),
      );
      if (own && !this.shared.has(object)) this.#offer(object, own, true);
    }
  }

  /** Finds objects where the records have them: in the same field, item or key of what holds them now. */
  #findByPlace(holders: Holders, replacesNew = false): void {
    if (this.#open.size === 0 && !replacesNew) return;
    const { index } = this.#resolved;
    const cursor = this.#cursor;
    const visited = new Set<number>();
    const found: [holder: number, live: object][] = [];
    holders((holder, live) => found.push([holder, live]));
    for (const [holder, live] of found) {
      const itemAt = this.#itemsOf(holder, live);
      let key: unknown;
      index.eachValue(holder, cursor, (tag, position) => {
        const { target } = cursor;
        const item = tag === T.OBJECT ? itemAt(position, key) : undefined;
        key = T.isPrimitive(tag) ? cursor.value : R.NOTHING;
        if (!isObject(item)) return;
        const present = this.#objects[target];
        const isOpen = replacesNew ? isObject(present) && !this.isOlder(present) : this.#open.has(target);
        if (isOpen && !this.#isConstant(item) && this.#mayPlay(target, item))
          this.#offer(target, item, replacesNew);
        if (!visited.has(target)) found.push([holderOfObject(target), item]);
        visited.add(target);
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
    if (shape === R.MAP && live instanceof Map) return (position, key) => position % 2 === 1 && live.get(key);
    const items =
      shape === R.SET && live instanceof Set
        ? [...live]
        : shape === R.ARRAY && Array.isArray(live)
          ? live
          : [];
    return (position) => items[position];
  }

  /** After start-up code, an older object in a field is mostly one that the save overrules. */
  #mayPlay(object: number, live: object): boolean {
    if (!(live instanceof SaveKitResource)) return false;
    if (!this.#hasStartUpRun || !this.isOlder(live)) return true;
    return (
      this.#isSame(object, live) ||
      (this.#wasBooted(object) && resourceStateOf(live).serial < this.#host.bootEnd)
    );
  }

  #isSame(object: number, live: SaveKitResource): boolean {
    return (
      resourceStateOf(live).id === this.#ids.get(object)?.first ||
      this.#resolved.catalogue.classResources.has(live)
    );
  }

  #offer(object: number, live: unknown, replaces = false): void {
    if (!(replaces || this.#open.has(object)) || !this.#suits(object, live)) return;
    const { isShared } = this.#host;
    const isSame = this.#isSame(object, live);
    if (!isShared || !this.isOlder(live)) this.#claim(object, live);
    else if (isSame && !this.#hasStartUpRun && this.#keepUnchanged(object, live)) return;
    else if (!isShared(live)) this.#claim(object, live);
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
      if (!(each instanceof SaveKitResource)) this.#objects[at] = null;
      else if (isShared(each)) continue;
      this.#reader.untouched.delete(at);
    }
    this.#reader.make();
  }

  #isConstant(object: object): boolean {
    const { classResources, project } = this.#resolved.catalogue;
    return classResources.has(object) || project.pathOfAsset(object) !== undefined || Object.isFrozen(object);
  }

  #suits(object: number, live: unknown): live is SaveKitResource {
    const type = this.#resolved.bindingOf(object)?.plan.info.type;
    return (
      live instanceof SaveKitResource &&
      live.constructor === type &&
      !this.#claimed.has(live) &&
      !Object.isFrozen(live)
    );
  }

  #leaveAlone(object: number, live: object): void {
    this.#claim(object, live);
    this.shared.add(object);
    this.#reader.untouched.add(object);
  }

  #claim(object: number, live: object): void {
    const old = this.#objects[object];
    if (isObject(old) && old !== live) this.replaced.set(old, live);
    this.#objects[object] = live;
    this.#claimed.add(live);
    this.#open.delete(object);
    this.#changed?.push(object);
    this.#findComponents(holderOfObject(object), live);
  }
}
