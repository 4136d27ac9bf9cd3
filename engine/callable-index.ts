import { Callable, nodeIn, present } from './callable.ts';
import type { Connection, Handler } from './wiring.ts';

/** The nodes by which any index knows a callable, and how often a load has replaced one of them. */
const indexed = new WeakSet<object>();
let redirects = 0;

export function noteRedirect(node: object): void {
  if (indexed.has(node)) redirects++;
}

/** Finds the connection of an equal callable among those of one signal, which may have thousands. */
export class CallableIndex {
  readonly #connections: ReadonlyMap<Handler, Connection>;
  /** By target, and then by first argument. */
  #byTarget = new Map<unknown, Map<unknown, Callable<any>[]>>();
  #redirects = redirects;

  constructor(connections: ReadonlyMap<Handler, Connection>) {
    this.#connections = connections;
  }

  find(wanted: Callable<any>): Connection | undefined {
    if (!(wanted instanceof Callable)) return undefined;
    this.#refresh();
    const like = this.#byTarget.get(present(wanted.target))?.get(present(wanted.args[0]));
    const equal = like?.find((each) => this.#connections.has(each) && each.equals(wanted));
    return equal && this.#connections.get(equal);
  }

  add(handler: Callable<any>): void {
    const [target, first] = [present(handler.target), present(handler.args[0])];
    for (const key of [target, first]) if (nodeIn(key)) indexed.add(key as object);
    const byFirst = this.#byTarget.get(target) ?? new Map<unknown, Callable<any>[]>();
    this.#byTarget.set(target, byFirst.set(first, [...(byFirst.get(first) ?? []), handler]));
  }

  remove(handler: Callable<any>): void {
    this.#refresh();
    const [target, first] = [present(handler.target), present(handler.args[0])];
    const byFirst = this.#byTarget.get(target);
    const others = byFirst?.get(first)?.filter((each) => each !== handler);
    if (others?.length) byFirst!.set(first, others);
    else if (byFirst?.delete(first) && byFirst.size === 0) this.#byTarget.delete(target);
  }

  /** A load may have replaced a target. */
  #refresh(): void {
    if (this.#redirects === redirects) return;
    this.#redirects = redirects;
    this.#byTarget = new Map();
    for (const handler of this.#connections.keys()) if (typeof handler !== 'function') this.add(handler);
  }
}
