import { isNode, isObject } from '../base/protocol.ts';
import { access, FREED, type NodeState } from './node-state.ts';
import type { Node } from './node.ts';
import { noteChange } from './ongoing.ts';

/** Inferring through this gives the members of `this` too, whose type is otherwise left open. */
export type Members<T> = { [Key in keyof T]: T[Key] };

type MethodOf<T> = { [Key in keyof T]: T[Key] extends (...args: never[]) => unknown ? Key : never }[keyof T];
type ArgumentsOf<Method> = Method extends (...args: infer Args) => unknown ? Args : never;
type Leading<Args extends unknown[]> = Args extends [infer First, ...infer Others]
  ? [] | [First, ...Leading<Others>]
  : Args;
type Remaining<Args extends unknown[], Bound extends unknown[]> = Bound extends [unknown, ...infer MoreBound]
  ? Args extends [unknown?, ...infer Others]
    ? Remaining<Others, MoreBound>
    : []
  : Args;

/** A function, or a callable that takes the same arguments. */
export type Listener<Args extends unknown[] = []> =
  | ((...args: Args) => unknown)
  | { readonly method: string; readonly takes?: (...args: Args) => unknown };

/** A method of an object, with its first arguments. Unlike a function it can be saved. `callable` makes one. */
export class Callable<Args extends unknown[] = []> {
  /** Only for the type checker, which would take any function's `call` for a callable's. */
  declare readonly takes?: (...args: Args) => unknown;
  /** Null after a load, if it had been freed. */
  readonly target: object | null = null;
  readonly method: string = '';
  readonly args: readonly unknown[] = [];
  /** @internal One that comes from a file does nothing until a load has checked what it names. */
  _isApproved = false;

  /** Calls the method with the bound arguments and then these. It does nothing unless it `isValid`. */
  call(...args: Args): unknown {
    if (!this.isValid()) return undefined;
    const target = this.target as Record<string, (...all: unknown[]) => unknown>;
    return target[this.method]!(...this.args, ...args);
  }

  /** False once its target is freed, or if a save named a method that this build does not offer. */
  isValid(): boolean {
    return this._isApproved && !isGone(this.target);
  }

  /** Whether both have the same target, method and bound arguments. */
  equals(other: unknown): boolean {
    return (
      other instanceof Callable &&
      other.method === this.method &&
      present(other.target) === present(this.target) &&
      other.args.length === this.args.length &&
      other.args.every((value, i) => Object.is(present(value), present(this.args[i])))
    );
  }
}

/** `callable(door, 'open', 2)` stands for `door.open(2)`, in a signal, a tween, a delayed call or a saved field. */
export function callable<
  T,
  Method extends MethodOf<T> & string,
  Bound extends Leading<ArgumentsOf<T[Method]>>,
>(target: Members<T>, method: Method, ...args: Bound): Callable<Remaining<ArgumentsOf<T[Method]>, Bound>> {
  if (!isObject(target) || typeof target[method] !== 'function')
    throw new TypeError(
      `callable needs an object and the name of one of its methods, but "${method}" is none.`,
    );
  noteChange(null);
  return Object.assign(new Callable(), { target, method, args, _isApproved: true }) as never;
}

export function isListener(value: unknown): value is Listener<any> {
  return typeof value === 'function' || value instanceof Callable;
}

export function invoke(listener: Listener<any>, args: readonly unknown[]): unknown {
  return typeof listener === 'function' ? listener(...args) : (listener as Callable<any>).call(...args);
}

/** The state of a value that is a node. */
export function nodeIn(value: unknown): NodeState | null {
  return isObject(value) && isNode(value) ? access.stateOf(value as Node) : null;
}

export function isGone(target: object | null): boolean {
  return target === null || ((nodeIn(target)?.flags ?? 0) & FREED) !== 0;
}

/** A node that a load has replaced stands for its successor. */
export function present<T>(value: T): T {
  return (nodeIn(value)?.node ?? value) as T;
}
