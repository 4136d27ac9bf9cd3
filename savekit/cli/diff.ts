import { indexOf } from '../snapshot/scanner.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { plain } from '../testing/difference-error.ts';
import { Comparison } from '../testing/worlds/compare.ts';
import type { Difference } from '../testing/worlds/difference.ts';
import { SavedWorld } from '../testing/worlds/saved-world.ts';
import type { Fields } from '../testing/worlds/world.ts';
import { headerData } from './header-data.ts';
import { andMore, counted, type Outcome } from './output.ts';
import { type ReadOptions, SaveReader } from './save-reader.ts';

interface DiffOptions extends ReadOptions {
  limit: number;
  ignore?: string[];
  header?: boolean;
}

export async function diff(pathA: string, pathB: string, options: DiffOptions): Promise<Outcome> {
  const reader = new SaveReader(options);
  const a = (await reader.read(pathA)).snapshot;
  const b = (await reader.read(pathB)).snapshot;
  const comparison = new Comparison(new SavedWorld(a), new SavedWorld(b), options);
  comparison.compareFields('save', bookkeepingOf(a), bookkeepingOf(b));
  if (options.header) comparison.compareFields('header', headerOf(a), headerOf(b));
  const { count } = comparison;
  const differences = comparison.found.map(plain);
  const summary = count === 0 ? 'The saves hold the same state.' : `${counted(count, 'difference')}.`;
  return {
    data: { same: count === 0, count, differences },
    lines: [...differences.map(lineOf), ...andMore(count, differences.length), summary],
    failed: count > 0,
  };
}

function headerOf({ header }: Snapshot): Fields {
  return {
    ...headerData(header),
    thumbnail: header.thumbnail && Buffer.from(header.thumbnail).toString('base64'),
  };
}

/** What changes a load without being a node or a value. */
function bookkeepingOf({
  scope,
  group,
  migrations,
  unsetGlobals,
  forgotten,
  records,
  levels,
}: Snapshot): Fields {
  const destroyed = new Map<string, Set<string>>();
  for (const each of [records, ...levels.map((level) => level.records)]) {
    const index = indexOf(each);
    const ofInstances = [...index.destroyed].filter(([, { byScene }]) => !byScene);
    const lists = ofInstances.map(([row, { ids }]) => [index.kindOf(row).scene, ids] as const);
    for (const [scene, ids] of [...lists, ...index.destroyedByScene])
      for (const id of ids) destroyed.set(scene, (destroyed.get(scene) ?? new Set<string>()).add(id));
  }
  const flags = (names: Iterable<string>): Fields =>
    Object.fromEntries([...names].map((name) => [name, true]));
  return {
    scope,
    group,
    migrations,
    unsetGlobals: flags(unsetGlobals),
    forgotten: flags(forgotten),
    destroyed: Object.fromEntries([...destroyed].map(([scene, ids]) => [scene, flags(ids)])),
  };
}

function lineOf({ change, place, a, b }: Difference): string {
  if (change === 'added') return `+ ${place} (${b})`;
  if (change === 'removed') return `- ${place} (${a})`;
  return change === 'moved' ? `> ${a} -> ${b}` : `~ ${place}: ${a} -> ${b}`;
}
