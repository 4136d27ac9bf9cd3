import { quote, SaveError } from '../errors.ts';
import { Cursor } from './cursor.ts';
import { corrupt } from './damage.ts';
import type { Limits } from './limits.ts';
import { holderOfObject, LOOSE_HOLDER, PARENT, type RecordsIndex } from './records-index.ts';
import * as R from './records.ts';
import { indexOf, keepIndex } from './scanner.ts';
import { idOfLevel, type Snapshot } from './snapshot.ts';
import { OBJECT, REFERENCE } from './tags.ts';

export { corrupt };

export function checkNodeCount(count: number, limits: Limits): void {
  if (count <= limits.nodes) return;
  throw new SaveError(
    'too-large',
    `The save has ${count} nodes or more, but limits.nodes is ${limits.nodes}.`,
  );
}

export function checkMigrations(snapshot: Snapshot, known: number): void {
  if (snapshot.migrations <= known) return;
  throw new SaveError(
    'too-new',
    `A later build of the game wrote this save: it has been through ${snapshot.migrations} migrations, ` +
      `and this build has ${known}. Update the game.`,
  );
}

export function checkByteCount(size: number, limits: Limits): void {
  if (size <= limits.bytes) return;
  throw new SaveError(
    'too-large',
    `The save has ${size} bytes or more, but limits.bytes is ${limits.bytes}.`,
  );
}

/** A level that is not decoded may count for less than it has. */
export function countNodes({ records, levels }: Snapshot): number {
  return levels.reduce((count, level) => count + R.outlineOf(level.records).rowCount, records.rowCount);
}

/**
 * Checks everything in a decoded snapshot that a load relies on and that needs no game code. Of the remembered
 * levels it reads no rows: `verifyLevel` does, when one is needed.
 */
export function verifySnapshot(snapshot: Snapshot, limits: Limits): Snapshot {
  const { records, levels, scope, currentScene } = snapshot;
  const isWorld = scope === 'world';
  checkNodeCount(countNodes(snapshot), limits);
  const index = indexOf(records);
  verifyOutline(records, 0);
  if (!isWorld) verifyOneBranch(index);
  const { entriesAt, looseCount } = index;
  if (entriesAt !== (isWorld ? levels.length + 1 : 0) || ![0, 2, 3].includes(looseCount - entriesAt))
    throw corrupt('it lacks its globals or its links.');
  if (!isWorld && levels.length > 0) throw corrupt('a branch cannot hold levels.');
  const cursor = index.open(LOOSE_HOLDER);
  for (let i = 0; i < looseCount; i++) {
    const isLinks = i > 0 && i < entriesAt;
    if (cursor.next() !== OBJECT || index.shapeOf(cursor.target) !== (isLinks ? R.ARRAY : R.PLAIN))
      throw corrupt(
        isLinks
          ? 'links must be an array.'
          : `${i === 0 ? 'globals' : i > entriesAt + 1 ? 'shared' : 'starts'} must be an object.`,
      );
    if (isLinks) verifyLinks(levels[i - 1]!.records, index, cursor.target);
  }
  if (new Set(levels.map(idOfLevel)).size < levels.length) throw corrupt('two levels have the same key.');
  if (currentScene !== -1 && index.column(currentScene, PARENT) !== 0)
    throw corrupt('the current scene must be a child of the root.');
  keepIndex(index);
  return snapshot;
}

export function verifyLevel(records: R.Records): RecordsIndex {
  const index = indexOf(records);
  verifyOneBranch(index);
  return index;
}

export function verifyOneBranch(index: RecordsIndex): void {
  for (let row = 1; row < index.rowCount; row++)
    if (index.column(row, PARENT) < 0 && !index.isPooled(row))
      throw corrupt(`the node ${quote(index.nameOf(row))} does not fit into the tree.`);
}

/** How many links a level needs. */
export function linkCountOf(records: R.Records): number {
  if (records.linkCount !== undefined) return records.linkCount;
  let count = 0;
  for (const target of records.references)
    if (R.isLink(target)) count = Math.max(count, R.positionOf(target) + 1);
  return count;
}

/** `links` is the number of the level's array in the world's records. */
function verifyLinks(level: R.Records, index: RecordsIndex, links: number): void {
  if (!level.outline) verifyOutline(level, index.lengthOf(links));
  if (level.claims.length === 0) return;
  const cursor = new Cursor(index.records);
  index.eachValue(holderOfObject(links), cursor, (tag, link) => {
    if (tag === REFERENCE && cursor.target === 0 && level.claims.includes(link))
      throw corrupt("the tree's root cannot wait for a level.");
  });
}

export function verifyOutline(records: R.Records, linkCount: number): void {
  if (records.rowCount === 0) throw corrupt('it has no nodes.');
  if (linkCountOf(records) > linkCount || records.claims.some((link) => link >= linkCount))
    throw corrupt('a value refers to a link that is not there.');
}
