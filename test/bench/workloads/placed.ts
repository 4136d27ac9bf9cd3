import type { Random } from './random.ts';
import { type Class, scatter, type Workload } from './workload.ts';

export function pickupClasses(Base: Class) {
  class Pickup extends Base {
    value = 1;
    taken = false;
  }
  return { Pickup };
}

/** A level places 95% of the nodes, and play touches few of them. */
export function placed(count: number, random: Random): Workload {
  const pickups = (length: number) =>
    scatter(length, ['Pickup'], random, () => ({ value: 1 + random.below(50), taken: random.chance(0.1) }));
  const level = pickups(Math.ceil(count * 0.95));
  const nodes = pickups(count - level.length).map((node, at) => ({ ...node, name: `Drop${at}`, parent: -1 }));
  return { classes: pickupClasses, level, nodes, busyShare: 0.01 };
}
