import type { Node, NodeClass } from './node.ts';
import type { NodeDefinition } from './scene.ts';

/** A definition is read as a constant, so its lists are read-only. */
type AsWritten<V> = V extends readonly unknown[]
  ? { readonly [I in keyof V]: AsWritten<V[I]> }
  : V extends Record<string, unknown>
    ? { [K in keyof V]: AsWritten<V[K]> }
    : V | { [K in keyof V]: V[K] extends readonly unknown[] ? AsWritten<V[K]> : V[K] };

/** A vector or the like can be given as a list. */
type Prop<V> = V extends { fromArray: unknown } ? V | readonly (number | string)[] : AsWritten<V>;

type CheckedProps<Props, T> = string extends keyof Props
  ? unknown
  : {
      [K in keyof Props]: K extends Exclude<keyof T, 'name'>
        ? Props[K] extends Prop<T[K]>
          ? unknown
          : { mustBe: T[K] }
        : { isNotAFieldOf: T };
    };

/** The class of another scene's root, or one that is known only as a `NodeClass`, is checked when the scene is first used. */
type PropsCheck<D, Props> = D extends { type: NodeClass<infer T> }
  ? Node extends T
    ? D['type'] extends typeof Node
      ? CheckedProps<Props, T>
      : unknown
    : CheckedProps<Props, T>
  : 'scene' | 'type' extends Exclude<'scene' | 'type', keyof D>
    ? CheckedProps<Props, Node>
    : unknown;

type CheckedList<List> = { [I in keyof List]: CheckedDefinition<List[I]> };

/** What a definition must also be, for the `props` of each node to fit its class. */
export type CheckedDefinition<D> = D extends unknown
  ? NodeDefinition extends D
    ? unknown
    : {
        [K in keyof D]: K extends 'props'
          ? PropsCheck<D, D[K]>
          : K extends 'children'
            ? CheckedList<D[K]>
            : K extends keyof NodeDefinition
              ? unknown
              : never;
      }
  : never;
