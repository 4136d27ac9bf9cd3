import { isNode, isObject } from '../../base/protocol.ts';
import type { Failures } from '../../base/failures.ts';
import { destroy } from '../../engine/hierarchy.ts';
import { branchOf, isWithin, type NodeState, RETIRED } from '../../engine/node-state.ts';
import { type Node, stateOf } from '../../engine/node.ts';
import { catalogueOf } from '../model/catalogue.ts';
import type { Ledger } from '../model/ledger.ts';
import { Reach } from '../model/reach.ts';
import type { RememberedLevel } from '../model/remembered-levels.ts';
import { eachSignal, wiredHolderOf } from '../model/signals.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { homeOf } from '../values/components.ts';
import { findState, isResource } from '../values/object-state.ts';
import type { Context } from './context.ts';
import { foldIn } from './fold.ts';
import { dropLapsedWaits, isHeldByGame, remember } from './waiting.ts';

/** Whether a resource of a level is also held where no save looks: it is older than the level, or a node or listener outside has it. */
export function isHeldByUnsavedCode(object: object, reach: Reach, top: NodeState, { core }: Ledger): boolean {
  if (!isResource(object)) return false;
  const { serial, wasBooted } = findState(object)!;
  const holder = homeOf(object)?.holder;
  let hasListeners = false;
  eachSignal(object, (signal) => {
    for (const { owner, maker, source } of signal.allConnections()) {
      const by = owner ?? maker;
      hasListeners ||= by ? !!by.tree && !isWithin(by, top) : source === 'play';
    }
  });
  // A component that is wired to its holder must come back as that node's own.
  if (
    holder &&
    wiredHolderOf(object, catalogueOf(core.tree.project)) &&
    isNode(holder) &&
    isWithin(stateOf(holder as Node), top)
  )
    return false;
  return hasListeners || reach.shows(object) || (!holder && (wasBooted || serial < core.bootEnd));
}

function levelsWithWaits({ waiting }: Ledger): Set<RememberedLevel> {
  return new Set([...waiting.values()].flatMap((level) => level ?? []));
}

/** Searches the world, and returns the waiting branches that only their own levels refer to. */
function unreferredWaits({ ledger, outside }: Context, reach: Reach): NodeState[] {
  const held = [...ledger.waiting.keys()].flatMap((top) => (isHeldByGame(ledger, top) ? top.node : []));
  reach.searchWorld(outside(), levelsWithWaits(ledger)).search(held);
  return [...ledger.waiting.keys()].filter((top) => !reach.outside.has(top));
}

/** Leaves `reach` with all that the world holds, what only waits included. */
export function hasUnreferredWaits(context: Context, reach: Reach): boolean {
  const unreferred = unreferredWaits(context, reach);
  reach.search([
    ...unreferred.map(({ node }) => node),
    ...[...levelsWithWaits(context.ledger)].flatMap(({ links }) => links),
  ]);
  return unreferred.length > 0;
}

/** A node stops waiting when nothing refers to it any more: its state goes into its level, and it is freed. */
export function releaseUnreferred(context: Context, failures: Failures): void {
  const { ledger, core } = context;
  dropLapsedWaits(ledger);
  const world = new Reach(ledger, [], false);
  const unreferred = groupBy(unreferredWaits(context, world), (top) => ledger.waiting.get(top));
  // What the levels share among themselves stays alive too.
  const reaches = new Map(
    [...levelsWithWaits(ledger)].map((level) => [level, new Reach(ledger, [], false).search(level.links)]),
  );
  const counts = new Map<object, number>();
  for (const { objects, outside } of reaches.values())
    for (const each of [...objects, ...outside]) counts.set(each, (counts.get(each) ?? 0) + 1);
  for (const [level, candidates] of unreferred) {
    const tops = candidates.filter((top) => (counts.get(top) ?? 0) <= (level ? 1 : 0));
    if (
      level &&
      tops.length > 0 &&
      !foldUnreferred(ledger, level, tops, (object) => world.has(object) || counts.get(object)! > 1, world)
    )
      continue;
    for (const top of tops) {
      ledger.waiting.delete(top);
      destroy(top, failures, RETIRED, core);
    }
  }
}

/** Returns false if they cannot be saved, which the next save reports. */
function foldUnreferred(
  ledger: Ledger,
  level: RememberedLevel,
  tops: NodeState[],
  isElsewhere: (object: object) => boolean,
  world: Reach,
): boolean {
  const inside = new Set<unknown>(tops.flatMap(branchOf).map(({ node }) => node));
  const staying = level.links.filter(
    (target) =>
      isObject(target) &&
      (isNode(target) ? !inside.has(target) : isResource(target) && (world.shows(target) || !homeOf(target))),
  );
  const rest = new Reach(ledger, tops, false).search(staying);
  if (tops.flatMap(branchOf).some((state) => rest.referred.has(state))) return false;
  try {
    const folded = foldIn(ledger, level, {
      tops,
      needed: [],
      isShared: (object) =>
        isElsewhere(object) ||
        rest.has(object) ||
        tops.every((top) => isHeldByUnsavedCode(object, world, top, ledger)),
      isRestoredAtOnce: false,
    });
    if (folded) remember(ledger, folded.level);
    return folded !== null;
  } catch {
    return false;
  }
}
