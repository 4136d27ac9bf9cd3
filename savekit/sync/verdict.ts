import { includes } from '../slots/lineage.ts';
import type { Segments } from '../slots/slot-name.ts';
import { isDamage } from '../storage/storage-errors.ts';
import { goesOnFrom, isSame } from './descent.ts';
import type { Fates } from './fates.ts';
import type { Good, Held, Unreadable } from './side.ts';
import type { SideName } from './sync-types.ts';

export const SIDES: readonly SideName[] = ['local', 'remote'];

export type Pair<T = Held> = { [Side in SideName]?: T | undefined };

export function otherThan(side: SideName): SideName {
  return side === 'local' ? 'remote' : 'local';
}

/** The side whose save goes to the other, or why none does. */
export type Verdict = SideName | 'in-step' | 'fork' | { readonly unreadable: SideName };

/** What to do with a slot, once the deletes are done. No clock takes part. */
export function verdictOn(name: Segments, pair: Pair, fates: Fates): Verdict {
  const unreadable = SIDES.find((side) => pair[side]?.error);
  if (unreadable) return verdictWithUnreadable(unreadable, pair);
  const { local, remote } = pair as Pair<Good>;
  if (!local || !remote) {
    const only = local ?? remote;
    // A renamed save waits under its old name until the new one is there.
    return !only || fates.removalOf(name, only) ? 'in-step' : local ? 'local' : 'remote';
  }
  if (isSame(local.lineage, remote.lineage)) return 'in-step';
  const saves = { local, remote };
  const standing = SIDES.filter((side) => !fates.endOf(name, saves[side]));
  if (standing.length === 1) return standing[0]!;
  const isAhead = (side: SideName): boolean => {
    const [{ lineage }, other] = [saves[side], saves[otherThan(side)]];
    return goesOnFrom(lineage, other) && !fates.wentBack(name, other, lineage);
  };
  return SIDES.find(isAhead) ?? 'fork';
}

/** The verdict when one side cannot be read. A good save mends a damaged one, unless the damaged one may hold later play. */
function verdictWithUnreadable(side: SideName, pair: Pair): Verdict {
  const { error, claims } = pair[side] as Unreadable;
  const good = pair[otherThan(side)];
  if (!good || good.error || !isDamage(error)) return { unreadable: side };
  if (claims ? includes(good.lineage, claims) : error.code === 'corrupt') return otherThan(side);
  const hasNothingNew = claims ? includes(claims, good.lineage) : good.isShared;
  return hasNothingNew ? { unreadable: side } : 'fork';
}
