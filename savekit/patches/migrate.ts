import { hookFailed, SaveError, within } from '../errors.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { walkObjects } from '../values/content.ts';
import type { SaveDict } from '../values/hooks.ts';
import { SavedObject, savedObjectEdits } from '../values/stand-ins.ts';
import { type Claim, hasIdentity, linkNewlyShared, showWaitingInPlace } from './across-levels.ts';
import { freeze } from './freeze.ts';
import { type PatchCatalogue, type SavedNode, Thawed } from './thaw.ts';

/** A node or an object in a save. Only a node has a `path`, a `parent`, a `scene`, a `placedId` and `unchanged`. */
export type SavedRecord = SavedObject &
  Partial<Pick<SavedNode, 'path' | 'parent' | 'scene' | 'placedId' | 'unchanged'>>;

/** A save as plain data. */
export interface SaveData {
  readonly gameVersion: string;
  readonly globals: SaveDict;
  /** What `track` and `bind` have saved, by name. */
  readonly entries: SaveDict;
  /** The nodes and objects of a class and its subclasses, by its present or a former name, in every level. Without one, all. */
  records(type?: string): SavedRecord[];
}

/** Edits a save from an earlier build. It runs on a copy, before anything is loaded. */
export type Migration = (save: SaveData) => void;

/** Those of a class and its subclasses, by its present or a former name. Without one, all that have not been removed. */
export function recordsOfClass(
  records: readonly SavedRecord[],
  type: string | undefined,
  catalogue: PatchCatalogue,
): SavedRecord[] {
  const present = (name: string): string => catalogue.project.presentName('class', name);
  const isA = ({ type: name, bases }: SavedRecord, wanted: string): boolean => {
    const base = catalogue.project.classNamed(present(wanted))?.type;
    const own = catalogue.project.classNamed(present(name))?.type;
    if (own) return own === base || (base !== undefined && own.prototype instanceof base);
    // Of a class that this build lacks, only the save knows the bases.
    return [name, ...(bases ?? [])].some((each) => present(each) === present(wanted));
  };
  const verdicts = new Map<string, boolean>();
  return records.filter((record) => {
    if (record.isRemoved || type === undefined) return !record.isRemoved;
    if (!verdicts.has(record.type)) verdicts.set(record.type, isA(record, type));
    return verdicts.get(record.type);
  });
}

/** Prepares a node's record for one migration, and returns what tidies it afterwards. */
export type NodeView = (node: SavedNode, catalogue: PatchCatalogue) => (() => void) | undefined;

export function migrate(
  snapshot: Snapshot,
  migrations: readonly Migration[],
  catalogue: PatchCatalogue,
  nodeView?: NodeView,
): Snapshot {
  const isWorld = snapshot.scope === 'world';
  const main = new Thawed(snapshot.records, catalogue, isWorld ? '/root' : '.', []);
  const levels = snapshot.levels.map(
    ({ key, records }, i) => new Thawed(records, catalogue, key, main.loose[i + 1] as unknown[]),
  );
  const all = [main, ...levels];
  const claims = showWaitingInPlace(main, levels);
  const marks = new Set(claims.map(([mark]) => mark));
  const records: SavedRecord[] = all.flatMap(({ nodes, objects }) => [
    ...(isWorld && nodes === main.nodes ? nodes.slice(1) : nodes.filter((node) => !marks.has(node))),
    ...objects.filter((object) => object instanceof SavedObject),
  ]);
  const save: SaveData = {
    gameVersion: snapshot.header.gameVersion,
    globals: (main.loose[0] as SaveDict | undefined) ?? {},
    entries: main.entries,
    records: (type) => recordsOfClass(records, type, catalogue),
  };
  const links = new Set(main.loose);
  let known: Set<unknown> | undefined;

  for (let index = snapshot.migrations; index < migrations.length; index++) {
    const edits = savedObjectEdits.count;
    const settlers = all.flatMap(({ nodes }) => nodes.flatMap((node) => nodeView?.(node, catalogue) ?? []));
    try {
      const result: unknown = migrations[index]!(save);
      if (result instanceof Promise) throw new Error('A migration cannot be async.');
    } catch (error) {
      throw hookFailed(`in migrations[${index}], and nothing was changed`, error);
    }
    for (const settle of settlers) settle();
    if (savedObjectEdits.count === edits) continue;
    known ??= new Set(all.flatMap(({ objects }) => objects));
    // What this one has made is part of the save for the next, as it is for a player who took each release.
    for (const object of newObjectsIn(all, known))
      if (object instanceof SavedObject) records.push(withDefaults(object, catalogue));
    spreadRemovals([...levels, main], claims);
    dropRemovedItems(known, links);
  }

  try {
    if (main.nodes[0]!.isRemoved) throw new Error('The root of a branch cannot be removed.');
    const kept = snapshot.levels.flatMap((level, i) =>
      levels[i]!.nodes[0]!.isRemoved ? [] : { level, thawed: levels[i]! },
    );
    if (kept.length > 0)
      linkNewlyShared(
        main,
        [save.globals, save.entries],
        kept.map(({ thawed }) => thawed),
      );
    for (const thawed of all) thawed.omitUnchanged();
    const loose = [save.globals, ...kept.map(({ thawed }) => thawed.links)];
    if (Object.keys(main.entries).length > 0) loose.push(main.entries, main.starts);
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

/** The objects that the save leads to and that are not `known`, which they join. */
function newObjectsIn(all: readonly Thawed[], known: Set<unknown>): object[] {
  const seen = new Set<object>();
  const holders = all.flatMap(({ loose, entries, nodes }) => [
    loose,
    entries,
    nodes.flatMap(({ props, dict, ongoing }) => [props, dict, ongoing]),
  ]);
  walkObjects(holders, (object) => hasIdentity(object) && isFirstSight(seen, object));
  return [...seen].filter((object) => isFirstSight(known, object));
}

/** A load and a save would have given it the fields that its maker left out. */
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

function isRemoved(value: unknown): boolean {
  return value instanceof SavedObject && value.isRemoved;
}

/** A node takes its branch with it, and a waiting one its place in its level. The world comes last in `all`. */
function spreadRemovals(all: readonly Thawed[], claims: readonly Claim[]): void {
  for (const { nodes } of all) for (const node of nodes) node.isRemoved ||= isRemoved(node.parent);
  for (const [mark, waiting] of claims) mark.isRemoved ||= isRemoved(waiting);
}

/** Lists lose what was removed, but `links` keep their positions. */
function dropRemovedItems(objects: Iterable<unknown>, links: ReadonlySet<unknown>): void {
  for (const object of objects) {
    if (object instanceof Set) for (const item of object) if (isRemoved(item)) object.delete(item);
    if (object instanceof Map) for (const key of object.keys()) if (isRemoved(key)) object.delete(key);
    if (!Array.isArray(object) || !object.some(isRemoved) || links.has(object)) continue;
    const rest = object.filter((item) => !isRemoved(item));
    object.length = 0;
    for (const item of rest) object.push(item);
  }
}
