import { SHARED_STATE } from '../snapshot/records-index.ts';
import { hookFailed, SaveError, within } from '../errors.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { SaveDict } from '../values/hooks.ts';
import { SavedObject, savedObjectEdits } from '../values/stand-ins.ts';
import { hasIdentity, linkNewlyShared, showWaitingInPlace } from './across-levels.ts';
import { AssetEdits } from './asset-edits.ts';
import { freeze } from './freeze.ts';
import { recordFinder } from './record-finder.ts';
import { dropRemovedFrom, spreadRemovals } from './removals.ts';
import type { Migration, SaveData } from './save-data.ts';
import { valuesOfNodes, walkSaved } from './saved-content.ts';
import { guardSceneValues } from './scene-values.ts';
import { refuseStrayFields, withoutStrayFields } from './stray-fields.ts';
import { type PatchCatalogue, type SavedNode, thawAll } from './thaw.ts';

/** Prepares a node's record for one migration, and returns what tidies it afterwards. */
export type NodeView = (node: SavedNode, catalogue: PatchCatalogue) => (() => void) | undefined;

export function migrate(
  snapshot: Snapshot,
  migrations: readonly Migration[],
  catalogue: PatchCatalogue,
  nodeView?: NodeView,
): Snapshot {
  const isWorld = snapshot.scope === 'world';
  const all = thawAll(snapshot, catalogue);
  const [main, ...levels] = all;
  const claims = showWaitingInPlace(main, levels);
  const marks = new Set(claims.map(([mark]) => mark));
  const records: SavedObject[] = all.flatMap(({ nodes, objects }) => [
    ...(isWorld && nodes === main.nodes ? nodes.slice(1) : nodes.filter((node) => !marks.has(node))),
    ...objects.filter((object) => object instanceof SavedObject),
  ]);
  const assets = new AssetEdits(catalogue.project);
  const save: SaveData = {
    gameVersion: snapshot.header.gameVersion,
    globals: (main.loose[0] as SaveDict | undefined) ?? {},
    entries: main.entries,
    records: recordFinder(records, catalogue),
    replaceAsset: (path, replacement) => assets.replace(path, replacement),
    removeAsset: (path) => assets.remove(path),
  };
  const held = (): unknown[] => [...main.loose, main.entries, ...all.flatMap(valuesOfNodes)];
  const links = new Set(main.loose);
  let known: Set<unknown> | undefined;

  for (let index = snapshot.migrations; index < migrations.length; index++) {
    const edits = savedObjectEdits.count;
    const views = all.flatMap(({ nodes }) => nodes.flatMap((node) => nodeView?.(node, catalogue) ?? []));
    const guards = all.flatMap((thawed) => thawed.nodes.flatMap((node) => guardSceneValues(thawed, node)));
    asMigration(index, () => {
      const result = withoutStrayFields<unknown>(records, main.entries, () => migrations[index]!(save));
      if (result instanceof Promise) throw new Error('A migration cannot be async.');
      assets.applyTo(held);
    });
    for (const settle of [...guards, ...views]) settle();
    if (savedObjectEdits.count === edits) continue;
    known ??= new Set(all.flatMap(({ objects }) => objects));
    const objects = new Set<object>();
    walkSaved(held(), (object) => hasIdentity(object) && isFirstSight(objects, object));
    // The next migration finds the objects that this one has made, as it would if the player had taken each release.
    for (const object of objects) {
      if (!(object instanceof SavedObject) || !isFirstSight(known, object)) continue;
      asMigration(index, () => refuseStrayFields(object));
      records.push(withDefaults(object, catalogue));
    }
    spreadRemovals([...levels, main], claims);
    for (const object of objects) dropRemovedFrom(object, links.has(object));
  }

  try {
    if (main.nodes[0]!.isRemoved) throw new Error('The root of a branch cannot be removed.');
    const kept = snapshot.levels.flatMap((level, i) =>
      levels[i]!.nodes[0]!.isRemoved ? [] : { level, thawed: levels[i]! },
    );
    const loose = [save.globals, ...kept.map(({ thawed }) => thawed.links)];
    const shared = main.loose.slice(main.index.entriesAt + SHARED_STATE) as SaveDict[];
    if (Object.keys(main.entries).length + shared.length > 0)
      loose.push(main.entries, main.starts, ...shared);
    if (kept.length > 0)
      linkNewlyShared(
        main,
        loose,
        kept.map(({ thawed }) => thawed),
      );
    for (const thawed of all) thawed.omitUnchanged();
    const frozen = freeze(main, isWorld ? loose : []);
    return {
      ...snapshot,
      migrations: migrations.length,
      currentScene: frozen.rows.get(main.nodes[snapshot.currentScene]!) ?? -1,
      records: frozen.records,
      levels: kept.map(({ level, thawed }) => ({ ...level, records: freeze(thawed).records })),
    };
  } catch (error) {
    throw error instanceof SaveError
      ? within('After the migrations', error)
      : hookFailed('in a migration', error);
  }
}

function asMigration(index: number, run: () => void): void {
  try {
    run();
  } catch (error) {
    throw hookFailed(`in migrations[${index}], and nothing was changed`, error);
  }
}

/** Adds the fields that a migration has left out of a new object, as a load and a save would. */
function withDefaults(object: SavedObject, catalogue: PatchCatalogue): SavedObject {
  const plan = object.dict
    ? undefined
    : catalogue.planNamed(catalogue.project.presentName('class', object.type));
  const given = new Set(Object.keys(object.props).map((key) => plan?.choice.renamed.get(key) ?? key));
  for (const [key, slot] of plan?.slotOf ?? []) {
    const value = plan!.spareValues[slot];
    if (!given.has(key) && Object(value) !== value && typeof value !== 'symbol') object.props[key] = value;
  }
  return object;
}
