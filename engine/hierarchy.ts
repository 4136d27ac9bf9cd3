import { noteBootFields } from './boot-fields.ts';
import { strayDeletions } from './call-queue.ts';
import { Failures } from '../base/failures.ts';
import { Family } from './family.ts';
import { Lifecycle, settleName } from './lifecycle.ts';
import { validName } from './names.ts';
import {
  access,
  ADDED_LATE,
  branchOf,
  childrenOf,
  DYING,
  enlistPlaced,
  EXITING,
  extrasOf,
  FREED,
  isWithin,
  LOST_PLACED,
  NAMED_IN_HASTE,
  type NodeState,
  placedIn,
  QUEUED,
  RETIRED,
  WAITING,
  WALK,
} from './node-state.ts';
import { noteTimerLeaving } from './ended-timers.ts';
import { displace, endOrigin, noteSpawn, noteUnborn } from './origin.ts';
import { misuse, pathOf } from './paths.ts';
import { resolveProcessMode } from './settings.ts';
import { noteEdit, noteReach, startUp } from './start-up.ts';
import type { TreeCore } from './tree-core.ts';

function assertAlive(state: NodeState): void {
  if (state.flags & FREED) throw misuse(state, 'the node has been freed.');
}

export function assertEditable(parent: NodeState): void {
  assertAlive(parent);
  if (parent.flags < WALK) return;
  throw misuse(parent, 'its children cannot change while they enter or exit the tree. Use callDeferred.');
}

/** Start-up code is written for a new game, so it counts on placed nodes being where their scenes have them. */
export function inPlace(state: NodeState): NodeState {
  if (startUp.running) startUp.restoring?.observer?.putInPlace(state);
  return state;
}

function assertChild(parent: NodeState, child: NodeState): void {
  assertEditable(parent);
  if (child.parent !== parent && inPlace(child).parent !== parent)
    throw misuse(parent, `${pathOf(child)} is not its child.`);
}

/** A branch cannot leave while part of it is half-way out: that part would outlive its ancestors. */
function assertNotExiting(state: NodeState): void {
  if (!state.tree) return;
  for (const top of state.tree.exiting) {
    if (isWithin(top, state))
      throw misuse(state, `${pathOf(top)} is still exiting the tree. Use callDeferred.`);
  }
}

/** Throws unless `child`, once it has no parent, can be added to `parent`. */
export function assertCanAdopt(parent: NodeState, child: NodeState): void {
  assertEditable(parent);
  assertAlive(child);
  if (child.flags & DYING) throw misuse(child, 'the node is being freed.');
  if (child === child.tree?.root) throw misuse(child, 'the root cannot have a parent.');
  // The climb is spared where it cannot succeed, so that building a deep chain stays linear.
  const canContain = child.family !== null && (child.tree !== null || parent.tree === null);
  if (child === parent || (canContain && isWithin(parent, child))) {
    throw misuse(child, 'a node cannot be added to itself or to its descendant.');
  }
}

/** Appends a child whose name is known to be free. It raises nothing. */
export function link(parent: NodeState, child: NodeState): void {
  noteEdit(parent);
  child.parent = parent;
  (parent.family ??= new Family()).append(child);
}

/** Appends a child, numbering its name if a sibling has it. It raises nothing. */
export function linkAs(parent: NodeState, child: NodeState, name: string): void {
  child.name = parent.family ? parent.family.freeName(name, child) : name;
  link(parent, child);
}

/** The tree that a node is in, or that its branch is leaving or has left. */
function treeAround(state: NodeState): TreeCore | null {
  while (!state.tree && state.parent) state = state.parent;
  return state.tree ?? state.extras?.lastTree ?? null;
}

/** A save may hold the node before it enters a tree, so it gets its lasting name now. */
function addToWaiting(child: NodeState): void {
  const project = treeAround(child)?.tree.project;
  if (project) for (const state of branchOf(child)) settleName(state, project);
  noteUnborn(child);
}

export function addChild(parent: NodeState, child: NodeState): void {
  if (child.parent) {
    // Start-up code is written for a new game, so it adds nodes that a load has already put in place.
    if (!startUp.restoring?.observer?.protects(child))
      throw misuse(child, 'the node already has a parent. Use reparent.');
    if (child.parent === parent) return;
    removeChild(child.parent, child);
  }
  if (!parent.tree && startUp.running) {
    startUp.restoring?.observer?.bringIn(parent);
    // What that has set off may have replaced it.
    parent = access.stateOf(parent.node);
    // The game could not see that the records have it below the child, and they have the last word.
    if (startUp.restoring?.observer?.protects(child) && isWithin(parent, child)) return;
  }
  assertCanAdopt(parent, child);
  const core = parent.tree;
  if (!core) {
    if (!child.name) child.flags |= NAMED_IN_HASTE;
    linkAs(parent, child, child.name || validName(child.type.name) || 'Node');
    if (parent.flags & WAITING && child.birth === 0 && !child.origin) addToWaiting(child);
    return;
  }
  child.name ||= core.tree.project.nodeNameFor(child.type);
  const isFirst = child.birth === 0;
  if (isFirst && startUp.running?.tree === core) noteSpawn(startUp.running, child);
  if (isFirst) child.flags |= ADDED_LATE;
  noteReach(child);
  const failures = new Failures();
  const enter = (state: NodeState): void => {
    linkAs(parent, state, state.name);
    const attach = (): void => new Lifecycle(core, failures).attach([state]);
    if (isFirst && core.isBooting && !core.isSwapping && !startUp.restoring)
      noteBootFields(state, core, attach);
    else attach();
  };
  if (core.observer) core.observer.admit(child, parent, isFirst, enter, failures);
  else enter(child);
  failures.rethrow();
}

