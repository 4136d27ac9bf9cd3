import type { Catalogue } from '../model/catalogue.ts';
import * as R from '../snapshot/records.ts';

/**
 * A placed node that a patch removes takes its branch with it, but not a node that had only moved
 * there, such as the player. That one goes to the nearest ancestor that stays.
 */
export function withTravellersRescued(records: R.Records, catalogue: Catalogue): R.Records {
  const { kinds, strings } = records;
  if (!kinds.some((kind) => kind.home) || !hasTravellers(records)) return records;
  const scenes = kinds.map(({ home }) => catalogue.sceneAt(home));
  const rows = records.rows.slice();
  const names = [...records.names];
  /** For each row that goes: the nearest ancestor that stays. */
  const refuges = new Map<number, number>();
  let rescued = false;
  for (let row = 1, at = R.ROW_SIZE; row < names.length; row++, at += R.ROW_SIZE) {
    const parent = rows[at + R.PARENT]!;
    const refuge = refuges.get(parent);
    const isRemoved = scenes[rows[at + R.KIND]!]?.byId.has(strings[rows[at + R.PLACED]!]!) === false;
    if (isRemoved) refuges.set(row, refuge ?? parent);
    else if (refuge === undefined) continue;
    else if (refuge < 0 || !isTraveller(rows, at)) refuges.set(row, refuge);
    else {
      [rows[at + R.PARENT], rows[at + R.GAP]] = [refuge, 0];
      rescued = true;
    }
  }
  if (!rescued) return records;
  numberNamesakes(
    rows,
    names,
    (row) => rows[row * R.ROW_SIZE + R.PARENT] !== records.rows[row * R.ROW_SIZE + R.PARENT],
  );
  return { ...records, rows, names };
}

function isTraveller(rows: Int32Array, at: number): boolean {
  return rows[at + R.ORIGIN] !== 0 && rows[at + R.SPAWNER]! < 0;
}

function hasTravellers({ rows }: R.Records): boolean {
  for (let at = R.ROW_SIZE; at < rows.length; at += R.ROW_SIZE) if (isTraveller(rows, at)) return true;
  return false;
}

/** Gives each row that has moved a name that none of its new siblings has. */
function numberNamesakes(rows: Int32Array, names: string[], hasMoved: (row: number) => boolean): void {
  const placeOf = (row: number): string => `${rows[row * R.ROW_SIZE + R.PARENT]}/${names[row]}`;
  const all = [...names.keys()];
  const taken = new Set(all.filter((row) => !hasMoved(row)).map(placeOf));
  // Namesakes go on from the last number that was given, as counting from 2 for each is quadratic.
  const nextNumbers = new Map<string, number>();
  for (const row of all.filter((each) => names[each] && hasMoved(each))) {
    const name = names[row]!;
    const place = placeOf(row);
    let number = nextNumbers.get(place) ?? 2;
    while (taken.has(placeOf(row))) names[row] = name + number++;
    nextNumbers.set(place, number);
    taken.add(placeOf(row));
  }
}
