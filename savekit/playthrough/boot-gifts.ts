import { dataAt } from '../../base/built-ins.ts';
import { isObject } from '../../base/protocol.ts';
import {
  bootFields,
  type BootMoment,
  type FieldNote,
  holdsObjects,
  noteIn,
  sketchOf,
} from '../../engine/boot-fields.ts';
import { isGone, present } from '../../engine/callable.ts';
import { addChild, linkAs, revive } from '../../engine/hierarchy.ts';
import { childrenOf, extrasOf, FREED, hasStartUpCode, type NodeState } from '../../engine/node-state.ts';
import { Node } from '../../engine/node.ts';
import { codeOf, type Connection, hasEnded } from '../../engine/wiring.ts';
import type { FieldGift, Gifts, Ledger } from '../model/ledger.ts';
import { isSaved } from '../model/ongoing/timers.ts';
import type { RowNodes } from '../restore/row-nodes.ts';
import { presentSignal, type Succession } from '../restore/succession.ts';
import { derived } from '../snapshot/derived.ts';
import { isSameValues } from '../snapshot/same.ts';
import { componentOf, componentsOf } from '../values/components.ts';
import { isSavedField } from '../values/plan.ts';

const NO_PATH: readonly string[] = [];

const noteOf = (value: unknown): FieldNote => [value, sketchOf(value)];

/** What boot code has put into a field. `usual` is what a new instance has there, if that is known. */
export function giftsAt(
  key: string,
  value: unknown,
  usual: FieldNote | undefined,
  state?: NodeState,
  notes = state && bootFields.get(state),
): FieldGift[] {
  const gifts: FieldGift[] = [];
  const add = (moment: BootMoment, [given, sketch]: FieldNote, over = usual): void => {
    // Boot code may have only added to a table, and a new node must keep the objects that it has made for its own.
    const isOwn =
      over && (isSameValues(sketch, over[1]) || (sketch[0] === over[1][0] && holdsObjects(over[1])));
    if (!isOwn) gifts.push({ moment, path: NO_PATH, key, value: given, sketch, replaces: over?.[1] });
  };
  const first = notes && noteIn(notes.before, key);
  const started = notes?.after === notes?.before ? first : noteIn(notes!.after, key);
  const last = noteOf(value);
  if (first) add('before', first);
  add('after', last, started);
  // Other start-up code may need it. But a primitive may say that its own has run, and its own may fill a table.
  const earlier = started ?? usual;
  const hasStartUp = !!state && hasStartUpCode(state);
  if (earlier && earlier[0] !== value && !isObject(earlier[0]) && (Object(value) === value || !hasStartUp))
    add('before', last, first);
  return gifts;
}

const usualIn = derived((spare: object) => {
  const notes = new Map(Object.keys(spare).map((key) => [key, noteOf(dataAt(spare, key))]));
  return (key: string): FieldNote => notes.get(key) ?? noteOf(undefined);
});

/** For a node, with its `state`, or a component. */
function giftsIn(holder: object, ledger: Ledger, state?: NodeState): FieldGift[] {
  const plan = ledger.tables.catalogue.planOrNone(holder.constructor);
  const spare = plan?.info.isHollow === false ? plan.info.spare : undefined;
  const savedBy = !state || isSaved(state, ledger) ? plan : undefined;
  const gifts: FieldGift[] = [];
  for (const key in holder) {
    const value = dataAt(holder, key);
    if (savedBy && isSavedField(savedBy, key) && typeof value !== 'function') continue;
    gifts.push(...giftsAt(key, value, spare && usualIn(spare)(key), state));
  }
  return gifts;
}

function giftsOf(state: NodeState, ledger: Ledger): Gifts {
  const fields = giftsIn(state.node, ledger, state);
  const paths = new Map<object, readonly string[]>([[state.node, NO_PATH]]);
  for (const [holder, above] of paths)
    for (const [key, component] of componentsOf(holder) ?? []) {
      if (paths.has(component)) continue;
      const path = [...above, key];
      paths.set(component, path);
      for (const gift of giftsIn(component, ledger)) fields.push({ ...gift, path });
    }
  return { state, owner: state.owner, fields, below: [] };
}

