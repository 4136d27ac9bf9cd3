import type { Failures } from '../../engine/failures.ts';
import { destroy, detach } from '../../engine/hierarchy.ts';
import { branchOf, FREED, isWithin, type NodeState } from '../../engine/node-state.ts';
import { Capture } from '../capture/capture.ts';
import { readUnusual } from '../capture/read-node.ts';
import { Catalogue } from '../model/catalogue.ts';
import type { SaveHooks } from '../model/hooks.ts';
import { surveyOf } from '../model/survey.ts';
import { type Context, exclusively } from './context.ts';
import { noteDepartures } from './departures.ts';
import { Branch, captureWithHooks, finishStartUp } from './hooks.ts';
import { captureWorld } from './save-world.ts';

/** Remembers a level or chunk under `key`, and frees it. If it throws, the level is still there. */
export function leaveLevel(context: Context, top: NodeState, key: string, failures: Failures): void {
  const { core, ledger, tree } = context;
  const catalogue = Catalogue.of(tree.project);
  const level = new Branch(top, 'save');
  const own = finishStartUp(context);
  let held: NodeState[] = [];
  const capture = exclusively(context, 'save', () =>
    captureWithHooks(context, level, own, () => {
      // What the rest of the world holds stays alive, and the level only links to it.
      const rest = captureWorld(context, {
        branch: surveyOf(core.root),
        without: top,
        holdsReferred: true,
      });
      const referred = new Set(rest.held.filter((state) => state.tree));
      held = [...referred].filter((state) => !hasAncestorIn(state, referred));
      catalogue.planAll();
      const common: ReadonlyMap<object, number> = catalogue.commonResources;
      const objects = { has: (value: object): boolean => rest.has(value) || common.has(value) };
      const result = new Capture(ledger, {
        branch: level.survey,
        shared: { objects, held: new Set(held) },
      });
      for (const state of held.flatMap(branchOf)) {
        const plan =
          (state.node as SaveHooks).saveToDict &&
          state.groups.has(ledger.group) &&
          catalogue.planOf(state.type);
        if (!plan) continue;
        const reading = readUnusual(state, plan, ledger.tag(state));
        ledger.notesOf(state).parked = reading;
        ledger.hasSleepers = true;
      }
      return result;
    }),
  );
  const remembered = { key, records: capture.records(true), links: capture.links };
  ledger.levels.delete(key);
  ledger.levels.set(key, remembered);
  const { gameCalls } = core;
  detach(top, failures);
  for (const state of held) {
    if (isWithin(state, top)) detach(state, failures);
    // Exit code may have taken it out already.
    if (!state.parent) ledger.notesOf(state).isHeld = true;
  }
  if (!held.includes(top) && !(top.flags & FREED)) destroy(top, failures);
  if (core.gameCalls !== gameCalls) noteDepartures(ledger, remembered, capture);
}

function hasAncestorIn(state: NodeState, others: ReadonlySet<NodeState>): boolean {
  for (let each = state.parent; each; each = each.parent) if (others.has(each)) return true;
  return false;
}
