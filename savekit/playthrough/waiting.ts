import type { Failures } from '../../engine/failures.ts';
import { branchOf, type NodeState } from '../../engine/node-state.ts';
import { Node, stateOf } from '../../engine/node.ts';
import { pathOf } from '../../engine/paths.ts';
import { Capture } from '../capture/capture.ts';
import { SaveError } from '../errors.ts';
import { Catalogue } from '../model/catalogue.ts';
import type { RememberedLevel } from '../model/ledger.ts';
import { MissingNode } from '../model/stand-ins.ts';
import { surveyOf } from '../model/survey.ts';
import { runWithLastWord } from '../restore/last-word.ts';
import { MissingList } from '../restore/missing-list.ts';
import { Resolved } from '../restore/resolve.ts';
import { Restoration } from '../restore/restoration.ts';
import { type Context, endRestore, exclusively } from './context.ts';
import { noteArrival } from './departures.ts';
import { firstFailure } from './hooks.ts';
import { withoutRolls } from './rolls.ts';
import { captureWorld } from './save-world.ts';
import { claimsOf, dropClaimsOn } from './claims.ts';

/** The tops of the branches that wait outside the tree for a level. */
export function waitingFor({ records, links }: RememberedLevel): NodeState[] {
  const nodes = claimsOf(records).map((index) => links[index]);
  return nodes.flatMap((node) =>
    node instanceof Node &&
    !(node instanceof MissingNode) &&
    !node.isFreed() &&
    !node.getParent() &&
    !node.isInsideTree()
      ? stateOf(node)
      : [],
  );
}

/**
 * A waiting branch meets start-up code as it enters the tree, after a restart even its first `_ready`.
 * So it is captured as it is, and that capture has the last word.
 */
export function companionsFor(
  context: Context,
  tops: readonly NodeState[],
  failures: Failures,
): Restoration[] {
  const { core, ledger, tree } = context;
  const isUnready = (top: NodeState): boolean => ledger.find(top)?.notes?.isUnready === true;
  const mentions = new Map<NodeState, number>();
  const count = (referred: readonly NodeState[], step: number): void => {
    for (const state of referred) mentions.set(state, (mentions.get(state) ?? 0) + step);
  };
  // A newcomer can only replace a node below a top, so without those the world needs no search.
  const needsSearch = tops.some(isUnready) && tops.some((top) => top.family?.size);
  // A capture of the world would take the running restore's rows from its nodes.
  let pinsAll = needsSearch && ledger.running !== null;
  try {
    if (needsSearch && !pinsAll) count(captureWorld(context, { branch: surveyOf(core.root) }).referred, 1);
  } catch {
    // In the middle of game code the world need not be saveable. Then any node may be referred to.
    pinsAll = true;
  }
  return tops.map((top) => {
    // Only a first `_ready` is likely to change what its objects hold.
    const sharesObjects = !isUnready(top);
    const capture = new Capture(ledger, {
      branch: surveyOf(top),
      shared: { objects: { has: () => sharesObjects }, held: new Set() },
      isFleeting: true,
    });
    const resolved = new Resolved(capture.records(), Catalogue.of(tree.project), {
      group: ledger.group,
      topPath: top.name,
      missing: new MissingList(),
    });
    count(
      capture.referred.filter((state) => capture.rowOf(state) >= 0),
      -1,
    );
    const pinned = new Set(capture.states.filter((state) => pinsAll || (mentions.get(state) ?? 0) > 0));
    const options = {
      states: capture.states,
      pinned,
      objects: capture.numberedObjects,
      links: capture.links,
      outside: context.globals,
      adoptsIds: true,
    };
    return new Restoration(ledger, resolved, options, failures);
  });
}

/** The same, for waiting nodes that the game adds to the tree by itself. */
export function welcomeBack(context: Context, child: NodeState, enter: () => void, failures: Failures): void {
  const { ledger } = context;
  noteArrival(ledger, child);
  const sleepers = new Set<NodeState | null>();
  const tops: NodeState[] = [];
  const own = ledger.find(child)?.notes;
  // A load of the world sees to all the waiting nodes, and a level's return to its own, which lose this mark.
  const isSummoned = own?.isHeld === true && !(ledger.busy && context.isLoading);
  if (isSummoned && ledger.busy === 'save')
    throw new SaveError(
      'conflict',
      `${pathOf(child)} waits for its level, and cannot be added during a save.`,
    );
  for (const state of ledger.hasSleepers && (isSummoned || !ledger.busy) ? branchOf(child) : []) {
    const notes = ledger.find(state)?.notes;
    if (!sleepers.has(state.parent) && !notes?.isUnready && !notes?.parked) continue;
    if (!sleepers.has(state.parent)) tops.push(state);
    sleepers.add(state);
  }
  if (tops.length === 0 && !isSummoned) return enter();
  dropClaimsOn(ledger, child);
  if (tops.length === 0) {
    own!.isHeld = false;
    return withoutRolls(context, enter);
  }
  if (tops[0] === child) ledger.notesOf(child).isHeld = true;
  const run = (): void =>
    runWithLastWord(companionsFor(context, tops, failures), (finishStartUp) => {
      enter();
      finishStartUp();
    });
  exclusively(context, 'level', isSummoned || own?.isUnready ? () => withoutRolls(context, run) : run);
  ledger.damage ??= firstFailure(failures, 'while a waiting node came back');
  endRestore(context);
}
