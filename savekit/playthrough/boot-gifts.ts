import { dataAt } from '../../base/built-ins.ts';
import { methodsIn } from '../../base/class-source.ts';
import { isGone } from '../../engine/callable.ts';
import { childrenOf, type NodeState } from '../../engine/node-state.ts';
import type { Gifts, Ledger } from '../model/ledger.ts';
import { warn } from '../model/ongoing/left-out.ts';
import { isSaved } from '../model/ongoing/timers.ts';
import { isSavedField } from '../values/plan.ts';

const LOST_CHILD =
  'was added by the code before the first step, and a load cannot make it again once play has freed its parent. ' +
  "Add it in the parent's constructor or _ready, or make it saveable.";

const START_UP = ['_enterTree', '_ready'];
const ASSIGNMENT = /this\.([\w$]+)\s*(?:\?\?|\|\|)?=(?!=)/g;

const isPrimitive = (value: unknown): boolean => Object(value) !== value;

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
    const children =
      state.family && childrenOf(state).flatMap((each) => (isSaved(each, ledger) ? [] : each.name));
    if (fields || children?.length)
      ledger.gifts.set(state, { fields: fields ?? new Map(), children: children || [] });
  }
}

/**
 * Before the start-up code of `next`, which may need them. It gets none yet that this code may make by itself, and no
 * primitives, which may say that it has run.
 */
export function giveGifts(dead: NodeState, next: NodeState, { gifts }: Ledger): void {
  const code = methodsIn(dead.type).flatMap(([name, source]) => (START_UP.includes(name) ? source : []));
  const assigned = Array.from(code.join().matchAll(ASSIGNMENT), ([, key]) => key);
  for (const [key, [value]] of gifts.get(dead)?.fields ?? []) {
    const isKept = !isPrimitive(value) && dataAt(dead.node, key) === value && !isGone(value as object);
    if (isKept && !assigned.includes(key)) Reflect.set(next.node, key, value);
  }
}

/** After that code: gives it the rest, unless it has set those fields by itself. */
export function completeGifts(dead: NodeState, next: NodeState, ledger: Ledger): void {
  const gifts = ledger.gifts.get(dead);
  if (!gifts) return;
  ledger.gifts.delete(dead);
  ledger.gifts.set(next, gifts);
  for (const [key, [value, usual]] of gifts.fields)
    if (Object.is(dataAt(next.node, key), usual)) Reflect.set(next.node, key, value);
  for (const name of gifts.children)
    if (!next.family?.find(name)) warn(ledger, next, `Its child ${name}`, LOST_CHILD);
}
