import type { Failures } from '../../base/failures.ts';
import { present } from '../../engine/callable.ts';
import {
  CHILDREN_SEEN,
  branchOf,
  FREED,
  isWithin,
  type NodeState,
  RETIRED,
} from '../../engine/node-state.ts';
import { Node, stateOf } from '../../engine/node.ts';
import type { Signal } from '../../engine/signal.ts';
import {
  type Connection,
  hasEnded,
  isFromAnnouncement,
  listenerOf,
  ownerOf,
  wiring,
} from '../../engine/wiring.ts';
import { forgetReadings, type Ledger } from '../model/ledger.ts';
import { Reach } from '../model/reach.ts';
import { isSavedConnection } from '../model/ongoing/handlers.ts';
import { isSaved } from '../model/ongoing/timers.ts';
import { hasOtherRolls } from '../restore/ongoing/start-up-loader.ts';
import type { Restoration } from '../restore/restoration.ts';
import type { RowNodes } from '../restore/row-nodes.ts';
import { eachSignal } from '../model/signals.ts';
import { spareNodes } from '../restore/spares.ts';
import { addSuccessors, forward, moveConnections, type Succession } from '../restore/succession.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { ID, OWNER } from '../snapshot/records-index.ts';
import { componentOf, componentsOf } from '../values/components.ts';
import { contentOf } from '../values/content.ts';
import { loadDict, peekReading } from '../values/dictionaries.ts';
import type { SaveHooks } from '../values/hooks.ts';
import { handOverKit } from '../values/kit.ts';
import { replaceFrom, replaceUnsaved } from '../values/replace.ts';
import { completeGifts, giveGifts } from './boot-gifts.ts';
import type { Context } from './context.ts';

/** Whether a restart would make the connection: a constructor, start-up code or boot code did. */
function isBaseline({ source, serial, endedAt, maker }: Connection, { core, group }: Ledger): boolean {
  if (maker && maker.flags & FREED && maker.groups.has(group)) return false;
  return source === 'start-up' || (serial < core.bootEnd && (endedAt === 0 || endedAt >= core.bootEnd));
}

/** Gives a signal the connections that a restart would, of those that `isMeant` picks. */
function resetSignal(signal: Signal<any>, ledger: Ledger, isMeant: (each: Connection) => boolean): void {
  const all = signal.allConnections();
  const wanted: Connection[] = [];
  const ended: Connection[] = [];
  for (const each of all) {
    if (hasEnded(each)) continue;
    if (!isMeant(each)) (each.endedAt > 0 ? ended : wanted).push(each);
    else if (isBaseline(each, ledger) || (each.endedAt === 0 && outlastsLoad(each, ledger)))
      wanted.push(each);
  }
  if (wanted.length + ended.length < all.length || wanted.some(({ endedAt }) => endedAt > 0))
    signal.rewire(wanted, ended);
}

/** For a connection that a restart would not make. */
function outlastsLoad(connection: Connection, ledger: Ledger): boolean {
  const owner = ownerOf(connection);
  if (connection.source === 'hook' || isFromAnnouncement(connection)) return true;
  return connection.maker ? owner !== null : !owner || !isSaved(owner, ledger);
}

/** Gives the nodes and resources that a load reuses the connections that a restart would: to their signals, and from them to others. */
export function resetWiring({ core, ledger, tree, ownsWorld }: Context, restoration: Restoration): void {
  const { bound, filler, left } = restoration;
  ledger.untilLoad.isOver = true;
  ledger.untilLoad = { isOver: false };
  if (ledger.wiringSeen === wiring.changes) return;
  const level = ownsWorld ? core.currentScene : null;
  const listeners = new Set<NodeState | null>();
  const others = new Set<Signal<any>>();
  const noteListener = (state: NodeState): void => {
    const spentOn = state.extras?.spentOn;
    // An unsaved node beside the level, such as a menu, goes on as it is.
    if (!spentOn || !(isSaved(state, ledger) || (level && isWithin(state, level)))) return;
    listeners.add(state);
    for (const signal of spentOn) others.add(signal);
  };
  const resetOwn = (signal: Signal<any>): void => resetSignal(signal, ledger, () => true);
  for (let row = 0; row < bound.nodes.length; row++) {
    const state = bound.nodes[row];
    if (!state || bound.isNew(row)) continue;
    if (bound.resolved.specs[row]!.binding) eachSignal(state.node, resetOwn);
    noteListener(state);
  }
  left.forEach(noteListener);
  for (const holder of filler.loader.inPlace.filled) eachSignal(holder, resetOwn);
  for (const signal of others) resetSignal(signal, ledger, (each) => listeners.has(listenerOf(each)));
  eachSignal(tree, (signal) => resetSignal(signal, ledger, ({ endedAt }) => endedAt === 0));
  ledger.wiringSeen = wiring.changes;
}

