import type { Failures } from '../../base/failures.ts';
import { present } from '../../engine/callable.ts';
import { branchOf, FREED, isWithin, type NodeState, REACHED } from '../../engine/node-state.ts';
import { Node, stateOf } from '../../engine/node.ts';
import { setOrigin } from '../../engine/origin.ts';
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
import { hasLivingPool, hasPoolOrigin } from '../model/pools.ts';
import { Reach } from '../model/reach.ts';
import { isSavedConnection } from '../model/ongoing/handlers.ts';
import { isSaved } from '../model/ongoing/timers.ts';
import type { Restoration } from '../restore/restoration.ts';
import type { RowNodes } from '../restore/row-nodes.ts';
import { eachSignal } from '../model/signals.ts';
import {
  addSuccessors,
  forward,
  moveConnections,
  succeedSignals,
  type Succession,
} from '../restore/succession.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { componentOf, componentsOf } from '../values/components.ts';
import { contentOf } from '../values/content.ts';
import { loadDict, peekReading } from '../values/dictionaries.ts';
import type { SaveHooks } from '../values/hooks.ts';
import { handOverKit } from '../values/kit.ts';
import { replaceFrom, replaceUnsaved } from '../values/replace.ts';
import { giveGifts, reviveWires } from './boot-gifts.ts';
import { birthsOf, lossesIn, rowFinder, unsavedSuccessors } from './lost-nodes.ts';
import type { Context } from './context.ts';

/** Whether a restart would make the connection: a constructor, start-up code or boot code did. */
function isBaseline({ source, serial, endedAt, maker }: Connection, { setUpEnd, group }: Ledger): boolean {
  if (maker && maker.flags & FREED && maker.groups.has(group)) return false;
  return source === 'start-up' || (serial < setUpEnd && (endedAt === 0 || endedAt >= setUpEnd));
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

/** A level may have a node that boot code made, and that play has carried there. */
function mayHaveBooted({ isWorld, resolved }: RowNodes): boolean {
  return isWorld || resolved.index.origins.some((each, row) => row > 0 && each && each.maker < 0);
}

const isMadeForLater = (state: NodeState): boolean => hasPoolOrigin(state) || !!state.extras?.keeper;

/** Start-up code had got hold of nodes that have died, and that the load has again. Its connections, closures and fields move to the new ones. */
export function reconnect(
  { core, ledger, outside }: Context,
  { bound, filler }: Restoration,
  branch?: NodeState,
): void {
  // A return or a branch is only about its own nodes.
  const reachers = branch ? branchOf(branch).filter((state) => core.reachers.has(state)) : [...core.reachers];
  const isSurvivor = (state: NodeState): boolean =>
    bound.isWorld || bound.rowOf(state) >= 0 || (!branch && isWithin(state, bound.nodes[0]!));
  const survivors = reachers.filter(isSurvivor);
  const lists = [
    mayHaveBooted(bound) && !branch ? ledger.atStart : [],
    bound.isWorld ? ledger.setUpInLevel : [],
    ...survivors.map(({ extras }) => extras!.reached!),
  ];
  // A keeper beside the level may have put one of its nodes into it.
  const outsiders =
    branch || bound.isWorld ? [] : reachers.filter((state) => state.tree && !isSurvivor(state));
  const losses = [
    ...lists.flatMap(lossesIn),
    ...outsiders.flatMap(({ extras }) =>
      lossesIn(extras!.reached!).filter(({ dead }) => isMadeForLater(dead)),
    ),
  ];
  if (losses.length === 0) return;
  const byBirth = rowFinder(bound, bound.rowsBornAs(losses.flatMap(({ dead }) => birthsOf(dead))));
  // The rows of a branch may have the births of another node's branch.
  const byName = branch && groupBy(bound.newRows(), (row) => bound.resolved.nameOf(row));
  const rowOf = (dead: NodeState): number | undefined =>
    byBirth(dead) ??
    byName
      ?.get(dead.name)
      ?.find((row) => bound.nodes[row]!.type === dead.type && bound.hasOrigin(row, dead.origin));
  const unsaved = unsavedSuccessors(bound, losses);
  const moves = (connection: Connection): boolean =>
    isBaseline(connection, ledger) &&
    !(connection.maker && connection.maker.flags & FREED) &&
    // The new node has those of its record.
    !isSavedConnection(connection, ledger);
  const heirs = new Map<NodeState, NodeState>();
  for (const { list, position, dead } of losses) {
    const next = heirs.get(dead) ?? bound.nodeAt(rowOf(dead) ?? -1) ?? unsaved.get(dead);
    if (!next) continue;
    list[position] = next;
    next.flags |= dead.flags & REACHED;
    if (!bound.isWorld && hasLivingPool(dead)) setOrigin(next, dead.origin!, next.birth);
    if (!heirs.has(dead))
      for (const pair of [[dead, next] as const, ...giveGifts([dead, next], 'after', bound)])
        heirs.set(...pair);
  }
  const pairs: Succession[] = [...heirs];
  const successors = new Map<unknown, unknown>();
  for (const [dead, next] of pairs) succeedSignals(dead.node, next.node);
  for (const [dead, next] of pairs) {
    reviveWires([dead, next], ledger);
    moveConnections(dead.node, next.node, moves);
    handOverKit(dead.node, next.node, (maker) => !(stateOf(maker as Node).flags & FREED));
    filler.loader.inPlace.kits.rewire(next.node);
    addSuccessors(successors, [dead, next]);
    addComponents(successors, dead.node, next.node);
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
  for (const pair of pairs) if (bound.isWorld || isMadeForLater(pair[0])) forward(pair);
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
  const losses = lossesIn(mayHaveBooted(bound) ? [...ledger.gifts.keys()] : []);
  if (losses.length === 0) return;
  const rowOf = rowFinder(bound, bound.newRows());
  const nextOf = (dead: NodeState): NodeState | null => bound.nodeAt(rowOf(dead) ?? -1);
  for (const { dead } of losses) {
    const next = nextOf(dead);
    if (next) giveGifts([dead, next], 'before', bound, (node) => nextOf(stateOf(node))?.node);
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
