import { serials } from '../../../base/protocol.ts';
import type { NodeState } from '../../../engine/node-state.ts';
import { ongoing } from '../../../engine/ongoing.ts';
import { eachSignal } from '../signals.ts';

/**
 * Notes which tweens some nodes have, and returns the function that puts that back. It also cuts the callables
 * that play has connected to them since. A journal has the tweens' own fields.
 */
export function noteOngoing(states: readonly NodeState[]): () => void {
  const serial = serials.next;
  const before = new Map(
    states.flatMap((state) => {
      const own = state.extras?.ongoing;
      return own ? [[state, { tweens: new Set(own.tweens), endedTweens: new Map(own.endedTweens) }]] : [];
    }),
  );
  const putBack = (state: NodeState): void => {
    const own = state.extras?.ongoing;
    const { tweens = new Set<never>(), endedTweens = new Map() } = before.get(state) ?? {};
    for (const tween of own?.tweens ?? []) if (!tweens.has(tween as never)) tween.kill();
    for (const tween of tweens) {
      tween._current = null;
      if (tween._state !== state) tween.list(state);
    }
    if (own) own.endedTweens = endedTweens;
    eachSignal(state.node, (signal) => {
      for (const each of signal.knowsCallables ? signal.allConnections() : [])
        if (typeof each.handler !== 'function' && each.source === 'play' && each.serial >= serial)
          signal.disconnect(each.handler);
    });
  };
  return () => (ongoing.isInUse ? states : []).forEach(putBack);
}
