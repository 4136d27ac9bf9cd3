import { FREED, type NodeState } from './node-state.ts';
import { ongoingOf } from './ongoing.ts';
import { startUp } from './start-up.ts';
import type { Tween } from './tween.ts';

/** The properties, methods and signals that a tween names, in order. Its times and values may differ from run to run. */
export function outlineOf(tween: Tween): string {
  return tween._steps
    .flat()
    .flatMap(({ word }) => word || [])
    .join(' ');
}

/** Whether a restart may make it again: a constructor, start-up code or boot code made it. */
export function isRemade({ isFromStartUp, _making }: Tween, bootEnd: number): boolean {
  return isFromStartUp || (_making !== null && _making.serial < bootEnd);
}

/** A save must say that such a tween has ended, or start-up code would play it again. */
export function rememberEnd(state: NodeState, tween: Tween): void {
  // What exit code ends, the next entry makes again.
  if (!isRemade(tween, state.tree?.bootEnd ?? 0) || startUp.exits > 0) return;
  const { endedTweens } = ongoingOf(state);
  const outline = outlineOf(tween);
  endedTweens.set(outline, (endedTweens.get(outline) ?? 0) + 1);
  keepSpent(state, tween);
}

/** Keeps it for a load that brings it back. Of code that runs again and again, the last run will do. */
export function keepSpent(state: NodeState, tween: Tween): void {
  const ongoing = ongoingOf(state);
  if (!tween._making || ongoing.spent.push(tween) < ongoing.sweepAt) return;
  const keyOf = (each: Tween): string => `${each._making!.maker?.serial} ${outlineOf(each)}`;
  const lastSteps = new Map(ongoing.spent.map((each) => [keyOf(each), each._making!.step]));
  ongoing.spent = ongoing.spent.filter(
    (each) =>
      !((each._making!.maker?.flags ?? 0) & FREED) && lastSteps.get(keyOf(each)) === each._making!.step,
  );
  ongoing.sweepAt = 16 + 2 * ongoing.spent.length;
}
