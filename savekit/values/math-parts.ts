import { isObject } from '../../base/protocol.ts';
import { Cursor } from '../snapshot/cursor.ts';
import { derived } from '../snapshot/derived.ts';
import { holderOfObject } from '../snapshot/records-index.ts';
import { BESIDES, BY_HOLDER, SHARED_MATH } from '../snapshot/records.ts';
import { OBJECT } from '../snapshot/tags.ts';
import type { SaveDict } from './hooks.ts';
import type { MathType } from './math.ts';
import type { Identity, ValueReader } from './value-reader.ts';

/** A part is an object within a math value, such as `box.min`. One that is held elsewhere too is saved with its place in the whole. */

/** The keys that lead to each part, outer ones first. */
export const routesOf: (type: MathType) => string[][] = derived((type: MathType) => {
  const sample = new type.type();
  const routes: string[][] = [[]];
  for (const route of routes)
    for (const [key, value] of Object.entries(partAt(sample, route)))
      if (isObject(value)) routes.push([...route, key]);
  return routes.slice(1);
});

export function partAt(whole: object, route: readonly string[]): object {
  let part = whole;
  for (const key of route) part = (part as Record<string, object>)[key]!;
  return part;
}

/** Its key among what the whole has besides its numbers. */
export const keyOfPart = (route: readonly string[]): string => `(${route.join('/')})`;
export const isKeyOfPart = (key: string): boolean => key[0] === '(';

interface Joint {
  /** -1 for one that a level shares with the world. */
  readonly part: number;
  readonly whole: number;
  readonly path: string;
  /** The plain object that has the part, if the whole holds it besides its numbers. */
  readonly besides?: number;
}

/** Makes each saved part the very object that its whole has. */
export class PartJoiner {
  readonly #reader: ValueReader;
  readonly #typeOf: (value: object) => MathType | undefined;
  readonly #joints: Joint[] = [];
  /** The parts that get their numbers through a whole. */
  readonly #live = new Set<unknown>();

  constructor(
    reader: ValueReader,
    identities: readonly Identity[],
    typeOf: (value: object) => MathType | undefined,
  ) {
    this.#reader = reader;
    this.#typeOf = typeOf;
    const { index } = reader;
    const cursor = new Cursor(index.records);
    for (const { object, how, tag, first, second } of identities) {
      const other = first as number;
      if (how === BY_HOLDER && tag === OBJECT && index.shapeOf(other) === SHARED_MATH)
        this.#joints.push({ part: object, whole: other, path: second as string });
      if (how !== BESIDES) continue;
      index.eachValue(holderOfObject(other), cursor, (partTag, position) => {
        const key = index.keyLists[index.detailOf(other)]![position]!;
        const part = partTag === OBJECT ? cursor.target : -1;
        if (isKeyOfPart(key))
          this.#joints.push({ part, whole: object, path: key.slice(1, -1), besides: other });
      });
    }
  }

  /** Before the objects are made: a whole that is loaded in place keeps its parts. */
  takeLive(): void {
    const { objects, untouched } = this.#reader;
    const taken = new Set(this.#joints.length > 0 ? objects : []);
    this.#each(({ part, whole }, holder, key) => {
      const own: object = Reflect.get(holder, key);
      const isSameSort = Array.isArray(own) !== (this.#reader.index.shapeOf(part) === SHARED_MATH);
      if (part < 0 || objects[part] || !isSameSort || taken.size === taken.add(own).size) return;
      this.#live.add((objects[part] = own));
      // Filling the whole gives it its numbers.
      untouched.add(part);
      this.#reader.hasContent ||= !untouched.has(whole);
    });
  }

  /** Before each filling, which must not write through a whole into a node's position or into what the world holds. */
  loosen(): void {
    this.#each(({ whole }, holder, key) => {
      const part = Reflect.get(holder, key);
      if (!this.#live.has(part) && !this.#reader.untouched.has(whole))
        Reflect.set(holder, key, Array.isArray(part) ? [...part] : part.clone());
    });
  }

  /** After each filling. A part may be a node's position, or belong to several wholes, so it is the whole that gives way. */
  join(): void {
    const { objects, untouched } = this.#reader;
    this.#each(({ part, whole, path, besides }, holder, key) => {
      const value = part < 0 ? (objects[besides!] as SaveDict)[keyOfPart([path])] : objects[part];
      const isSameType = (value as object | null)?.constructor === Reflect.get(holder, key).constructor;
      if (isSameType && !untouched.has(whole)) Reflect.set(holder, key, value);
    });
  }

  /** Passes over a path that leads to no part, as a file could name any. */
  #each(visit: (joint: Joint, holder: object, key: string) => void): void {
    for (const joint of this.#joints) {
      const whole = this.#reader.objects[joint.whole] as object | null;
      const type = whole && this.#typeOf(whole);
      const route = type && routesOf(type).find((each) => each.join('/') === joint.path);
      if (route) visit(joint, partAt(whole, route.slice(0, -1)), route.at(-1)!);
    }
  }
}
