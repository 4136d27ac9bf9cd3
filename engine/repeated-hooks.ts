import { extrasOf, type NodeState } from './node-state.ts';
import type { Signal } from './signal.ts';
import { startUp } from './start-up.ts';
import { codeOf, type Connection } from './wiring.ts';

let running: { readonly state: NodeState; readonly made: Map<Signal<any>, Connection[]> } | null = null;

/**
 * Runs code that each load repeats for a node that it reuses: `afterLoad`, or for a level `sceneChanged`. A restart
 * runs it once, so what it connects replaces what the same code had connected before, with the same owner.
 */
export function asRepeatedHookOf(state: NodeState, hook: () => void): void {
  const outer = running;
  const { made } = (running = { state, made: new Map<Signal<any>, Connection[]>() });
  try {
    hook();
  } finally {
    running = outer;
    for (const [signal, connections] of made) replaceEarlier(state, signal, connections);
  }
}

/** Whether such a hook is running, and not the start-up code of a node that it adds. */
export function isInRepeatedHook(): boolean {
  return running !== null && (startUp.running ?? running.state) === running.state;
}

export function noteHookConnection(signal: Signal<any>, connection: Connection): void {
  const { made } = running!;
  if (!made.get(signal)?.push(connection)) made.set(signal, [connection]);
}

function replaceEarlier(state: NodeState, signal: Signal<any>, made: readonly Connection[]): void {
  const wires = (extrasOf(state).hookWires ??= new WeakMap());
  const keyOf = ({ handler, owner }: Connection): string => `${owner?.serial} ${codeOf(handler)}`;
  const handlers = new Set(made.map(({ handler }) => handler));
  const earlier = (wires.get(signal) ?? []).filter(
    ({ handler }) => !handlers.has(handler) && signal.isConnected(handler),
  );
  const surplus = new Map<string, number>();
  for (const key of made.map(keyOf)) surplus.set(key, (surplus.get(key) ?? 0) + 1);
  for (const key of earlier.map(keyOf)) surplus.set(key, (surplus.get(key) ?? 0) - 1);
  const kept = [...made];
  // A hook that has connected fewer than before wires only what is new to it.
  for (const each of earlier) {
    if (surplus.get(keyOf(each))! < 0) kept.push(each);
    else signal.drop(each.handler);
  }
  wires.set(signal, kept);
}
