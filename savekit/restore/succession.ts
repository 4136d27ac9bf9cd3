import { isPublic } from '../../base/protocol.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { childrenOf, FREED, isWithin, type NodeState } from '../../engine/node-state.ts';
import type { Node3D } from '../../engine/node-3d.ts';
import { Node, redirectNode, stateOf } from '../../engine/node.ts';
import { Signal } from '../../engine/signal.ts';
import { codeOf, type Connection, hasEnded } from '../../engine/wiring.ts';
import { eachSignal } from '../model/signals.ts';
import { componentOf, noteComponents } from '../values/components.ts';
import { type RowNodes, TAKEN_OVER } from './row-nodes.ts';

/** A node, and the one that takes its place. */
export type Succession = readonly [old: NodeState, next: NodeState];

function signalIn(holder: unknown, keys: readonly string[]): Signal | null {
  for (const key of keys) holder &&= componentOf(holder as object, key) ?? Reflect.get(holder as object, key);
  return holder instanceof Signal ? holder : null;
}

const laterSignals = new WeakMap<Signal<any>, Signal<any>>();

/** Notes that each signal of one holder gives way to the same signal of another. */
export function succeedSignals(old: object, next: object): void {
  eachSignal(old, (signal, keys) => {
    const later = signalIn(next, keys);
    if (later && presentSignal(later) !== signal) laterSignals.set(signal, later);
  });
}

/** The signal that stands for one whose holder may have been replaced. */
export function presentSignal(signal: Signal<any>): Signal<any> {
  while (laterSignals.has(signal)) signal = laterSignals.get(signal)!;
  return signal;
}

/** Moves the connections that `moves` picks from the signals of one holder to those of another. `fresh` shows what constructors have connected for the second. */
export function moveConnections(
  old: object,
  next: object,
  moves: (connection: Connection) => boolean,
  fresh?: object,
): void {
  eachSignal(old, (signal, keys) => {
    const all = signal.allConnections();
    const moving = all.filter((each) => !hasEnded(each) && moves(each));
    const target = moving.length > 0 && signalIn(next, keys);
    if (!target || target === signal) return;
    const own = target.allConnections().filter((each) => !hasEnded(each));
    const doubled = doubledAmong(own, moving, signalIn(fresh, keys)?.allConnections() ?? []);
    const standing = [...own.filter(({ endedAt }) => endedAt === 0), ...moving];
    target.rewire(standing.filter((each) => !doubled.has(each)).sort((a, b) => a.serial - b.serial));
    signal.rewire(all.filter((each) => each.endedAt === 0 && !moving.includes(each)));
  });
}

/**
 * Where a constructor has made the same connection on both sides, one of the two must go. A node keeps what its own
 * constructor has made, which are the `inborn`. Of the others the older goes, whose maker is no more.
 */
function doubledAmong(
  ...sides: [own: Connection[], moving: Connection[], inborn: Connection[]]
): Set<Connection> {
  const keyOf = ({ handler, owner, once, deferred }: Connection): string =>
    [!owner, once, deferred, codeOf(handler)].join();
  const [own, moving, inborn] = sides.map((side) =>
    groupBy(
      side.filter(({ source }) => source === 'start-up'),
      keyOf,
    ),
  );
  const doubled = new Set<Connection>();
  for (const [code, connections] of moving!) {
    const twins = own!.get(code) ?? [];
    for (const each of connections) {
      // No constructor has made what a node that lives on has connected for itself.
      if (each.maker && each.owner === each.maker) continue;
      // A constructor that start-up code has called counts as that code.
      const at = twins.findIndex(
        (twin) => !(twin.maker && each.maker) && twin.owner?.type === each.owner?.type,
      );
      const [twin] = at < 0 ? [] : twins.splice(at, 1);
      if (twin) doubled.add(inborn!.get(code)?.pop() || each.serial < twin.serial ? each : twin);
    }
  }
  return doubled;
}