/** Finds the rows, among some, of nodes that have died. */
function rowFinder(bound: RowNodes, rows: readonly number[]): (dead: NodeState) => number | undefined {
  const { resolved } = bound;
  const { specs, index } = resolved;
  let byBirth: Map<number, number[]> | undefined;
  return (dead) => {
    const same = (byBirth ??= groupBy(rows, (row) => bound.birthOf(row)))
      .get(dead.birth)
      ?.filter((row) => specs[row]!.type === dead.type && bound.hasOrigin(row, dead.origin))
      // Code that got a spare would get one again for a node that its level has lost.
      .filter((row) => !spareNodes.has(dead) || index.column(row, OWNER) >= 0);
    const id = bound.ledger.find(dead)?.id;
    const spawner = bound.rowOf(dead.origin?.maker?.node);
    return (
      same?.find((row) => index.column(row, ID) === id) ??
      // A level that spawns beside itself does so at each return, and holds the last of those.
      same?.find((row) => spawner >= 0 && bound.spawnerOf(row) === spawner) ??
      same?.find((row) => dead.origin?.arrival !== 'added' || resolved.nameOf(row) === dead.name)
    );
  };
}

/** A place in a list of nodes, whose node has died. */
interface Loss {
  readonly list: NodeState[];
  readonly position: number;
  readonly dead: NodeState;
}

function lossesIn(list: NodeState[]): Loss[] {
  const losses: Loss[] = [];
  for (let position = 0; position < list.length; position++) {
    const { flags, node } = list[position]!;
    // One that has been replaced stands for its successor.
    if (flags & FREED && stateOf(node).flags & FREED) losses.push({ list, position, dead: stateOf(node) });
  }
  return losses;
}

/** An unsaved node has no row. If it went with its level, the level's scenes or start-up code have made it again. */
function unsavedSuccessors({ core, group }: Ledger, losses: readonly Loss[]): Map<NodeState, NodeState> {
  const retired = losses.flatMap(({ dead }) => (dead.flags & RETIRED && !dead.groups.has(group) ? dead : []));
  const byBirth = groupBy(retired, ({ birth }) => birth);
  const successors = new Map<NodeState, NodeState>();
  for (const state of retired.length > 0 ? branchOf(core.root) : [])
    for (const dead of byBirth.get(state.birth) ?? [])
      if (dead.type === state.type && dead.template === state.template && dead.name === state.name)
        successors.set(dead, state);
  return successors;
}

/** Whether start-up code in the level, which would not run again, has rolled otherwise, or had or would have got hold of a node that has to be made again. */
export function needsRebuilding(
  { core, ledger }: Context,
  { bound }: Restoration,
  spentKeepers: readonly NodeState[],
): boolean {
  const level = core.currentScene;
  const { resolved } = bound;
  if (!level || bound.rowOf(level) < 0) return false;
  const staysInLevel = (state: NodeState): boolean =>
    (bound.rowOf(state) >= 0 || !state.groups.has(ledger.group)) &&
    isWithin(state, level) &&
    !isTraveller(state, level);
  if (spentKeepers.some(staysInLevel)) return true;
  for (const state of core.reachers) if (hasOtherRolls(state, bound) && staysInLevel(state)) return true;
  const open = bound.openRows();
  if (open.length === 0) return false;
  const rowOf = rowFinder(bound, open);
  // Only those that are there at the start of a level can have been missed by its start-up code.
  const early = open.filter((row) => resolved.templates[row]?.parent && !resolved.index.origins[row]);
  const hasListed = (parent: NodeState | null): boolean =>
    !!parent && !!(parent.flags & CHILDREN_SEEN) && isWithin(parent, level);
  if (early.some((row) => hasListed(bound.nodeAt(resolved.parentOf(row))))) return true;
  const earlyGroups = new Set(early.flatMap((row) => resolved.groupsOf(row).names));
  for (const state of core.reachers) {
    const { reached, listedGroups, mayHoldCrowd } = state.extras!;
    const isWired =
      mayHoldCrowd ||
      lossesIn(reached ?? []).some(({ dead }) => rowOf(dead) !== undefined) ||
      listedGroups.names.some((group) => earlyGroups.has(group));
    if (isWired && staysInLevel(state)) return true;
  }
  return false;
}

/** The nodes of a branch that go when it is built anew: all but those that have come from elsewhere. */
export function partsOf(top: NodeState): NodeState[] {
  return branchOf(top).filter((state) => !isTraveller(state, top));
}

/** Whether it is, or is below, a node that the level has not made. */
function isTraveller(state: NodeState, level: NodeState): boolean {
  for (let each = state; each !== level; each = each.parent!)
    if (each.serial < level.serial && !each.owner && each.origin && each.origin.arrival !== 'spawned')
      return true;
  return false;
}

