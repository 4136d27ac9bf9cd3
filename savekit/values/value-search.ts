import type { AssetMember } from '../../base/asset-members.ts';
import { prototypeOf } from '../../base/built-ins.ts';
import { isNode, isObject } from '../../base/protocol.ts';
import { objectList } from '../snapshot/object-list.ts';
import { typeOfArray } from '../snapshot/typed-arrays.ts';
import { addedTo } from './added-properties.ts';
import { isAsDefined } from './asset-members.ts';
import type { Catalogue } from './catalogue.ts';
import { contentOf } from './content.ts';
import { kept, readWithDict } from './dictionaries.ts';
import { extraKeysOf } from './extra-fields.ts';
import type { SaveDict, SaveHooks } from './hooks.ts';
import { partAt, routesOf } from './math-parts.ts';
import type { Plan } from './plan.ts';
import { SavedCoded, SavedObject } from './stand-ins.ts';

/** Going through a list so often takes as long as making a set of it. */
const MAX_SCANS = 200;
/** Such an object is read again for each array that it is in. */
const MAX_FLAT_KEYS = 16;

/** Whether it is a small plain object that holds no others. */
function isFlat(value: unknown): value is object {
  if (typeof value !== 'object' || value === null || Object.getPrototypeOf(value) !== Object.prototype)
    return false;
  let count = 0;
  for (const key in value) if (isObject((value as SaveDict)[key]) || ++count > MAX_FLAT_KEYS) return false;
  return true;
}

/**
 * Finds the objects and nodes that a save would hold or refer to, and writes nothing. It never throws: what
 * cannot be saved is for a save to report.
 */
export class ValueSearch {
  holdsMath = false;
  readonly #catalogue: Catalogue;
  readonly #onNode: (node: object) => void;
  readonly #onInstance: (instance: object) => void;
  readonly #memberVerdicts = new Map<AssetMember, boolean>();
  readonly #waiting: object[] = objectList();
  readonly #objects = new Set<object>();
  /** Flat objects from arrays, such as the tiles of a map. A set of them would take most of the search's time. */
  readonly #flat: object[] = objectList();
  #questions = 0;

  constructor(catalogue: Catalogue, onNode: (node: object) => void, onInstance: (instance: object) => void) {
    this.#onInstance = onInstance;
    this.#catalogue = catalogue;
    this.#onNode = onNode;
  }

  get objects(): ReadonlySet<object> {
    for (const object of this.#flat.splice(0)) this.#objects.add(object);
    return this.#objects;
  }

  has(object: object): boolean {
    if (this.#flat.length === 0 || Object.getPrototypeOf(object) !== Object.prototype)
      return this.#objects.has(object);
    if (this.#questions++ > MAX_SCANS) return this.objects.has(object);
    return this.#objects.has(object) || this.#flat.includes(object);
  }

  add(value: unknown): void {
    if (typeof value !== 'object' || value === null) return;
    if (isNode(value)) return this.#onNode(value);
    const objects = this.#objects;
    if (objects.size < objects.add(value).size) this.#waiting.push(value);
  }

  /** Adds the saved fields of a node or object. Only its dictionary, which `dictOf` gives, shows what `#private` fields hold. */
  addFields(holder: object, plan: Plan, dictOf = (): unknown => readWithDict(holder, plan).dict): void {
    const { keys, accessorStart } = plan;
    this.add(kept.byHolder?.get(holder));
    if ((holder as SaveHooks).saveToDict) this.#attempt(holder, () => this.add(dictOf()));
    for (let slot = plan.engineCount; slot < keys.length; slot++)
      this.add(slot < accessorStart ? (holder as SaveDict)[keys[slot]!] : plan.peek(holder, keys[slot]!));
    extraKeysOf(holder, plan)?.forEach((key) => this.add((holder as SaveDict)[key]));
  }

  /** Goes into everything that has been added. */
  drain(): void {
    for (let object = this.#waiting.pop(); object; object = this.#waiting.pop())
      this.#attempt(object, this.#enter);
  }

  readonly #addItem = (item: unknown): void => {
    if (isFlat(item) && this.#catalogue.project.asContent(item) === undefined) this.#flat.push(item);
    else this.add(item);
  };

  readonly #enter = (object: object): void => {
    const catalogue = this.#catalogue;
    const prototype = prototypeOf(object);
    const content = catalogue.project.asContent(object);
    const standIn = catalogue.codecs.standInOf?.(object);
    if (standIn) this.add(standIn);
    else if (
      content !== undefined &&
      (typeof content === 'string' || isAsDefined(content, catalogue, this.#memberVerdicts))
    )
      this.#objects.delete(object);
    else if (prototype === Object.prototype || prototype === null)
      for (const key in object) this.add((object as SaveDict)[key]);
    else if (prototype === Array.prototype) (object as unknown[]).forEach(this.#addItem);
    else if (prototype === Map.prototype || prototype === Set.prototype)
      for (const item of contentOf(object)) this.add(item);
    else if (catalogue.math.of(object) || typeOfArray(object) >= 0) this.#enterNumbers(object);
    else if (object instanceof SavedObject) this.add([object.props, object.dict, object.ongoing]);
    else if (object instanceof SavedCoded) this.add(object.data);
    else {
      const plan = catalogue.planOf(object.constructor);
      this.#onInstance(object);
      if (plan) this.addFields(object, plan);
      else this.add(catalogue.codecs.forPrototype(prototype)?.save(object));
    }
  };

  #enterNumbers(object: object): void {
    const type = this.#catalogue.math.of(object);
    if (type) this.holdsMath = true;
    if (type) for (const route of routesOf(type)) this.add(partAt(object, route));
    for (const key of addedTo(object, this.#catalogue)) this.add((object as SaveDict)[key]);
  }

  /** A hook may need a `beforeSave` that is not the search's to call. The plain fields then have to do. */
  #attempt(holder: object, read: (holder: object) => void): void {
    try {
      read(holder);
    } catch {
      for (const value of contentOf(holder)) this.add(value);
    }
  }
}
