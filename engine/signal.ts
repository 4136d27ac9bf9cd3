import { IS_WIRING, serials } from '../base/protocol.ts';
import { defer } from './call-queue.ts';
import { type Callable, invoke, isListener, type Listener, present } from './callable.ts';
import { CallableIndex } from './callable-index.ts';
import { Failures } from '../base/failures.ts';
import { isInRepeatedHook, noteHookConnection } from './repeated-hooks.ts';
import { access, extrasOf, type NodeState } from './node-state.ts';
import type { Node } from './node.ts';
import { noteChange } from './ongoing.ts';
import { pathOf } from './paths.ts';
import { startUp } from './start-up.ts';
import {
  type Connection,
  type ConnectionTest,
  type Handler,
  hasEnded,
  isRemadeAtStart,
  listenerOf,
  markOf,
  ownerOf,
  wiring,
} from './wiring.ts';

export interface ConnectOptions {
  /** The connection ends when this node is freed. */
  owner?: Node;
  /** The first emit uses the connection up. */
  once?: boolean;
  /** The handler runs at the next flush instead of inside `emit`. */
  deferred?: boolean;
}

/** The names of the signals of an object. */
export type SignalName<T> = { [Key in keyof T]: T[Key] extends Signal<any> ? Key : never }[keyof T] & string;

/** What few signals have. */
class SignalExtras {
  /** Told of each new connection. */
  onConnect: (() => void) | null = null;
  /** Whether its holder's constructor is running, if the holder can tell. */
  isConstructing: (() => boolean) | null = null;
  callables: CallableIndex | null = null;
  /** The marks of the saved connections that start-up code makes and play has ended, each with its target if known. */
  spent: Map<string, NodeState | null> | null = null;
}

let backdate: (signal: Signal<any>, entries: number) => void;

/** An event that handlers connect to. They run in the order of their connection. */
export class Signal<Args extends unknown[] = []> {
  /** @internal How often it has been emitted. */
  get emits(): number {
    return this.#emits;
  }

  #emits = 0;
  #extras: SignalExtras | null = null;
  #connections: Map<Handler, Connection> | null = null;
  /** Those that a restart would make again, and that play has spent or cut. */
  #ended: Connection[] | null = null;
  /** The handlers that a load has disconnected, which the game cannot know. */
  #dropped: WeakSet<Handler> | null = null;
  #sweepAt = 16;
  #sleeper: NodeState | null = null;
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

  /** @internal The node that a change to its callables wakes. */
  set sleeper(state: NodeState) {
    this.#sleeper = state;
  }

