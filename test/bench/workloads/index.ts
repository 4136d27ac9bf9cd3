import { builder } from './builder.ts';
import { collections } from './collections.ts';
import { dictionaries } from './dictionaries.ts';
import { living } from './living.ts';
import { longStrings } from './long-strings.ts';
import { manyClasses } from './many-classes.ts';
import { placed } from './placed.ts';
import { Random } from './random.ts';
import type { Workload } from './workload.ts';
import { world } from './world.ts';

const SEED = 20_240_229;
/** The one size of the tiny save. */
export const TINY_SIZE = 8;

const TUNED = { world, builder, living };
const UNTUNED = {
  'many-classes': manyClasses,
  'long-strings': longStrings,
  collections,
  dictionaries,
  placed,
  tiny: world,
};

export type WorkloadName = keyof typeof TUNED | keyof typeof UNTUNED;
/** The workloads that the targets are set for. */
export const TUNED_WORKLOADS = Object.keys(TUNED) as WorkloadName[];
export const UNTUNED_WORKLOADS = Object.keys(UNTUNED) as WorkloadName[];

export function makeWorkload(name: WorkloadName, size: number): Workload {
  return { ...TUNED, ...UNTUNED }[name](size, new Random(SEED));
}
