import { Failures } from '../../engine/failures.ts';
import type { NodeState } from '../../engine/node-state.ts';
import { quote } from '../errors.ts';
import { Catalogue } from '../model/catalogue.ts';
import type { RememberedLevel } from '../model/ledger.ts';
import { MissingList } from '../restore/missing-list.ts';
import { Resolved } from '../restore/resolve.ts';
import { Restoration } from '../restore/restoration.ts';
import { checkRoomToRestore } from '../restore/room.ts';
import { claimsOf } from './claims.ts';
import { type Context, endRestore, exclusively } from './context.ts';
import { settleDepartures } from './departures.ts';
import { announceLoad, Branch, firstFailure } from './hooks.ts';
import { withoutRolls } from './rolls.ts';
import { companionsFor, waitingFor } from './waiting.ts';

function resolveLevel({ tree, ledger }: Context, { key, records }: RememberedLevel): Resolved {
  const missing = new MissingList();
  const resolved = new Resolved(records, Catalogue.of(tree.project), {
    group: ledger.group,
    topPath: key,
    missing,
  });
  if (!resolved.specs[0]) throw missing.toError();
  checkRoomToRestore(resolved);
  return resolved;
}

/** Puts a remembered level or chunk back under `parent`. Returns its root, or null if there is none. */
export function returnLevel(
  context: Context,
  key: string,
  parent: NodeState,
  isCurrent: boolean,
  failures: Failures,
): NodeState | null {
  const { core, ledger } = context;
  settleDepartures(ledger);
  const level = ledger.levels.get(key);
  if (!level) return null;
  const own = new Failures();
  const waiting = waitingFor(level);
  const restoration = exclusively(context, 'level', () => {
    const resolved = resolveLevel(context, level);
    const made = new Restoration(
      ledger,
      resolved,
      {
        parent,
        links: level.links,
        outside: context.globals,
        adoptsIds: true,
        companions: companionsFor(context, waiting, own),
        afterFill: ({ cast }) => {
          if (isCurrent) core.currentScene = cast.nodes[0]!;
        },
      },
      own,
    );
    ledger.levels.delete(key);
    // The game may have freed the root of a level that it held on to.
    if (resolved.specs[0]!.kind.role === 'held' && !made.cast.nodes[0]) return null;
    withoutRolls(context, () => made.run());
    for (const state of waiting) if (!state.parent) ledger.notesOf(state).isHeld = true;
    if (made.cast.nodes[0]) ledger.bystanders.add(made.cast.nodes[0]);
    return made;
  });
  const top = restoration?.cast.nodes[0] ?? null;
  const { isEndingLoad } = ledger;
  ledger.isEndingLoad = true;
  for (const unload of ledger.busy ? [] : ledger.unloads.splice(0)) own.attempt(unload);
  const needsHooks = top && !ledger.running?.covers(top);
  if (restoration) announceLoad(context, restoration, needsHooks ? new Branch(top, 'load') : null, own);
  ledger.isEndingLoad = isEndingLoad;
  const failure = firstFailure(own, `while ${quote(key)} came back`);
  if (failure) failures.errors.push((ledger.damage = failure));
  failures.attempt(() => endRestore(context));
  return top;
}

/** Adds a copy of a remembered level, which stays remembered and keeps the nodes that wait for it. */
export function copyLevel(
  context: Context,
  level: RememberedLevel,
  parent: NodeState,
): NodeState | undefined {
  const { ledger, globals } = context;
  const resolved = resolveLevel(context, level);
  if (resolved.specs[0]!.kind.role === 'held') return waitingFor(level)[0];
  const links = [...level.links];
  for (const index of claimsOf(level.records)) links[index] = null;
  const failures = new Failures();
  const copy = new Restoration(
    ledger,
    resolved,
    { parent, links, outside: globals, adoptsIds: false },
    failures,
  );
  copy.run();
  failures.rethrow();
  copy.cast.nodes[0]?.node.addToGroup(ledger.group);
  return copy.cast.nodes[0] ?? undefined;
}
