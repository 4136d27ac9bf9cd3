import { Failures } from './failures.ts';
import { IS_WIRING } from './protocol.ts';

export interface EmitterOptions {
  /** The first emit uses the connection up. */
  once?: boolean;
  /** The connection ends when this node is freed. */
  owner?: { isFreed(): boolean };
  /** The handler runs after the code that emits has ended. */
  deferred?: boolean;
}

/** An event that handlers connect to. In a game with a scene tree it is one of the engine's signals. */
export interface Emitter<Args extends unknown[] = []> {
  /** @internal */
  readonly hasConnections: boolean;
  connect(handler: (...args: Args) => unknown, options?: EmitterOptions): void;
  disconnect(handler: (...args: Args) => unknown): void;
  isConnected(handler: (...args: Args) => unknown): boolean;
  emit(...args: Args): void;
}

/** For games without the engine, where no load has connections to put right. */
export class PlainEmitter<Args extends unknown[]> implements Emitter<Args> {
  readonly #handlers = new Map<(...args: Args) => unknown, EmitterOptions>();

  get [IS_WIRING](): true {
    return true;
  }

  get hasConnections(): boolean {
    return this.#handlers.size > 0;
  }

  connect(handler: (...args: Args) => unknown, options: EmitterOptions = {}): void {
    if (typeof handler !== 'function') throw new TypeError('connect needs a function.');
    this.#handlers.set(handler, options);
  }

  disconnect(handler: (...args: Args) => unknown): void {
    this.#handlers.delete(handler);
  }

  isConnected(handler: (...args: Args) => unknown): boolean {
    return this.#handlers.has(handler);
  }

  emit(...args: Args): void {
    const failures = new Failures();
    for (const [handler, { once, owner, deferred }] of Array.from(this.#handlers)) {
      if (once) this.disconnect(handler);
      if (owner?.isFreed()) this.disconnect(handler);
      else if (deferred) queueMicrotask(() => handler(...args));
      else failures.attempt(() => handler(...args));
    }
    failures.rethrow();
  }
}
