import { groupBy } from '../snapshot/group-by.ts';
import { childrenOf, FREED, isWithin, type NodeState } from '../../engine/node-state.ts';
import { type Node, redirectNode } from '../../engine/node.ts';
import { Signal } from '../../engine/signal.ts';
import { type Connection, hasEnded } from '../../engine/wiring.ts';
import { eachSignal } from '../model/signals.ts';
import { componentOf } from '../values/components.ts';

/** A node, and the one that takes its place. */
export type Succession = readonly [old: NodeState, next: NodeState];

/**
 * Moves the connections that `moves` picks from the signals of one holder to those of another.
 */
export function moveConnections(old: object, next: object, moves: (connection: Connection) => boolean): void {
  eachSignal(old, (signal, keys) => {
    const all = signal.allConnections();
    const moving = all.filter((each) => !hasEnded(each) && moves(each));
    const target =
      moving.length > 0 &&
      keys.reduce<unknown>(
        (holder, key) => holder && (componentOf(holder as object, key) ?? Reflect.get(holder as object, key)),
        next,
      );
    if (!(target instanceof Signal) || target === signal) return;
    const own = target.allConnections().filter((each) => !hasEnded(each));
    const doubled = doubledAmong(own, moving);
    const standing = [...own.filter(({ endedAt }) => endedAt === 0), ...moving];
    target.rewire(standing.filter((each) => !doubled.has(each)).sort((a, b) => a.serial - b.serial));
    signal.rewire(all.filter((each) => each.endedAt === 0 && !moving.includes(each)));
  });
}

/** Where a constructor has made the same connection on both sides: the older of the two, whose maker is no more. */
function doubledAmong(own: readonly Connection[], moving: readonly Connection[]): Set<Connection> {
  const codeOf = ({ handler }: Connection): string =>
    typeof handler === 'function' ? handler.name + String(handler) : handler.method;
  const byCode = groupBy(
    own.filter(({ source }) => source === 'start-up'),
    codeOf,
  );
  const doubled = new Set<Connection>();
  for (const each of moving.filter(({ source }) => source === 'start-up')) {
    // A constructor that start-up code has called counts as that code.
    const twin = byCode
      .get(codeOf(each))
      ?.find((other) => !doubled.has(other) && !(other.maker && each.maker));
    if (twin) doubled.add(twin.serial < each.serial ? twin : each);
  }
  return doubled;
}

/** Hands on what others have connected to a node that is about to be freed. */
export function handOverConnections([old, next]: Succession, top: NodeState = old): void {
  moveConnections(old.node, next.node, ({ maker, owner, endedAt }) => {
    const isOwn = isWithin(maker, top) || (!maker && isWithin(owner, top));
    return !isOwn && endedAt === 0 && !(maker && maker.flags & FREED && !owner);
  });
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

/**
 * Makes the object of a freed node act as its successor. A closure or a `#private` field that holds it cannot
 * be changed, and the game has never seen the node die.
 */
export function forward([old, next]: Succession): void {
  const { node } = old;
  const get = (target: Node, key: PropertyKey): unknown => {
    const value: unknown = Reflect.get(target, key);
    return typeof value === 'function' && key !== 'constructor' && !Object.hasOwn(target, key)
      ? value.bind(target)
      : value;
  };
  redirectNode(node, next);
  for (const key of Reflect.ownKeys(node)) Reflect.deleteProperty(node, key);
  Reflect.setPrototypeOf(
    node,
    new Proxy(next.node, { get, set: (target, key, value) => Reflect.set(target, key, value) }),
  );
}
