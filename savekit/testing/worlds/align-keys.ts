import { MISSING } from './world.ts';

/** Visits each key of either side once. */
export function alignKeys<Key>(
  keysA: readonly Key[],
  valuesA: readonly unknown[],
  keysB: readonly Key[],
  valuesB: readonly unknown[],
  visit: (key: Key, a: unknown, b: unknown) => void,
): void {
  let at = 0;
  for (; at < keysA.length && at < keysB.length && keysA[at] === keysB[at]; at++)
    visit(keysA[at]!, valuesA[at], valuesB[at]);
  if (at === keysA.length && at === keysB.length) return;
  const rest = new Map(keysB.slice(at).map((key, i) => [key, valuesB[at + i]]));
  for (; at < keysA.length; at++) {
    const key = keysA[at]!;
    visit(key, valuesA[at], rest.has(key) ? rest.get(key) : MISSING);
    rest.delete(key);
  }
  for (const [key, value] of rest) visit(key, MISSING, value);
}
