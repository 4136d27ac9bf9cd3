import type { Trace } from '../base/tree-terms.ts';
import type { Euler, Quaternion, Vector2, Vector3 } from 'three';
import { serials } from '../base/protocol.ts';
import type { Family } from './family.ts';
import { GroupSet } from './group-set.ts';
import type { Node, NodeClass } from './node.ts';
import type { Ongoing } from './ongoing.ts';
import type { Origin } from './origin.ts';
import type { Template } from './scene.ts';
import type { Signal } from './signal.ts';
import type { StartUpRolls } from './start-up-rolls.ts';
import type { TreeCore } from './tree-core.ts';
import type { Connection } from './wiring.ts';

export const PROCESS_MODES = ['inherit', 'pausable', 'whenPaused', 'always', 'disabled'] as const;
export type ProcessMode = (typeof PROCESS_MODES)[number];

export const OWED_READY = 1 << 0;
export const SETTLED = 1 << 1;
export const EXITING = 1 << 2;
export const QUEUED = 1 << 3;
export const FREED = 1 << 4;
export const PROCESS_OFF = 1 << 5;
/** Defines `_process`, or `_physicsProcess`, as seen on entering the tree. */
export const HAS_PROCESS = 1 << 6;
export const HAS_PHYSICS = 1 << 7;
/** Named after its constructor, until a project can say what its class is called. */
export const NAMED_IN_HASTE = 1 << 8;
/** First entered the tree on its own, under a parent that was already there. */
export const ADDED_LATE = 1 << 9;
/** Its parent and name do not tell where it came from: `origin` does. */
export const DISPLACED = 1 << 10;
/** `rotation` was written after `quaternion`. */
export const EULER_LEADS = 1 << 11;
/** Its entering is being announced. Exiting clears this, and so ends the announcements. */
export const ENTERING = 1 << 12;
/** On its way out of its parent, to be freed. */
export const DYING = 1 << 13;
/** What its process mode, or the one that it inherits, allows. They hold only inside a tree. */
export const RUNS_UNPAUSED = 1 << 14;
export const RUNS_PAUSED = 1 << 15;
/** Freed to be built again, by a load or a level's return. What its start-up code connected has ended. */
export const RETIRED = 1 << 16;
/** An instance of a scene, one of whose placed nodes has been moved or freed. */
export const LOST_PLACED = 1 << 17;
/** Start-up code has listed its children, or asked for one that was not there. */
export const CHILDREN_SEEN = 1 << 18;
/** Part of a branch that waits outside the tree for its level. */
export const WAITING = 1 << 19;
/** Exit code has once taken it out of a level, so the game may hold it where no search can see. */
export const TAKEN_OUT = 1 << 20;
/** Start-up code has got hold of it. */
export const REACHED = 1 << 21;
/** The bits from here up count the walks that are going through the node's children. */
export const WALK = 1 << 22;

/** What few nodes have. */
class NodeExtras {
  processMode: ProcessMode = 'inherit';
  processPriority = 0;
  euler: Euler | null = null;
  angle = 0;
  /** The engine's own work in the process pass, which a subclass's `_process` does not replace. */
  tick: ((delta: number) => void) | null = null;
  /** The same, for `_ready`. */
  prepare: (() => void) | null = null;
  isTimer = false;
  ongoing: Ongoing | null = null;
  rolls: StartUpRolls | null = null;
  trace: Trace | null = null;
  /** What has called `requestReady`, until that `_ready` runs. */
  readyRequest: 'start-up' | 'play' | null = null;
  /** Of a scene's instance, by template: its placed node, or the groups that it had when it was freed. */
  placed: (NodeState | GroupSet | undefined)[] | null = null;
  /** How many nodes of each name, and of each class, this node's start-up code has added. */
  spawnCounts: Map<unknown, number> | null = null;
  /** The nodes that its start-up code has looked up, added or connected to. */
  reached: NodeState[] | null = null;
  /** Whether that code may have kept part of the transform of a node that is not among those. */
  mayHoldCrowd = false;
  /** The groups whose members that code has asked for. */
  listedGroups: GroupSet = GroupSet.EMPTY;
  /** How many of `reached` came from its first stay in a tree, or -1 during that. Each later entry replaces the rest. */
  firstReached = -1;
  /** Of the top of a branch outside the tree: the tree that it has left, or waits for. */
  lastTree: TreeCore | null = null;
  /** Once it is freed: how long the connections last that its start-up code made without an owner. */
  wiredUntil: { readonly isOver: boolean } | null = null;
  /** Of a freed node that start-up code had reached: the nearest saved one that it was below. */
  wasBelow: NodeState | null = null;
  /** Of a level: the serial number at which `sceneChanged` began to announce it. */
  announcedAt = Infinity;
  /** The signals on which play has ended a connection that this node had from the start. */
  spentOn: Set<Signal<any>> | null = null;
  /** The connections that end with it, of those that were made before the first step. */
  bootWires: [Signal<any>, Connection][] | null = null;
  /** The functions that its `afterLoad`, or a level's `sceneChanged`, has connected. */
  hookWires: WeakMap<Signal<any>, Connection[]> | null = null;
  /** The node whose start-up code has made it for later, and holds it in an unsaved field. */
  keeper: NodeState | null = null;
  /** The groups that a placed node joined in play, rather than as it started. */
  laterGroups: GroupSet = GroupSet.EMPTY;
  treeEntered: Signal | null = null;
  ready: Signal | null = null;
  treeExiting: Signal | null = null;
  treeExited: Signal | null = null;
  childEnteredTree: Signal<[Node]> | null = null;
  childExitingTree: Signal<[Node]> | null = null;
}

