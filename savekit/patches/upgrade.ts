import { SaveError } from '../errors.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { withPresentNames } from './aliases.ts';
import { migrate, type NodeView } from './migrate.ts';
import type { Migration } from './save-data.ts';
import type { PatchCatalogue } from './thaw.ts';

/** By project: what takes placed nodes to their present scenes. `registerMove` adds it, so other games' bundles lack it. */
export const movers: WeakMap<object, (snapshot: Snapshot) => Snapshot> = new WeakMap();

/** Brings a save up to this build: its present names and places, and then the migrations that it has not had. */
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
  const named = withPresentNames(snapshot, catalogue);
  const renamed = movers.get(catalogue.project)?.(named) ?? named;
  return snapshot.migrations === migrations.length
    ? renamed
    : withPresentNames(migrate(renamed, migrations, catalogue, nodeView), catalogue);
}
