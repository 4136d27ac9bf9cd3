import type { Snapshot } from '../snapshot/snapshot.ts';
import { checkMigrations } from '../snapshot/verify.ts';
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
  checkMigrations(snapshot, migrations.length);
  const named = withPresentNames(snapshot, catalogue);
  const renamed = movers.get(catalogue.project)?.(named) ?? named;
  return snapshot.migrations === migrations.length
    ? renamed
    : withPresentNames(migrate(renamed, migrations, catalogue, nodeView), catalogue);
}