/**
 * Everything that the engine knows about a node. It stands apart from the node so that it cannot
 * collide with a game's fields, and so that walks see one object shape whatever the game's classes.
 */
export interface NodeState {
  readonly node: Node;
  readonly type: NodeClass;
  readonly serial: number;
  name: string;
  flags: number;
  parent: NodeState | null;
  family: Family | null;
  /** Rises with the order among siblings. It is the exact position after `family.list()`. */
  index: number;
  tree: TreeCore | null;
  depth: number;
  groups: GroupSet;
  /** A fingerprint of where the node first entered a tree: the same on every start. 0 until then. */
  birth: number;
  /** The same exactly. It is worked out when the node is displaced, or another's origin needs it. */
  origin: Origin | null;
  /** The entry of a scene that the node was built from, and the root of that scene's instance. */
  template: Template | null;
  owner: NodeState | null;
  /** Parts of the transform, made on first use. */
  position: Vector3 | Vector2 | null;
  quaternion: Quaternion | null;
  scale: Vector3 | Vector2 | null;
  extras: NodeExtras | null;
  /** For a layer above the engine, which never reads it. */
  attachment: unknown;
}

/** Set by `Node`, whose state is private. Code that needs no more than this does not import the whole engine. */
export const access: { stateOf: (node: Node) => NodeState } = { stateOf: null! };

/** A literal, as V8 learns that those live long and then spares the collector copying them. */
export function newState(node: Node, type: NodeClass): NodeState {
  return {
    node,
    type,
    serial: serials.next++,
    name: '',
    flags: OWED_READY,
    parent: null,
    family: null,
    index: 0,
    tree: null,
    depth: 0,
    groups: GroupSet.EMPTY,
    birth: 0,
    origin: null,
    template: null,
    owner: null,
    position: null,
    quaternion: null,
    scale: null,
    extras: null,
    attachment: null,
  };
}

export function extrasOf(state: NodeState): NodeExtras {
  return (state.extras ??= new NodeExtras());
}

export function hasStartUpCode({ node }: Pick<NodeState, 'node'>): boolean {
  return node._ready !== undefined || node._enterTree !== undefined;
}

const NO_CHILDREN: readonly NodeState[] = [];

export function childrenOf(state: NodeState): readonly NodeState[] {
  return state.family ? state.family.list() : NO_CHILDREN;
}

/** The node and its descendants in tree order. */
export function branchOf(top: NodeState): NodeState[] {
  const branch = [top];
  // The families that are being gone through, and how far each has got.
  const families = [childrenOf(top)];
  const positions = [0];
  while (families.length > 0) {
    const children = families[families.length - 1]!;
    let position = positions.pop()!;
    let state: NodeState | null = null;
    while (position < children.length && !state?.family) branch.push((state = children[position++]!));
    if (state?.family) {
      positions.push(position, 0);
      families.push(state.family.list());
    } else families.pop();
  }
  return branch;
}

/** The nodes of a branch, or at least those that have save or load hooks, in tree order. */
export function maybeHookedIn(top: NodeState): NodeState[] {
  return top === top.tree?.root ? top.tree.hooked.list(top) : branchOf(top);
}

/** Those that have been made. */
export function transformPartsOf({ position, quaternion, scale, extras }: NodeState): object[] {
  return [position, quaternion, scale, extras?.euler].filter((part) => !!part);
}

export function isWithin(state: NodeState | null, ancestor: NodeState): boolean {
  while (state && state !== ancestor) state = state.parent;
  return state !== null;
}

/** The living node that a template stands for in an instance. */
export function placedIn(instance: NodeState | null, template: Template | null): NodeState | undefined {
  if (!instance || !template) return undefined;
  if (!template.parent) return instance;
  const state = instance.extras?.placed?.[template.index];
  return state && !(state instanceof GroupSet) && state.template === template ? state : undefined;
}

/** Makes a placed node the one that its instance has for its template. */
export function enlistPlaced(state: NodeState): void {
  const { home, index } = state.template!;
  (extrasOf(state.owner!).placed ??= Array<undefined>(home.placed.length).fill(undefined))[index] = state;
}
