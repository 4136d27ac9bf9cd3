import { serials } from '../../../base/protocol.ts';
import { Callable, isGone, nodeIn } from '../../../engine/callable.ts';
import type { NodeState } from '../../../engine/node-state.ts';
import type { Signal } from '../../../engine/signal.ts';
import { type Connection, hasEnded, isRemadeAtStart, markOf, wiring } from '../../../engine/wiring.ts';
import { problemOfHandler, servesSaved } from '../../model/ongoing/handlers.ts';
import { type ConnectionRecord, keptConnections } from '../../model/ongoing/read-ongoing.ts';
import { signalAt, signalsWithCallables } from '../../model/signals.ts';
import { keyStep } from '../../snapshot/places.ts';
import { isPlainObject } from '../../snapshot/plain-object.ts';
import type { SaveDict } from '../../values/hooks.ts';
import type { Plan } from '../../values/plan.ts';
import type { OngoingContext } from './ongoing-context.ts';
import { entriesIn, listIn, textsIn } from './ongoing-records.ts';
import { detailsOf, pairUp } from './takeover.ts';

type CallConnection = Connection & { readonly handler: Callable<any> };

interface SavedSignal {
  readonly records: ConnectionRecord[];
  readonly marks: string[];
}

function isConnectionRecord(value: unknown): value is ConnectionRecord {
  return isPlainObject(value) && typeof value.signal === 'string' && value.call instanceof Callable;
}

/** Gives the signals of a node or object the saved connections that its record has. */
export function loadConnections(
  context: OngoingContext,
  holder: object,
  plan: Plan,
  ongoing: SaveDict | undefined,
  place: () => string,
): void {
  const { ledger, resolved } = context.bound;
  const live = signalsWithCallables(holder, plan);
  if (ledger.keepsConnections) keptConnections.delete(holder);
  if (live.length === 0 && !ongoing?.connections && !ongoing?.endedConnections) return;
  const saved = new Map<Signal<any>, SavedSignal>(
    live.map(([, signal]) => [signal, { records: [], marks: [] }]),
  );
  const savedAt = (name: string): SavedSignal | undefined => {
    const signal = signalAt(holder, plan.choice.renamed.get(name) ?? name);
    if (signal && !saved.has(signal)) saved.set(signal, { records: [], marks: [] });
    return signal && saved.get(signal);
  };
  const kept: ConnectionRecord[] = [];
  for (const record of listIn(ongoing?.connections).filter(isConnectionRecord)) {
    if (isGone(record.call.target) || ('owner' in record && !nodeIn(record.owner))) continue;
    (savedAt(record.signal)?.records ?? kept).push(record);
  }
  for (const [name, marks] of entriesIn(ongoing?.endedConnections))
    for (const mark of textsIn(marks)) savedAt(name)?.marks.push(mark.replace(/^[^@]*/, context.presentWord));
  for (const name of new Set(kept.map(({ signal }) => signal)))
    resolved.values.leaveOver(place() + keyStep(name));
  if (kept.length > 0) ledger.keepsConnections = !!keptConnections.set(holder, kept);
  saved.forEach((each, signal) => loadSignal(context, signal, each));
}

function loadSignal(context: OngoingContext, signal: Signal<any>, { records, marks }: SavedSignal): void {
  const all = signal.allConnections().filter((each) => !hasEnded(each));
  const own = all.filter((each) => isGoverned(context, each));
  // Those that stand are paired first, and of those the ones that this load's start-up code has made.
  const rank = ({ endedAt, serial }: Connection): number =>
    endedAt > 0 ? 2 : serial < context.bound.firstSerial ? 1 : 0;
  const live = new Set(own.toSorted((a, b) => rank(a) - rank(b)));
  const takers = findTakers(context, live, records);
  const spent = new Map<string, NodeState | null>(marks.map((mark) => [mark, null]));
  const ended = findEnded(context, live, spent);

  const wanted: Connection[] = [];
  for (const record of records) wanted.push(connectionOf(context, record, takers.get(record), wanted.at(-1)));
  // What a restart would make, and the save has never known, is left alone.
  const isLeftAlone = (each: Connection): boolean =>
    isRemade(context, each) && context.startsAgain(each.maker);
  const governed = new Set<Connection>(own);
  const rest = all.filter(
    (each) => !governed.has(each) || (live.has(each as CallConnection) && isLeftAlone(each)),
  );
  signal.rewire(
    [...rest.filter(({ endedAt }) => endedAt === 0), ...wanted].sort((a, b) => a.serial - b.serial),
    [...rest.filter(({ endedAt }) => endedAt > 0), ...ended],
  );
  signal.extras.spent = spent;
  if (ended.length > 0) wiring.changes++;
}

