import { isNode } from '../../base/protocol.ts';
import { branchOf } from '../../engine/node-state.ts';
import { Node, stateOf } from '../../engine/node.ts';
import { pathOf } from '../../engine/paths.ts';
import type { RememberedLevel } from '../model/remembered-levels.ts';
import { recordFinder } from '../patches/record-finder.ts';
import type { FindRecords } from '../patches/save-data.ts';
import { SavedPath, Thawed } from '../patches/thaw.ts';
import { verifyLevel } from '../snapshot/verify.ts';
import { SavedObject } from '../values/stand-ins.ts';
import type { Context } from './context.ts';
import { foldIn } from './fold.ts';
import { claimedBy } from './waiting.ts';

/** A remembered level as plain data. It is a copy, so changing it changes nothing. */
export interface LevelView {
  /** The seconds of game time since it was left. Null if it comes from a save that did not say. */
  readonly secondsAway: number | null;
  /** Its saved nodes and objects of a class and its subclasses, as a migration sees them. Without a class, all. */
  readonly records: FindRecords;
}

export function secondsSince({ leftAt }: RememberedLevel, { tree }: Context): number | null {
  return leftAt === null ? null : Math.max(tree.time - leftAt, 0);
}

export function peekLevel(context: Context, level: RememberedLevel): LevelView {
  const { catalogue } = context.ledger.tables;
  verifyLevel(level.records);
  const whole = withWaitingNodes(context, level);
  const links = whole?.links.map((target) =>
    target instanceof Node && !target.isFreed() ? new SavedPath(pathOf(stateOf(target))) : null,
  );
  const thawed = whole && new Thawed(whole.records, catalogue, level.key, links!);
  const records = [...(thawed?.nodes ?? []), ...(thawed?.objects ?? [])].filter(
    (each) => each instanceof SavedObject,
  );
  return {
    secondsAway: secondsSince(level, context),
    records: recordFinder(records, catalogue),
  };
}

/** With the present state of the nodes that wait for it, and of the objects that it shares. Null if its root has gone. */
function withWaitingNodes({ ledger }: Context, level: RememberedLevel): RememberedLevel | null {
  const tops = claimedBy(level).filter((top) => !top.parent && !top.node.isFreed());
  if (level.records.claims.length === 0 && level.links.every((target) => !target || isNode(target)))
    return level;
  // A restore may be running, which knows its nodes by the rows that a capture overwrites.
  const rows = tops.flatMap(branchOf).map((state) => [ledger.tag(state), ledger.tag(state).row] as const);
  try {
    return (
      foldIn(ledger, level, { tops, needed: [], isShared: () => false, isRestoredAtOnce: true })?.level ??
      null
    );
  } finally {
    for (const [tag, row] of rows) tag.row = row;
  }
}
