import { childrenOf, DISPLACED, type NodeState } from '../../engine/node-state.ts';
import * as R from '../snapshot/records.ts';
import { type Cast, REUSED, UNCHANGED } from './cast.ts';

/** Nodes by their birth, for those whose name or parent has changed since. */
export class BirthIndex {
  readonly #byBirth = new Map<number, NodeState[]>();

  add(state: NodeState): void {
    const same = this.#byBirth.get(state.birth);
    if (same) same.push(state);
    else this.#byBirth.set(state.birth, [state]);
  }

  find(cast: Cast, row: number): NodeState | undefined {
    const same = this.#byBirth.size > 0 ? this.#byBirth.get(cast.births[row]!) : undefined;
    while (same?.length && cast.rowOf(same.at(-1)!) >= 0) same.pop();
    return cast.isFree(row, same?.at(-1)) ? same!.at(-1) : undefined;
  }
}

export function findPlaced(cast: Cast, row: number): NodeState | undefined {
  const { template } = cast.resolved.specs[row]!;
  const state = template?.parent ? cast.placedIn(cast.nodeIn(row, R.OWNER), template) : undefined;
  return cast.isFree(row, state) ? state : undefined;
}

export function findByName(cast: Cast, row: number): NodeState | undefined {
  const state = cast.nodeIn(row, R.PARENT)?.family?.find(cast.resolved.names[row]!);
  return cast.isFree(row, state) ? state : undefined;
}

/**
 * Finds the live nodes that rows reuse, and changes nothing. Row 0 has its node already.
 *
 * Two playthroughs count ids from the same start, so an id alone does not prove that two nodes are
 * one. Their births must agree as well. Births also find a node that start-up code has just built
 * and that the player had renamed or moved.
 */
export function matchLive(cast: Cast, live: readonly NodeState[], trustsIds: boolean): void {
  const open = matchUnchanged(cast);
  if (open.length === 0) return;
  const { ledger, resolved } = cast;
  const byId = new Map<number, NodeState>();
  const byBirth = new BirthIndex();
  let hasCandidates = false;
  for (let i = live.length - 1; i >= 0; i--) {
    const state = live[i]!;
    if (cast.rowOf(state) >= 0) continue;
    hasCandidates = true;
    const tag = ledger.find(state);
    if (tag?.era === ledger.era) byId.set(tag.id, state);
    byBirth.add(state);
  }
  for (const state of live) cast.notePlaced(state);
  if (!hasCandidates) return;

  const withId = (row: number): NodeState | undefined => {
    const state = byId.get(resolved.column(row, R.ID));
    return cast.isFree(row, state) ? state : undefined;
  };
  const withBirth = (row: number, state: NodeState | undefined): NodeState | undefined =>
    state?.birth === cast.births[row] ? state : undefined;
  // A player who renames a node in the file changes what its birth seems to be.
  const edited = (row: number): NodeState | undefined => (trustsIds ? withId(row) : undefined);
  const rounds = [
    (row: number) => withBirth(row, withId(row)),
    (row: number) => findPlaced(cast, row) ?? withBirth(row, findByName(cast, row)),
    (row: number) =>
      findPlaced(cast, row) ?? withBirth(row, findByName(cast, row)) ?? byBirth.find(cast, row),
    (row: number) => findPlaced(cast, row) ?? findByName(cast, row) ?? edited(row),
  ];
  let rows = open;
  for (const find of rounds) {
    rows = rows.filter((row) => {
      const state = find(row);
      if (state) cast.claim(row, state, REUSED);
      return !state;
    });
  }
}

/** Claims the nodes that have the id, birth, parent and name of their rows. Returns the other rows. */
function matchUnchanged(cast: Cast): number[] {
  const { ledger, nodes, resolved } = cast;
  const { specs, names } = resolved;
  const { rows } = resolved.records;
  const nextIndex = new Int32Array(specs.length);
  const open: number[] = [];
  for (let row = 1, at = R.ROW_SIZE; row < specs.length; row++, at += R.ROW_SIZE) {
    if (!specs[row]) continue;
    const parentRow = rows[at + R.PARENT]!;
    const parent = parentRow < 0 ? null : nodes[parentRow];
    if (parent?.family) {
      const name = names[row]!;
      let state = childrenOf(parent)[nextIndex[parentRow]! + rows[at + R.GAP]!];
      if (state?.name !== name) state = parent.family.find(name);
      const tag = state && ledger.find(state);
      if (state && tag && tag.id === rows[at + R.ID] && tag.era === ledger.era && cast.isFree(row, state)) {
        const origin = rows[at + R.ORIGIN];
        if (state.flags & DISPLACED ? state.birth === origin : origin === 0) {
          nextIndex[parentRow] = state.index + 1;
          cast.claim(row, state, UNCHANGED);
          continue;
        }
      }
    }
    open.push(row);
  }
  return open;
}
