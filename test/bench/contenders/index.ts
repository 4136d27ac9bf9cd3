import { TUNED_WORKLOADS, type WorkloadName } from '../workloads/index.ts';
import type { Workload } from '../workloads/workload.ts';
import type { Contender } from './contender.ts';

export const CONTENDERS = ['binary', 'json', 'tuples', 'path-json', 'three'] as const;
export type ContenderName = (typeof CONTENDERS)[number];

export function isSavekit(name: ContenderName): name is 'binary' | 'json' {
  return name === 'binary' || name === 'json';
}

/** Of the peers, only Tuples is written for the untuned workloads. three.js has no start-up code. */
export function takesPart(name: ContenderName, workload: WorkloadName): boolean {
  if (name === 'three' && workload === 'living') return false;
  return TUNED_WORKLOADS.includes(workload) || isSavekit(name) || name === 'tuples';
}

/** Imports on demand, so that a process holds the code of one contender only. */
export async function loadContender(
  name: ContenderName,
  workload: Workload,
  slotFolder: string | undefined,
): Promise<Contender> {
  if (isSavekit(name)) return (await import('./savekit.ts')).savekitContender(workload, name, slotFolder);
  if (name === 'three') return (await import('./three.ts')).threeContender(workload);
  if (name === 'path-json') return (await import('./path-json.ts')).pathJsonContender(workload);
  if (workload.level) return (await import('./level-tuples.ts')).levelTuplesContender(workload);
  return (await import('./tuples.ts')).tuplesContender(workload);
}
