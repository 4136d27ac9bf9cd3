import { numberStart, validName } from '../../engine/names.ts';
import { DISPLACED, type NodeState, QUEUED } from '../../engine/node-state.ts';
import type { Survey } from '../model/survey.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { objectList } from '../snapshot/object-list.ts';
import * as R from '../snapshot/records.ts';
import { type Cast, REUSED, UNCHANGED } from './cast.ts';

/** Bounds the search among nodes with one spawner, or one birth. */
export const SEARCHED_SPAWNS = 64;

/** Nodes by their birth, for those whose name or parent has changed since. */
export class BirthIndex {
  readonly #byBirth = new Map<number, NodeState[]>();

  add(state: NodeState): void {
    const same = this.#byBirth.get(state.birth);
    if (same) same.push(state);
    else this.#byBirth.set(state.birth, [state]);
  }

  find(cast: Cast, row: number): NodeState | undefined {
    const same = this.#byBirth.size > 0 ? this.#byBirth.get(cast.birthOf(row)) : undefined;
    while (same?.length && cast.rowOf(same.at(-1)!) >= 0) same.pop();
    return same
      ?.slice(-SEARCHED_SPAWNS)
      .findLast((state) => cast.isFree(row, state) && !isAnothers(cast, row, state));
  }
}

/** A node can be born where a renamed one was. The parts of the two then have equal births. */
function isAnothers(cast: Cast, row: number, state: NodeState): boolean {
  const { resolved } = cast;
  const isElse = (column: number, own: number): boolean =>
    own >= 0 && resolved.column(row, column) >= 0 && own !== resolved.column(row, column);
  const isUnmoved = !(state.flags & DISPLACED) && resolved.column(row, R.ORIGIN) === 0;
  return (
    isElse(R.OWNER, cast.rowOf(state.owner)) ||
    isElse(R.SPAWNER, cast.spawnerRowOf(state)) ||
    (isUnmoved && isElse(R.PARENT, cast.rowOf(state.parent)))
  );
}

export function findPlaced(cast: Cast, row: number): NodeState | undefined {
  const { template } = cast.resolved.specs[row]!;
  const state = template?.parent ? cast.placedIn(cast.nodeIn(row, R.OWNER), template) : undefined;
  return cast.isFree(row, state) ? state : undefined;
}

export function findByName(cast: Cast, row: number): NodeState | undefined {
  const family = cast.nodeIn(row, R.PARENT)?.family;
  const name = cast.resolved.names[row]!;
  const state = family?.find(name);
  if (cast.isFree(row, state)) return state;
  // An unnamed node is called after its class, which a patch may have renamed since.
  const { project } = cast.resolved.catalogue;
  if (!family || project.formerNames.class.size === 0) return undefined;
  const { type } = cast.resolved.specs[row]!;
  const former = project
    .classOf(type)
    ?.options.formerly?.map(validName)
    .find((each) => name.startsWith(each) && numberStart(name) <= each.length);
  const renamed =
    former === undefined ? undefined : family.find(project.nodeNameFor(type) + name.slice(former.length));
  return cast.isFree(row, renamed) ? renamed : undefined;
}

/**
 * Finds the live nodes that rows reuse, and changes nothing. Row 0 has its node already.
 *
 * Two playthroughs count ids from the same start, so an id alone does not prove that two nodes are
 * one. Their births must agree as well. Births also find a node that start-up code has just built
 * and that the player had renamed or moved. Returns the nodes that are left, in tree order.
 */
