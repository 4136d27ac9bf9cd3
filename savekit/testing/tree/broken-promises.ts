import { branchOf } from '../../../engine/node-state.ts';
import { pathOf } from '../../../engine/paths.ts';
import type { Piece } from '../../model/sleep/piece.ts';
import { canSleep, sleepersOf } from '../../model/sleep/sleepers.ts';
import type { Context } from '../../playthrough/context.ts';
import type { AuditFinding } from '../audit/finding.ts';
import { type CompareOptions, Comparison } from '../worlds/compare.ts';
import type { World } from '../worlds/world.ts';

/** Whether any class or node of the game has `branchNeedsSave`. */
export function maySleep({ core, tree: { project } }: Context): boolean {
  return (
    project.contents.class.some((name) => project.classNamed(name)!.type.prototype.branchNeedsSave) ||
    branchOf(core.root).some(canSleep)
  );
}

/** Compares a save in which branches sleep with one in which none does. Afterwards all of them can sleep again. */
export function brokenPromises(
  { core, ledger }: Context,
  save: () => World,
  options: CompareOptions,
): AuditFinding[] {
  const pieces = (): Piece[] => [...(sleepersOf(core)?.find(ledger, true)?.pieces.values() ?? [])];
  const before = pieces();
  const asleep = save();
  const after = new Set(pieces());
  const paths = before.flatMap((piece) => (after.has(piece) ? pathOf(piece.top) : []));
  if (paths.length === 0) return [];
  sleepersOf(core)!.wakeAll([core.root]);
  // The outermost has given the answer.
  paths.sort((a, b) => a.length - b.length);
  return new Comparison(asleep, save(), options).found.flatMap(({ node, place, a, b }) => {
    const top = paths.find((path) => `${node}/`.startsWith(`${path}/`));
    if (top === undefined) return [];
    return {
      path: place,
      problem: `has changed from ${a} to ${b}, but branchNeedsSave of ${top} returns false. A save holds the old value.`,
      remedy: 'Mark that branch as changed wherever this is changed.',
    };
  });
}
