import { Copier } from '../../base/copy-value.ts';
import { Reach } from '../model/reach.ts';
import { outlineOf } from '../snapshot/records.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { restoreAssetMembers } from '../values/asset-members.ts';
import { addedPaths, gainKey, keyPathsOf, valueAt } from '../../base/default-keys.ts';
import type { Context } from './context.ts';
import { changedSharedState } from './shared-state.ts';

/** What a load of the world takes from this build, rather than from the save. */

/** Undoes what play has done to shared state, to the constants that the world holds, and to the parts of assets that the save names. */
export function restoreConstants(context: Context, { records, levels }: Snapshot): void {
  const { ledger, globals, ownsWorld } = context;
  const { catalogue } = ledger.tables;
  restoreAssetMembers(
    [...new Set([records, ...levels.map((level) => outlineOf(level.records))])].flatMap(
      ({ assets }) => assets,
    ),
    catalogue,
  );
  // The save may have no word on one, as a new game has none on those of its levels.
  const changed = ownsWorld && ledger.ofTree.length === 1 ? catalogue.constants.changed() : [];
  if (changed.length === 0) return;
  const linked = Array.from(ledger.levels.linked(), ([target]) => target);
  const { objects } = new Reach(ledger, [], false).search([globals, ...linked], [ledger.core.root]);
  const shared = new Set(changedSharedState(context));
  for (const constant of changed)
    if (shared.has(constant) || objects.has(constant.object)) constant.restore();
}

export function keysOfGlobals({ initialGlobals, tree }: Context): string[] {
  return keyPathsOf(initialGlobals, (object) => Object.isFrozen(object) || !!tree.project.asContent(object));
}

/** Gives the globals what a patch has added to them. */
export function completeGlobals(context: Context, { unsetGlobals, globalKeys }: Snapshot): void {
  const { globals, initialGlobals, tree, ledger } = context;
  const copier = new Copier(tree.project);
  const mayGain = (object: object): boolean =>
    !tree.project.asContent(object) && !ledger.tables.catalogue.constants.has(object);
  for (const [key, value] of Object.entries(initialGlobals))
    if (!Object.hasOwn(globals, key) && !unsetGlobals.includes(key)) globals[key] = copier.copy(value);
  for (const keys of globalKeys ? addedPaths(keysOfGlobals(context), globalKeys) : [])
    gainKey(globals, keys, () => copier.copy(valueAt(initialGlobals, keys)), mayGain);
}
