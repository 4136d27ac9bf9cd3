import { Failures } from '../../base/failures.ts';
import { asRepeatedHookOf } from '../../engine/repeated-hooks.ts';
import { branchOf, FREED, isWithin, maybeHookedIn, type NodeState } from '../../engine/node-state.ts';
import type { Node } from '../../engine/node.ts';
import { pathOf } from '../../engine/paths.ts';
import type { Signal } from '../../engine/signal.ts';
import { wiring } from '../../engine/wiring.ts';
import type { Captured } from '../capture/capture.ts';
import type { Branches } from '../capture/sleep/assembler.ts';
import { firstFailure, hookFailed } from '../errors.ts';
import { forgetReadings } from '../model/ledger.ts';
import { SleepRound } from '../model/sleep/sleep-round.ts';
import { canSleep } from '../model/sleep/sleepers.ts';
import type { Restoration } from '../restore/restoration.ts';
import type { SaveHooks } from '../values/hooks.ts';
import { type SaveKitResource, signalsOf } from '../values/resource.ts';
import type { Context } from './context.ts';

type Hook = 'beforeSave' | 'afterSave' | 'beforeLoad' | 'afterLoad';

/** The nodes of a branch that have save or load hooks. It is walked again only when its shape may have changed. */
export class Hooked {
  readonly top: NodeState;
  readonly #hooks: 'save' | 'load';
  readonly #picks: ((state: NodeState) => boolean) | undefined;
  #nodes: NodeState[] = [];
  #version = NaN;
  /** Lists the nodes of the branch that it looks at. */
  walk: (top: NodeState) => NodeState[] = maybeHookedIn;

  constructor(top: NodeState, hooks: 'save' | 'load', picks?: (state: NodeState) => boolean) {
    this.#picks = picks;
    this.top = top;
    this.#hooks = hooks;
  }

  /** In tree order. */
  get nodes(): NodeState[] {
    const version = this.top.tree?.shapeVersion ?? NaN;
    if (version === this.#version) return this.#nodes;
    this.#version = version;
    const isForSave = this.#hooks === 'save';
    return (this.#nodes = this.walk(this.top).filter((state) => {
      const node = state.node as Partial<Record<Hook | 'branchNeedsSave', unknown>>;
      return isForSave
        ? (node.beforeSave ?? node.afterSave ?? node.branchNeedsSave)
        : (node.beforeLoad ?? node.afterLoad);
    }));
  }

  /** Before: in tree order. After: in reverse. */
  run(hook: Hook, failures: Failures): void {
    const { nodes } = this;
    for (const state of hook.startsWith('after') ? nodes.toReversed() : nodes) {
      const node = state.node as SaveHooks;
      try {
        if (state.flags & FREED || typeof node[hook] !== 'function' || this.#picks?.(state) === false)
          continue;
        if (state.tree) state.tree.gameCalls++;
        if (hook === 'afterLoad') asRepeatedHookOf(state, () => node.afterLoad!());
        else node[hook]();
      } catch (error) {
        failures.errors.push(hookFailed(`in ${hook} of ${pathOf(state)}`, error));
      }
    }
  }
}

function announce(signal: Signal<[Node]>, nodes: () => readonly Node[], failures: Failures): void {
  if (signal.hasConnections)
    for (const node of nodes()) if (!node.isFreed()) failures.attempt(() => signal.emit(node));
}

/** A save holds both halves of a moment, so the deferred calls and frees come first: all, or those of one branch. */
export function finishMoment(
  { core }: Context,
  top: NodeState,
  failures: Failures = new Failures(),
): Failures {
  const isOfBranch = (state: NodeState | null): boolean => isWithin(state, top);
  if (core.walks === 0)
    core.finishMoment(
      failures,
      top === core.root ? undefined : ({ target, starter }) => isOfBranch(target) || isOfBranch(starter),
    );
  return failures;
}

/**
 * Captures between the save hooks of a branch. `afterSave` runs whatever happens, to undo `beforeSave`. With
 * `rounds`, which says whether `precision` applies, it passes over the branches that sleep.
 */
