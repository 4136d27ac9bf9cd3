import { mathTypeOf } from '../model/math-types.ts';
import type { Catalogue } from '../values/catalogue.ts';
import { FixedMath } from '../values/math.ts';
import { type Fields, isObject, isSameMath } from './worlds/world.ts';

/**
 * Gives the original the loaded copy's value of each field that `precision` has rounded. The game
 * asked for that loss, and play would otherwise grow it without bound.
 */
export function adoptRounding(catalogue: Catalogue, original: object, loaded: object): void {
  const precision = catalogue.planOf(original.constructor)?.choice.precision;
  for (const [key, step] of precision ?? []) {
    const [ours, theirs] = [(original as Fields)[key], (loaded as Fields)[key]];
    const isNear = (a: number, b: number): boolean => Object.is(a, b) || Math.abs(a - b) < step;
    if (typeof ours === 'number' && typeof theirs === 'number' && isNear(ours, theirs))
      (original as Fields)[key] = theirs;
    const type = isObject(ours) && mathTypeOf(ours);
    if (!type || !isObject(theirs) || mathTypeOf(theirs) !== type || isSameMath(ours, theirs)) continue;
    const { floats } = FixedMath.of(type, theirs);
    if (FixedMath.of(type, ours).floats.every((value, i) => isNear(value, floats[i]!)))
      type.write(ours, floats, 0);
  }
}
