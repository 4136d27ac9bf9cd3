import { existsSync } from 'node:fs';
import { quote, SaveError } from '../../errors.ts';
import { internalsOf } from '../../manager-internals.ts';
import { SaveManager } from '../../save-manager.ts';
import { counted, type Outcome } from '../output.ts';
import { checkStateSaves } from './check-state.ts';
import { checkArchivedSave, savesIn } from './check-archive.ts';
import { type Archive, compareWithBuild, examplesFor } from './compare-releases.ts';
import { type GameModule, importGame } from './game-module.ts';
import { Problems, type Result } from './problem.ts';
import { writeRelease } from './release-file.ts';
import { releaseOf, withExamples } from './release.ts';
import { tryBuild } from './try-build.ts';

interface CheckOptions {
  release?: string[];
  saves?: string[];
  record?: string;
  allow?: string[];
  export?: string;
  play?: string;
  steps: number;
}

export async function check(game: string, options: CheckOptions): Promise<Outcome> {
  const { record, saves: folders = [], allow = [], steps } = options;
  // A record is replaced only by a build that keeps its saves.
  const releases = new Set([...(options.release ?? []), ...(record && existsSync(record) ? [record] : [])]);
  if (!record && releases.size + folders.length === 0)
    throw new Error('There is nothing to check. Pass --release or --saves, or start with --record.');
  if (steps === Infinity) throw new Error('--steps must be a number.');
  const module = await importGame(game, options.export, options.play);
  const { saves } = await module.start();
  if (!(saves instanceof SaveManager)) {
    if (record || releases.size > 0)
      throw new Error(
        '--record and --release need a SaveManager. For createSaves, keep some saves of each release, and pass --saves.',
      );
    const found: Result[] = [];
    for (const folder of folders) found.push(...(await checkStateSaves(module, folder, steps)));
    return outcomeOf(withoutAllowed(found, allow), '');
  }
  // This also finds the scenes and classes that cannot be built.
  const trial = await tryBuild(module, steps);
  const { examples, findings } = trial;
  const present = { ...releaseOf(saves, examples.texts), spawns: trial.spawns.record() };
  const archives: Archive[] = [];
  for (const folder of folders) archives.push(...(await checkFolder(module, folder, steps)));

  const audited = new Problems();
  for (const { path, problem, remedy } of [...findings, ...archives.flatMap((each) => each.findings)])
    audited.add(path || 'audit', problem, remedy);
  const { context } = internalsOf(saves);
  const found: Result[] = [
    ...(await compareWithBuild([...releases], archives, trial, context)),
    ...(audited.list().length > 0 ? [{ file: game, about: 'audit', problems: audited.list() }] : []),
  ];
  const results = withoutAllowed(found, allow);
  if (record && results.every(({ problems }) => problems.length === 0))
    await writeRelease(record, withExamples(withExamples(present, examples), examplesFor(present, archives)));
  return outcomeOf(results, `${present.project} ${present.version}`.trim(), record);
}

function withoutAllowed(results: readonly Result[], allow: readonly string[]): Result[] {
  const allowed = allow.map(patternOf);
  return results.map((result) => ({
    ...result,
    problems: result.problems.filter(({ name }) => !allowed.some((pattern) => pattern.test(name))),
  }));
}

function outcomeOf(results: readonly Result[], release: string, record?: string): Outcome {
  const count = results.reduce((sum, { problems }) => sum + problems.length, 0);
  const recorded = record && count === 0 ? record : null;
  const lines = results.flatMap(linesOf);
  if (recorded) lines.push(`Recorded ${release} in ${recorded}.`);
  if (count > 0)
    lines.push(
      '',
      `${counted(count, 'problem')}.${record ? ' Nothing was recorded.' : ''} To accept one, pass --allow with its name.`,
    );
  return { data: { ok: count === 0, recorded, results }, lines, failed: count > 0 };
}

function patternOf(name: string): RegExp {
  return new RegExp(`^${name.replace(/[^\w\s*]/g, '\\$&').replaceAll('*', '.*')}$`, 's');
}

async function checkFolder({ start }: GameModule, folder: string, steps: number): Promise<Archive[]> {
  const archives: Archive[] = [];
  for (const { path, name } of await savesIn(folder)) {
    const { snapshot, findings, ...rest } = await checkArchivedSave(start, path, name, steps);
    const about = rest.skipped
      ? `a save of another manager, with the group ${quote(rest.skipped)}`
      : `${counted(rest.visited.length, 'level')} played`;
    archives.push({ snapshot, findings, result: { file: path, about, ...rest } });
  }
  if (archives.every(({ result }) => result.skipped))
    throw new SaveError(
      'not-found',
      `Every save in ${quote(folder)} is another manager's. Name the function that returns that one with --export.`,
    );
  return archives;
}

function linesOf({
  file,
  about,
  problems,
  changedDefaults = [],
  unchecked = [],
  notes = [],
  skipped,
}: Result): string[] {
  return [
    `${problems.length > 0 ? 'FAIL' : skipped ? 'skip' : 'ok  '}  ${file} (${about})`,
    ...problems.flatMap(({ name, message, remedy }) => [`  [${name}] ${message}`, `      ${remedy}`]),
    ...(changedDefaults.length > 0 ? ['  Changed defaults, which old saves get only from a migration:'] : []),
    ...changedDefaults.map(({ name, from, to }) => `      ${name}: ${from} -> ${to}`),
    ...(unchecked.length > 0
      ? [
          `  Note: Nothing in this build was seen to fill ${unchecked.join(', ')}, so a change of shape there would pass. Let --play fill them.`,
        ]
      : []),
    ...notes.map((note) => `  Note: ${note}`),
  ];
}
