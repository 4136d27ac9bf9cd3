import { isNode } from '../../../base/protocol.ts';
import { nodeIn } from '../../../engine/callable.ts';
import type { NodeState } from '../../../engine/node-state.ts';
import type { Signal } from '../../../engine/signal.ts';
import { type Connection, hasEnded } from '../../../engine/wiring.ts';
import type { Ledger } from '../ledger.ts';
import { MissingNode } from '../missing-node.ts';
import { Naming } from './naming.ts';

function belongsToSaves({ node, extras, groups, parent, birth }: NodeState, { group }: Ledger): boolean {
  if (node instanceof MissingNode) return true;
  // A class's spare instance runs its constructor too, and is never born.
  return birth !== 0 && (groups.has(group) || (!!extras?.isTimer && !!parent?.groups.has(group)));
}

/** False if its owner or its callable's target is unsaved, such as a menu. Saves and loads leave that connection alone. */
export function servesSaved({ handler, owner }: Connection, ledger: Ledger): boolean {
  if (owner && !belongsToSaves(owner, ledger)) return false;
  if (typeof handler === 'function') return true;
  const target = handler.target!;
  return isNode(target)
    ? belongsToSaves(nodeIn(target)!, ledger)
    : !handler._isApproved || ledger.core.tree.project.classOf(target.constructor) !== undefined;
}

/** What keeps a connection out of saves. */
export function problemOfHandler({ handler }: Connection, naming: Naming): string | undefined {
  if (typeof handler !== 'function') return handler._isApproved ? naming.problemOfCall(handler) : undefined;
  return "is connected to a plain function. Connect callable(node, 'method') in its place.";
}

/**
 * The first problem among the connections that play has made to a signal. What play connects to a node that it has
 * just built looks like its constructor's work, so only the first `inborn` connections are taken for that.
 */
export function problemOfHandlers(signal: Signal<any>, ledger: Ledger, inborn: number): string | undefined {
  const naming = new Naming(ledger.tables.catalogue);
  return signal
    .allConnections()
    .filter((each, i) => {
      const { maker, source, serial, endedAt } = each;
      const isByPlay = i >= inborn || (source === 'play' && serial >= ledger.core.bootEnd);
      return (
        isByPlay &&
        !maker &&
        source !== 'hook' &&
        endedAt === 0 &&
        !hasEnded(each) &&
        servesSaved(each, ledger)
      );
    })
    .map((each) => problemOfHandler(each, naming))
    .find(Boolean);
}

/** Whether a save of the world holds it, given that its signal's holder is saved. */
export function isSavedConnection(connection: Connection, ledger: Ledger): boolean {
  return (
    servesSaved(connection, ledger) && !problemOfHandler(connection, new Naming(ledger.tables.catalogue))
  );
}
