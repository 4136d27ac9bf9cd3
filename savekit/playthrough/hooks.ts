import { Failures } from '../../engine/failures.ts';
import { FREED, type NodeState } from '../../engine/node-state.ts';
import type { Node } from '../../engine/node.ts';
import { pathOf } from '../../engine/paths.ts';
import type { Signal } from '../../engine/signal.ts';
import type { Capture } from '../capture/capture.ts';
import { hookFailed, SaveError } from '../errors.ts';
import type { SaveHooks } from '../model/hooks.ts';
import { forgetReadings } from '../model/ledger.ts';
import { resourceStateOf } from '../model/resource.ts';
import { type Survey, surveyOf } from '../model/survey.ts';
import type { Restoration } from '../restore/restoration.ts';
import type { Context } from './context.ts';

type Hook = 'beforeSave' | 'afterSave' | 'beforeLoad' | 'afterLoad';

/** A branch with its save or load hooks, walked again only when game code may have changed it. */
export class Branch {
  readonly top: NodeState;
  readonly #hooks: 'save' | 'load';
  #survey: Survey | undefined;
  #version = -1;

  constructor(top: NodeState, hooks: 'save' | 'load') {
    this.top = top;
    this.#hooks = hooks;
  }

  get survey(): Survey {
    const version = this.top.tree?.shapeVersion ?? NaN;
    if (!this.#survey || version !== this.#version) this.#survey = surveyOf(this.top, this.#hooks);
    this.#version = version;
    return this.#survey;
  }

  /** Whether it had a hook when it was last walked, or has not been walked. */
  get mayHaveHooks(): boolean {
    return !this.#survey || this.#survey.hooked.length > 0;
  }

  /** Before: in tree order. After: in reverse. */
  run(hook: Hook, failures: Failures): void {
    const { hooked } = this.survey;
    for (const state of hook.startsWith('after') ? hooked.toReversed() : hooked) {
      const node = state.node as SaveHooks;
      try {
        if (!(state.flags & FREED) && typeof node[hook] === 'function') node[hook]();
      } catch (error) {
        failures.errors.push(hookFailed(`in ${hook} of ${pathOf(state)}`, error));
      }
    }
  }
}

/** The first thing that went wrong, if anything did. */
export function firstFailure({ errors, firstPlace }: Failures, when: string): SaveError | null {
  if (errors.length === 0) return null;
  const [first] = errors;
  return first instanceof SaveError && (first.code === 'hook-failed' || first.code === 'too-large')
    ? first
    : hookFailed(firstPlace ?? when, first);
}

function announce(signal: Signal<[Node]>, nodes: () => readonly Node[], failures: Failures): void {
  if (signal.hasConnections)
    for (const node of nodes()) if (!node.isFreed()) failures.attempt(() => signal.emit(node));
}

/** Captures between the save hooks of a branch. `afterSave` runs whatever happens, to undo `beforeSave`. */
export function captureWithHooks(
  { signals }: Context,
  branch: Branch,
  failures: Failures,
  capture: () => Capture,
): Capture {
  let result: Capture | undefined;
  branch.run('beforeSave', failures);
  // An `afterSave` may mark a node as unchanged although this save has not captured it.
  for (const state of branch.survey.hooked) {
    const node = state.node as SaveHooks;
    failures.attempt(
      () => node.afterSave && node.needsSave && node.needsSave() !== false && forgetReadings(state),
    );
  }
  try {
    if (failures.errors.length === 0) {
      const { resources } = (result = capture());
      announce(signals.nodeSaved, () => result!.savedNodes().map((state) => state.node), failures);
      for (const resource of resources) {
        const { saved } = resourceStateOf(resource);
        if (saved) failures.attempt(() => saved.emit());
      }
    }
  } finally {
    branch.run('afterSave', failures);
  }
  if (!result || failures.errors.length > 0) throw firstFailure(failures, 'during the save');
  return result;
}

/** The signals and hooks that follow a restoration. */
export function announceLoad(
  context: Context,
  restoration: Restoration,
  branch: Branch | null,
  failures: Failures,
): void {
  const { signals } = context;
  for (const resource of restoration.resources) {
    const { loaded, changed } = resourceStateOf(resource);
    if (loaded) failures.attempt(() => loaded.emit());
    if (changed) failures.attempt(() => changed.emit());
  }
  announce(signals.nodeCreated, () => restoration.createdNodes(), failures);
  announce(signals.nodeLoaded, () => restoration.loadedNodes(), failures);
  if (branch && (branch.mayHaveHooks || restoration.mayHaveAddedHooks)) branch.run('afterLoad', failures);
}

/** A save must not miss the nodes that start-up code is about to spawn, since a load would free them. */
export function finishStartUp({ core, ledger }: Context): Failures {
  const failures = new Failures();
  if (core.walks === 0 && !ledger.busy) core.calls.finishStartUp(core, failures);
  return failures;
}
