import { IS_WIRING, serials } from '../base/protocol.ts';
import { defer } from './call-queue.ts';
import { Failures } from '../base/failures.ts';
import { access, type NodeState } from './node-state.ts';
import type { Node } from './node.ts';
import { pathOf } from './paths.ts';
import { startUp } from './start-up.ts';
import { type Connection, type Handler, hasEnded, wiring } from './wiring.ts';

export interface ConnectOptions {
  /** The connection ends when this node is freed. */
  owner?: Node;
  /** The first emit uses the connection up. */
  once?: boolean;
  /** The handler runs at the next flush instead of inside `emit`. */
  deferred?: boolean;
}

let backdate: (signal: Signal<any>, entries: number) => void;

/** An event that handlers connect to. They run in the order of their connection. */
export class Signal<Args extends unknown[] = []> {
  #connections: Map<Handler, Connection> | null = null;
  /** Those that a restart would make again, and that play has spent or cut. */
  #ended: Connection[] | null = null;
  /** The handlers that a load has disconnected, which the game cannot know. */
  #dropped: WeakSet<Handler> | null = null;
  #sweepAt = 16;
  #entriesAtBirth = wiring.entries;

  static {
    backdate = (signal, entries) => void (signal.#entriesAtBirth = entries);
  }

  /** @internal */
  get [IS_WIRING](): true {
    return true;
  }

  /** @internal */
  get hasConnections(): boolean {
    return this.#connections !== null && this.#connections.size > 0;
  }

  connect(
    handler: (...args: Args) => unknown,
    { owner, once = false, deferred = false }: ConnectOptions = {},
  ): void {
    const state = owner ? access.stateOf(owner) : null;
    if (typeof handler !== 'function') throw new TypeError('Signal.connect needs a function.');
    const connections = (this.#connections ??= new Map<Handler, Connection>());
    const known = connections.get(handler);
    if (known && !hasEnded(known) && !known.isRevived) {
      throw new Error(`${state ? `${pathOf(state)}: ` : ''}${describe(handler)} is already connected.`);
    }
    if (connections.size >= this.#sweepAt) this.#sweep(connections);
    if (known) this.#end(known, known.isRevived);
    // What a constructor connects lasts as long as its node, whoever has called it.
    const isConstructing = state ? state.birth === 0 : this.#entriesAtBirth === wiring.entries;
    const source = isConstructing || startUp.running ? 'start-up' : wiring.isInLoadHook ? 'hook' : 'play';
    if (source === 'play' && state) wiring.changes++;
    if (startUp.running) wiring.startUpConnections++;
    connections.set(handler, {
      handler,
      owner: state,
      maker: isConstructing ? null : startUp.running,
      once,
      deferred,
      serial: serials.next++,
      source,
      step: wiring.steps,
      endedAt: 0,
      isRevived: false,
    });
  }

  disconnect(handler: (...args: Args) => unknown): void {
    const connection = this.#connections?.get(handler);
    // Start-up and exit code cut what they will make again by themselves.
    if (connection) this.#end(connection, !startUp.running && startUp.exits === 0);
    else if (!this.#dropped?.delete(handler)) throw new Error(`${describe(handler)} is not connected.`);
  }

  isConnected(handler: (...args: Args) => unknown): boolean {
    const connection = this.#connections?.get(handler);
    return connection !== undefined && !hasEnded(connection);
  }

  /** Calls the handlers connected now. If one throws, the others still run, and then `emit` throws. */
  emit(...args: Args): void {
    if (!this.#connections?.size) return;
    let failures: Failures | undefined;
    for (const connection of this.#take()) {
      try {
        call(connection, args);
      } catch (error) {
        (failures ??= new Failures()).errors.push(error);
      }
    }
    failures?.rethrow();
  }

  /** @internal An emit, as a call for each handler. */
  callsFor(...args: Args): (() => void)[] {
    return this.#take().map((connection) => () => call(connection, args));
  }

  /** @internal Those that stand, and those that play has ended, in the order of their making. */
  allConnections(): Connection[] {
    const all = [...(this.#connections?.values() ?? []), ...(this.#ended ?? [])];
    return this.#ended ? all.sort((a, b) => a.serial - b.serial) : all;
  }

  /** @internal Makes these the connections that stand. Of two with one handler, the first counts. */
  rewire(wanted: readonly Connection[]): void {
    const connections = new Map<Handler, Connection>();
    for (const each of wanted) {
      if (connections.has(each.handler)) continue;
      each.isRevived ||= each.endedAt > 0;
      each.endedAt = 0;
      connections.set(each.handler, each);
    }
    for (const handler of this.#connections?.keys() ?? [])
      if (!connections.has(handler)) (this.#dropped ??= new WeakSet()).add(handler);
    this.#connections = connections;
    this.#ended = null;
  }

  /** The connections that an emit calls. It uses up those that last for one. */
  #take(): Connection[] {
    const taken = [...(this.#connections?.values() ?? [])];
    for (const each of taken) {
      if (hasEnded(each)) this.#end(each, false);
      // One that the same start-up spends is spent after a restart too.
      else if (each.once) this.#end(each, !startUp.running || each.step !== wiring.steps);
    }
    return taken;
  }

  #end(connection: Connection, isByPlay: boolean): void {
    this.#connections!.delete(connection.handler);
    if (!isByPlay || (connection.source !== 'start-up' && connection.serial >= wiring.bootEnd)) return;
    connection.endedAt = serials.next++;
    connection.isRevived = false;
    wiring.changes++;
    const ended = (this.#ended ??= []);
    if (ended.push(connection) >= this.#sweepAt) this.#sweep(this.#connections!);
  }

  /** A signal that is never emitted must not keep freed nodes alive. */
  #sweep(connections: Map<Handler, Connection>): void {
    for (const old of connections.values()) if (hasEnded(old)) connections.delete(old.handler);
    this.#ended &&= this.#ended.filter((old) => !hasEnded(old) && !old.maker?.node.isFreed());
    this.#sweepAt = 16 + 2 * Math.max(connections.size, this.#ended?.length ?? 0);
  }
}

/** A signal that is made at its first use, for a holder that was made when `wiring.entries` had this value. */
export function lateSignal<Args extends unknown[]>(entries = -1): Signal<Args> {
  const signal = new Signal<Args>();
  backdate(signal as Signal<any>, entries);
  return signal;
}

function call(connection: Connection, args: unknown[]): void {
  const handler = connection.handler as (...args: unknown[]) => unknown;
  if (hasEnded(connection)) return;
  if (connection.deferred) defer(connection.owner, () => handler(...args));
  else handler(...args);
}

function describe(handler: { name: string }): string {
  return handler.name ? `The handler "${handler.name}"` : 'The handler';
}
