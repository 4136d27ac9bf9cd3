import { quote } from '../errors.ts';
import { Cursor } from '../snapshot/cursor.ts';
import { corrupt } from '../snapshot/damage.ts';
import { listSize } from '../snapshot/heap-sizes.ts';
import { MemoryBudget } from '../snapshot/memory-budget.ts';
import { keyStep, type Places } from '../snapshot/places.ts';
import { holderOfObject, type RecordsIndex } from '../snapshot/records-index.ts';
import * as R from '../snapshot/records.ts';
import * as T from '../snapshot/tags.ts';
import { Binding, LEFT_OVER } from './binding.ts';
import { BUILT_IN_PREFIX } from './built-in-codecs.ts';
import type { Catalogue } from './catalogue.ts';
import { DELETED_FIELDS } from './deleted-fields.ts';
import { classMethod } from './method-values.ts';
import type { MissingList } from './missing-list.ts';
import type { Plan } from './plan.ts';

/** Bytes of memory. */
const KIND_SIZE = 400;
const BINDING_SIZE = 1500;
const PLACE_SIZE = 200;

/** The classes, codecs and assets of some records, looked up in this build. It changes nothing. */
export class ResolvedValues {
  readonly index: RecordsIndex;
  readonly catalogue: Catalogue;
  readonly places: Places;
  readonly missing: MissingList;
  /** By the position of an object's layout. Null for a class that this build lacks. */
  readonly bindings: (Binding | null)[];
  /** The places of what this build has no use for. */
  readonly leftOver: string[] = [];
  /** By object: 1 if it is loaded as a stand-in although this build has its class, as nothing in the game will hold it. */
  dormant: Uint8Array | null = null;
  /** Whether the records may come from another player, and so can name only listed methods. */
  readonly needsListing: boolean;
  readonly #cursor: Cursor;
  readonly #budget = new MemoryBudget();

  constructor(
    index: RecordsIndex,
    catalogue: Catalogue,
    places: Places,
    missing: MissingList,
    needsListing = false,
  ) {
    this.needsListing = needsListing;
    this.index = index;
    this.catalogue = catalogue;
    this.places = places;
    this.missing = missing;
    this.#cursor = new Cursor(index.records);
    this.#budget.charge((index.records.layouts.length + index.kinds.length) * KIND_SIZE);
    this.bindings = index.records.layouts.map((layout) => {
      const plan = this.planNamed(layout.name, false);
      return plan ? this.bind(plan, layout) : null;
    });
  }

  bind(plan: Plan, layout: R.Layout): Binding {
    this.#budget.charge(BINDING_SIZE + (plan.keys.length + layout.fields.length) * 32);
    return Binding.of(plan, layout);
  }

  leaveOver(place: string): void {
    this.#budget.keepFree(listSize(this.leftOver.length));
    this.#budget.charge(PLACE_SIZE);
    this.leftOver.push(place);
  }

  planNamed(name: string, isNode: boolean): Plan | undefined {
    const plan = this.catalogue.planNamed(name);
    if (!plan) this.missing.classes.add(name);
    else if (plan.engineCount > 0 !== isNode)
      throw corrupt(`the class ${quote(name)} is ${isNode ? 'not ' : ''}a node's.`);
    return plan;
  }

  bindingOf(object: number): Binding | null {
    return this.index.shapeOf(object) === R.INSTANCE && !this.dormant?.[object]
      ? this.bindings[this.index.detailOf(object)]!
      : null;
  }

  /** Whether any record of a binding may hold values that have no slot. */
  mayLeaveOver({ layout, leavesOver, readsDict }: Binding): boolean {
    const tags = this.index.fieldTags.get(layout);
    const tail = layout.fields.length;
    return (
      leavesOver ||
      !!tags?.[tail + R.KEPT] ||
      !!tags?.[tail + R.EXTRA] ||
      (!readsDict && !!tags?.[tail + R.DICT])
    );
  }

