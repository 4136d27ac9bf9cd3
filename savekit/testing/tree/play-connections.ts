import { ADDED_LATE } from '../../../engine/node-state.ts';
import { Node, stateOf } from '../../../engine/node.ts';
import { pathOf } from '../../../engine/paths.ts';
import { Signal } from '../../../engine/signal.ts';
import { type Connection, hasEnded } from '../../../engine/wiring.ts';
import { servesSaved } from '../../model/ongoing/handlers.ts';
import type { Context } from '../../playthrough/context.ts';
import type { Catalogue } from '../../values/catalogue.ts';
import { peek } from '../../values/content.ts';
import type { Suspicion } from '../audit/finding.ts';
import { fieldOf, type Held, heldNode, type Holdings, pathTo } from '../audit/holdings.ts';

/** The functions that play has connected to what is saved, and that a restart would therefore lack. */
export function playConnections({ tree, core, ledger }: Context, holdings: Holdings): Suspicion[] {
  const top: Held = { value: tree, holder: null, key: 'tree', node: null };
  const ofTree = Object.entries(tree).map(([key, value]) => fieldOf(top, key, value));
  return [...holdings.wiring(), ...ofTree].flatMap((held): Suspicion[] => {
    if (!(held.value instanceof Signal)) return [];
    if (held.holder !== top && held.value.allConnections().some(isAwaited)) return [asyncWait(held)];
    const standing = held.value
      .allConnections()
      .filter((each) => each.endedAt === 0 && !hasEnded(each) && each.serial >= core.bootEnd);
    return [
      ...standing.filter(({ source }) => source === 'play'),
      ...bySpawner(held, standing, holdings.catalogue),
    ]
      .filter((each) => (each.owner ? servesSaved(each, ledger) : held.holder !== top))
      .flatMap(({ handler, owner }) =>
        typeof handler === 'function'
          ? {
              held,
              isGuess: true,
              path: pathTo(held),
              problem: `Play has connected ${handler.name ? `the function ${handler.name}` : 'a function'}${owner ? ` of ${pathOf(owner)}` : ''} to it, or an async function waits for it. A save cannot hold a function, so a restart loses the connection.`,
              remedy: `${held.holder === top ? 'Use a tween or callLater' : "Connect callable(node, 'method') in its place, wait with tweenAwait"}, or make the connection again in afterLoad from a saved field.`,
            }
          : [],
      );
  });
}

/** A promise's `resolve` is the one kind of function that is native and has no name. */
function isAwaited(connection: Connection): boolean {
  const { handler, owner, endedAt } = connection;
  const isResolve =
    typeof handler === 'function' && handler.name === '' && String(handler).includes('[native code]');
  return isResolve && !owner && endedAt === 0 && !hasEnded(connection);
}

/** It is no guess even in start-up code: a quickload cannot take the function back to where it waited. */
function asyncWait(held: Held): Suspicion {
  return {
    held,
    path: pathTo(held),
    problem: 'An async function waits for it. A save cannot hold where a function has stopped.',
    remedy:
      'Write the sequence as a tween, and wait with tweenAwait. If it is only for show, give the connection an unsaved owner.',
  };
}

/** The tweens, delayed calls and timers that saves have had to leave out, as they hold a plain function or the like. */
export function leftOutOfSaves({ ledger }: Context, { world }: Holdings): Suspicion[] {
  return Array.from(ledger.leftOut.values(), ({ path, what, problem }) => {
    const [, cause, remedy = ''] = /^(.*?\.)(?: (.*))?$/s.exec(problem)!;
    const node = world.nodes.find((each) => each.path === path);
    return {
      path,
      problem: `${what} of it is left out of saves. It ${cause}`,
      remedy,
      ...(node && { held: heldNode(node) }),
    };
  });
}

/** What play connects to a node just after making it looks like the constructor's work, but a new instance lacks it. */
function bySpawner(
  { holder, key }: Held,
  standing: readonly Connection[],
  catalogue: Catalogue,
): Connection[] {
  const node = holder!.value;
  if (!(node instanceof Node && stateOf(node).flags & ADDED_LATE)) return [];
  const isEarly = ({ source, maker, owner }: Connection): boolean =>
    source === 'start-up' && !maker && !owner;
  const ofSpare = peek(catalogue.planOf(node.constructor)?.info.spare ?? {}, String(key));
  return ofSpare instanceof Signal
    ? standing.filter(isEarly).slice(ofSpare.allConnections().filter(isEarly).length)
    : [];
}
