import { Node, stateOf } from '../../engine/node.ts';
import { Signal } from '../../engine/signal.ts';
import { componentsOf, homeOf } from '../values/components.ts';
import { contentOf } from '../values/content.ts';
import { resourceStateOf, SaveKitResource } from '../values/resource.ts';

type AnySignal = Signal<any>;

const NODE_SIGNALS = [
  'treeEntered',
  'ready',
  'treeExiting',
  'treeExited',
  'childEnteredTree',
  'childExitingTree',
] as const;
const RESOURCE_SIGNALS = ['saved', 'loaded', 'changed'] as const;

/** Visits the signals that every node or resource has, as far as this one has made them. */
export function eachBuiltInSignal(holder: object, visit: (signal: AnySignal, key: string) => void): void {
  const lazy =
    holder instanceof Node
      ? stateOf(holder).extras
      : holder instanceof SaveKitResource
        ? resourceStateOf(holder)
        : null;
  for (const key of lazy ? (holder instanceof Node ? NODE_SIGNALS : RESOURCE_SIGNALS) : []) {
    const signal: unknown = Reflect.get(lazy!, key);
    if (signal) visit(signal as AnySignal, key);
  }
}

/** Visits the signals that a node or object has made, and those of its components, each with the keys that lead to it. */
export function eachSignal(
  holder: object,
  visit: (signal: AnySignal, keys: readonly string[]) => void,
  keys: readonly string[] = [],
): void {
  eachBuiltInSignal(holder, (signal, key) => visit(signal, [...keys, key]));
  for (const key of Object.keys(holder)) {
    const value: unknown = Object.getOwnPropertyDescriptor(holder, key)!.value;
    if (value instanceof Signal) visit(value, [...keys, key]);
  }
  componentsOf(holder)?.forEach((component, key) => eachSignal(component, visit, [...keys, key]));
}

/** The holder of a component that knows it, or that a constructor has connected to. Such a one is no use without its holder. */
export function wiredHolderOf(object: object): object | undefined {
  const holder = homeOf(object)?.holder;
  if (!holder) return undefined;
  let isWired = contentOf(object).includes(holder);
  eachSignal(object, (signal) => {
    isWired ||= signal.allConnections().some(({ source, maker }) => source === 'start-up' && !maker);
  });
  return isWired ? holder : undefined;
}