/** Takes a node from its parent, if it has one, with all the callbacks and none of the checks. */
export function detach(child: NodeState, failures: Failures): void {
  const { parent } = child;
  if (!parent) return;
  displace(child);
  if (child.extras?.isTimer) noteTimerLeaving(child, parent);
  // The children of an exiting node are outside the tree already, but are still owed `treeExited`.
  const tree = child.tree ?? (parent.flags & EXITING ? parent.tree : null);
  const lifecycle = tree && new Lifecycle(tree, failures);
  parent.flags += WALK;
  lifecycle?.exit(child);
  parent.flags -= WALK;
  parent.family!.remove(child);
  child.parent = null;
  if (tree && !(child.flags & DYING)) extrasOf(child).lastTree = tree;
  noteEdit(parent);
  noteEdit(child);
  lifecycle?.announceExited(child);
}

/** Gives a node another parent in its tree. It neither exits nor enters, so no game code runs. */
export function relink(parent: NodeState, child: NodeState): void {
  noteEdit(child.parent!);
  child.parent!.family!.remove(child);
  linkAs(parent, child, child.name);
  for (const state of branchOf(child)) {
    state.depth = state.parent!.depth + 1;
    resolveProcessMode(state);
  }
  parent.tree!.noteReorder();
}

export function removeChild(parent: NodeState, child: NodeState): void {
  assertChild(parent, child);
  assertNotExiting(child);
  const failures = new Failures();
  detach(child, failures);
  failures.rethrow();
}

export function moveChild(parent: NodeState, child: NodeState, index: number): void {
  assertChild(parent, child);
  const { size } = parent.family!;
  // Like Godot, this takes one past the end to mean the end.
  const target = index < 0 ? index + size : index === size ? size - 1 : index;
  if (!Number.isInteger(target) || target < 0 || target >= size) {
    throw misuse(parent, `there is no index ${index} among ${size} children.`);
  }
  parent.family!.move(child, target);
  noteEdit(parent);
  parent.tree?.noteReorder();
}

export function rename(state: NodeState, name: string): void {
  if (typeof name !== 'string' || name === '') throw misuse(state, 'a name must be text, and not empty.');
  const wanted = validName(name);
  state.flags &= ~NAMED_IN_HASTE;
  if (wanted === state.name) return;
  noteEdit(state);
  displace(state);
  if (state.parent) state.parent.family!.rename(state, wanted);
  else state.name = wanted;
}

/**
 * Frees a branch, with all the callbacks and none of the checks. Each of its nodes gets `flags`. Those that
 * a running restore protects only leave their parents.
 */
export function destroy(
  top: NodeState,
  failures: Failures,
  flags = 0,
  core: TreeCore | null = top.tree,
): void {
  // Otherwise a handler of `treeExited` could give the node a new parent.
  top.flags |= DYING;
  const { parent } = top;
  detach(top, failures);
  const observer = core?.observer;
  const dying = [top];
  for (let i = 0; i < dying.length; i++) {
    const state = dying[i]!;
    if (observer?.protects(state)) {
      state.flags &= ~(DYING | QUEUED);
      displace(state);
      noteEdit(state);
      state.parent = null;
      dying[i--] = dying.at(-1)!;
      dying.pop();
    } else for (const child of childrenOf(state)) dying.push(child);
  }
  for (const state of dying) {
    const { owner, template } = state;
    if (owner && placedIn(owner, template) === state) {
      owner.extras!.placed![template!.index] = state.groups;
      owner.flags |= LOST_PLACED;
    }
    state.flags |= FREED | flags;
    state.family = state.owner = null;
    endOrigin(state);
    if (state.extras?.reached) core?.reachers.delete(state);
  }
  observer?.noteFreed(dying, parent);
  for (const state of dying) state.parent = null;
}

/** Undoes `destroy` for one node, which then is outside the tree and has no children. */
export function revive(state: NodeState, owner: NodeState | null, core: TreeCore): void {
  state.flags &= ~(FREED | DYING | QUEUED | RETIRED);
  state.owner = owner;
  if (owner) enlistPlaced(state);
  if (state.origin) state.origin.node = state;
  if (state.extras) state.extras.wiredUntil = null;
  if (state.extras?.reached) core.reachers.add(state);
}

function assertFreeable(state: NodeState): void {
  if (state === state.tree?.root) throw misuse(state, 'the root cannot be freed.');
}

export function assertCanFree(state: NodeState): void {
  assertFreeable(state);
  assertEditable(state);
  if (state.parent) assertEditable(state.parent);
  assertNotExiting(state);
}

export function free(state: NodeState): void {
  assertCanFree(state);
  const { tree } = state;
  const failures = new Failures();
  destroy(state, failures, 0, tree ?? startUp.restoring ?? treeAround(state) ?? startUp.running?.tree);
  tree?.settle(failures);
  failures.rethrow();
}

export function queueFree(state: NodeState): void {
  assertFreeable(state);
  if (state.flags & (QUEUED | FREED)) return;
  state.flags |= QUEUED;
  noteEdit(state);
  if (state.owner) state.owner.flags |= LOST_PLACED;
  if (state.tree) state.tree.shapeVersion++;
  const freeIfStillQueued = (): unknown => state.flags & QUEUED && free(state);
  (state.tree?.deletions ?? strayDeletions).push(state, freeIfStillQueued, null);
}
