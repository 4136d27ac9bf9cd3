import type { Registry } from '../../../base/registry.ts';
import { keyStep } from '../../snapshot/places.ts';
import { fits, kindOf, partsOf, type Sample } from './samples.ts';

/** What some values have at one place inside them. */
interface Spot {
  readonly kinds: Set<string>;
  /** How many values are there, `null` included, and how many of them are plain objects. */
  count: number;
  objects: number;
  /** For the key of a plain object: the way to that object. */
  readonly holder: string | undefined;
}

/** By the way into the values, such as `[].id`. The items of a list count as one place. */
export type Shape = Map<string, Spot>;

export function shapeOf(samples: readonly Sample[]): Shape {
  const shape: Shape = new Map();
  const waiting = samples.map((sample): [string, Sample, string?] => ['', sample]);
  for (const [way, sample, holder] of waiting) {
    const spot = shape.get(way) ?? { kinds: new Set<string>(), count: 0, objects: 0, holder };
    const kind = kindOf(sample).split(' of ')[0]!;
    shape.set(way, spot);
    if (kind !== 'any') spot.kinds.add(kind);
    spot.count++;
    if (kind === 'object') spot.objects++;
    for (const [key, part] of partsOf(sample))
      waiting.push(kind === 'object' ? [way + keyStep(key), part, way] : [way + key, part]);
  }
  return shape;
}

/** Equal for values of one shape. */
export function signatureOf(sample: Sample): string {
  return Array.from(shapeOf([sample]), ([way, { kinds }]) => `${way} ${[...kinds].sort().join()}`)
    .sort()
    .join();
}

/**
 * How old values differ from those that this build makes. A field can hold several kinds, and each side shows only some,
 * so a kind counts as changed only if each side has one that the other lacks. A load adds the keys of the `initial` value by itself.
 */
export function changeOfShape(project: Registry, old: Shape, now: Shape, initial: Shape): string | undefined {
  for (const [way, { kinds, count, holder }] of now) {
    const before = [...(old.get(way)?.kinds ?? [])];
    const lost = before.find((kind) => ![...kinds].some((each) => fits(project, kind, each)));
    const gained = [...kinds].find((kind) => !before.some((each) => fits(project, each, kind)));
    if (lost && gained) return `${way} changed its kind from ${lost} to ${gained}`;
    const isRequired = holder !== undefined && count === now.get(holder)!.objects && kinds.size > 0;
    const isAdded = holder !== undefined && !/[[(]/.test(holder) && !!initial.get(holder)?.objects;
    if (isRequired && !isAdded && !old.has(way) && old.get(holder)?.objects)
      return `${way} is new, and the objects in old saves lack it`;
  }
  return undefined;
}
