import type { NodeState } from '../../engine/node-state.ts';
import { Node } from '../../engine/node.ts';
import type { Ledger, RememberedLevel } from '../model/ledger.ts';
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

function dropClaims(levels: Iterable<RememberedLevel>, hasLapsed: (node: Node) => boolean): void {
  for (const { records, links } of levels) {
    for (const index of claimsOf(records)) {
      const node = links[index];
      if (node instanceof Node && hasLapsed(node)) links[index] = null;
    }
  }
}

/** For a waiting node that the game is adding to the tree. */
export function dropClaimsOn({ levels }: Ledger, state: NodeState): void {
  dropClaims(levels.values(), (node) => node === state.node);
}

/** A waiting node that the game has given another parent no longer belongs to its level. */
export function dropLapsedClaims(levels: readonly RememberedLevel[]): void {
  dropClaims(levels, (node) => node.getParent() !== null);
}
