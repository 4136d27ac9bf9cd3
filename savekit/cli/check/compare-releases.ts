import { Project } from '../../../engine/project.ts';
import type { Context } from '../../playthrough/context.ts';
import { upgrade } from '../../playthrough/prepare.ts';
import { groupBy } from '../../snapshot/group-by.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import type { AuditFinding } from '../../testing/audit/finding.ts';
import { changedDefaults } from './changed-defaults.ts';
import { ReleaseCheck } from './check-release.ts';
import { checkShapes } from './check-shapes.ts';
import { Examples } from './examples.ts';
import type { Result } from './problem.ts';
import { notARelease, readRelease } from './release-file.ts';
import { type Release, withExamples } from './release.ts';
import { checkSpawns } from './spawns.ts';
import { specimensOf } from './specimen.ts';
import type { Trial } from './try-build.ts';

/** An archived save that has been played. */
export interface Archive {
  readonly result: Result;
  readonly snapshot: Snapshot | undefined;
  readonly findings: readonly AuditFinding[];
}

function isFrom({ version, migrations }: Release, { snapshot }: Archive): boolean {
  return snapshot?.header.gameVersion === version && snapshot.migrations === migrations;
}

/** What those of the archived saves hold that a release wrote. */
export function examplesFor(release: Release, archives: readonly Archive[]): Examples {
  const examples = new Examples(new Project('bare'));
  for (const archive of archives) if (isFrom(release, archive)) examples.addSave(archive.snapshot!);
  return examples;
}

/** The results for the releases, and then for the archived saves. */
export async function compareWithBuild(
  files: readonly string[],
  archives: readonly Archive[],
  { examples: now, spawns }: Trial,
  context: Context,
): Promise<Result[]> {
  const { project } = context.tree;
  const compareShapes = (upgraded: readonly Snapshot[]): ReturnType<typeof checkShapes> => {
    const old = new Examples(project);
    for (const snapshot of upgraded) old.addSave(snapshot);
    return checkShapes(old, now, project, context.initialGlobals);
  };
  const results: Result[] = [];
  let others = archives;
  for (const file of files) {
    const recorded = await readRelease(file);
    const ofArchives = examplesFor(recorded, archives);
    let specimens: Snapshot[];
    try {
      specimens = specimensOf(withExamples(recorded, ofArchives));
    } catch (error) {
      throw notARelease(file, error);
    }
    const { problems, notes, upgraded } = new ReleaseCheck(recorded, specimens, context);
    const shapes = compareShapes(upgraded);
    const names = new Set(problems.map(({ name }) => name));
    problems.push(...shapes.problems.filter(({ name }) => !names.has(name)));
    problems.push(...checkSpawns(recorded.spawns ?? {}, spawns.record(), project));
    const about = `release ${recorded.version}`.trim();
    results.push({
      file,
      about,
      problems,
      changedDefaults: changedDefaults(recorded, context),
      unchecked: shapes.unchecked,
      notes,
    });
    others = others.filter((archive) => !isFrom(recorded, archive));
  }
  // Saves of one release are taken together, as each shows only some of what a field can hold.
  const loaded = others.filter(({ snapshot, result }) => snapshot && result.problems.length === 0);
  for (const group of groupBy(
    loaded,
    ({ snapshot }) => `${snapshot!.migrations} ${snapshot!.header.gameVersion}`,
  ).values())
    group[0]!.result.problems.push(
      ...compareShapes(group.map(({ snapshot }) => upgrade(context, snapshot!))).problems,
    );
  return [...results, ...archives.map(({ result }) => result)];
}
