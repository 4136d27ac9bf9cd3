import { dataAt } from '../../base/built-ins.ts';
import { type FieldNotes, noteIn, notesOf } from '../../engine/boot-fields.ts';
import { branchOf, childrenOf, FREED, type NodeState } from '../../engine/node-state.ts';
import type { Gifts, Ledger } from '../model/ledger.ts';
import { isAddedByPlay, isSaved } from '../model/ongoing/timers.ts';
import { giftsAt } from './boot-gifts.ts';

/** A game that opens with `newGame` or a load may go on to hand its nodes their input and camera. That is its _set-up_. */

/** Call it after such a load. The game may hold the nodes of boot code, and the engine notes any other as it is looked up. */
export function beginSetUp({ core, atStart }: Ledger): void {
  const notes = (core.setUpNotes = new WeakMap<NodeState, FieldNotes>());
  for (const top of atStart)
    for (const state of top.flags & FREED || notes.has(top) ? [] : branchOf(top))
      notes.set(state, notesOf(state));
}

/** Adds what set-up has given to the gifts of boot code. */
export function endSetUp(ledger: Ledger): void {
  const { core } = ledger;
  const notes = core.setUpNotes;
  if (!notes) return;
  core.setUpNotes = null;
  const beside = new Set(ledger.atStart);
  const isTop = (state: NodeState): boolean => isSaved(state, ledger) || state === core.currentScene;
  for (const state of branchOf(core.root)) {
    const before = notes.get(state);
    if (!before) continue;
    const fields = changedFields(state, before);
    const added = childrenOf(state).filter((child) => isAddedByPlay(child, ledger) && !isTop(child));
    const path = [state];
    while (!isTop(path[0]!) && path[0]!.parent) path.unshift(path[0]!.parent);
    const top = path[0]!;
    if (top === core.root) continue;
    if (!beside.has(top) && beside.add(top)) ledger.setUpInLevel.push(top);
    if (fields.length + added.length === 0) continue;
    if (!ledger.gifts.has(top)) ledger.gifts.set(top, noGiftsTo(top));
    const gifts = path.slice(1).reduce(partOf, ledger.gifts.get(top)!);
    gifts.fields.push(...fields);
    const parts = added.map((child) => partOf(gifts, child));
    for (const part of parts)
      for (const child of childrenOf(part.state)) if (!isTop(child)) parts.push(partOf(part, child));
  }
}

function changedFields(state: NodeState, before: FieldNotes): Gifts['fields'] {
  const now = notesOf(state);
  return Object.keys(state.node).flatMap((key) => {
    const [was, value] = [noteIn(before, key), dataAt(state.node, key)];
    const hasChanged = noteIn(now, key) && !(was && Object.is(was[0], value));
    return hasChanged ? giftsAt(key, value, was, state, { before: [], after: before }) : [];
  });
}

const noGiftsTo = (state: NodeState): Gifts => ({ state, owner: state.owner, fields: [], below: [] });

function partOf({ below }: Gifts, state: NodeState): Gifts {
  return below.findLast((part) => part.state === state) ?? below[below.push(noGiftsTo(state)) - 1]!;
}
