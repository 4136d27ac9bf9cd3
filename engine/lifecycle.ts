import type { Failures } from '../base/failures.ts';
import { serials } from '../base/protocol.ts';
import { birthUnder } from './names.ts';
import {
  ADDED_LATE,
  childrenOf,
  ENTERING,
  EXITING,
  HAS_PHYSICS,
  HAS_PROCESS,
  NAMED_IN_HASTE,
  type NodeState,
  OWED_READY,
  PROCESS_OFF,
  SETTLED,
  WAITING,
  WALK,
} from './node-state.ts';
import { pathOf } from './paths.ts';
import type { Project } from './project.ts';
import { resolveProcessMode, setProcessing } from './settings.ts';
import type { Signal } from './signal.ts';
import { beginReady, beginStay, endStay, startUp } from './start-up.ts';
import type { TreeCore } from './tree-core.ts';
import type { Connection, ConnectionTest } from './wiring.ts';

type Phase = 'enter' | 'entered' | 'ready' | 'exit' | 'exited';

type MissTest = (connection: Connection, state: NodeState) => boolean;

interface Level {
  readonly parent: NodeState;
  readonly children: readonly NodeState[];
  visited: number;
}

function isInside(state: NodeState): boolean {
  return state.tree !== null;
}

function isSettled(state: NodeState | null): boolean {
  return state !== null && (state.flags & SETTLED) !== 0;
}

/** Replaces a name taken from a constructor, which a minifier changes, with the registered one. */
export function settleName(state: NodeState, project: Project): void {
  if (!(state.flags & NAMED_IN_HASTE)) return;
  state.flags &= ~NAMED_IN_HASTE;
  const name = project.nodeNameFor(state.type);
  if (name !== state.type.name) state.parent?.family!.rename(state, name);
}

/** One entering or exiting of branches. It does not recurse, so a branch can be of any depth. */
export class Lifecycle {
  readonly #core: TreeCore;
  readonly #failures: Failures;
  readonly #locksParents: boolean;
  /** The next serial number when the branches had entered. */
  #enteredAt = 0;
  #hasMissed: MissTest | null = null;

  /** `locksParents` refuses edits to a node's children while they are walked, as Godot does. */
  constructor(core: TreeCore, failures: Failures, locksParents = true) {
    this.#core = core;
    this.#failures = failures;
    this.#locksParents = locksParents;
  }

  /** Brings branches whose parents are inside the tree into it: all of them enter, then all get ready. */
  attach(tops: readonly NodeState[]): void {
    for (const top of tops) if (top.parent?.tree === this.#core) this.#walk(top, 'enter');
    this.#enteredAt = serials.next;
    for (const top of tops) if (isSettled(top.parent)) this.#walk(top, 'ready');
    this.#core.settle(this.#failures);
  }

  /** Readies a branch that has entered, whether or not its parent has got that far. */
  resume(top: NodeState, enteredAt: number = serials.next): void {
    this.#enteredAt = enteredAt;
    this.#walk(top, 'ready');
  }

  /** Tells the handlers that have missed it of the entry of a branch that a restore has postponed. */
  announce(top: NodeState, enteredAt: number, hasMissed: MissTest): void {
    [this.#enteredAt, this.#hasMissed] = [enteredAt, hasMissed];
    this.#walk(top, 'entered');
  }

  /** Takes a branch out of the tree. It is still linked to its parent afterwards. */
  exit(top: NodeState): void {
    this.#core.exiting.push(top);
    startUp.exits++;
    try {
      this.#walk(top, 'exit');
    } finally {
      this.#core.exiting.pop();
      startUp.exits--;
    }
  }

  announceExited(top: NodeState): void {
    this.#walk(top, 'exited');
  }

  #walk(top: NodeState, phase: Phase): void {
    const backwards = phase === 'exit' || phase === 'exited';
    const mayPostpone = startUp.restoring !== null && (phase === 'entered' || phase === 'ready');
    const lock = this.#locksParents ? WALK : 0;
    const levels: Level[] = [];
    this.#core.walks++;
    try {
      for (let state: NodeState | undefined = top; ;) {
        if (state && this.#beforeChildren(state, phase)) {
          if (state.family) {
            const children = state.family.list();
            levels.push({ parent: state, children: lock ? children : children.slice(), visited: 0 });
            state.flags += lock;
          } else this.#afterChildren(state, phase);
        }
        if (levels.length === 0) break;
        const level = levels[levels.length - 1]!;
        const { parent, children } = level;
        if (level.visited < children.length) {
          const child: NodeState = children[backwards ? children.length - ++level.visited : level.visited++]!;
          state = child.parent === parent && !(mayPostpone && this.#postpones(child)) ? child : undefined;
        } else {
          levels.pop();
          parent.flags -= lock;
          this.#afterChildren(parent, phase);
          state = undefined;
        }
      }
    } finally {
      // Game code that recurses without end can overflow the stack in here, and must leave no lock behind.
      this.#core.walks--;
      for (let i = 0; i < levels.length; i++) levels[i]!.parent.flags -= lock;
    }
  }

  /** False leaves the node's branch out of the walk. */
  #beforeChildren(state: NodeState, phase: Phase): boolean {
    if (phase === 'enter') return this.#enter(state);
    if (phase === 'ready') return this.#settle(state);
    if (phase === 'entered') return this.#announceAgain(state);
    return phase === 'exit' ? this.#beginExit(state) : !state.tree;
  }

  #afterChildren(state: NodeState, phase: Phase): void {
    if (phase === 'ready') this.#ready(state);
    else if (phase === 'exit') this.#finishExit(state);
    else if (phase === 'exited') this.#emit(state.extras?.treeExited);
  }

