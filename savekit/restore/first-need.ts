import { ENGINE_FIELDS } from '../../base/protocol.ts';

/**
 * Calls `start` when code needs what a node's start-up code would have given it: it reads a field that is undefined,
 * or one of the game's methods throws, which is then called again. Returns what ends the watch, as `start` must.
 */
export function onFirstNeed(node: any, start: () => void): () => void {
  const fields = new Map(
    Object.keys(node).flatMap((key) => (node[key] === undefined ? [[key, undefined]] : [])),
  );
  const methods: string[] = [];
  for (const key of fields.keys())
    Reflect.defineProperty(node, key, {
      get: () => fields.get(key) ?? (start(), node[key]),
      set(value) {
        fields.set(key, value);
      },
    });
  for (
    let owner = Object.getPrototypeOf(node);
    !Object.hasOwn(owner, ENGINE_FIELDS);
    owner = Object.getPrototypeOf(owner)
  )
    for (const [key, { value: method }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      if (typeof method !== 'function' || key === 'constructor' || Object.hasOwn(node, key)) continue;
      const value = (...args: unknown[]): unknown => {
        try {
          return method.apply(node, args);
        } catch {
          start();
          return method.apply(node, args);
        }
      };
      if (Reflect.defineProperty(node, key, { value, writable: true, configurable: true })) methods.push(key);
    }
  return () => {
    for (const key of methods) delete node[key];
    for (const [key, value] of fields) Reflect.defineProperty(node, key, { value, writable: true });
  };
}