  /** @internal */
  get extras(): SignalExtras {
    return (this.#extras ??= new SignalExtras());
  }

  /** @internal Whether a callable has ever been connected, or a save has said that one had. */
  get knowsCallables(): boolean {
    return this.#extras !== null && (this.#extras.callables ?? this.#extras.spent) !== null;
  }

  /** A callable's connection ends when its target is freed, and is saved if both ends are. */
  connect(listener: Listener<Args>, { owner, once = false, deferred = false }: ConnectOptions = {}): void {
    const state = owner ? access.stateOf(owner) : null;
    if (!isListener(listener)) throw new TypeError('Signal.connect needs a function or a callable.');
    const connections = (this.#connections ??= new Map<Handler, Connection>());
    const handler = listener as Handler;
    // What a constructor connects lasts as long as its node, whoever has called it.
    const isConstructing = state
      ? state.birth === 0
      : (this.#extras?.isConstructing?.() ?? this.#entriesAtBirth === wiring.entries);
    const isRepeatable = !isConstructing && typeof handler === 'function' && isInRepeatedHook();
    if (isRepeatable && connections.get(handler)?.source === 'hook') connections.delete(handler);
    const known = this.#find(handler);
    // A load may have brought back what its start-up code or hooks connect.
    const isRedone = typeof handler !== 'function' && wiring.isInLoadHook;
    if (known && !hasEnded(known) && !known.isRevived) {
      if (!isRedone)
        throw new Error(`${state ? `${pathOf(state)}: ` : ''}${describe(handler)} is already connected.`);
      if (startUp.running)
        connections.set(known.handler, {
          ...known,
          maker: startUp.running,
          source: 'start-up',
          isLoaded: false,
        });
      return;
    }
    if (connections.size >= this.#sweepAt) this.#sweep(connections);
    if (known) this.#end(known, known.isRevived);
    const source = isConstructing || startUp.running ? 'start-up' : wiring.isInLoadHook ? 'hook' : 'play';
    if (source === 'play' && ownerOf({ handler, owner: state })) wiring.changes++;
    if (startUp.running) wiring.startUpConnections++;
    // Start-up code may be running the target's constructor, whose connection lasts as long as its node.
    const target = ownerOf({ handler, owner: null });
    const connection: Connection = {
      handler,
      owner: state,
      maker: startUp.running && target?.birth === 0 ? target : isConstructing ? null : startUp.running,
      once,
      deferred,
      serial: serials.next++,
      source,
      step: wiring.steps,
      endedAt: 0,
      isRevived: false,
      isLoaded: false,
    };
    this.#add(connection);
    if (isRepeatable) noteHookConnection(this, connection);
    noteBootWire(this, connection);
    const spent = typeof handler !== 'function' && startUp.running && this.#extras?.spent;
    // A level that comes back finds ended what play had ended. One that starts afresh does not.
    if (spent && isRedone && spent.has(markOf(handler))) this.#end(connection, true);
    else if (spent) spent.delete(markOf(handler));
    this.#extras?.onConnect?.();
  }

  /** It takes the connected function, or a callable that equals the connected one. */
  disconnect(listener: Listener<Args>): void {
    const handler = listener as Handler;
    const connection = this.#find(handler);
    // Start-up and exit code cut what they will make again by themselves.
    if (connection) return this.#end(connection, !startUp.running && startUp.exits === 0);
    // A load connects saved callables last, and a freed target may have taken its connection along.
    const isExcused = typeof handler === 'object' && (wiring.isInLoadHook || !handler.isValid());
    if (!isExcused && !this.#dropped?.delete(handler))
      throw new Error(`${describe(handler)} is not connected.`);
  }

  isConnected(listener: Listener<Args>): boolean {
    const connection = this.#find(listener as Handler);
    return connection !== undefined && !hasEnded(connection);
  }

  /** The callables that are connected, in order. */
  getCallables(): Callable<Args>[] {
    return [...(this.#connections?.values() ?? [])].flatMap((each) =>
      typeof each.handler === 'function' || hasEnded(each)
        ? []
        : Object.assign(each.handler, { target: present(each.handler.target) }),
    );
  }

  /** Calls the handlers connected now. If one throws, the others still run, and then `emit` throws. */
  emit(...args: Args): void {
    this.emitTo(null, args);
  }

  /** @internal The same for only the connections that `hears` picks. */
  emitTo(hears: ConnectionTest | null, args: Args): void {
    this.#emits++;
    if (!this.#connections?.size) return;
    let failures: Failures | undefined;
    for (const connection of this.#take(hears)) {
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
    this.#emits++;
    return this.#take().map((connection) => () => call(connection, args));
  }

  /** @internal Those that stand, and those that play has ended, in the order of their making. */
  allConnections(): Connection[] {
    const all = [...(this.#connections?.values() ?? []), ...(this.#ended ?? [])];
    return this.#ended ? all.sort((a, b) => a.serial - b.serial) : all;
  }

  /** @internal Disconnects a function in a way that the game cannot know of. */
  drop(handler: Handler): void {
    this.#connections!.delete(handler);
    (this.#dropped ??= new WeakSet()).add(handler);
  }

  /** @internal Makes these the connections that stand, and those that play has ended. Of two with one handler, the first counts. */
  rewire(wanted: readonly Connection[], ended: readonly Connection[] = []): void {
    const before = this.#connections;
    const connections = (this.#connections = new Map<Handler, Connection>());
    if (this.#extras?.callables) this.#extras.callables = new CallableIndex(connections);
    for (const each of wanted) {
      if (this.#find(each.handler)) continue;
      each.isRevived ||= each.endedAt > 0;
      each.endedAt = 0;
      this.#add(each);
    }
    for (const handler of before?.keys() ?? [])
      if (!connections.has(handler)) (this.#dropped ??= new WeakSet()).add(handler);
    for (const each of ended) each.endedAt ||= serials.next++;
    this.#ended = ended.length > 0 ? [...ended] : null;
    if (this.knowsCallables) noteChange(this.#sleeper);
  }

  #find(handler: Handler): Connection | undefined {
    return typeof handler === 'function'
      ? this.#connections?.get(handler)
      : this.#extras?.callables?.find(handler);
  }

  #add(connection: Connection): void {
    const { handler } = connection;
    this.#connections!.set(handler, connection);
    if (typeof handler === 'function') return;
    (this.extras.callables ??= new CallableIndex(this.#connections!)).add(handler);
    noteChange(this.#sleeper);
  }

  #remove({ handler }: Connection): void {
    this.#connections!.delete(handler);
    if (typeof handler === 'function') return;
    this.#extras!.callables!.remove(handler);
    noteChange(this.#sleeper);
  }

  /** The connections that an emit calls. It uses up those that last for one. */
  #take(hears: ConnectionTest | null = null): Connection[] {
    const all = [...(this.#connections?.values() ?? [])];
    const taken = hears ? all.filter(hears) : all;
    for (const each of taken) {
      if (hasEnded(each)) this.#end(each, false);
      // One that the same start-up spends is spent after a restart too.
      else if (each.once) this.#end(each, !startUp.running || each.step !== wiring.steps);
    }
    return taken;
  }

  #end(connection: Connection, isByPlay: boolean): void {
    this.#remove(connection);
    if (!isByPlay || !isRemadeAtStart(connection, wiring.setUpEnd)) return;
    connection.endedAt = serials.next++;
    connection.isRevived = false;
    wiring.changes++;
    // A load cannot find the signal of an unsaved node or of a module by itself.
    const listener = listenerOf(connection);
    if (listener) (extrasOf(listener).spentOn ??= new Set()).add(this);
    const ended = (this.#ended ??= []);
    if (ended.push(connection) >= this.#sweepAt) this.#sweep(this.#connections!);
  }

  /** A signal that is never emitted must not keep freed nodes alive. */
  #sweep(connections: Map<Handler, Connection>): void {
    for (const old of connections.values()) if (hasEnded(old)) this.#remove(old);
    this.#ended &&= this.#ended.filter((old) => !hasEnded(old) && !old.maker?.node.isFreed());
    this.#sweepAt = 16 + 2 * Math.max(connections.size, this.#ended?.length ?? 0);
  }
}

/** A restart makes such a connection again, so a load must find it when its node comes back. */
function noteBootWire(signal: Signal<any>, connection: Connection): void {
  const state = ownerOf(connection) ?? connection.maker;
  if (!state || startUp.restoring) return;
  const mayBeBoot = state.tree ? state.tree.isBooting : state.birth === 0 && startUp.depth === 0;
  if (mayBeBoot) (extrasOf(state).bootWires ??= []).push([signal, connection]);
}

/** A signal that is made at its first use, for a holder that was made when `wiring.entries` had this value. */
export function lateSignal<Args extends unknown[]>(entries = -1): Signal<Args> {
  const signal = new Signal<Args>();
  backdate(signal as Signal<any>, entries);
  return signal;
}

/** A signal that tells its holder of each new connection. */
export function watchedSignal(onConnect: () => void, isConstructing: (() => boolean) | null = null): Signal {
  const signal = new Signal();
  Object.assign(signal.extras, { onConnect, isConstructing });
  return signal;
}

function call(connection: Connection, args: unknown[]): void {
  const handler = connection.handler as Listener<unknown[]>;
  if (hasEnded(connection)) return;
  if (connection.deferred) defer(ownerOf(connection), () => invoke(handler, args));
  else invoke(handler, args);
}

function describe(handler: Handler): string {
  const name = typeof handler === 'function' ? handler.name : handler?.method;
  return name ? `The handler "${name}"` : 'The handler';
}