  #enter(state: NodeState): boolean {
    const core = this.#core;
    const { node } = state;
    const parent = state.parent!;
    if (state.tree || !parent.tree) return false;
    if (state.flags & WAITING && core.observer?.isUnannounced(state)) {
      core.observer.admit(state, parent, false, (each) => this.#walk(each, 'enter'), this.#failures);
      return false;
    }
    settleName(state, core.tree.project);
    state.tree = core;
    state.flags &= ~WAITING;
    state.depth = parent.depth + 1;
    state.birth ||= birthUnder(parent.birth, state.name, state.template);
    if (state.flags & OWED_READY) core.observer?.noteEntry(state);
    if (node._process) state.flags |= HAS_PROCESS;
    if (node._physicsProcess) state.flags |= HAS_PHYSICS;
    beginStay(state);
    resolveProcessMode(state);
    core.enrol(state);

    const outer = startUp.running;
    startUp.running = state;
    state.flags |= ENTERING;
    if (node._enterTree) {
      // What it adds must not take the name of a child that is still called after its constructor.
      for (const child of childrenOf(state)) settleName(child, core.tree.project);
      this.#call(state, '_enterTree');
    }
    // Each of these can remove or move the node, and no listener may hear of an entry after the exit.
    if (state.flags & ENTERING) this.#emit(state.extras?.treeEntered);
    if (state.flags & ENTERING) this.#emit(core.tree.nodeAdded, node);
    if (state.flags & ENTERING) this.#emit(parent.extras?.childEnteredTree, node);
    startUp.running = outer;
    const stayed = (state.flags & ENTERING) !== 0;
    state.flags &= ~ENTERING;
    return stayed;
  }

  #announceAgain(state: NodeState): boolean {
    const outer = startUp.running;
    startUp.running = state;
    const hears: ConnectionTest = (connection) => this.#hasMissed!(connection, state);
    for (const signal of [this.#core.tree.nodeAdded, state.parent?.extras?.childEnteredTree])
      if (state.tree && signal?.hasConnections) this.#emitTo(hears, signal, [state.node]);
    startUp.running = outer;
    return state.tree !== null;
  }

  #postpones(state: NodeState): boolean {
    return (state.flags & ADDED_LATE) !== 0 && !!this.#core.observer?.postpones(state, this.#enteredAt);
  }

  #settle(state: NodeState): boolean {
    if (!state.tree) return false;
    state.flags |= SETTLED;
    return true;
  }

  #ready(state: NodeState): void {
    if (!state.tree || !(state.flags & OWED_READY)) return;
    state.flags &= ~OWED_READY;
    if (state.extras) state.extras.readyRequest = null;
    if (state.extras?.rolls?.stage === 'new') state.extras.rolls.stage = 'ready';
    if (state.flags & PROCESS_OFF && state.flags & HAS_PROCESS) {
      this.#core.gameCalls++;
      setProcessing(state, true);
    }
    const outer = startUp.running;
    startUp.running = state;
    if (state.extras?.prepare) {
      this.#core.gameCalls++;
      state.extras.prepare();
    }
    beginReady(state);
    if (state.node._ready) this.#call(state, '_ready');
    this.#emit(state.extras?.ready);
    startUp.running = outer;
  }

  #beginExit(state: NodeState): boolean {
    if (!state.tree || state.flags & EXITING) return false;
    state.flags = (state.flags & ~ENTERING) | EXITING;
    return true;
  }

  #finishExit(state: NodeState): void {
    const core = this.#core;
    const { node } = state;
    if (node._exitTree) this.#call(state, '_exitTree');
    this.#emit(state.extras?.treeExiting);
    this.#emit(core.tree.nodeRemoved, node);
    this.#emit(state.parent?.extras?.childExitingTree, node);
    if (state.family?.list().some(isInside)) this.#exitLatecomers(state);
    endStay(state);
    if (state.extras?.rolls) state.extras.rolls.stage = 'over';
    state.tree = null;
    state.flags &= ~(SETTLED | EXITING);
    core.withdraw(state);
  }

  /** Children that a node's own exit callbacks added would otherwise stay inside the tree. */
  #exitLatecomers(parent: NodeState): void {
    parent.flags += WALK;
    for (const child of childrenOf(parent).filter(isInside).reverse()) this.exit(child);
    parent.flags -= WALK;
  }

  #call(state: NodeState, callback: '_enterTree' | '_ready' | '_exitTree'): void {
    const { isOwnCode } = startUp;
    this.#core.noteGameCall(callback === '_ready' ? state : null);
    startUp.isOwnCode = callback !== '_exitTree';
    startUp.depth++;
    try {
      const result: unknown = state.node[callback]!();
      if (result instanceof Promise && callback !== '_exitTree')
        this.#core.observer?.noteAwait(state, result);
    } catch (error) {
      this.#failures.add(error, () => `in ${callback} of ${pathOf(state)}`);
    }
    startUp.isOwnCode = isOwnCode;
    startUp.depth--;
  }

  #emit<Args extends unknown[]>(signal: Signal<Args> | null | undefined, ...args: Args): void {
    // A tween may be waiting for it.
    if (!signal?.hasConnections) return signal?.emit(...args);
    this.#emitTo(null, signal, args);
  }

  #emitTo<Args extends unknown[]>(hears: ConnectionTest | null, signal: Signal<Args>, args: Args): void {
    const { isOwnCode } = startUp;
    this.#core.noteGameCall(null);
    startUp.isOwnCode = false;
    startUp.depth++;
    try {
      signal.emitTo(hears, args);
    } catch (error) {
      this.#failures.errors.push(error);
    }
    startUp.isOwnCode = isOwnCode;
    startUp.depth--;
  }
}
