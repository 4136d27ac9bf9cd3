import type { Object3D } from 'three';

export interface FactoryOptions<T extends Object3D = Object3D> {
  /** With `adopt`: keys of `userData`, or fields, that are neither saved nor loaded. */
  never?: readonly string[];
  /** Undoes what the factory did to the rest of the game, for an object that a load drops. */
  dispose?(object: T): unknown;
}

/** The factory of an object, and what that was given. */
export type Recipe = readonly [factory: ObjectFactory, ...args: unknown[]];

const recipes = new WeakMap<object, Recipe>();

let factoryCount = 0;

export function hasFactories(): boolean {
  return factoryCount > 0;
}

export function recipeOf(object: object): Recipe | undefined {
  return recipes.get(object);
}

/** An asset by which a load makes a spawned object again. */
export class ObjectFactory<Args extends unknown[] = any[], T extends Object3D = any> {
  /** Makes an object. Its arguments are saved, and a load passes them again. */
  readonly create: (...args: Args) => T;
  readonly never: readonly string[];
  /** @internal */
  readonly dispose: ((object: T) => unknown) | undefined;

  /** @internal */
  constructor(create: (...args: Args) => T, options: FactoryOptions<T>) {
    this.create = (...args) => {
      const object = create(...args);
      if (object?.isObject3D) recipes.set(object, [this, ...args]);
      return object;
    };
    factoryCount++;
    this.never = options.never ?? [];
    this.dispose = options.dispose?.bind(options);
  }
}
