import { dataAt } from '../../base/built-ins.ts';
import { methodsIn } from '../../base/class-source.ts';
import { isGone } from '../../engine/callable.ts';
import { addChild, linkAs, revive } from '../../engine/hierarchy.ts';
import { childrenOf, extrasOf, FREED, type NodeState } from '../../engine/node-state.ts';
import { codeOf, type Connection, hasEnded } from '../../engine/wiring.ts';
import type { Gifts, Ledger } from '../model/ledger.ts';
import { isSaved } from '../model/ongoing/timers.ts';
import type { RowNodes } from '../restore/row-nodes.ts';
import { counterparts } from '../restore/succession.ts';
import { isSavedField } from '../values/plan.ts';

const START_UP = ['_enterTree', '_ready'];
const ASSIGNMENT = /this\.([\w$]+)\s*(?:\?\?|\|\|)?=(?!=)/g;

const isPrimitive = (value: unknown): boolean => Object(value) !== value;

const NONE: Gifts['below'] = [];

/** A scene makes its own placed nodes again. */
function unsavedBelow(top: NodeState, ledger: Ledger): Gifts['below'] {
  const isUnsaved = (state: NodeState): boolean => !isSaved(state, ledger);
  const states = childrenOf(top).filter((state) => !state.owner && isUnsaved(state));
  for (const state of states) for (const child of childrenOf(state)) if (isUnsaved(child)) states.push(child);
  return states.map((state) => [state, state.parent!, state.owner]);
}

/** Call it at the end of boot code. */
export function noteGifts(ledger: Ledger): void {
  ledger.gifts.clear();
  for (const state of ledger.atStart) {
    const { node } = state;
    const plan = ledger.tables.catalogue.planOf(state.type)!;
    let fields: Gifts['fields'] | undefined;
    for (const key in node) {
      if (isSavedField(plan, key)) continue;
      const [value, usual] = [dataAt(node, key), dataAt(plan.info.spare, key)];
      if (isPrimitive(usual) && !Object.is(value, usual)) (fields ??= new Map()).set(key, [value, usual]);
    }
    const below = state.family ? unsavedBelow(state, ledger) : NONE;
    if (fields || below.length > 0) ledger.gifts.set(state, { fields: fields ?? new Map(), below });
  }
}

/**
 * Before the start-up code of `next`, which may need them. It gets none yet that this code may make by itself, and no
 * primitives, which may say that it has run.
 */
export function giveGifts(dead: NodeState, next: NodeState, bound: RowNodes): void {
  const { gifts } = bound.ledger;
  reviveBelow(dead, next, bound);
  const code = methodsIn(dead.type).flatMap(([name, source]) => (START_UP.includes(name) ? source : []));
  const assigned = Array.from(code.join().matchAll(ASSIGNMENT), ([, key]) => key);
  for (const [key, [value]] of gifts.get(dead)?.fields ?? []) {
    const isKept = !isPrimitive(value) && dataAt(dead.node, key) === value && !isGone(value as object);
    if (isKept && !assigned.includes(key)) Reflect.set(next.node, key, value);
  }
}

/** After that code: gives it the rest, unless it has set those fields by itself. */
export function completeGifts(dead: NodeState, next: NodeState, bound: RowNodes): void {
  const { ledger } = bound;
  reviveBelow(dead, next, bound);
  reviveWires(dead, next, ledger);
  const gifts = ledger.gifts.get(dead);
  if (!gifts) return;
  ledger.gifts.delete(dead);
  ledger.gifts.set(next, {
    ...gifts,
    below: gifts.below.map(([state, parent, owner]) => [state, parent === dead ? next : parent, owner]),
  });
  for (const [key, [value, usual]] of gifts.fields)
    if (Object.is(dataAt(next.node, key), usual)) Reflect.set(next.node, key, value);
}

/** No code makes a camera again that boot code had added to the hero, so the one that died with him comes back. */
function reviveBelow(dead: NodeState, next: NodeState, bound: RowNodes): void {
  const { ledger } = bound;
  const revived = new Set<NodeState>();
  const tops: NodeState[] = [];
  for (const [state, parent, owner] of ledger.gifts.get(dead)?.below ?? []) {
    const { name, origin, flags } = state;
    const isMadeAgain =
      (origin?.arrival === 'spawned' && !origin.maker?.node) ||
      (parent === dead && (!!next.family?.find(name) || bound.childRow(next, name) >= 0));
    if (!(flags & FREED) || isMadeAgain || !(parent === dead || revived.has(parent))) continue;
    revive(state, owner, ledger.core);
    revived.add(state);
    if (parent === dead) tops.push(state);
    else linkAs(parent, state, name);
  }
  for (const state of revived) reviveWires(state, state, ledger);
  for (const top of tops) addChild(next, top);
}

/** Makes again, for `next`, the connections of boot code that have ended with a node. */
function reviveWires(dead: NodeState, next: NodeState, { core }: Ledger): void {
  const wires = dead.extras?.bootWires?.filter(([, { serial }]) => serial < core.bootEnd) ?? [];
  if (wires.length === 0) return;
  const own = counterparts(dead.node, next.node);
  extrasOf(next).bootWires = wires.flatMap(([first, old]): typeof wires => {
    const signal = own.get(first) ?? first;
    // A load sees to callables, and a new node's start-up code to its own.
    if (next !== dead && (old.owner !== dead || typeof old.handler !== 'function' || old.maker === dead))
      return [];
    const connection = next === dead ? old : { ...old, owner: next };
    const others = signal.allConnections().filter((each) => each !== old && !hasEnded(each));
    const isTwin = (each: Connection): boolean =>
      each.owner === next && each.serial >= core.bootEnd && codeOf(each.handler) === codeOf(old.handler);
    if ((old.maker && old.maker.flags & FREED) || others.some(isTwin)) return [];
    const standing = [connection, ...others.filter(({ endedAt }) => endedAt === 0)];
    signal.rewire(
      standing.sort((a, b) => a.serial - b.serial),
      others.filter(({ endedAt }) => endedAt > 0),
    );
    return [[signal, connection]];
  });
}
