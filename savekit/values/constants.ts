import { bytesIn, isDate } from '../../base/built-ins.ts';
import { fingerprint } from '../../base/fingerprint.ts';
import { Memento, stepOf } from '../../base/memento.ts';
import { isNode, isObject } from '../../base/protocol.ts';
import type { Catalogue } from './catalogue.ts';
import { contentOf } from './content.ts';
import { extraKeysOf } from './extra-fields.ts';
import type { Plan } from './plan.ts';

const MAX_DEPTH = 32;

/** What each object held when it was first met, for all projects, as they may share a module's constants. */
const firstSeen = new WeakMap<object, readonly Memento[]>();

/**
 * An object that a class's spare instance holds. If the game holds it too, every instance gets that same
 * object: it is a constant, or state that they share.
 */
export class Constant {
  readonly object: object;
  readonly className: string;
  /** The field, and the keys that lead on from there. */
  readonly path: string;
  /** Of the object, and of the parts of a math value. There are none if only a dictionary can tell its state. */
  readonly mementos: readonly Memento[];
  /** Of the classes that give it to their instances. */
  readonly plans: Plan[] = [];
  readonly #plan: Plan | undefined;

  constructor(object: object, className: string, path: string, catalogue: Catalogue) {
    const plan = (this.#plan = catalogue.planOrNone(object.constructor));
    this.object = object;
    this.className = className;
    this.path = path;
    if (!firstSeen.has(object))
      firstSeen.set(object, catalogue.math.of(object) ? partsOf(object) : mementosOf(object, plan));
    this.mementos = firstSeen.get(object)!;
  }

  /** The memento of an object that is saved key by key. */
  get keyed(): Memento | undefined {
    const [first, second] = this.mementos;
    return first?.keys && !second ? first : undefined;
  }

  isIntact(): boolean {
    return (
      this.mementos.length > 0 &&
      this.#addedKeys().length === 0 &&
      this.mementos.every((each) => each.isIntact())
    );
  }

  /** Returns what brings it back to its present state. */
  remember(): () => void {
    const now = this.mementos.map(({ object }) => new Memento(object));
    if (this.#plan && this.keyed) now.push(new Memento(this.object, this.keyed.keys!));
    return () => now.forEach((each) => each.restore());
  }

  /** Undoes what play has changed in it. */
  restore(): void {
    for (const each of this.mementos) each.restore();
    if (this.keyed) for (const key of this.#addedKeys()) Reflect.deleteProperty(this.object, key);
  }

  #addedKeys(): string[] {
    const extras = (this.#plan && extraKeysOf(this.object, this.#plan)) ?? [];
    return extras.filter((key) => !this.keyed?.keys!.includes(key));
  }
}

function mementosOf(object: object, plan: Plan | undefined): Memento[] {
  if (plan?.isResource || plan?.accessors.size || (plan && 'saveToDict' in object)) return [];
  try {
    // Without a spare instance, a class's own fields are among the extra ones.
    const own = plan?.info.isHollow ? extraKeysOf(object, plan) : undefined;
    return [new Memento(object, own ? [...plan!.keys, ...own] : plan?.keys)];
  } catch {
    // A getter may need a holder that is in the tree.
    return [];
  }
}

function partsOf(math: object): Memento[] {
  const parts = [math];
  for (const part of parts) for (const inner of contentOf(part)) if (isObject(inner)) parts.push(inner);
  // A second one keeps it from being taken for an object that is saved key by key.
  return [...parts, {}].map((part) => new Memento(part));
}

/** The objects that the saved fields of spare instances lead to. */
export class Constants {
  readonly byObject: Map<object, Constant> = new Map();
  /** By class, and then by each path that leads to one. */
  readonly #byPath = new Map<string, Map<string, Constant>>();
  /** Version 1 knew the resource of a class by a fingerprint. */
  readonly #byOldId = new Map<number, object>();
  /** Such as the world that `create` passes on. All instances share it too, but its state is that of its entry. */
  readonly #tracked = new Set<object>();

  add(plan: Plan): void {
    const { catalogue, info, keys, choice } = plan;
    const byPath = new Map<string, Constant>();
    const places = plan.spareValues
      .map((value, slot): [unknown, string, number] => [value, stepOf(keys[slot]!), 0])
      .slice(plan.engineCount);
    const seen = new Set<object>();
    for (const [value, path, depth] of places) {
      if (!isObject(value) || value === info.spare || !isHeldAsObject(value, catalogue)) continue;
      if (catalogue.project.tracked.has(value)) {
        this.#tracked.add(value);
        continue;
      }
      const constant = this.byObject.get(value) ?? new Constant(value, info.name, path, catalogue);
      this.byObject.set(value, constant);
      byPath.set(path, constant);
      if (constant.plans.at(-1) !== plan) constant.plans.push(plan);
      if (depth < MAX_DEPTH && seen.size < seen.add(value).size && !catalogue.math.of(value))
        constant.mementos[0]?.eachObject((inner, key) =>
          places.push([inner, `${path}/${stepOf(key)}`, depth + 1]),
        );
    }
    this.#byPath.set(info.name, byPath);
    for (const [old, key] of [...keys.map((each) => [each, each] as const), ...choice.renamed]) {
      const object = byPath.get(key)?.object;
      for (const name of object ? [info.name, ...(info.options.formerly ?? [])] : [])
        this.#byOldId.set(fingerprint(0, `${name}.${old}`), object!);
    }
  }

  has(object: object): boolean {
    return this.byObject.has(object) || this.#tracked.has(object);
  }

  at(className: string, path: string): Constant | undefined {
    return this.#byPath.get(className)?.get(path);
  }

  withOldId(id: number): object | undefined {
    return this.#byOldId.get(id);
  }

  /** Those that play has changed. */
  changed(): Constant[] {
    return [...this.byObject.values()].filter((each) => each.mementos.length > 0 && !each.isIntact());
  }
}

/** Some constants by their places, for the loose values of a save. */
export function byPlace(constants: readonly Constant[]): Record<string, object> | undefined {
  const entries = constants.map(({ className, path, object }) => [`${className}/${path}`, object]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function isHeldAsObject(value: object, catalogue: Catalogue): boolean {
  if (isNode(value) || catalogue.project.pathOfAsset(value) !== undefined) return false;
  if (catalogue.project.classOf(value.constructor)?.isEngines) return false;
  if (catalogue.project.sceneGraph?.isObject(value)) return false;
  return (
    catalogue.isGameData(value) ||
    !!catalogue.math.of(value) ||
    isDate(value) ||
    (ArrayBuffer.isView(value) && !!bytesIn(value))
  );
}

/** In the text of what is unchanged, it comes before a key that play has deleted. */
export const DELETED = '@';

/** What a save says of a constant: true if play has changed nothing, or else the keys that it has left alone or deleted. */
export function unchangedIn(constant: Constant): true | string | undefined {
  if (constant.isIntact()) return true;
  const { keyed, object } = constant;
  return keyed
    ?.keys!.map((key, i) => {
      if (!(key in object)) return `/${DELETED}${stepOf(key)}`;
      return Object.is(keyed.read(key), keyed.values[i]) ? `/${stepOf(key)}` : '';
    })
    .join('');
}

/** The functions that a constant has where it always had them. The game has those, so a save needs none of them. */
export function fixedFunctionsOf(constant: Constant): Set<unknown> {
  const { keyed, object, mementos } = constant;
  if (!keyed) return new Set(constant.isIntact() ? Array.from(mementos[0]!.values) : []);
  const fixed = new Map(keyed.keys!.map((key, i) => [key, keyed.values[i]]));
  const functions = new Set(fixed.values());
  for (const key of Object.keys(object))
    if (keyed.read(key) !== fixed.get(key)) functions.delete(keyed.read(key));
  return functions;
}
