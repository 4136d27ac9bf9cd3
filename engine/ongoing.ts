import { extrasOf, type NodeState } from './node-state.ts';
import { wake } from './sleepers.ts';
import type { Tween } from './tween.ts';

/** A node's tweens and delayed calls, and what it remembers of those and of its timers. */
export class Ongoing {
  /** In the order of their making. */
  tweens: Set<Tween> = new Set();
  /** Those that start-up code made and that have ended. A load may need them, or their functions, again. */
  spent: Tween[] = [];
  /** The length at which `spent` is next thinned out. */
  sweepAt = 16;
  /** How many of those there have been in this playthrough, by their outlines. */
  endedTweens: Map<string, number> = new Map();
  /** The first names of the timers that start-up code gave the node, and that play has removed. */
  endedTimers: Set<string> = new Set();
}

export function ongoingOf(state: NodeState): Ongoing {
  return (extrasOf(state).ongoing ??= new Ongoing());
}

/** Until a game makes a tween or a callable, or removes a timer, saves and loads need not look for any. */
export const ongoing: { isInUse: boolean } = { isInUse: false };

/**
 * Every change to what a save holds of a node's tweens, delayed calls and ended timers, or of a signal's
 * callables, passes here. The one exception is the progress of a tween that is running.
 */
export function noteChange(state: NodeState | null): void {
  ongoing.isInUse = true;
  wake(state);
}