/** Whether code of this process that a restart runs again has made it. */
function isRemade({ bound }: OngoingContext, connection: Connection): boolean {
  return isRemadeAtStart(connection, bound.ledger.core.bootEnd) && !connection.isLoaded;
}

/** Whether the save has the say in it. That goes for one that play made between saved ends, even if no save could hold it. */
function isGoverned({ bound, naming }: OngoingContext, connection: Connection): connection is CallConnection {
  const { handler, source } = connection;
  if (typeof handler === 'function' || !servesSaved(connection, bound.ledger)) return false;
  if (!problemOfHandler(connection, naming)) return true;
  return (
    naming.isInBranch(handler.target!) &&
    source === 'play' &&
    !isRemadeAtStart(connection, bound.ledger.core.bootEnd)
  );
}

/** Takes out of `live` those that take over a record. */
function findTakers(
  context: OngoingContext,
  live: Set<CallConnection>,
  records: readonly ConnectionRecord[],
): Map<ConnectionRecord, CallConnection> {
  const takers = new Map<ConnectionRecord, CallConnection>();
  const open = new Set(records);
  const pairBy = (keyOf: (call: Callable<any>) => string, accepts: (each: Connection) => boolean): void =>
    pairUp(
      live,
      open,
      (each) => (accepts(each) ? keyOf(each.handler) : null),
      ({ call }) => keyOf(call),
      (taker, record) => takers.set(record, taker),
    );
  const keyOfTarget = ({ method, target }: Callable<any>): string =>
    `${method} ${nodeIn(target)?.serial ?? target!.constructor.name}`;
  pairBy(
    (call) => `${keyOfTarget(call)} ${detailsOf(call)}`,
    () => true,
  );
  // Start-up code may bind other arguments each time.
  for (const record of open) if (!record.startUp) open.delete(record);
  pairBy(keyOfTarget, (each) => isRemade(context, each));
  return takers;
}

/** Takes out of `live` those that the save says play had ended, and gives their marks their targets. */
function findEnded(
  context: OngoingContext,
  live: Set<CallConnection>,
  spent: Map<string, NodeState | null>,
): CallConnection[] {
  const ended: CallConnection[] = [];
  const end = (connection: CallConnection, mark: string): void => {
    spent.delete(mark);
    spent.set(markOf(connection.handler), nodeIn(connection.handler.target));
    live.delete(connection);
    ended.push(connection);
  };
  const open = new Set(spent.keys());
  for (const each of [...live].filter((one) => isRemade(context, one))) {
    const mark = markOf(each.handler);
    if (spent.has(mark)) end(each, mark);
    open.delete(mark);
  }
  // A branch that is loaded into another node has other births.
  pairUp(
    live,
    open,
    (each) => (isRemade(context, each) ? each.handler.method : null),
    (mark) => mark.split('@')[0]!,
    end,
  );
  return ended;
}

/** A taker keeps its place among the handlers, unless it has to come after the `previous` saved one. */
function connectionOf(
  context: OngoingContext,
  { call, once, deferred, owner, startUp, maker }: ConnectionRecord,
  taker: CallConnection | undefined,
  previous: Connection | undefined,
): Connection {
  const isOwn = !!taker && isRemade(context, taker);
  if (taker && context.standsFor(call.target, taker.handler.target))
    Object.assign(call, { target: taker.handler.target });
  return {
    handler: call,
    owner: nodeIn(owner),
    maker: (isOwn && context.startsAgain(taker.maker) ? taker.maker : null) ?? nodeIn(maker),
    once: once === true,
    deferred: deferred === true,
    serial: taker && taker.serial > (previous?.serial ?? -1) ? taker.serial : serials.next++,
    source: isOwn || startUp === true ? 'start-up' : 'play',
    step: wiring.steps,
    endedAt: 0,
    isRevived: false,
    isLoaded: !isOwn,
  };
}
