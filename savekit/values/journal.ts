import { isBuiltIn, prototypeOf } from '../../base/built-ins.ts';
import { Memento } from '../../base/memento.ts';
import { NOTHING } from '../snapshot/records.ts';
import type { Catalogue } from './catalogue.ts';
import { loadDict, peekReading } from './dictionaries.ts';
import { areLikeCopies } from './alike.ts';
import { peek } from './content.ts';
import { extraKeysOf, fillExtras } from './extra-fields.ts';
import type { SaveDict, SaveHooks } from './hooks.ts';
import { FixedMath } from './math.ts';
import type { Plan } from './plan.ts';

/**
 * Notes what some nodes and objects hold, each without what is inside that. For `dicts` among them it
 * notes their dictionaries too. Returns the function that puts all that back.
 */
export function journal(
  holders: Iterable<object>,
  catalogue: Catalogue,
  dicts: Iterable<object>,
): () => void {
  const undos = Array.from(holders, (holder) =>
    Object.isFrozen(holder) ? undefined : note(holder, catalogue),
  );
  for (const holder of dicts) undos.push(noteDict(holder, catalogue));
  return () => undos.forEach((undo) => undo?.());
}

function note(holder: object, catalogue: Catalogue): (() => unknown) | undefined {
  const plan = catalogue.planOf(holder.constructor);
  const math = catalogue.math.of(holder);
  if (plan) return noteFields(holder, plan);
  if (math) {
    const { floats } = FixedMath.of(math, holder);
    return () => math.write(holder, floats, 0);
  }
  const prototype = prototypeOf(holder);
  const memento = prototype === null || isBuiltIn(prototype) ? new Memento(holder) : undefined;
  return memento && (() => memento.restore());
}

function noteFields(holder: object, plan: Plan): () => void {
  const { nodes } = plan.catalogue;
  const values: unknown[] = [];
  const engine: SaveDict = {};
  if (plan.engineCount > 0) nodes.read(holder, plan, values);
  values.forEach((value, slot) => {
    const fixed = plan.catalogue.fix(value);
    if (typeof value !== 'symbol')
      engine[plan.keys[slot]!] = fixed instanceof FixedMath ? fixed.make() : value;
  });
  // What a dictionary leaves out is not saved.
  const saved = (holder as SaveHooks).saveToDict && peekReading(holder, plan)?.values;
  const fields = plan.keys.flatMap((key, slot) =>
    slot < plan.engineCount || saved?.[slot] === NOTHING ? [] : [[key, peek(holder, key)] as const],
  );
  const extras = Object.fromEntries(extraKeysOf(holder, plan)?.map((key) => [key, peek(holder, key)]) ?? []);
  return () => {
    fillExtras(holder, plan, extras, false);
    if (plan.engineCount > 0) nodes.apply(holder, plan, engine);
    for (const [key, value] of fields)
      if (!Object.is(peek(holder, key), value)) Reflect.set(holder, key, value);
  };
}

function noteDict(holder: SaveHooks, catalogue: Catalogue): (() => void) | undefined {
  const plan = holder.saveToDict && holder.loadFromDict && catalogue.planOf(holder.constructor);
  if (!plan) return undefined;
  const before = peekReading(holder, plan);
  return (
    before &&
    (() =>
      areLikeCopies(before.dict, peekReading(holder, plan)?.dict, catalogue) ||
      loadDict(holder, plan, before))
  );
}
