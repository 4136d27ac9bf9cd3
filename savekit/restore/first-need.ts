import { ENGINE_FIELDS, isData, isPublic } from '../../base/protocol.ts';
import type { Plan } from '../values/plan.ts';

/** The watches in this file put off a node's start-up code. Each returns what ends it, which `start` must call. */
type EndWatch = () => void;

/** Calls `start` when code cannot go on without it: it reads a field that is undefined, or a method throws, which is then called again. */
export function onFirstNeed(node: any, start: () => void): EndWatch {
  const fields = Object.keys(node).filter((key) => node[key] === undefined);
  return watch(node, fields, [], undefined, {
    read: (value) => value ?? start(),
    call(run) {
      try {
        return run();
      } catch {
        start();
        return run();
      }
    },
  });
}

/** The engine's methods that show what start-up code has spawned. */
const CHILD_LOOK_UPS = ['getNode', 'getNodeOrNull', 'getChildren', 'getChildCount'];

/** Calls `start` before code uses anything of the node but its saved fields and its signals. */
export function onFirstUse(node: any, plan: Plan | undefined, start: () => void): EndWatch {
  // A function in a field may only be passed on. If it is called, it meets the watches on what it uses.
  const isUnsaved = (key: string, value: unknown): boolean =>
    !plan?.slotOf.has(key) &&
    (value === undefined || (!isPublic(key) && isData(value) && typeof value !== 'function'));
  const fields = Object.entries(Object.getOwnPropertyDescriptors(node)).flatMap(([key, field]) =>
    field.writable && isUnsaved(key, field.value) ? key : [],
  );
  return watch(node, fields, CHILD_LOOK_UPS, plan, { read: start, call: (run) => (start(), run()) });
}

interface Watcher {
  /** Runs before a field is read. */
  read(value: unknown): unknown;
  /** Stands for a call of a method or getter. */
  call(run: () => unknown): unknown;
}

/** Watches some fields, some of the engine's methods, and the game's methods and those getters that `plan` does not save. */
function watch(
  node: any,
  keys: readonly string[],
  engineMethods: readonly string[],
  plan: Plan | undefined,
  watcher: Watcher,
): EndWatch {
  const fields = new Map(keys.map((key) => [key, node[key]]));
  for (const key of keys)
    Reflect.defineProperty(node, key, {
      get: () => (watcher.read(fields.get(key)), fields.size > 0 ? fields.get(key) : node[key]),
      set(value) {
        fields.set(key, value);
      },
    });
  const members: string[] = [];
  const shadow = (key: string, { value: method, get, set }: TypedPropertyDescriptor<any>): void => {
    if (key === 'constructor' || Object.hasOwn(node, key) || !(get || typeof method === 'function')) return;
    if (plan?.slotOf.has(key)) return;
    const member = get
      ? { get: () => watcher.call(() => get.call(node)), set }
      : { value: (...args: unknown[]) => watcher.call(() => method.apply(node, args)), writable: true };
    if (Reflect.defineProperty(node, key, { ...member, configurable: true })) members.push(key);
  };
  for (
    let owner = Object.getPrototypeOf(node);
    !Object.hasOwn(owner, ENGINE_FIELDS);
    owner = Object.getPrototypeOf(owner)
  )
    for (const [key, member] of Object.entries(Object.getOwnPropertyDescriptors(owner))) shadow(key, member);
  for (const key of engineMethods) shadow(key, { value: node[key] });
  return () => {
    for (const key of members.splice(0)) delete node[key];
    // A node that has been replaced has no fields of its own any more.
    for (const [key, value] of fields)
      if (Object.hasOwn(node, key)) Reflect.defineProperty(node, key, { value, writable: true });
    fields.clear();
  };
}
