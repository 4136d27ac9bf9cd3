import { Node } from '../../engine/node.ts';
import type { RememberedLevel } from '../model/ledger.ts';
import { TAG_BITS } from '../snapshot/cells.ts';
import { KIND, type Records, ROW_SIZE, START } from '../snapshot/records.ts';

const claims = new WeakMap<Records, number[]>();

/** The positions of the links by which a level claims the nodes that wait for it. */
export function claimsOf(records: Records): readonly number[] {
  let found = claims.get(records);
  if (!found) {
    const { rows, kinds, cells } = records;
    claims.set(records, (found = []));
    for (let at = 0; at < rows.length; at += ROW_SIZE) {
      if (kinds[rows[at + KIND]!]!.role === 'held') found.push(cells[rows[at + START]!]! >> TAG_BITS);
    }
  }
  return found;
}

/** A waiting node that the game has given another parent no longer belongs to its level. */
export function dropLapsedClaims(levels: readonly RememberedLevel[]): void {
  for (const { records, links } of levels) {
    for (const index of claimsOf(records)) {
      const node = links[index];
      if (node instanceof Node && node.getParent()) links[index] = null;
    }
  }
}
