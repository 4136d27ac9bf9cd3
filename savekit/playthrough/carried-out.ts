import type { Failures } from '../../base/failures.ts';
import { destroy } from '../../engine/hierarchy.ts';
import { branchOf, DISPLACED, FREED, isWithin, type NodeState, RETIRED } from '../../engine/node-state.ts';
import { originOf, stepOf, stepsFromAnchor } from '../../engine/origin.ts';
import type { Ledger } from '../model/ledger.ts';
import { indexOf } from '../snapshot/scanner.ts';
import { isHeldByGame } from './waiting.ts';

/** Where a node came from, all the way from its level or chunk. Of a node from version 1, only the fingerprint is known. */
function storyOf(state: NodeState): string {
  const origin = originOf(state);
  return origin.name === '' ? `?${state.birth}` : stepsFromAnchor(origin, () => false) + stepOf(origin);
}

/** The stories of the nodes that have moved and still exist, in the tree, waiting or in a remembered level. Each starts with one of `starts`, and was made `before` that serial number. */
export function carriedOutOf(ledger: Ledger, starts: readonly string[], before = Infinity): Set<string> {
  const { core, waiting, levels } = ledger;
  const isWanted = (story: string): boolean =>
    story[0] === '?' || starts.some((start) => story.startsWith(`${start}/`));
  // One whose level is forgotten has nowhere to be, so the fresh level keeps its own.
  const tops = [
    core.root,
    ...[...waiting].flatMap(([top, level]) => (level || isHeldByGame(ledger, top) ? top : [])),
  ];
  const moved = new Set<NodeState | null>();
  for (const state of tops.flatMap(branchOf))
    if ((state.flags & DISPLACED || (state.owner && moved.has(state.parent))) && state.serial < before)
      moved.add(state);
  const stories = Array.from(moved, (state) => storyOf(state!));
  for (const { records } of levels.all()) {
    if (!records.strings.some((text) => text[0] !== '?' && isWanted(text))) continue;
    for (const origin of indexOf(records).origins)
      if (origin && origin.maker < 0) stories.push(stepOf(origin));
  }
  return new Set(stories.filter(isWanted));
}

/** A level that has started afresh loses the nodes that had been carried out of it, which would otherwise exist twice. */
export function freeCarriedOut(ledger: Ledger, top: NodeState, failures: Failures): void {
  const stories = top.flags & FREED ? null : carriedOutOf(ledger, [stepOf(originOf(top))], top.serial);
  for (const state of stories?.size ? [ledger.core.root, ...ledger.waiting.keys()].flatMap(branchOf) : []) {
    // Its start-up code may have carried a placed node out again.
    const isOwn = state.serial > top.serial && (!!state.owner || isWithin(state, top));
    const isFresh = isOwn && !(state.flags & FREED) && state.groups.has(ledger.group);
    if (isFresh && (stories!.has(storyOf(state)) || stories!.has(`?${state.birth}`)))
      destroy(state, failures, RETIRED, ledger.core);
  }
}
