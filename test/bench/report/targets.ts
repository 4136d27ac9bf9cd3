import { BUNDLE_LIMIT } from '../bundle-size.ts';
import type { ContenderName } from '../contenders/index.ts';
import type { Heat } from '../heat.ts';
import type { MemoryUse } from '../memory.ts';
import type { Measure } from '../options.ts';
import { REPEATED } from '../trial/trial.ts';
import { TUNED_WORKLOADS, UNTUNED_WORKLOADS, type WorkloadName } from '../workloads/index.ts';
import { figure, table } from './table.ts';
import { isSize, LABELS, titleOf } from './times.ts';

/** Targets hold from this size up. */
const TARGET_SIZE = 10_000;
const MEMORY_RATIO = 3;

/** Ours is to be `ratio` times as fast or as small as the peer's. */
interface Comparison {
  ours: ContenderName;
  measure: Measure;
  peer: ContenderName;
  ratio?: number;
  /** The workloads that the target is for. The default is the main ones. */
  on?: readonly WorkloadName[];
}

const BINARY_SAVE = { ours: 'binary', measure: 'save', peer: 'tuples' } as const;
const BINARY_IN_PLACE = { ours: 'binary', measure: 'in-place', peer: 'tuples' } as const;
const BINARY_COLD = { ours: 'binary', measure: 'cold', peer: 'tuples' } as const;
/** A peer writes next to nothing for these. */
const SPARSE: readonly WorkloadName[] = ['placed', 'tiny'];
const OTHERS = UNTUNED_WORKLOADS.filter((workload) => !SPARSE.includes(workload));

const IN_NODE: Comparison[] = [
  { ...BINARY_SAVE, ratio: 2 },
  { ...BINARY_IN_PLACE, ratio: 2 },
  { ...BINARY_COLD, ratio: 1 },
  { ours: 'binary', measure: 'size', peer: 'tuples', ratio: 1.3, on: ['world'] },
  { ours: 'binary', measure: 'compressed', peer: 'tuples', ratio: 1.5, on: ['builder'] },
  { ours: 'json', measure: 'save', peer: 'path-json', ratio: 2 },
  { ours: 'json', measure: 'in-place', peer: 'path-json', ratio: 1.5 },
  { ours: 'json', measure: 'cold', peer: 'path-json', ratio: 1.5 },
  { ours: 'binary', measure: 'block', peer: 'tuples', ratio: 2 },
  { ours: 'json', measure: 'block', peer: 'tuples', ratio: 2 },
  ...[BINARY_SAVE, BINARY_IN_PLACE].map((each) => ({ ...each, ratio: 0.5, on: SPARSE })),
  ...[BINARY_SAVE, BINARY_IN_PLACE, BINARY_COLD].map((each) => ({ ...each, ratio: 1, on: OTHERS })),
  { ours: 'binary', measure: 'save', peer: 'three' },
  { ours: 'binary', measure: 'cold', peer: 'three' },
];
const IN_CHROMIUM: Comparison[] = [BINARY_SAVE, BINARY_IN_PLACE].map((each) => ({ ...each, ratio: 1.5 }));

/** Each format's growth is set against that of the peer of its kind. */
const GROWTH = [...REPEATED, 'first' as const].flatMap((measure): Comparison[] => [
  { ours: 'binary', measure, peer: 'tuples' },
  { ours: 'json', measure, peer: measure === 'block' ? 'tuples' : 'path-json' },
]);

export interface Line {
  what: string;
  where: string;
  found: string;
  target?: string;
  isMet?: boolean;
}

/** A peer blocks for the whole of its save. */
function pair({ figures }: Heat, { ours, measure, peer }: Comparison): [number, number] | undefined {
  const mine = figures[ours]?.[measure];
  const theirs = figures[peer]?.[measure === 'block' ? 'save' : measure];
  return mine === undefined || theirs === undefined ? undefined : [mine, theirs];
}

