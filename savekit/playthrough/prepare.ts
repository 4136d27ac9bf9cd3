import { SaveError } from '../errors.ts';
import { Catalogue } from '../model/catalogue.ts';
import { withPresentNames } from '../patches/aliases.ts';
import { migrate } from '../patches/migrate.ts';
import { withTravellersRescued } from '../patches/travellers.ts';
import { MissingList } from '../restore/missing-list.ts';
import { Resolved } from '../restore/resolve.ts';
import { checkRoomToRestore } from '../restore/room.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { Context } from './context.ts';

/** Brings a save up to this build: its present names, and then the migrations that it has not had. */
export function upgrade({ tree, ledger, migrations }: Context, snapshot: Snapshot): Snapshot {
  if (snapshot.migrations > migrations.length) {
    throw new SaveError(
      'too-new',
      `A later build of the game wrote this save: it has been through ${snapshot.migrations} migrations, ` +
        `and this build has ${migrations.length}. Update the game.`,
    );
  }
  const catalogue = Catalogue.of(tree.project);
  const renamed = withPresentNames(snapshot, catalogue);
  const migrated =
    snapshot.migrations === migrations.length
      ? renamed
      : withPresentNames(migrate(renamed, migrations, catalogue, ledger), catalogue);
  return {
    ...migrated,
    records: withTravellersRescued(migrated.records, catalogue),
    levels: migrated.levels.map(({ key, records }) => ({
      key,
      records: withTravellersRescued(records, catalogue),
    })),
  };
}

export interface Resolution {
  readonly resolved: Resolved;
  /** Of the remembered levels. */
  readonly leftOver: string[];
}

/** Looks up everything that a save names, in its levels too, and throws before anything has changed. */
export function resolveSnapshot(
  context: Context,
  snapshot: Snapshot,
  topPath: string,
  checksLevels: boolean,
  skipped?: number,
): Resolution {
  const { project } = context.tree;
  const catalogue = Catalogue.of(project);
  const missing = new MissingList();
  const options = { group: context.ledger.group, missing, edited: snapshot.edited };
  const resolved = new Resolved(snapshot.records, catalogue, { ...options, topPath, skipped });
  const levels = checksLevels ? snapshot.levels : [];
  const leftOver = levels.flatMap(
    ({ key, records }) => new Resolved(records, catalogue, { ...options, topPath: key }).leftOver,
  );
  // A game cannot go on in a level or with a branch's root that it lacks, so allowMissing ends there.
  const lacksScene =
    !resolved.specs[0] ||
    (snapshot.currentScene >= 0 && skipped === undefined && !resolved.specs[snapshot.currentScene]);
  if (!missing.isEmpty && (!context.allowMissing || lacksScene)) throw missing.toError();
  checkRoomToRestore(resolved, context.core.root);
  return { resolved, leftOver };
}