/** Start-up code had got hold of nodes that have died, and that the load has again. Its connections, closures and fields move to the new ones. */
export function reconnect(
  { core, ledger, outside }: Context,
  { bound, filler }: Restoration,
  branch?: NodeState,
): void {
  // A return or a branch is only about its own nodes.
  const reachers = branch ? branchOf(branch).filter((state) => core.reachers.has(state)) : [...core.reachers];
  const survivors = reachers.filter(
    (state) => bound.isWorld || bound.rowOf(state) >= 0 || (!branch && isWithin(state, bound.nodes[0]!)),
  );
  // Those may include one that boot code made, and that was carried into the level.
  const mayHaveBooted =
    bound.isWorld || bound.resolved.index.origins.some((each, row) => row > 0 && each && each.maker < 0);
  const lists = [
    mayHaveBooted && !branch ? ledger.atStart : [],
    ...survivors.map(({ extras }) => extras!.reached!),
  ];
  const losses = lists.flatMap(lossesIn);
  if (losses.length === 0) return;
  const byBirth = rowFinder(bound, bound.rowsBornAs(losses.map(({ dead }) => dead.birth)));
  // The rows of a branch may have the births of another node's branch.
  const byName = branch && groupBy(bound.newRows(), (row) => bound.resolved.nameOf(row));
  const rowOf = (dead: NodeState): number | undefined =>
    byBirth(dead) ??
    byName
      ?.get(dead.name)
      ?.find((row) => bound.nodes[row]!.type === dead.type && bound.hasOrigin(row, dead.origin));
  const unsaved = unsavedSuccessors(ledger, bound.isWorld ? losses : []);
  const moves = (connection: Connection): boolean =>
    isBaseline(connection, ledger) &&
    !(connection.maker && connection.maker.flags & FREED) &&
    // The new node has those of its record.
    !isSavedConnection(connection, ledger);
  const pairs: Succession[] = [];
  const successors = new Map<unknown, unknown>();
  for (const { list, position, dead } of losses) {
    const next = bound.nodeAt(rowOf(dead) ?? -1) ?? unsaved.get(dead);
    if (!next) continue;
    list[position] = next;
    if (successors.has(dead.node)) continue;
    completeGifts(dead, next, bound);
    moveConnections(dead.node, next.node, moves);
    handOverKit(dead.node, next.node, (maker) => !(stateOf(maker as Node).flags & FREED));
    filler.loader.inPlace.kits.rewire(next.node);
    addSuccessors(successors, [dead, next]);
    addComponents(successors, dead.node, next.node);
    pairs.push([dead, next]);
  }
  if (successors.size === 0) return;
  const { catalogue, specs } = bound.resolved;
  const unfilled: object[] = bound.isWorld ? [outside()] : [];
  const saved = [...filler.loader.fields.withUnsaved];
  // A saved field that holds the dead node has seen play free it, and that stands.
  for (const top of branch ? [branch] : [core.root, ...ledger.waiting.keys()])
    for (const state of branchOf(top))
      if (!specs[bound.rowOf(state)]?.binding)
        (state.groups.has(ledger.group) ? saved : unfilled).push(state.node);
  replaceFrom(unfilled, successors, catalogue);
  replaceUnsaved(saved, successors, catalogue);
  // After a restart, its variables would hold the new ones too.
  if (bound.isWorld) pairs.forEach(forward);
}

function addComponents(successors: Map<unknown, unknown>, dead: object, next: object): void {
  for (const [key, component] of componentsOf(dead) ?? []) {
    const successor = componentOf(next, key);
    if (!successor || successor === component || successors.has(component)) continue;
    successors.set(component, successor);
    addComponents(successors, component, successor);
  }
}

/** Before start-up code: the nodes that stand for those of boot code get what that had given them. */
export function passOnGifts({ ledger }: Context, { bound }: Restoration): void {
  const losses = lossesIn([...ledger.gifts.keys()]);
  if (losses.length === 0) return;
  const rowOf = rowFinder(bound, bound.newRows());
  for (const { dead } of losses) {
    const next = bound.nodeAt(rowOf(dead) ?? -1);
    if (next) giveGifts(dead, next, bound);
  }
}

/** Only its dictionary shows what a holder has in private fields. One that has a replaced node there is given the successor. */
export function redirectDictionaries({ ledger, outside }: Context, failures: Failures): void {
  const { catalogue } = ledger.tables;
  const { nodes, objects } = new Reach(ledger, [], false).searchWorld(outside());
  const holders: SaveHooks[] = [...nodes.flatMap((state) => (state.tree ? state.node : [])), ...objects];
  for (const holder of holders) {
    const plan = holder.saveToDict && holder.loadFromDict && catalogue.planOf(holder.constructor);
    const reading = plan && peekReading(holder, plan);
    if (holder instanceof Node && plan) forgetReadings(stateOf(holder));
    if (!plan || !reading?.dict) continue;
    const successors = new Map<unknown, unknown>();
    for (const value of [reading.dict, ...catalogue.dataIn(reading.dict)].flatMap(contentOf))
      if (value instanceof Node && present(value) !== value) successors.set(value, present(value));
    if (successors.size === 0) continue;
    replaceFrom([reading.dict], successors, catalogue);
    failures.attempt(() => loadDict(holder, plan, reading));
  }
}