  /** Lists those of one record. */
  listLeftOver(holder: number, binding: Binding, place: () => string): void {
    const { index } = this;
    const { fields, defaults } = binding.layout;
    const cursor = index.open(holder, this.#cursor);
    const record = cursor.openRecord(fields.length);
    const keys = fields.filter((_, position) => {
      const tag = cursor.field(record, position);
      const isThere = tag === T.OMITTED ? defaults[position] !== R.NOTHING : tag !== T.ABSENT;
      return isThere && binding.slots[position] === LEFT_OVER;
    });
    const [dict, rest, , extras] = [R.DICT, R.KEPT, R.ONGOING, R.EXTRA].map((tail) =>
      cursor.field(record, fields.length + tail) === T.OBJECT
        ? index.keyLists[index.detailOf(cursor.target)]!
        : [],
    );
    const strays = [...rest!, ...(binding.readsDict ? [] : dict!)];
    const unwanted = extras!.filter(
      (each) => each !== DELETED_FIELDS && binding.slotForExtra(each) === LEFT_OVER,
    );
    for (const key of [
      ...keys,
      ...strays.filter((each) => binding.slotForStray(each) === LEFT_OVER),
      ...unwanted,
    ])
      this.leaveOver(place() + keyStep(key));
  }

  /** Finds what is missing or left over among the objects and assets. */
  check(): void {
    const { index, places, catalogue } = this;
    const { codecs, assets } = index.records;
    const lacksCodec = codecs.map((name) => !catalogue.codecs.named(name));
    const isOdd = this.bindings.map((binding) => !binding || this.mayLeaveOver(binding));
    for (const name of codecs.filter((_, i) => lacksCodec[i])) this.missing.classes.add(name);
    if (isOdd.includes(true) || lacksCodec.includes(true))
      for (let object = 0; object < index.objectCount; object++) this.#checkObject(object, isOdd, lacksCodec);
    if (codecs.some((name) => catalogue.codecs.named(name)?.takes !== undefined)) this.#checkBuiltIns();
    if (index.methods.size > 0) this.#checkMethods();
    const isLacking = (path: string): boolean => !catalogue.project.assetAt(path);
    if (assets.some(isLacking)) {
      index.everyValue(({ value }, tag, holder, position) => {
        if (tag !== T.ASSET || !isLacking(value as string)) return;
        this.missing.assets.add(value as string);
        this.missing.noteHolder('assets', value as string, () => places.ofValue(holder, position));
        this.leaveOver(places.ofValue(holder, position));
      });
    }
    for (const layout of index.fieldTags.keys()) {
      layout.defaults.forEach((value, position) => {
        const path = typeof value === 'object' && value && 'asset' in value ? value.asset : undefined;
        const holder =
          path !== undefined && isLacking(path) ? this.#firstToOmit(layout, position) : undefined;
        if (holder === undefined) return;
        this.missing.assets.add(path!);
        this.missing.noteHolder('assets', path!, () => places.ofValue(holder, position));
      });
    }
  }

  /** A wrong edit must fail before anything changes. */
  #checkBuiltIns(): void {
    const { index, catalogue } = this;
    for (let object = 0; object < index.objectCount; object++) {
      const codec =
        index.shapeOf(object) === R.CODED &&
        catalogue.codecs.named(index.records.codecs[index.detailOf(object)]!);
      if (!codec || codec.takes === undefined) continue;
      const cursor = index.open(holderOfObject(object), this.#cursor);
      const tag = cursor.next();
      try {
        if (tag === T.OBJECT && index.shapeOf(cursor.target) === codec.takes) continue;
        if (T.isPrimitive(tag) && typeof cursor.value === codec.takes && codec.load(cursor.value)) continue;
      } catch {
        // It is refused below.
      }
      throw corrupt(`${this.places.ofObject(object)} is not a ${codec.name.slice(BUILT_IN_PREFIX.length)}.`);
    }
  }

  /** A method that is gone, or that a save may not name, is left over. */
  #checkMethods(): void {
    const { index, catalogue, needsListing } = this;
    const isKnown = (name: string, layout: R.Layout | null | undefined): boolean => {
      const methods = layout && catalogue.planNamed(layout.name)?.methods;
      return (
        methods?.allows(methods.presentName(name), needsListing) ||
        !!classMethod(catalogue.project, name, needsListing)
      );
    };
    const layouts = new Map<unknown, R.Layout>(
      Array.from(index.fieldTags, ([layout, tags]) => [tags, layout]),
    );
    if (
      [...index.methods].every(([tags, names]) =>
        [...names].every((name) => isKnown(name, layouts.get(tags))),
      )
    )
      return;
    /** By the holder of a record's extra fields: that record's layout. */
    const owners = new Map<number, R.Layout>();
    index.everyValue(({ value, target }, tag, holder, position) => {
      const layout = index.layoutOf(holder);
      if (layout && position === layout.fields.length + R.EXTRA) owners.set(holderOfObject(target), layout);
      if (tag === T.METHOD && !isKnown(value as string, layout ?? owners.get(holder)))
        this.leaveOver(this.places.ofValue(holder, position));
    });
  }

  #checkObject(object: number, isOdd: readonly boolean[], lacksCodec: readonly boolean[]): void {
    const shape = this.index.shapeOf(object);
    if (
      !(shape === R.INSTANCE ? isOdd : shape === R.CODED ? lacksCodec : null)?.[this.index.detailOf(object)]
    )
      return;
    const binding = this.bindingOf(object);
    const place = (): string => this.places.ofObject(object);
    if (binding) return this.listLeftOver(holderOfObject(object), binding, place);
    const name = this.index.layoutOf(holderOfObject(object))?.name;
    this.missing.noteHolder(
      'classes',
      name ?? this.index.records.codecs[this.index.detailOf(object)]!,
      place,
    );
    this.leaveOver(place());
  }

  /** The holder of a record that relies on a default. */
  #firstToOmit(layout: R.Layout, position: number): number | undefined {
    const { index } = this;
    const cursor = this.#cursor;
    for (let holder = holderOfObject(index.objectCount - 1); holder < index.rowCount; holder++) {
      if (index.layoutOf(holder) !== layout) continue;
      if (!cursor.has(index.open(holder, cursor).openRecord(layout.fields.length), position)) return holder;
    }
    return undefined;
  }
}