/** Hands on what others have connected to a node that is about to be freed. */
export function handOverConnections([old, next]: Succession, bound: RowNodes, top: NodeState = old): void {
  // The constructors that have wired a node which takes over are all those of living nodes.
  const isTakeover = bound.how[bound.rowOf(next)] === TAKEN_OVER;
  // One that was made in vain has never entered, so its components are not known yet.
  if (old.serial >= bound.firstSerial) noteComponents(old.node, old.serial, bound.resolved.catalogue, 'met');
  const goesToo = (state: NodeState | null): boolean => {
    while (state && state !== top && bound.rowOf(state) < 0) state = state.parent;
    return state === top;
  };
  // At a return, what a node had connected outlasts it, as it would if this one were not built anew.
  const isUndone = ({ flags, serial }: NodeState): boolean =>
    !!(flags & FREED) && (bound.isWorld || serial >= bound.firstSerial);
  const moves = ({ maker, owner, endedAt }: Connection): boolean =>
    !goesToo(maker ?? owner) && endedAt === 0 && !(maker && !owner && isUndone(maker));
  moveConnections(
    old.node,
    next.node,
    moves,
    isTakeover ? next.node : bound.resolved.catalogue.project.classOf(next.type)?.spare,
  );
}

/** Hands on the nodes from outside `top`'s branch that a node has been given in its unsaved fields. */
export function handOverFields([old, next]: Succession, top: NodeState): void {
  for (const [key, value] of Object.entries(old.node))
    if (!isPublic(key) && value instanceof Node && !isWithin(stateOf(value), top))
      Reflect.set(next.node, key, value);
}

/** Notes the successor of a node, and those of the parts of its transform. */
export function addSuccessors(successors: Map<unknown, unknown>, [old, next]: Succession): void {
  const node = next.node as Node3D;
  successors.set(old.node, node);
  if (old.position) successors.set(old.position, node.position);
  if (old.scale) successors.set(old.scale, node.scale);
  if (old.quaternion) successors.set(old.quaternion, node.quaternion);
  if (old.extras?.euler) successors.set(old.extras.euler, node.rotation);
}

/** The pair, and those of their descendants that have the same name and class. */
export function withNamesakes(pair: Succession): Succession[] {
  const all = [pair];
  for (const [old, next] of all) {
    for (const child of childrenOf(old)) {
      const namesake = next.family?.find(child.name);
      if (namesake?.type === child.type) all.push([child, namesake]);
    }
  }
  return all;
}

const predecessors = new WeakMap<NodeState, WeakRef<Node>[]>();

/**
 * Makes the object of a freed node act as its successor, since a closure or a `#private` field that holds it cannot
 * be changed.
 */
export function forward([old, next]: Succession): void {
  const { node, type } = old;
  old.extras?.keeper?.tree?.observer?.noteSuccessor(old, next);
  // The successor may be replaced in turn, any number of times.
  const get = (_: object, key: PropertyKey): unknown => {
    const target = stateOf(node).node;
    const value: unknown = Reflect.get(target, key);
    return typeof value === 'function' && key !== 'constructor' && !Object.hasOwn(target, key)
      ? value.bind(target)
      : value;
  };
  const set = (_: object, key: PropertyKey, value: unknown): boolean =>
    Reflect.set(stateOf(node).node, key, value);
  const has = (_: object, key: PropertyKey): boolean => key in stateOf(node).node;
  // One that the game keeps and never uses must not keep each of its successors alive.
  const earlier = (predecessors.get(old) ?? []).filter((each) => each.deref());
  for (const each of earlier) redirectNode(each.deref()!, next);
  predecessors.set(next, [...earlier, new WeakRef(node)]);
  redirectNode(node, next);
  for (const key of Reflect.ownKeys(node)) Reflect.deleteProperty(node, key);
  Reflect.setPrototypeOf(node, new Proxy(Object.create(type.prototype), { get, set, has }));
}
