import { quote } from '../../errors.ts';
import { derived } from '../../snapshot/derived.ts';
import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import type { Kind, SceneTable } from '../../snapshot/records.ts';
import { isSameKind, isSameList } from '../../snapshot/same.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { isCount, isList, isTexts } from '../envelope.ts';
import { Recent } from './recent.ts';

/** Bytes of memory, with the tables that a load makes from a scene's. */
const TABLE_SIZE = 1000;
const ENTRY_SIZE = 160;

/** All of a table but its path and kinds, as the keys of a JSON object. Equal ones have equal text. */
export const columnsText: (table: SceneTable) => string = derived(({ ids, parents, kindIndexes, gaps }) => {
  const gapsText = gaps.some((gap) => gap !== 0) ? `,"gaps":[${gaps.join()}]` : '';
  return `"ids":${JSON.stringify(ids)},"kindOf":[${kindIndexes.join()}],"parentOf":[${parents.join()}]${gapsText}`;
});

const recent = new Recent<SceneTable>(1 << 23);

/** The last table that was read for a scene, if it has these kinds. */
export function recentTable(path: string, kinds: readonly Kind[]): SceneTable | undefined {
  const table = recent.get(path);
  return table?.kinds.length === kinds.length && kinds.every((kind, i) => isSameKind(kind, table.kinds[i]!))
    ? table
    : undefined;
}

export interface Columns {
  readonly ids?: unknown;
  readonly kindOf?: unknown;
  readonly parentOf?: unknown;
  readonly gaps?: unknown;
}

export function readTable(
  path: string,
  kinds: readonly Kind[],
  columns: Columns,
  budget: MemoryBudget,
): SceneTable {
  const wrong = (): never => {
    throw corrupt(`the table of the scene ${quote(path)} is wrong.`);
  };
  const ids = isTexts(columns.ids) ? columns.ids : wrong();
  const column = (list: unknown, test: (item: number, entry: number) => boolean): Int32Array =>
    isList(list) &&
    list.length === ids.length &&
    list.every((item, i) => Number.isInteger(item) && test(item as number, i))
      ? new Int32Array(list as number[])
      : wrong();
  budget.charge(TABLE_SIZE + ids.length * ENTRY_SIZE);
  const table: SceneTable = {
    path,
    kinds,
    ids,
    parents: column(columns.parentOf, (parent, entry) => parent >= -1 && parent < entry),
    kindIndexes: column(columns.kindOf, (kind) => kind >= 0 && kind < kinds.length),
    gaps: columns.gaps === undefined ? new Int32Array(ids.length) : column(columns.gaps, isCount),
  };
  const last = recentTable(path, kinds);
  const keys = ['ids', 'parents', 'kindIndexes', 'gaps'] as const;
  if (last && keys.every((key) => isSameList(last[key], table[key]))) return last;
  if (path === '' || new Set(ids).size < ids.length) wrong();
  if (kinds.some(({ home, role }) => home !== path || role === 'held')) wrong();
  return recent.keep(
    path,
    table,
    ids.reduce((size, id) => size + id.length, path.length + kinds.length * 16),
  );
}

/** By path, the tables of the world or of one level. */
export function tablesByPath(tables: readonly SceneTable[]): Map<string, SceneTable> {
  const byPath = new Map(tables.map((table) => [table.path, table]));
  if (byPath.size < tables.length) throw corrupt('a level has two tables for one scene.');
  return byPath;
}