/** Call it at the end of boot code. */
export function noteGifts(ledger: Ledger): void {
  ledger.gifts.clear();
  for (const top of ledger.atStart) {
    const all = [giftsOf(top, ledger)];
    for (const { state, below } of all)
      for (const child of childrenOf(state))
        if (!isSaved(child, ledger)) below.push(all[all.push(giftsOf(child, ledger)) - 1]!);
    if (all.length > 1 || all[0]!.fields.length > 0) ledger.gifts.set(top, all[0]!);
  }
}

/** Gives the node that a load has made in place of another, if there is one. */
type Successor = (dead: Node) => Node | undefined;

/** Call it before the start-up code of `next`, and again after it. Then it returns the unsaved parts of `dead`, each with its successor. */
export function giveGifts(
  [dead, next]: Succession,
  moment: BootMoment,
  bound: RowNodes,
  successorOf?: Successor,
): Succession[] {
  const { ledger } = bound;
  const top = ledger.gifts.get(dead);
  if (!top) return [];
  const heirs: [Gifts, NodeState][] = [[top, next]];
  for (const [{ fields, below }, heir] of heirs) {
    for (const gift of fields) if (gift.moment === moment) giveField(gift, heir, successorOf);
    for (const part of below) {
      const { name, type, flags } = part.state;
      const namesake = heir.family?.find(name);
      if (!(flags & FREED)) continue;
      if (namesake?.type === type) heirs.push([part, namesake]);
      else if (!namesake && bound.childRow(heir, name) < 0) reviveUnder(heir, part, ledger);
    }
  }
  if (moment === 'before') return [];
  const pairs = heirs.slice(1).map(([{ state }, heir]): Succession => [state, heir]);
  for (const [gifts, heir] of heirs) gifts.state = heir;
  ledger.gifts.delete(dead);
  ledger.gifts.set(next, top);
  return pairs;
}

function giveField(
  { path, key, value, sketch, replaces }: FieldGift,
  { node }: NodeState,
  successorOf?: Successor,
): void {
  const holder = path.reduce<object | undefined>((above, step) => above && componentOf(above, step), node);
  const found = holder && sketchOf(dataAt(holder, key));
  if (!found || isSameValues(found, sketch) || (replaces && !isSameValues(found, replaces))) return;
  const given = value instanceof Node && isGone(value) ? (successorOf?.(present(value)) ?? value) : value;
  Reflect.set(holder, key, given instanceof Node ? present(given) : given);
}

/** No code makes a camera again that boot code had added to the hero, so the one that died with him comes back. */
function reviveUnder(parent: NodeState, top: Gifts, ledger: Ledger): void {
  const revived = new Set<NodeState | null>();
  const queue: [Gifts, above: NodeState | null][] = [[top, null]];
  for (const [{ state, owner, below }, above] of queue) {
    const { origin, flags, name } = state;
    const isMadeAgain = owner ? !revived.has(owner) : origin?.arrival === 'spawned' && !origin.maker?.node;
    if (!(flags & FREED) || isMadeAgain) continue;
    revive(state, owner, ledger.core);
    revived.add(state);
    if (above) linkAs(above, state, name);
    for (const part of below) queue.push([part, state]);
  }
  for (const state of revived) reviveWires([state!, state!], ledger);
  if (revived.size > 0) addChild(parent, top.state);
}

/** Makes again, for `next`, the connections of boot code that have ended with a node. */
export function reviveWires([dead, next]: Succession, { setUpEnd }: Ledger): void {
  const wires = dead.extras?.bootWires?.filter(([, { serial }]) => serial < setUpEnd) ?? [];
  if (wires.length === 0) return;
  extrasOf(next).bootWires = wires.flatMap(([first, old]): typeof wires => {
    const signal = presentSignal(first);
    // A load sees to callables, and a new node's start-up code to its own.
    if (next !== dead && (old.owner !== dead || typeof old.handler !== 'function' || old.maker === dead))
      return [];
    const connection = next === dead ? old : { ...old, owner: next };
    const others = signal.allConnections().filter((each) => each !== old && !hasEnded(each));
    const isTwin = (each: Connection): boolean =>
      each.owner === next && each.serial >= setUpEnd && codeOf(each.handler) === codeOf(old.handler);
    if ((old.maker && old.maker.flags & FREED) || others.some(isTwin)) return [];
    const standing = [connection, ...others.filter(({ endedAt }) => endedAt === 0)];
    signal.rewire(
      standing.sort((a, b) => a.serial - b.serial),
      others.filter(({ endedAt }) => endedAt > 0),
    );
    return [[signal, connection]];
  });
}
