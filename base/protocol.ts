/**
 * On the prototype of one of the engine's node classes: the names of the engine's own state. It is how code
 * that knows no nodes tells them from a game's data.
 */
export const ENGINE_FIELDS: unique symbol = Symbol('engineFields');

/** On the prototype of a class whose instances connect things, and hold no data. */
export const IS_WIRING: unique symbol = Symbol('isWiring');

/** On the prototype of a class whose instances are loaded in place wherever they are held. */
export const IS_RESOURCE: unique symbol = Symbol('isResource');

const NO_FIELDS: readonly string[] = [];

/** The engine's own state that a node has, under the names that options and saves use. */
export function engineFieldsOf(instance: object): readonly string[] {
  return (instance as { [ENGINE_FIELDS]?: readonly string[] })[ENGINE_FIELDS] ?? NO_FIELDS;
}

export function isNode(value: object): boolean {
  return ENGINE_FIELDS in value;
}

export function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

/** Whether a field of this name is saved unless an option says otherwise. */
export function isPublic(key: string): boolean {
  return key[0] !== '_' && key[0] !== '#';
}

/** False of functions and signals, which belong to the instance whose constructor made them. */
export function isData(value: unknown): boolean {
  return typeof value !== 'function' && !(isObject(value) && IS_WIRING in value);
}

/** Numbers nodes, resources and connections in the order of their making. */
export const serials: { next: number } = { next: 0 };

/** TypeScript's `NoInfer`, for versions before 5.4. */
export type Uninferred<T> = [T][T extends unknown ? 0 : never];
