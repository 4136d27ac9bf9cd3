import { present } from '../../engine/callable.ts';
import { Node, stateOf } from '../../engine/node.ts';
import { Signal } from '../../engine/signal.ts';
import { Tween, TWEEN_SIGNALS } from '../../engine/tween.ts';
import { derived } from '../snapshot/derived.ts';
import type { Catalogue } from '../values/catalogue.ts';
import { componentsOf, homeOf } from '../values/components.ts';
import { contentOf } from '../values/content.ts';
import { findState } from '../values/object-state.ts';
import type { Plan } from '../values/plan.ts';
import { SaveKitResource, signalsOf } from '../values/resource.ts';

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

const NONE: readonly never[] = [];

/** The names of the signals that a holder makes at their first use, and the object that has those that it has made. */
function lateSignalsOf(holder: object): { names: readonly string[]; made: object | null } {
  if (holder instanceof Node) return { names: NODE_SIGNALS, made: stateOf(holder).extras };
  if (holder instanceof Tween) return { names: TWEEN_SIGNALS, made: holder._signals };
  if (holder instanceof SaveKitResource) return { names: RESOURCE_SIGNALS, made: signalsOf(holder) };
  return { names: NONE, made: null };
}

/** The signal that a save means by a name. None of the game's getters runs. */
export function signalAt(named: object, name: string): AnySignal | undefined {
  const holder = present(named);
  const isLate = lateSignalsOf(holder).names.includes(name) && !Object.hasOwn(holder, name);
  const value: unknown = isLate
    ? Reflect.get(holder, name)
    : Object.getOwnPropertyDescriptor(holder, name)?.value;
  return value instanceof Signal ? value : undefined;
}

/** The names of the fields in which a new instance has signals. */
export const signalFieldsOf: (plan: Plan) => readonly string[] = derived(({ ownKeys, info }: Plan) =>
  ownKeys.filter((key) => signalAt(info.spare, key)),
);

/** Those of a holder's own signals that a save may have something to say about, with their names. */
export function signalsWithCallables(holder: object, plan: Plan): readonly [string, AnySignal][] {
  let found: [string, AnySignal][] | undefined;
  const { names, made } = lateSignalsOf(holder);
  for (const key of made ? names : NONE) {
    const signal = Reflect.get(made!, key) as AnySignal | null | undefined;
    if (signal?.knowsCallables) (found ??= []).push([key, signal]);
  }
  for (const key of signalFieldsOf(plan)) {
    const signal: unknown = Reflect.get(holder, key);
    if (signal instanceof Signal && signal.knowsCallables) (found ??= []).push([key, signal]);
  }
  return found ?? NONE;
}

/** Visits the signals that every node, tween or resource has, as far as this one has made them. */
export function eachBuiltInSignal(holder: object, visit: (signal: AnySignal, key: string) => void): void {
  const { names, made } = lateSignalsOf(holder);
  for (const key of made ? names : NONE) {
    const signal: unknown = Reflect.get(made!, key);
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
export function wiredHolderOf(object: object, catalogue: Catalogue): object | undefined {
  const holder = homeOf(object)?.holder;
  if (!holder) return undefined;
  // A closure, a private field or a list of listeners may lead to the holder where nothing can see it.
  const mayHide = (value: unknown): boolean => value === holder || typeof value === 'function';
  const { isInborn, isResource } = findState(object)!;
  let isWired = contentOf(object).some(isInborn && !isResource ? mayHide : (value) => value === holder);
  isWired ||= isInborn && !!catalogue.planOrNone(object.constructor)?.hidesListeners;
  eachSignal(object, (signal) => {
    isWired ||= signal
      .allConnections()
      .some(({ source, maker, isLoaded }) => source === 'start-up' && !maker && !isLoaded);
  });
  return isWired ? holder : undefined;
}