export function captureWithHooks<Result extends Captured | null>(
  context: Context,
  top: NodeState,
  failures: Failures,
  capture: (branches: Branches) => Result,
  rounds?: boolean,
): Result {
  const sleep = new SleepRound(context.ledger, failures, rounds);
  const hookedIn = (state: NodeState): Hooked =>
    Object.assign(new Hooked(state, 'save'), { walk: sleep.awakeIn });
  let hooked = hookedIn(top);
  let result: Result | undefined;
  hooked.run('beforeSave', failures);
  finishMoment(context, top, failures);
  try {
    do {
      // A hook, or what a capture finds, can wake a branch whose turn has passed.
      for (let woken; (woken = sleep.takeWoken()).length > 0; hooked = hookedIn(top)) {
        for (const state of woken) if (state.tree) hookedIn(state).run('beforeSave', failures);
        finishMoment(context, top, failures);
      }
      const { nodes } = hooked;
      // An `afterSave` may mark a node as unchanged although this save has not captured it.
      for (const state of nodes) {
        const node = state.node as SaveHooks;
        failures.attempt(
          () => node.afterSave && node.needsSave && node.needsSave() !== false && forgetReadings(state),
        );
      }
      sleep.askBeforeAfterSave(top, nodes);
      if (failures.errors.length > 0) break;
      context.core.observer!.noteCapture();
      result = capture({ asleep: sleep.asleep, awake: nodes.filter(canSleep) });
    } while (result?.isOutdated);
    if (result && failures.errors.length === 0) announceSave(context, result, failures);
  } finally {
    hooked.run('afterSave', failures);
  }
  if (result === undefined || failures.errors.length > 0) throw firstFailure(failures, 'during the save');
  return result;
}

function announceSave({ signals }: Context, result: Captured, failures: Failures): void {
  const { resources } = result;
  announce(signals.nodeSaved, () => result.savedNodes().map((state) => state.node), failures);
  for (const resource of resources) {
    const { saved } = signalsOf(resource as SaveKitResource);
    if (saved) failures.attempt(() => saved.emit());
  }
}

/** Runs code that a restart runs too, so that a later load leaves what it connects alone. */
export function asLoadHook<T>(work: () => T, isHook = true): T {
  const { isInLoadHook } = wiring;
  wiring.isInLoadHook = isHook;
  try {
    return work();
  } finally {
    wiring.isInLoadHook = isInLoadHook;
  }
}

/** The signals and hooks that follow a restoration. */
export function announceLoad(
  { signals, entries }: Context,
  restoration: Restoration,
  hooked: Hooked | null,
  failures: Failures,
): void {
  for (const resource of restoration.filler.loader.inPlace.resources) {
    const { loaded, changed } = signalsOf(resource as SaveKitResource);
    if (loaded) failures.attempt(() => loaded.emit());
    if (changed) failures.attempt(() => changed.emit());
  }
  restoration.filler.loader.runAfterLoad(failures);
  entries.runAfterLoad(failures);
  announce(signals.nodeCreated, () => restoration.createdNodes(), failures);
  announce(signals.nodeLoaded, () => restoration.loadedNodes(), failures);
  hooked?.run('afterLoad', failures);
}

/** The nodes that have come back with a level, and want to know for how long they were away. */
export function returnersOf({ bound, broughtIn }: Restoration): NodeState[] {
  const [top] = bound.nodes;
  const others = new Set([...broughtIn].flatMap(branchOf).filter((state) => bound.rowOf(state) < 0));
  // A saveable node without a row was not there when the player left: a patch has added it.
  const isNew = (state: NodeState): boolean => bound.rowOf(state) < 0 && state.groups.has(bound.ledger.group);
  return (top ? branchOf(top) : []).filter(
    (state) => (state.node as SaveHooks).afterReturn && !others.has(state) && !isNew(state),
  );
}

/** What they do is play: a restart does not do it again. */
export function announceReturn(states: readonly NodeState[], secondsAway: number): void {
  const failures = new Failures();
  for (const state of states) {
    try {
      if (!(state.flags & FREED))
        asLoadHook(() => (state.node as SaveHooks).afterReturn!(secondsAway), false);
    } catch (error) {
      failures.errors.push(hookFailed(`in afterReturn of ${pathOf(state)}`, error));
    }
  }
  failures.rethrow();
}