const nameOf = ({ ours, measure, peer }: Comparison) =>
  `${ours} ${LABELS[measure]} against ${peer}${measure === 'block' ? "' save" : ''}`;

/** Rounds down, so that a near miss never reads as the target itself. */
const times = (ratio: number) => `${(Math.floor(ratio * 100) / 100).toFixed(2)}x`;

function ratioLines(heats: Heat[], targets: readonly Comparison[]): Line[] {
  return targets.flatMap((comparison) =>
    heats.flatMap((heat): Line[] => {
      const both = pair(heat, comparison);
      if (!both || !(comparison.on ?? TUNED_WORKLOADS).includes(heat.workload)) return [];
      const ratio = both[1] / both[0];
      const found = `${times(ratio)} as ${isSize(comparison.measure) ? 'small' : 'fast'}`;
      const line = { what: nameOf(comparison), where: titleOf(heat), found };
      if (comparison.ratio === undefined) return [line];
      if (heat.size < TARGET_SIZE && heat.workload !== 'tiny')
        return heats.some(({ size }) => size >= TARGET_SIZE) ? [] : [line];
      return [{ ...line, target: `${comparison.ratio}x`, isMet: ratio >= comparison.ratio }];
    }),
  );
}

function growthLines(heats: Heat[]): Line[] {
  const starts = heats.filter(
    ({ size, workload }) => size >= TARGET_SIZE && TUNED_WORKLOADS.includes(workload),
  );
  return GROWTH.flatMap((comparison) =>
    starts.flatMap((small): Line[] => {
      const large = heats.find(
        ({ size, workload }) => workload === small.workload && size === small.size * 10,
      );
      const from = pair(small, comparison);
      const to = large && pair(large, comparison);
      if (!from || !to) return [];
      const [mine, theirs] = [to[0] / from[0], to[1] / from[1]];
      const what = `growth of ${nameOf(comparison)}`;
      const where = `${titleOf(small)} x 10`;
      return [{ what, where, found: times(mine), target: `at most ${times(theirs)}`, isMet: mine <= theirs }];
    }),
  );
}

const USES = { position: 'positioned', transform: 'whole transform', euler: 'with Euler angles too' };

function memoryLine({ use, node3d, object3d }: MemoryUse): Line {
  const ratio = object3d / node3d;
  const what = `memory of a Node3D (${figure(node3d)} B) against Object3D (${figure(object3d)} B)`;
  const line = { what, where: USES[use], found: `${times(ratio)} as small` };
  return use === 'position' ? { ...line, target: `${MEMORY_RATIO}x`, isMet: ratio >= MEMORY_RATIO } : line;
}

function bundleLine(bytes: number): Line {
  const what = 'first example, gzipped, without three';
  const target = `under ${BUNDLE_LIMIT / 1000} kB`;
  return { what, where: 'browser', found: `${figure(bytes / 1000)} kB`, target, isMet: bytes < BUNDLE_LIMIT };
}

/** Every target that the run has the figures for, and the ratios that have no target. */
export function targetsTable(
  heats: Heat[],
  memory: MemoryUse[],
  bundle: number | undefined,
  others: Line[],
  isChromium: boolean,
): string {
  const lines = [
    ...ratioLines(heats, isChromium ? IN_CHROMIUM : IN_NODE),
    ...growthLines(heats),
    ...memory.map(memoryLine),
    ...others,
  ];
  if (bundle !== undefined) lines.push(bundleLine(bundle));
  if (lines.length === 0) return 'No ratios: this run has no format beside its peer.';
  const rows = lines.map(({ what, where, found, target, isMet }) => {
    return [what, where, found, target ?? '-', target ? (isMet ? 'met' : 'MISSED') : ''];
  });
  const met = lines.filter((line) => line.isMet).length;
  const judged = lines.filter((line) => line.target).length;
  return `${table([['What', 'Where', 'Found', 'Target', ''], ...rows], 2)}\n\n${met} of ${judged} targets met.`;
}
