import { Failures } from '../../base/failures.ts';
import type { ProjectCatalogue } from '../model/catalogue.ts';
import { turnsOffered } from '../patches/turns.ts';
import { upgraded } from '../patches/upgrade.ts';
import { Resolved } from '../restore/resolved.ts';
import { checkRoomToRestore } from '../restore/room.ts';
import type { RecordsIndex } from '../snapshot/records-index.ts';
import { type Layout, type Outline, outlineOf, type Records } from '../snapshot/records.ts';
import { type Level, type Snapshot, topPathOf } from '../snapshot/snapshot.ts';
import { verifyLevel } from '../snapshot/verify.ts';
import { Binding } from '../values/binding.ts';
import { MissingList } from '../values/missing-list.ts';
import type { Context } from './context.ts';

/** Brings a save up to this build: its present names, and then the migrations that it has not had. */
export function upgrade({ ledger, migrations }: Context, snapshot: Snapshot): Snapshot {
  return upgraded(snapshot, migrations, ledger.tables.catalogue, turnsOffered);
}

/** Whether the outline of a remembered level shows that this build has all that it names, so that no row need be read. */
function fitChecker(catalogue: ProjectCatalogue): (outline: Outline) => boolean {
  const { project } = catalogue;
  const known = new Map<object, boolean>();
  const once =
    <T extends object>(fits: (value: T) => boolean) =>
    (value: T): boolean =>
      known.get(value) ?? known.set(value, fits(value)).get(value)!;
  const hasAsset = (value: unknown): boolean =>
    !(value instanceof Object && 'asset' in value) || !!project.assetAt(value.asset as string);
  const layoutFits = once((layout: Layout) => {
    const plan = catalogue.planNamed(layout.name);
    return !!plan && !Binding.of(plan, layout).leavesOver && layout.defaults.every(hasAsset);
  });
  const isOfNode = ({ name }: Layout): boolean => catalogue.planNamed(name)!.engineCount > 0;
  const objectFits = once((layout: Layout) => layoutFits(layout) && !isOfNode(layout));
  const kindFits = once(
    ({ layout, type, scene, home }: Records['kinds'][number]) =>
      (!layout || (layoutFits(layout) && isOfNode(layout))) &&
      (!type || !!project.classNamed(type)) &&
      [scene, home].every((path) => !path || project.hasScene(path)),
  );
  const tableFits = once(
    ({ path, ids, kinds }: Records['tables'][number]) =>
      project.hasScene(path) &&
      kinds.every(kindFits) &&
      ids.every((id) => project.sceneAt(path).byId.has(id)),
  );
  return once(
    ({ kinds, layouts, tables, assets, codecs }: Outline) =>
      kinds.every(kindFits) &&
      layouts.every(objectFits) &&
      tables.every(tableFits) &&
      assets.every((path) => project.assetAt(path)) &&
      codecs.every((name) => catalogue.codecs.named(name)),
  );
}

export interface Resolution {
  readonly resolved: Resolved;
  /** Lists those of the remembered levels. That reads all their rows, which a load itself need not. */
  readonly leftOver: () => string[];
}

/** Looks up everything that a save names, in its levels too, and throws before anything has changed. */
export function resolveSnapshot(
  context: Context,
  snapshot: Snapshot,
  index: RecordsIndex,
  topPath: string,
  checksLevels: boolean,
  { skipped, isSession = false }: { skipped?: number | undefined; isSession?: boolean } = {},
): Resolution {
  const { catalogue } = context.ledger.tables;
  const missing = new MissingList();
  const options = { group: context.ledger.group, missing, edited: snapshot.edited };
  const resolved = new Resolved(index, catalogue, {
    ...options,
    topPath,
    skipped,
    needsListing: snapshot.scope === 'branch' && !isSession,
  });
  const fits = fitChecker(catalogue);
  const levels = checksLevels ? snapshot.levels : [];
  const read = (level: Level): string[] =>
    new Resolved(verifyLevel(level.records), catalogue, { ...options, topPath: topPathOf(level) }).leftOver;
  const known = levels.map((level) =>
    snapshot.edited || !fits(outlineOf(level.records)) ? read(level) : null,
  );
  const leftOver = (): string[] => {
    const lists: string[][] = [];
    // A damaged level fails its return, and not the reading of a report.
    levels.forEach((level, i) => new Failures().attempt(() => lists.push(known[i] ?? read(level))));
    return lists.flat();
  };
  // A game cannot go on in a level or with a branch's root that it lacks, so allowMissing ends there.
  const lacksScene =
    !resolved.specs[0] ||
    (snapshot.currentScene >= 0 && skipped === undefined && !resolved.specs[snapshot.currentScene]);
  if (!missing.isEmpty && (!context.allowMissing || lacksScene)) throw missing.toError();
  checkRoomToRestore(resolved, context.core.root);
  return { resolved, leftOver };
}
