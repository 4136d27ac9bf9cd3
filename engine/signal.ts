import { defer } from './call-queue.ts';
import { Failures } from './failures.ts';
import { FREED, isWithin, type NodeState } from './node-state.ts';
import { type Node, stateOf } from './node.ts';
import { pathOf } from './paths.ts';
import { startUp } from './start-up.ts';

export interface ConnectOptions {
  /** The connection ends when this node is freed. */
  owner?: Node;
  /** The first emit uses the connection up. */
  once?: boolean;
  /** The handler runs at the next flush instead of inside `emit`. */
  deferred?: boolean;
}

type Handler<Args extends unknown[]> = (...args: Args) => unknown;

interface Connection<Args extends unknown[]> {
  readonly handler: Handler<Args>;
  readonly owner: NodeState | null;
  /** The node whose start-up code made it, if any did. */
  readonly maker: NodeState | null;
  readonly once: boolean;
  readonly deferred: boolean;
}

function hasEnded({ owner }: { owner: NodeState | null }): boolean {
  return owner !== null && (owner.flags & FREED) !== 0;
}

/** An event that handlers connect to. They run in the order of their connection. */
export class Signal<Args extends unknown[] = []> {
  #connections: Map<Handler<Args>, Connection<Args>> | null = null;
  #sweepAt = 16;

  /** @internal */
  get hasConnections(): boolean {
    return this.#connections !== null && this.#connections.size > 0;
  }

  connect(handler: Handler<Args>, { owner, once = false, deferred = false }: ConnectOptions = {}): void {
    const state = owner ? stateOf(owner) : null;
    if (typeof handler !== 'function') throw new TypeError('Signal.connect needs a function.');
    if (this.isConnected(handler)) {
      throw new Error(`${state ? `${pathOf(state)}: ` : ''}${describe(handler)} is already connected.`);
    }
    const connections = (this.#connections ??= new Map());
    if (connections.size >= this.#sweepAt) {
      // A signal that is never emitted must not keep freed owners alive.
      for (const old of connections.values()) if (hasEnded(old)) connections.delete(old.handler);
      this.#sweepAt = 16 + 2 * connections.size;
    }
    connections.delete(handler);
    connections.set(handler, { handler, owner: state, maker: startUp.running, once, deferred });
  }

  /** @internal Takes over the connections of a signal in a branch that is about to be freed, less the branch's own. */
  inherit(other: Signal<Args>, branch: NodeState): void {
    for (const [handler, connection] of other.#connections ?? [])
      if (!isWithin(connection.maker, branch)) (this.#connections ??= new Map()).set(handler, connection);
  }

  disconnect(handler: Handler<Args>): void {
    if (!this.#connections?.delete(handler)) throw new Error(`${describe(handler)} is not connected.`);
  }

  isConnected(handler: Handler<Args>): boolean {
    const connection = this.#connections?.get(handler);
    return connection !== undefined && !hasEnded(connection);
  }

  /** Calls the handlers connected now. If one throws, the others still run, and then `emit` throws. */
  emit(...args: Args): void {
    const connections = this.#connections;
    if (!connections?.size) return;
    const snapshot = [...connections.values()];
    for (const each of snapshot) if (each.once || hasEnded(each)) connections.delete(each.handler);
    let failures: Failures | undefined;
    for (const connection of snapshot) {
      if (hasEnded(connection)) continue;
      const { handler } = connection;
      try {
        if (connection.deferred) defer(connection.owner, () => handler(...args));
        else handler(...args);
      } catch (error) {
        (failures ??= new Failures()).errors.push(error);
      }
    }
    failures?.rethrow();
  }
}

function describe(handler: { name: string }): string {
  return handler.name ? `The handler "${handler.name}"` : 'The handler';
}
