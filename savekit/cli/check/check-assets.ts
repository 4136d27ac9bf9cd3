import type { Project } from '../../../engine/project.ts';
import { SavedAsset } from '../../values/stand-ins.ts';
import { assetMarksOf, shiftedPaths } from './asset-marks.ts';
import type { Problem } from './problem.ts';
import type { Release } from './release.ts';

/** `held` has, by the path of each asset of the release, what the migrations have made of it. */
export function checkAssets(
  release: Release,
  held: ReadonlyMap<string, unknown>,
  project: Project,
): Problem[] {
  const present = (path: string): string => project.presentName('asset', path);
  const shifted = shiftedPaths(release.assetMarks ?? {}, assetMarksOf(project), present);
  const problems = new Map<string, Problem>();
  const isInsideOne = (path: string): boolean =>
    [...path.matchAll(/\//g)].some(({ index }) => problems.has(path.slice(0, index)));
  const add = (name: string, message: string, remedy: string): unknown =>
    isInsideOne(name) || problems.set(name, { name, message, remedy });
  for (const [path, value] of held) {
    if (!(value instanceof SavedAsset)) continue;
    const isUntouched = value.path === present(path);
    const inMigration = `add a migration that calls save.replaceAsset or save.removeAsset for '${path}'`;
    if (isUntouched && shifted.has(value.path)) {
      const next = shifted.get(value.path);
      add(
        path,
        `The path "${path}" has shifted: its item is ${next ? `now at "${next}"` : 'gone'}, so old saves would ${project.assetAt(value.path) ? 'get another' : 'fail'}.`,
        `Add to a list only at its end, or ${next ? `add a migration that calls save.replaceAsset('${path}', '${next}')` : inMigration}.`,
      );
    } else if (project.assetAt(value.path)) continue;
    else if (!isUntouched)
      add(
        path,
        `A migration replaces "${path}" with "${value.path}", which this build lacks.`,
        'Name an asset that exists.',
      );
    else if (release.formerly.asset.includes(path))
      add(
        path,
        `The former asset name "${path}" is gone, and saves from before that release use it.`,
        'Put it back in formerly.',
      );
    else
      add(
        path,
        `The asset "${path}" is gone.`,
        `If it was renamed, name its old path in formerly, or its old key in renamed. If not, ${inMigration}.`,
      );
  }
  return [...problems.values()];
}
