import type { Random } from './random.ts';
import { type Class, scatter, type Workload } from './workload.ts';

export function chunkClasses(Base: Class) {
  class Chunk extends Base {
    voxels = new Uint8Array(0);
    heights = new Float32Array(0);
    damage = new Map<number, number>();
    owners = new Map<string, string>();
  }
  return { Chunk };
}

/** A thousandth as many nodes, each with 48 kB of typed arrays and 3,000 entries in `Map`s. */
export function collections(size: number, random: Random): Workload {
  const nodes = scatter(Math.ceil(size / 1000), ['Chunk'], random, () => ({
    voxels: Uint8Array.from({ length: 32 ** 3 }, () => (random.chance(0.7) ? 0 : random.below(12))),
    heights: Float32Array.from({ length: 64 ** 2 }, () => random.between(0, 32)),
    damage: new Map(Array.from({ length: 2000 }, (_, at) => [at * 16 + random.below(16), random.float()])),
    owners: new Map(Array.from({ length: 1000 }, (_, at) => [`plot-${at}`, `player${random.below(50)}`])),
  }));
  return { classes: chunkClasses, nodes };
}
