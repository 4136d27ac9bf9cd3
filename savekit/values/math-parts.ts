import { isObject } from '../../base/protocol.ts';
import { derived } from '../snapshot/derived.ts';
import { BY_HOLDER, SHARED_MATH } from '../snapshot/records.ts';
import { OBJECT } from '../snapshot/tags.ts';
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
  return route.reduce((holder, key) => Reflect.get(holder, key), whole);
}

interface Joint {
  readonly part: number;
  readonly whole: number;
  readonly path: string;
}

/** Makes each saved part the very object that its whole has. */
export class PartJoiner {
  readonly #reader: ValueReader;
  readonly #typeOf: (value: object) => MathType | undefined;
  readonly #joints: Joint[] = [];

  constructor(
    reader: ValueReader,
    identities: readonly Identity[],
    typeOf: (value: object) => MathType | undefined,
  ) {
    this.#reader = reader;
    this.#typeOf = typeOf;
    for (const { object, how, tag, first, second } of identities)
      if (how === BY_HOLDER && tag === OBJECT && reader.index.shapeOf(first as number) === SHARED_MATH)
        this.#joints.push({ part: object, whole: first as number, path: second as string });
  }

  /** Before the objects are made: a whole that is loaded in place keeps its parts. */
  takeLive(): void {
    const { objects, untouched } = this.#reader;
    const taken = new Set(this.#joints.length > 0 ? objects : []);
    this.#each(({ part, whole }, holder, key) => {
      const own: object = Reflect.get(holder, key);
      const isSameSort = Array.isArray(own) !== (this.#reader.index.shapeOf(part) === SHARED_MATH);
      if (objects[part] || !isSameSort || taken.size === taken.add(own).size) return;
      objects[part] = own;
      // Filling the whole gives it its numbers.
      untouched.add(part);
      this.#reader.hasContent ||= !untouched.has(whole);
    });
  }

  /** After each filling. A part may be a node's position, or belong to several wholes, so it is the whole that gives way. */
  join(): void {
    const { objects, untouched } = this.#reader;
    this.#each(({ part, whole }, holder, key) => {
      const isSameType =
        (objects[part] as object | null)?.constructor === Reflect.get(holder, key).constructor;
      if (isSameType && !untouched.has(whole)) Reflect.set(holder, key, objects[part]);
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
