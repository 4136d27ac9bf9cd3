import { byPlace, type Constant } from '../values/constants.ts';
import type { SaveDict } from '../values/hooks.ts';
import type { Context } from './context.ts';

/**
 * A default that all instances of a class share may be state, and stays so when the last instance is gone. But a
 * class of nodes may be registered and never tagged, and then what its nodes hold is none of a save's business.
 */

/** The objects that a loaded save has had as such. */
const loaded = new WeakSet<object>();

/** The shared defaults that play has changed, and that belong in a save whether or not anything holds them. */
export function changedSharedState({ ledger, core, ownsWorld }: Context): Constant[] {
  const { catalogue } = ledger.tables;
  // With several managers, only a holder tells whose it is.
  const changed = ownsWorld && ledger.ofTree.length === 1 ? catalogue.constants.changed() : [];
  const isState = ({ object, plans }: Constant): boolean =>
    loaded.has(object) ||
    plans.some((plan) => plan.engineCount === 0 || ledger.savedTypes.has(plan.info.type));
  if (changed.every(isState)) return changed;
  for (const { type } of core.membersOf(ledger.group)) ledger.savedTypes.add(type);
  return changed.filter(isState);
}

/** Those by their places, for the loose values of a save. */
export function sharedStateOf(context: Context): SaveDict | undefined {
  return byPlace(changedSharedState(context));
}

export function noteLoadedSharedState(shared: unknown): void {
  for (const object of Object.values(shared ?? {})) if (Object(object) === object) loaded.add(object);
}
