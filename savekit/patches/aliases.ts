import { derived } from '../snapshot/derived.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import {
  type Default,
  type Kind,
  type Layout,
  type Records,
  recordsOf,
  type Outline,
  outlineOf,
  type SceneTable,
} from '../snapshot/records.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { linkCountOf } from '../snapshot/verify.ts';
import { freeze } from './freeze.ts';
import { type PatchCatalogue, Thawed } from './thaw.ts';

/** Renames each object once, so that what was shared stays shared. An object with nothing to rename is not copied. */
function renamer<T extends object>(rename: (value: T) => Partial<T>): (value: T) => T {
  const known = new Map<T, T>();
  const isSame = (a: unknown, b: unknown): boolean =>
    Object.is(a, b) || (Array.isArray(a) && Array.isArray(b) && a.every((item, i) => Object.is(item, b[i])));
  return (value) => {
    if (known.has(value)) return known.get(value)!;
    const changes = rename(value);
    const isUnchanged = Object.entries(changes).every(([key, now]) => isSame(now, value[key as keyof T]));
    known.set(value, isUnchanged ? value : { ...value, ...changes });
    return known.get(value)!;
  };
}

function withoutTables(records: Records, catalogue: PatchCatalogue): Records {
  const links = Array.from({ length: linkCountOf(records) }, () => ({}));
  const thawed = new Thawed(records, catalogue, '', links, true);
  return freeze(thawed, thawed.loose, { tables: [] }).records;
}

/** Replaces the names that `formerly` and `renamed` declare, in the remembered levels too. As a rule it reads no rows. */
export function withPresentNames(snapshot: Snapshot, catalogue: PatchCatalogue): Snapshot {
  const { project } = catalogue;
  const scene = (path: string): string => project.presentName('scene', path);
  const type = (name: string): string => project.presentName('class', name);
  const asset = (path: string): string => project.presentName('asset', path);
  const renameDefault = (value: Default): Default =>
    typeof value === 'object' && value && 'asset' in value && asset(value.asset) !== value.asset
      ? { asset: asset(value.asset) }
      : value;
  const layout = renamer<Layout>(({ name, fields, defaults }) => {
    const renamed = catalogue.planNamed(type(name))?.choice.renamed;
    const taken = new Set(renamed?.size ? fields : []);
    const rename = (key: string): string => {
      const present = renamed?.get(key);
      return present !== undefined && isFirstSight(taken, present) ? present : key;
    };
    return { name: type(name), fields: fields.map(rename), defaults: defaults.map(renameDefault) };
  });
  const kind = renamer<Kind>((each) => ({
    layout: each.layout && layout(each.layout),
    type: type(each.type),
    scene: scene(each.scene),
    home: scene(each.home),
  }));
  const table = renamer<SceneTable>(({ path, kinds }) => ({ path: scene(path), kinds: kinds.map(kind) }));
  const areKept = <T>(items: readonly T[], rename: (item: T) => T): boolean =>
    items.every((item) => rename(item) === item);
  const isCurrent = derived(
    ({ kinds, layouts, tables, assets, listedScenes }: Outline) =>
      areKept(kinds, kind) &&
      areKept(layouts, layout) &&
      areKept(tables, table) &&
      areKept(assets, asset) &&
      areKept(listedScenes, scene),
  );
  const records = (saved: Records): Records => {
    if (isCurrent(outlineOf(saved))) return saved;
    // Rows find their table by its scene's path, so scenes that a patch has merged must do without.
    const isMerged = new Set(saved.tables.map(({ path }) => scene(path))).size < saved.tables.length;
    const old = recordsOf(isMerged ? withoutTables(saved, catalogue) : saved);
    return {
      ...old,
      listedScenes: old.listedScenes.map(scene),
      kinds: old.kinds.map(kind),
      layouts: old.layouts.map(layout),
      tables: old.tables.map(table),
      assets: old.assets.map(asset),
    };
  };
  const { tree } = snapshot;
  return {
    ...snapshot,
    tree: tree && {
      ...tree,
      nextScene: tree.nextScene && { ...tree.nextScene, path: scene(tree.nextScene.path) },
    },
    records: records(snapshot.records),
    forgotten: snapshot.forgotten.map(scene),
    levels: snapshot.levels.map((level) => ({
      leftAt: level.leftAt,
      key: scene(level.key),
      within: level.within && scene(level.within),
      records: records(level.records),
    })),
  };
}
