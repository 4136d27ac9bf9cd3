import type { Stage } from '../contenders/contender.ts';
import type { Fields } from '../workloads/workload.ts';
import { gameKeys, survey } from './survey.ts';

/** Where a node's quaternion and scale lie among its values. */
const TURN_START = 0;
const SCALE_START = 4;
const SCALE_END = 7;
const MATRIX_ROUNDING = 1e-9;

/** Everything that a load has to restore, as a list of primitives per node, the same for all contenders. */
export type Portrait = { name: string; values: unknown[] }[];

export function portray(stage: Stage): Portrait {
  const { nodes, parents } = survey(stage);
  // An object that was met before stands as its number, which shows references and sharing.
  const numbers = new Map<object, number>();
  for (const node of nodes) numbers.set(node, numbers.size);

  function flatten(value: unknown, values: unknown[]): void {
    if (typeof value !== 'object' || value === null) return void values.push(value);
    if (numbers.has(value)) return void values.push('same as', numbers.get(value));
    numbers.set(value, numbers.size);
    values.push(value.constructor.name);
    if (value instanceof Map) for (const entry of value) for (const part of entry) flatten(part, values);
    else if (Symbol.iterator in value) for (const item of value as Iterable<unknown>) flatten(item, values);
    else flattenFields(value as Fields, Object.keys(value), values);
    values.push('end');
  }

  function flattenFields(fields: Fields, keys: string[], values: unknown[]): void {
    for (const key of keys) {
      values.push(key);
      flatten(fields[key], values);
    }
  }

  return nodes.map((node, index) => {
    const { name, position: p, quaternion: q, scale: s } = node;
    const { kind, scene } = stage.originOf(node);
    const values = [q.x, q.y, q.z, q.w, s.x, s.y, s.z, p.x, p.y, p.z, name, kind, scene, parents[index]];
    const fields = stage.fieldsOf(node);
    flattenFields(fields, gameKeys(fields), values);
    return { name, values };
  });
}

/** Says where two worlds first differ, if they do. */
export function difference(expected: Portrait, found: Portrait, viaMatrix: boolean): string | undefined {
  if (found.length !== expected.length) return `expected ${expected.length} nodes, found ${found.length}`;
  for (const [index, { name, values }] of expected.entries()) {
    const others = found[index]!.values;
    const start = viaMatrix && isSameMatrix(values as number[], others as number[]) ? SCALE_END : 0;
    for (let at = start; at < Math.max(values.length, others.length); at++) {
      if (Object.is(values[at], others[at])) continue;
      const near = (list: unknown[]) =>
        list
          .slice(Math.max(0, at - 2), at + 1)
          .map(String)
          .join(', ');
      return `at value ${at} of ${name}, expected [… ${near(values)}], found [… ${near(others)}]`;
    }
  }
  return undefined;
}

/** A quaternion and its negative are the same turn. */
function isSameMatrix(a: number[], b: number[]): boolean {
  const isNear = (start: number, end: number, sign: number) =>
    a.slice(start, end).every((part, at) => Math.abs(part - sign * b[start + at]!) < MATRIX_ROUNDING);
  const isSameTurn = isNear(TURN_START, SCALE_START, 1) || isNear(TURN_START, SCALE_START, -1);
  return isSameTurn && isNear(SCALE_START, SCALE_END, 1);
}

/** Lets worlds in different processes be compared. */
export function fingerprint(portrait: Portrait): number {
  const float = new Float64Array(1);
  const words = new Int32Array(float.buffer);
  let hash = 0;
  const mix = (word: number) => (hash = Math.imul(hash ^ (hash >>> 15) ^ word, 0x85ebca6b));
  for (const { values } of portrait) {
    for (const value of values) {
      if (typeof value === 'number') {
        float[0] = value;
        mix(words[0]!);
        mix(words[1]!);
      } else {
        const text = String(value);
        for (let at = 0; at < text.length; at++) mix(text.charCodeAt(at));
      }
    }
  }
  return hash;
}
