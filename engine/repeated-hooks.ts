import { extrasOf, type NodeState } from './node-state.ts';
import type { Signal } from './signal.ts';
import { startUp } from './start-up.ts';
import { codeOf, type Handler } from './wiring.ts';

let running: { readonly state: NodeState; readonly earlier: Map<Signal<any>, Handler[]> | null } | null =
  null;

/**
 * Runs code that each load repeats for a node that it reuses: `afterLoad`, or for a level `sceneChanged`. A restart
 * runs it once, so what it connects replaces what the same code had connected before.
 */
export function asRepeatedHookOf(state: NodeState, hook: () => void): void {
  const outer = running;
  const earlier = state.extras?.hookWires ?? null;
  running = { state, earlier };
  if (earlier) state.extras!.hookWires = null;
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
  // A node that the hook adds has start-up code of its own.
  if (!running || (startUp.running ?? running.state) !== running.state) return [];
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
  const wires = (extrasOf(state).hookWires ??= new Map<Signal<any>, Handler[]>());
  if (!wires.get(signal)?.push(handler)) wires.set(signal, [handler]);
}
