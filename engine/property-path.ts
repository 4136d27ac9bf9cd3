import { isNode, isObject } from '../base/protocol.ts';
import type { Registry } from '../base/registry.ts';
import { nodeIn } from './callable.ts';
import { areAlike, isMathValue, type MathValue, type Tweenable } from './tween-values.ts';

type Holder = Record<string, unknown>;

type TweenableKey<T> = { [Key in keyof T]: T[Key] extends Tweenable ? Key : never }[keyof T] & string;
type DataKey<T> = { [Key in keyof T]: T[Key] extends Function | undefined ? never : Key }[keyof T] & string;

/** A field that a tween can change, or a path such as `position.x` that leads to one. */
export type PropertyPath<T> = TweenableKey<T> | `${DataKey<T>}${'.' | ':'}${string}`;

/** What is at the end of a path. */
export type ValueAt<T, Path> = Path extends keyof T
  ? T[Path]
  : Path extends `${infer Key}.${infer Rest}` | `${infer Key}:${infer Rest}`
    ? Key extends keyof T
      ? ValueAt<NonNullable<T[Key]>, Rest>
      : never
    : T extends readonly (infer Item)[]
      ? Item
      : never;

const AXES: readonly string[] = ['x', 'y', 'z', 'w'];

/** Godot writes `position:x`. */
export function keysOf(path: string): string[] {
  return path.split(/[.:]/);
}

/** Whether a path may go on into a value: only to its own data, or to a part of a math value. */
export function leadsOn(value: unknown, key: string, project: Registry | undefined): boolean {
  if (!isObject(value) || isNode(value) || project?.pathOfAsset(value) !== undefined) return false;
  return Object.hasOwn(value, key) || (AXES.includes(key) && isMathValue(value));
}

/** Undefined where the path leads nowhere. */
export function readPath(target: object, keys: readonly string[], project: Registry | undefined): unknown {
  let value = (target as Holder)[keys[0]!];
  for (let i = 1; i < keys.length; i++)
    value = leadsOn(value, keys[i]!, project) ? (value as Holder)[keys[i]!] : undefined;
  return value;
}

/**
 * Replaces what is at the end of a path, if that is like `value`. A math value on the way may be a constant, or a
 * getter's copy, so its field gets a changed copy. Only one that cannot be replaced is changed in place.
 */
export function writePath(
  holder: object,
  keys: readonly string[],
  value: Tweenable,
  project: Registry | undefined,
  from = 0,
): void {
  const key = keys[from]!;
  const old = (holder as Holder)[key];
  let next = value;
  if (from < keys.length - 1) {
    if (!leadsOn(old, keys[from + 1]!, project)) return;
    if (!isMathValue(old)) return writePath(old as object, keys, value, project, from + 1);
    writePath((next = old.clone()), keys, value, project, from + 1);
  } else if (!areAlike(old, value)) return;
  if (!Reflect.set(holder, key, next) && isMathValue(old)) old.copy(next as never);
}

/** The part of a node's own transform that a path starts with. It is always changed in place. */
export function transformPartAt(target: object, key: string): MathValue | null {
  const state = nodeIn(target);
  if (!state || !['position', 'quaternion', 'rotation', 'scale'].includes(key)) return null;
  const part = (target as Holder)[key];
  const own = [state.position, state.quaternion, state.extras?.euler, state.scale];
  return isMathValue(part) && own.includes(part as never) ? part : null;
}
