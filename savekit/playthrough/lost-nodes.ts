import { branchOf, FREED, type NodeState, RETIRED } from '../../engine/node-state.ts';
import { stateOf } from '../../engine/node.ts';
import { hasPoolOrigin } from '../model/pools.ts';
import type { RowNodes } from '../restore/row-nodes.ts';
import { spareNodes } from '../restore/spares.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { ID, OWNER } from '../snapshot/records-index.ts';

/** A row from before it left its pool has the birth 1. */
export function birthsOf(dead: NodeState): number[] {
  return hasPoolOrigin(dead) ? [dead.birth, 1] : [dead.birth];
}

/** Finds the rows, among some, of nodes that have died. */
export function rowFinder(bound: RowNodes, rows: readonly number[]): (dead: NodeState) => number | undefined {
  const { resolved } = bound;
  const { specs, index } = resolved;
  let byBirth: Map<number, number[]> | undefined;
  return (dead) => {
    byBirth ??= groupBy(rows, (row) => bound.birthOf(row));
    const same = birthsOf(dead)
      .flatMap((birth) => byBirth!.get(birth) ?? [])
      .filter((row) => specs[row]!.type === dead.type && bound.hasOrigin(row, dead.origin))
      // Code that got a spare would get one again for a node that its level has lost.
      .filter((row) => !spareNodes.has(dead) || index.column(row, OWNER) >= 0);
    const id = bound.ledger.find(dead)?.id;
    const spawner = bound.rowOf(dead.origin?.maker?.node);
    return (
      same.find((row) => index.column(row, ID) === id) ??
      // A level that spawns beside itself does so at each return, and holds the last of those.
      same.find((row) => spawner >= 0 && bound.spawnerOf(row) === spawner) ??
      same.find((row) => dead.origin?.arrival !== 'added' || resolved.nameOf(row) === dead.name)
    );
  };
}

/** A place in a list of nodes, whose node has died. */
export interface Loss {
  readonly list: NodeState[];
  readonly position: number;
  readonly dead: NodeState;
}

export function lossesIn(list: NodeState[]): Loss[] {
  const losses: Loss[] = [];
  for (let position = 0; position < list.length; position++) {
    const { flags, node } = list[position]!;
    // One that has been replaced stands for its successor.
    if (flags & FREED && stateOf(node).flags & FREED) losses.push({ list, position, dead: stateOf(node) });
  }
  return losses;
}

/** An unsaved node has no row. But the scene or the code of a node that a load has made again has made its parts too. */
export function unsavedSuccessors(bound: RowNodes, losses: readonly Loss[]): Map<NodeState, NodeState> {
  const { core, group } = bound.ledger;
  const wasRetired = ({ flags }: NodeState): boolean => bound.isWorld && !!(flags & RETIRED);
  const mayBeBack = (dead: NodeState): boolean =>
    !dead.groups.has(group) && (wasRetired(dead) || !!((dead.extras?.wasBelow?.flags ?? 0) & FREED));
  const byBirth = groupBy(losses.map(({ dead }) => dead).filter(mayBeBack), ({ birth }) => birth);
  const successors = new Map<NodeState, NodeState>();
  for (const state of byBirth.size > 0 ? branchOf(bound.isWorld ? core.root : bound.nodes[0]!) : [])
    for (const dead of byBirth.get(state.birth) ?? []) {
      const isSame = dead.type === state.type && dead.template === state.template && dead.name === state.name;
      if (isSame && (wasRetired(dead) || state.serial >= bound.firstSerial)) successors.set(dead, state);
    }
  return successors;
}