export function matchLive(
  cast: Cast,
  live: Survey,
  waiting: readonly NodeState[],
  trustsIds: boolean,
): NodeState[] {
  const open = matchUnchanged(cast);
  const candidates = unclaimedAmong(cast, live.nodes).concat(waiting);
  cast.notePlacements(waiting.length > 0 ? live.placements.concat(waiting) : live.placements);
  if (open.length === 0 || candidates.length === 0) return candidates;
  const { ledger, resolved } = cast;
  const byId = new Map<number, NodeState>();
  const byBirth = new BirthIndex();
  let bySpawner: Map<number, NodeState[]> | undefined;
  for (const state of candidates.toReversed()) {
    const tag = ledger.find(state);
    if (tag?.era === ledger.era) byId.set(tag.id, state);
    byBirth.add(state);
  }

  const withId = (row: number): NodeState | undefined => {
    const state = byId.get(resolved.column(row, R.ID));
    return cast.isFree(row, state) ? state : undefined;
  };
  const withBirth = (row: number, state: NodeState | undefined): NodeState | undefined =>
    state?.birth === cast.birthOf(row) ? state : undefined;
  // A player who renames a node in the file changes what its birth seems to be.
  const edited = (row: number): NodeState | undefined => (trustsIds ? withId(row) : undefined);
  // Start-up code may name its nodes differently each time.
  const withSpawner = (row: number): NodeState | undefined => {
    if (resolved.column(row, R.SPAWNER) < 0) return undefined;
    bySpawner ??= groupBy(candidates.toReversed(), (state) => cast.spawnerRowOf(state));
    const spawned = bySpawner.get(resolved.column(row, R.SPAWNER));
    while (spawned?.length && cast.rowOf(spawned.at(-1)!) >= 0) spawned.pop();
    return spawned?.slice(-SEARCHED_SPAWNS).findLast((state) => cast.isFree(row, state));
  };
  const rounds = [
    (row: number) => withBirth(row, withId(row)),
    (row: number) =>
      findPlaced(cast, row) ??
      (resolved.column(row, R.OWNER) < 0 && resolved.column(row, R.PARENT) === 0
        ? withBirth(row, findByName(cast, row))
        : undefined),
    (row: number) => findPlaced(cast, row) ?? withBirth(row, findByName(cast, row)),
    (row: number) =>
      findPlaced(cast, row) ?? withBirth(row, findByName(cast, row)) ?? byBirth.find(cast, row),
    (row: number) => findPlaced(cast, row) ?? findByName(cast, row) ?? edited(row),
    withSpawner,
    (row: number) => findPlaced(cast, row) ?? findByName(cast, row),
  ];
  let rows = open;
  for (const find of rounds) {
    rows = rows.filter((row) => {
      const state = find(row);
      if (state) cast.claim(row, state, REUSED);
      return !state;
    });
  }
  return candidates.filter((state) => cast.rowOf(state) < 0);
}

/** Rows and live nodes mostly come in the same order, so most nodes need no looking at. */
function unclaimedAmong(cast: Cast, live: readonly NodeState[]): NodeState[] {
  const { nodes } = cast;
  const unclaimed = objectList<NodeState>();
  let row = 0;
  for (const state of live) {
    if (row >= nodes.length || nodes[row] !== state) {
      const found = cast.rowOf(state);
      if (found < 0) unclaimed.push(state);
      if (found < 0) continue;
      row = found;
    }
    row++;
  }
  return unclaimed;
}

/** Claims the nodes that have the id, birth, parent and name of their rows. Returns the other rows. */
function matchUnchanged(cast: Cast): number[] {
  const { ledger, nodes, how, resolved, disordered } = cast;
  const { specs, names } = resolved;
  const { rows } = resolved.records;
  const nextIndex = new Int32Array(specs.length);
  const open: number[] = [];
  for (let row = 1, at = R.ROW_SIZE; row < specs.length; row++, at += R.ROW_SIZE) {
    const spec = specs[row];
    if (!spec) continue;
    const parentRow = rows[at + R.PARENT]!;
    const family = parentRow < 0 ? null : nodes[parentRow]?.family;
    if (family) {
      const name = names[row]!;
      const siblings = family.list();
      const index = nextIndex[parentRow]! + rows[at + R.GAP]!;
      let state = index < siblings.length ? siblings[index] : undefined;
      if (!state || state.name !== name) {
        disordered[parentRow] = 1;
        state =
          siblings.length > index + 1 && siblings[index + 1]!.name === name
            ? siblings[index + 1]
            : family.find(name);
      }
      const tag = state && ledger.find(state);
      if (
        state &&
        tag &&
        tag.id === rows[at + R.ID] &&
        tag.era === ledger.era &&
        state.type === spec.type &&
        state.template === spec.template
      ) {
        const isUnclaimed = tag.row >= row || nodes[tag.row] !== state;
        if (isUnclaimed && (state.flags & DISPLACED ? state.birth : 0) === rows[at + R.ORIGIN]) {
          nextIndex[parentRow] = state.index + 1;
          nodes[(tag.row = row)] = state;
          const owner = rows[at + R.OWNER]!;
          const spawner = rows[at + R.SPAWNER]!;
          const hasSameTies =
            state.owner === (owner < 0 ? null : (nodes[owner] ?? state)) &&
            (spawner < 0 || state.extras?.spawner === nodes[spawner]);
          how[row] =
            hasSameTies && state.groups.equals(spec.groups) && !(state.flags & QUEUED) ? UNCHANGED : REUSED;
          continue;
        }
      }
    }
    if (parentRow >= 0) disordered[parentRow] = 1;
    open.push(row);
  }
  return open;
}
