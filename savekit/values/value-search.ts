import type { AssetPart } from '../../base/asset-parts.ts';
import { prototypeOf } from '../../base/built-ins.ts';
import { isNode } from '../../base/protocol.ts';
import { objectList } from '../snapshot/object-list.ts';
import { isAsDefined } from './asset-parts.ts';
import type { Catalogue } from './catalogue.ts';
import { contentOf } from './content.ts';
import { kept, readWithDict } from './dictionaries.ts';
import { extraKeysOf } from './extra-fields.ts';
import type { SaveDict, SaveHooks } from './hooks.ts';
import type { Plan } from './plan.ts';
import { SavedCoded, SavedObject } from './stand-ins.ts';

/**
 * Finds the objects and nodes that a save would hold or refer to, and writes nothing. It never throws: what
 * cannot be saved is for a save to report.
 */
export class ValueSearch {
  readonly objects: Set<object> = new Set();
  holdsMath = false;
  readonly #catalogue: Catalogue;
  readonly #onNode: (node: object) => void;
  readonly #onInstance: (instance: object) => void;
  readonly #partVerdicts = new Map<AssetPart, boolean>();
  readonly #waiting: object[] = objectList();

  constructor(catalogue: Catalogue, onNode: (node: object) => void, onInstance: (instance: object) => void) {
    this.#onInstance = onInstance;
    this.#catalogue = catalogue;
    this.#onNode = onNode;
  }

  add(value: unknown): void {
    if (typeof value !== 'object' || value === null) return;
    if (isNode(value)) return this.#onNode(value);
    const { objects } = this;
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

  readonly #enter = (object: object): void => {
    const catalogue = this.#catalogue;
    const prototype = prototypeOf(object);
    const content = catalogue.project.asContent(object);
    const standIn = catalogue.codecs.standInOf?.(object);
    if (standIn) this.add(standIn);
    else if (
      content !== undefined &&
      (typeof content === 'string' || isAsDefined(content, catalogue, this.#partVerdicts))
    )
      this.objects.delete(object);
    else if (prototype === Object.prototype || prototype === null)
      for (const key in object) this.add((object as SaveDict)[key]);
    else if (prototype === Array.prototype) (object as unknown[]).forEach((item) => this.add(item));
    else if (prototype === Map.prototype || prototype === Set.prototype)
      for (const item of contentOf(object)) this.add(item);
    else if (catalogue.math.of(object)) this.holdsMath = true;
    else if (object instanceof SavedObject) this.add([object.props, object.dict, object.ongoing]);
    else if (object instanceof SavedCoded) this.add(object.data);
    else {
      const plan = catalogue.planOf(object.constructor);
      this.#onInstance(object);
      if (plan) this.addFields(object, plan);
      else this.add(catalogue.codecs.forPrototype(prototype)?.save(object));
    }
  };

  /** A hook may need a `beforeSave` that is not the search's to call. The plain fields then have to do. */
  #attempt(holder: object, read: (holder: object) => void): void {
    try {
      read(holder);
    } catch {
      for (const value of contentOf(holder)) this.add(value);
    }
  }
}
