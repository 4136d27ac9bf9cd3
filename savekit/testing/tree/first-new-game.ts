import { FREED, isWithin } from '../../../engine/node-state.ts';
import { type Node, stateOf } from '../../../engine/node.ts';
import { Signal } from '../../../engine/signal.ts';
import { catalogueOf } from '../../model/catalogue.ts';
import type { Context } from '../../playthrough/context.ts';
import { type FirstNewGame, newGameWatch } from '../../playthrough/start.ts';
import type { LoadReport } from '../../restore/report.ts';
import type { Suspicion } from '../audit/finding.ts';
import { type Held, Holdings, pathTo } from '../audit/holdings.ts';
import { LiveWorld } from '../worlds/live-world.ts';

/*
 * `newGame` is a load. What it breaks, it breaks in every copy of a game alike, so no comparison of copies shows it.
 * The helpers therefore look at a game just before and after it, and keep one copy in which it breaks nothing.
 */

const broken = new WeakMap<Context, Suspicion[]>();
let watchers = 0;

export function brokenByNewGame(context: Context): Suspicion[] {
  return broken.get(context) ?? [];
}

/** Follows the first `newGame` of the managers that `build` makes. */
export async function watchingNewGame<T>(build: () => T | Promise<T>, keepsObjects: boolean): Promise<T> {
  watchers++;
  newGameWatch.run = (call) =>
    !isAtStart(call) ? call.run() : keepsObjects ? call.run(call.objects) : observe(call);
  try {
    return await build();
  } finally {
    if (--watchers === 0) newGameWatch.run = null;
  }
}

/** Whether the nodes and objects of the start are still those of the game. */
function isAtStart({ context: { ledger } }: FirstNewGame): boolean {
  return ledger.era === 0 && !ledger.atStart.some(({ flags }) => flags & FREED);
}

function observe(call: FirstNewGame): LoadReport {
  const { context } = call;
  const catalogue = catalogueOf(context.tree.project);
  const { currentScene } = context.core;
  const world = new LiveWorld(context);
  const beside = world.nodes.filter(
    ({ source }) => !currentScene || !isWithin(stateOf(source as Node), currentScene),
  );
  const before = new Holdings(world, catalogue, beside);
  const report = call.run();
  const after = new Holdings(new LiveWorld(context), catalogue);
  broken.set(context, [...staleFields(before, after), ...lostListeners(before, after)]);
  return report;
}

function wasReplaced(object: unknown, before: Holdings, after: Holdings): boolean {
  return before.saved.has(object as object) && !after.saved.has(object as object);
}

const KEEP_IT =
  "make it an instance of a registered class in its holder's constructor, which a load fills in place.";

function staleFields(before: Holdings, after: Holdings): Suspicion[] {
  const isStale = (held: Held | null): boolean => wasReplaced(held?.value, before, after);
  return [...after.unsaved().values()]
    .filter((held) => held.holder && isStale(held) && !isStale(held.holder))
    .map((held) => ({
      held,
      path: pathTo(held),
      problem: `It was the same object as ${pathTo(before.saved.get(held.value)!)}, which newGame has replaced, as every load will.`,
      remedy: `Look it up again in afterLoad, or ${KEEP_IT}`,
    }));
}

function lostListeners(before: Holdings, after: Holdings): Suspicion[] {
  const countOf = ({ value }: Held): number => (value instanceof Signal ? value.allConnections().length : 0);
  const lost = before
    .wiring()
    .filter((held) => countOf(held) > 0 && wasReplaced(held.holder!.value, before, after));
  const counts = new Map(lost.length > 0 ? after.wiring().map((held) => [pathTo(held), countOf(held)]) : []);
  return lost
    .filter((held) => countOf(held) > (counts.get(pathTo(held)) ?? 0))
    .map((held) => ({
      held,
      path: pathTo(held),
      problem: `It has lost a listener, because newGame has replaced ${pathTo(held.holder!)}, as every load will.`,
      remedy: `Connect to it again in afterLoad, or ${KEEP_IT}`,
    }));
}
