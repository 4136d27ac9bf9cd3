import type { Suspicion } from './finding.ts';
import { type HeldObject, type Holdings, pathTo } from './holdings.ts';

/**
 * Objects from the game's code that a restart gives back as copies. One that two copies of the game hold is sure to
 * be such. Without a twin, a frozen one probably is.
 */
export function unnamedConstants({ saved, catalogue }: Holdings, ofTwin?: ReadonlySet<object>): Suspicion[] {
  const hasName = (value: object): boolean =>
    catalogue.constants.has(value) || !!catalogue.project.asContent(value);
  const isConstant = ({ value }: HeldObject): boolean =>
    (ofTwin ? ofTwin.has(value) : Object.isFrozen(value)) && catalogue.isGameData(value) && !hasName(value);
  return [...saved.values()]
    .filter((held) => held.holder && isConstant(held) && !isConstant(held.holder as HeldObject))
    .map((held) => ({
      held,
      path: pathTo(held),
      problem: `It ${ofTwin ? 'is' : 'is frozen, and so probably'} a constant that has no name. After a restart it is a copy, which is not === to the constant.`,
      remedy: 'Name it with project.defineAsset, or its whole table with project.defineAssets.',
    }));
}
