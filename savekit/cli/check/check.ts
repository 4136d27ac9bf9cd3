import { existsSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { quote, SaveError } from '../../errors.ts';
import { internalsOf } from '../../manager-internals.ts';
import type { SaveManager } from '../../save-manager.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { findSaves } from '../find-saves.ts';
import { counted, type Outcome } from '../output.ts';
import { checkArchivedSave } from './check-archive.ts';
import { ReleaseCheck } from './check-release.ts';
import { importGame } from './game-module.ts';
import type { Problem } from './problem.ts';
import { notARelease, readRelease, writeRelease } from './release-file.ts';
import { releaseOf } from './release.ts';
import { specimenOf } from './specimen.ts';

interface CheckOptions {
  release?: string[];
  saves?: string[];
  record?: string;
  allow?: string[];
  export?: string;
  steps: number;
}

/** The check of one release or archived save. */
interface Result {
  readonly file: string;
  readonly about: string;
  readonly visited?: string[];
  readonly problems: Problem[];
  readonly notes?: string[];
  readonly skipped?: string;
}

export async function check(game: string, options: CheckOptions): Promise<Outcome> {
  const { record, saves: folders = [], allow = [] } = options;
  // A record is replaced only by a build that keeps its saves.
  const releases = new Set([...(options.release ?? []), ...(record && existsSync(record) ? [record] : [])]);
  if (!record && releases.size + folders.length === 0)
    throw new Error('There is nothing to check. Pass --release or --saves, or start with --record.');
  if (options.steps === Infinity) throw new Error('--steps must be a number.');
  const startGame = await importGame(game, options.export);
  const saves = await startGame();
  // This also finds the scenes and classes that cannot be built.
  const present = releaseOf(saves);

  const found: Result[] = [];
  for (const file of releases) found.push(await checkRelease(saves, file));
  for (const folder of folders) {
    const files = await findSaves(folder);
    if (files.length === 0) throw new SaveError('not-found', `There are no saves in ${quote(folder)}.`);
    for (const { path } of files) {
      const name = relative(folder, path).replaceAll(sep, '/');
      const result = await checkArchivedSave(await startGame(), path, name, options.steps);
      const about = result.skipped
        ? `a save of another manager, with the group ${quote(result.skipped)}`
        : `${counted(result.visited.length, 'level')} played`;
      found.push({ file: path, about, ...result });
    }
    if (found.slice(-files.length).every(({ skipped }) => skipped))
      throw new SaveError(
        'not-found',
        `Every save in ${quote(folder)} is another manager's. Name the function that returns that one with --export.`,
      );
  }

  const results = found.map((result) => ({
    ...result,
    problems: result.problems.filter(({ name }) => !allow.includes(name)),
  }));
  const count = results.reduce((sum, { problems }) => sum + problems.length, 0);
  const recorded = record && count === 0 ? record : null;
  if (recorded) await writeRelease(recorded, present);
  const lines = results.flatMap(linesOf);
  if (recorded) lines.push(`Recorded ${present.project} ${present.version} in ${recorded}.`);
  if (count > 0)
    lines.push(
      '',
      `${counted(count, 'problem')}.${record ? ' Nothing was recorded.' : ''} To accept one, pass --allow with its name.`,
    );
  return { data: { ok: count === 0, recorded, results }, lines, failed: count > 0 };
}

async function checkRelease(saves: SaveManager, file: string): Promise<Result> {
  const release = await readRelease(file);
  let specimen: Snapshot;
  try {
    specimen = specimenOf(release);
  } catch (error) {
    throw notARelease(file, error);
  }
  const { problems, notes } = new ReleaseCheck(release, specimen, internalsOf(saves).context);
  return { file, about: `release ${release.version}`.trim(), problems, notes };
}

function linesOf({ file, about, problems, notes = [], skipped }: Result): string[] {
  return [
    `${problems.length > 0 ? 'FAIL' : skipped ? 'skip' : 'ok  '}  ${file} (${about})`,
    ...problems.flatMap(({ name, message, remedy }) => [`  [${name}] ${message}`, `      ${remedy}`]),
    ...notes.map((note) => `  Note: ${note}`),
  ];
}
