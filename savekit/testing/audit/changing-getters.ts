import { ENGINE_FIELDS, engineFieldsOf } from '../../../base/protocol.ts';
import { keyStep } from '../../snapshot/places.ts';
import { applyDict, readValues, toDict } from '../../values/dictionaries.ts';
import type { SaveHooks } from '../../values/hooks.ts';
import type { Plan } from '../../values/plan.ts';
import { describe } from '../worlds/describe.ts';
import { isObject, mathText } from '../worlds/world.ts';
import type { Suspicion } from './finding.ts';
import { fieldOf, type Holdings, pathTo } from './holdings.ts';

/** Getters that give something else on a new instance with the same saved fields, and so show state that no save holds. */
export function changingGetters({ saved, catalogue, world }: Holdings): Suspicion[] {
  const twins = new Map<Plan, Twin>();
  const found: Suspicion[] = [];
  for (const holder of saved.values()) {
    const plan = catalogue.planOf(holder.value.constructor);
    const { afterLoad, loadFromDict } = holder.value as Record<keyof SaveHooks, unknown>;
    // These hooks are there to put such state back.
    if (!plan || afterLoad || loadFromDict) continue;
    if (!twins.has(plan)) twins.set(plan, new Twin(plan));
    for (const key of twins.get(plan)!.gettersUnlike(holder.value)) {
      const now = describe(world, Reflect.get(holder.value, key));
      found.push({
        held: fieldOf(holder, key),
        isGuess: true,
        path: pathTo(holder) + keyStep(key),
        problem: `This getter gives ${now}, which does not follow from the saved fields, so a load would change it.`,
        remedy: 'Give it a setter, list the _ field behind it in also, or rebuild that field in afterLoad.',
      });
    }
  }
  return found;
}

const UNKNOWN = Symbol('unknown');

/** A getter's result, in a form that stays as it is. Other objects cannot be told apart. */
function read(holder: object, key: string): unknown {
  try {
    const value: unknown = Reflect.get(holder, key);
    return isObject(value) ? (mathText(value) ?? UNKNOWN) : value;
  } catch {
    return UNKNOWN;
  }
}

function prototypesOf(instance: object): object[] {
  const all: object[] = [];
  for (let each = instance; (each = Object.getPrototypeOf(each)) !== Object.prototype;) all.push(each);
  return all;
}

/** An instance outside the game, which takes on the saved fields of one object after another. */
class Twin {
  readonly #plan: Plan;
  readonly #getters: string[];
  #instance: object | undefined;

  constructor(plan: Plan) {
    const keys = prototypesOf(plan.info.spare)
      .filter((prototype) => !Object.hasOwn(prototype, ENGINE_FIELDS))
      .flatMap((prototype) => Object.entries(Object.getOwnPropertyDescriptors(prototype)))
      .flatMap(([key, field]) => (field.get !== undefined && !plan.choice.saved.has(key) ? key : []));
    this.#plan = plan;
    this.#getters = [...new Set(keys)].filter((key) => key[0] !== '_');
  }

  gettersUnlike(original: object): string[] {
    const plan = this.#plan;
    const ours = this.#getters.map((key) => read(original, key));
    if (ours.every((value) => value === UNKNOWN)) return [];
    try {
      const values = readValues(original, plan);
      // A setter could tie an object of the game to the twin.
      if (values.slice(plan.accessorStart).some(isObject)) return [];
      applyDict((this.#instance ??= this.#make()), plan, toDict(original, plan, values));
    } catch {
      // A setter needs the tree.
      return [];
    }
    return this.#getters.filter((key, i) => {
      const theirs = read(this.#instance!, key);
      return ours[i] !== UNKNOWN && theirs !== UNKNOWN && !Object.is(ours[i], theirs);
    });
  }

  /** It has no place in a tree, so a getter that asks for its name, parent or the like must tell nothing. */
  #make(): object {
    const instance = new this.#plan.info.type();
    const refuse = (): never => {
      throw new Error('It is outside the game.');
    };
    for (const prototype of prototypesOf(instance).filter((each) => Object.hasOwn(each, ENGINE_FIELDS))) {
      for (const key of Object.getOwnPropertyNames(prototype))
        if (key !== 'constructor' && !engineFieldsOf(instance).includes(key))
          Object.defineProperty(instance, key, { get: refuse, configurable: true });
    }
    return instance;
  }
}
