import { branchOf, childrenOf, type NodeState } from '../../engine/node-state.ts';
import { Signal } from '../../engine/signal.ts';
import type { Catalogue } from '../model/catalogue.ts';
import { walkObjects } from '../model/reach.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';

export type Pair = readonly [double: NodeState, kept: NodeState];

/** Hands the connections and references of nodes that are about to be freed to those that stay in their place. */
export function bequeath(
  pairs: readonly Pair[],
  root: NodeState,
  globals: object,
  catalogue: Catalogue,
): void {
  const heirs = new Map<unknown, object>();
  for (const pair of pairs) {
    for (const [double, kept] of withNamesakes(pair)) {
      heirs.set(double.node, kept.node);
      inheritConnections(kept, double, pair[0]);
    }
  }
  replaceFrom([globals, ...branchOf(root).map((state) => state.node)], heirs, catalogue);
}

/** Puts the heirs in place of the others, in the holders and in the game's data that these lead to, `constants` aside. */
export function replaceFrom(
  holders: readonly object[],
  heirs: ReadonlyMap<unknown, unknown>,
  catalogue: Catalogue,
  constants?: ReadonlySet<object>,
): void {
  // An heir's own content is right already.
  const seen = new Set<unknown>(heirs.values());
  for (const holder of holders) {
    replaceIn(holder, heirs);
    walkObjects(holder, (object) => {
      const isNew = !constants?.has(object) && catalogue.isGameData(object) && isFirstSight(seen, object);
      if (isNew) replaceIn(object, heirs);
      return isNew;
    });
  }
}

function inheritConnections(kept: NodeState, double: NodeState, top: NodeState): void {
  for (const [key, signal] of Object.entries(double.node)) {
    const heir: unknown = signal instanceof Signal && Reflect.get(kept.node, key);
    if (heir instanceof Signal) heir.inherit(signal as Signal, top);
  }
}

/** The pair, and those of their descendants that have the same name and class. */
function withNamesakes(pair: Pair): Pair[] {
  const all = [pair];
  for (const [double, kept] of all) {
    for (const child of childrenOf(double)) {
      const namesake = kept.family?.find(child.name);
      if (namesake?.type === child.type) all.push([child, namesake]);
    }
  }
  return all;
}

function replaceIn(holder: object, heirs: ReadonlyMap<unknown, unknown>): void {
  const heirOf = (value: unknown): unknown => (heirs.has(value) ? heirs.get(value) : value);
  if (holder instanceof Map || holder instanceof Set) {
    const entries = [...holder.entries()];
    if (!entries.flat().some((value) => heirs.has(value))) return;
    holder.clear();
    for (const [key, value] of entries) {
      if (holder instanceof Map) holder.set(heirOf(key), heirOf(value));
      else holder.add(heirOf(value));
    }
    return;
  }
  for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(holder)))
    if (heirs.has(value)) Reflect.set(holder, key, heirOf(value));
}
