import { ADDED_LATE, type NodeState } from '../../../engine/node-state.ts';
import { type Node, stateOf } from '../../../engine/node.ts';
import { pathOf } from '../../../engine/paths.ts';
import { startUp } from '../../../engine/start-up.ts';
import { DelayedCall, type Tween } from '../../../engine/tween.ts';
import { wiring } from '../../../engine/wiring.ts';
import type { Ledger } from '../ledger.ts';
import { problemOfHandlers } from './handlers.ts';
import { Naming } from './naming.ts';
import { isAddedByPlay, isSaved, isTimerOfSaved, problemOfTimer } from './timers.ts';

/** Something that runs, and that saves cannot hold. */
export interface LeftOut {
  readonly path: string;
  readonly what: string;
  /** Completes "It", and has the remedy. */
  readonly problem: string;
}

/** Why play's tween cannot be saved. Start-up code makes its own again, so that may hold what no file can. */
export function problemOfTween(tween: Tween, ledger: Ledger, naming: Naming): string | undefined {
  for (const tweeners of tween.isFromStartUp ? [] : tween._steps) {
    for (const tweener of tweeners) {
      const problem = !tweener.isInert && naming.problemOfTweener(tweener);
      if (problem) return problem;
    }
  }
  return Object.values(tween._signals ?? {})
    .map((signal) => problemOfHandlers(signal, ledger, tween.isFromStartUp ? Infinity : 0))
    .find(Boolean);
}

/** Warns once for each class and problem. */
function warn({ leftOut }: Ledger, state: NodeState, what: string, problem: string): void {
  const key = `${state.type.name} ${what} ${problem}`;
  if (leftOut.has(key)) return;
  leftOut.set(key, { path: pathOf(state), what, problem });
  console.warn(`savekit: ${describeLeftOut(leftOut.get(key)!)}`);
}

export function describeLeftOut({ path, what, problem }: LeftOut): string {
  return `${what} of ${path} cannot be saved. It ${problem}`;
}

export function warnOfTween(tween: Tween, ledger: Ledger, problem: string): void {
  warn(ledger, tween._state!, tween instanceof DelayedCall ? 'A delayed call' : 'A tween', problem);
}

export function warnOfConnection(state: NodeState, ledger: Ledger, problem: string): void {
  warn(ledger, state, 'A connection', problem);
}

export function checkTween(tween: Tween, ledger: Ledger): void {
  const problem =
    isSaved(tween._state!, ledger) && problemOfTween(tween, ledger, new Naming(ledger.tables.catalogue));
  if (problem) warnOfTween(tween, ledger, problem);
}

/** Boot code and a load's hooks run again after a restart, and connect the same. */
export function checkTimer(state: NodeState, ledger: Ledger): void {
  const isPlay = !ledger.isBooting && !wiring.isInLoadHook && !startUp.running;
  const problem = isPlay && isTimerOfSaved(state, ledger) && problemOfTimer(state, ledger);
  if (problem)
    warn(ledger, state.parent!, isAddedByPlay(state, ledger) ? 'A timer' : "A timer's handler", problem);
}

/** For a node at its first entry. Play may have given it tweens and handlers before, as if it were the constructor. */
export function checkNewcomer(state: NodeState, ledgers: readonly Ledger[]): void {
  const tweens = [...(state.extras?.ongoing?.tweens ?? [])].filter(
    ({ _making }) => _making && !_making.maker,
  );
  const { project } = state.tree!.tree;
  if (tweens.length > 0 && state.flags & ADDED_LATE && !startUp.running && project.classOf(state.type)) {
    const inborn = stateOf(project.spareOf(state.type) as Node).extras?.ongoing?.tweens.size ?? 0;
    for (const tween of tweens.slice(inborn)) tween.isFromStartUp = false;
  }
  for (const ledger of ledgers) {
    for (const tween of tweens) checkTween(tween, ledger);
    checkTimer(state, ledger);
  }
}
