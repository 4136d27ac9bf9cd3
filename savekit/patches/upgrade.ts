import { SaveError } from '../errors.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { withPresentNames } from './aliases.ts';
import { migrate, type Migration, type NodeView } from './migrate.ts';
import type { PatchCatalogue } from './thaw.ts';

/** Brings a save up to this build: its present names, and then the migrations that it has not had. */
export function upgraded(
  snapshot: Snapshot,
  migrations: readonly Migration[],
  catalogue: PatchCatalogue,
  nodeView?: NodeView,
): Snapshot {
  if (snapshot.migrations > migrations.length) {
    throw new SaveError(
      'too-new',
      `A later build of the game wrote this save: it has been through ${snapshot.migrations} migrations, ` +
        `and this build has ${migrations.length}. Update the game.`,
    );
  }
  const renamed = withPresentNames(snapshot, catalogue);
  return snapshot.migrations === migrations.length
    ? renamed
    : withPresentNames(migrate(renamed, migrations, catalogue, nodeView), catalogue);
}
