import { Failures } from '../../engine/failures.ts';
import { branchOf, FREED, type NodeState } from '../../engine/node-state.ts';
import type { Node } from '../../engine/node.ts';
import { pathOf } from '../../engine/paths.ts';
import type { Signal } from '../../engine/signal.ts';
import type { Capture } from '../capture/capture.ts';
import { hookFailed, SaveError } from '../errors.ts';
import type { SaveHooks } from '../model/hooks.ts';
import { resourceStateOf } from '../model/resource.ts';
import type { Restoration } from '../restore/restoration.ts';
import type { Context } from './context.ts';

type Hook = 'beforeSave' | 'afterSave' | 'beforeLoad' | 'afterLoad';

// One lookup site for each hook keeps the search through every node fast.
const DEFINES: Record<Hook, (state: NodeState) => unknown> = {
  beforeSave: (state) => 'beforeSave' in state.node,
  afterSave: (state) => 'afterSave' in state.node,
  beforeLoad: (state) => 'beforeLoad' in state.node,
  afterLoad: (state) => 'afterLoad' in state.node,
};

/** The nodes of a branch in tree order, walked again only when the tree has changed. */
export class Branch {
  readonly top: NodeState;
  #nodes: NodeState[] = [];
  #version = -1;

  constructor(top: NodeState) {
    this.top = top;
  }

  get nodes(): NodeState[] {
    const version = this.top.tree?.shapeVersion ?? NaN;
    if (version !== this.#version) this.#nodes = branchOf(this.top);
    this.#version = version;
    return this.#nodes;
  }

  /** Before: in tree order. After: in reverse. */
  run(hook: Hook, failures: Failures): void {
    const states = this.nodes.filter(DEFINES[hook]);
    for (const state of hook.startsWith('after') ? states.reverse() : states) {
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
export function firstFailure({ errors }: Failures, when: string): SaveError | null {
  if (errors.length === 0) return null;
  const [first] = errors;
  return first instanceof SaveError && first.code === 'hook-failed' ? first : hookFailed(when, first);
}

function announce(signal: Signal<[Node]>, nodes: () => readonly Node[], failures: Failures): void {
  if (signal.hasConnections) for (const node of nodes()) failures.attempt(() => signal.emit(node));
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
  { signals }: Context,
  restoration: Restoration,
  branch: Branch | null,
  failures: Failures,
): void {
  for (const resource of restoration.resources) {
    const { loaded, changed } = resourceStateOf(resource);
    if (loaded) failures.attempt(() => loaded.emit());
    if (changed) failures.attempt(() => changed.emit());
  }
  announce(signals.nodeCreated, () => restoration.createdNodes(), failures);
  announce(signals.nodeLoaded, () => restoration.loadedNodes(), failures);
  branch?.run('afterLoad', failures);
}

/** A save must not miss the nodes that start-up code is about to spawn, since a load would free them. */
export function finishStartUp({ core }: Context): Failures {
  const failures = new Failures();
  if (core.walks === 0) core.calls.finishStartUp(core, failures);
  return failures;
}
