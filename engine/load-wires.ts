import { extrasOf, type NodeState } from './node-state.ts';
import type { Signal } from './signal.ts';
import { codeOf, type Handler } from './wiring.ts';

let running: { readonly state: NodeState; readonly earlier: Map<Signal<any>, Handler[]> | null } | null =
  null;

/** Runs a node's `afterLoad`. A restart runs that once, so what it connects replaces what the same code connected in an earlier load. */
export function asAfterLoadOf(state: NodeState, hook: () => void): void {
  const outer = running;
  const earlier = state.extras?.loadWires ?? null;
  running = { state, earlier };
  if (earlier) state.extras!.loadWires = null;
  try {
    hook();
  } finally {
    running = outer;
    for (const [signal, handlers] of earlier ?? [])
      for (const each of handlers) if (signal.isConnected(each)) note(state, signal, each);
  }
}

/** For a function that is about to be connected. Returns those that it replaces. */
export function takeReplaced(signal: Signal<any>, handler: Handler): Handler[] {
  if (!running) return [];
  const { state, earlier } = running;
  note(state, signal, handler);
  const handlers = earlier?.get(signal) ?? [];
  const code = codeOf(handler);
  earlier?.set(
    signal,
    handlers.filter((each) => codeOf(each) !== code),
  );
  return handlers.filter((each) => codeOf(each) === code);
}

function note(state: NodeState, signal: Signal<any>, handler: Handler): void {
  const wires = (extrasOf(state).loadWires ??= new Map<Signal<any>, Handler[]>());
  if (!wires.get(signal)?.push(handler)) wires.set(signal, [handler]);
}
