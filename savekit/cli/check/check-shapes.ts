import type { Project } from '../../../engine/project.ts';
import { catalogueOf } from '../../model/catalogue.ts';
import type { SaveDict } from '../../values/hooks.ts';
import { type Examples, GLOBALS } from './examples.ts';
import type { Problem } from './problem.ts';
import { sampleOf } from './samples.ts';
import { changeOfShape, shapeOf } from './shapes.ts';

export function placeInMigration(owner: string, key: string): string {
  return owner === GLOBALS ? `save.globals.${key}` : `props.${key} of save.records('${owner}')`;
}

/**
 * Compares what the saves of one release hold, once they are migrated, with what this build puts in the same fields.
 * `unchecked` has the fields that only the saves fill.
 */
export function checkShapes(
  old: Examples,
  now: Examples,
  project: Project,
  initialGlobals: SaveDict,
): { problems: Problem[]; unchecked: string[] } {
  const problems: Problem[] = [];
  const unchecked: string[] = [];
  for (const [owner, key] of old.fields()) {
    const plan = catalogueOf(project).planNamed(owner);
    const slot = plan?.slotOf.get(key) ?? -1;
    if (plan ? slot < plan.engineCount : owner !== GLOBALS || !Object.hasOwn(initialGlobals, key)) continue;
    const initial = sampleOf(project, plan ? plan.spareValues[slot] : initialGlobals[key]);
    const [before, after] = [shapeOf(old.of(owner, key)), shapeOf(now.of(owner, key))];
    const change = changeOfShape(project, before, after, shapeOf([initial]));
    const name = `${owner}.${key}`;
    if (change)
      problems.push({
        name,
        message: `${name}${change}.`,
        remedy: `Add a migration that converts ${placeInMigration(owner, key)}.`,
      });
    const isData = (kind: string): boolean => !/^(node|asset|method|class .*)$/s.test(kind);
    if (
      ['', '[]'].some(
        (way) => [...(before.get(way)?.kinds ?? [])].some(isData) && !after.get(way)?.kinds.size,
      )
    )
      unchecked.push(name);
  }
  return { problems, unchecked };
}
