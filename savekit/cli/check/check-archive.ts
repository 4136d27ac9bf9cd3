import { relative, sep } from 'node:path';
import { describeError } from '../../../base/failures.ts';
import { birthUnder } from '../../../engine/names.ts';
import { instantiateBranch } from '../../branches.ts';
import { internalsOf } from '../../manager-internals.ts';
import type { RememberedLevel } from '../../model/remembered-levels.ts';
import { isAnotherManagers } from '../../playthrough/load-world.ts';
import { upgrade } from '../../playthrough/prepare.ts';
import type { LoadReport } from '../../restore/report.ts';
import type { SaveManager } from '../../save-manager.ts';
import { groupBy } from '../../snapshot/group-by.ts';
import { indexOf } from '../../snapshot/scanner.ts';
import { MOVED_HERE, type Snapshot, topPathOf } from '../../snapshot/snapshot.ts';
import { readSaveFile } from '../../storage/files/save-file.ts';
import { findSaves } from '../find-saves.ts';
import { quote, SaveError } from '../../errors.ts';
import { hasCode, ignore } from '../../storage/storage-errors.ts';
import { probableMistakes } from '../../testing/audit/audit.ts';
import { withoutWrongGuesses } from '../../testing/audit/confirm.ts';
import type { AuditFinding } from '../../testing/audit/finding.ts';
import { SaveReader } from '../save-reader.ts';
import type { GameModule } from './game-module.ts';
import { newNaNs } from './new-nans.ts';
import { type Problem, Problems } from './problem.ts';
import { STEP_SECONDS } from './try-build.ts';

interface ArchiveResult {
  /** The scenes and chunks that were played. */
  readonly visited: string[];
  readonly problems: Problem[];
  /** For a further manager's save, which is not checked: its group. */
  readonly skipped?: string;
  /** Unless it could not be read. */
  readonly snapshot?: Snapshot;
  /** Of the audits of its levels. */
  readonly findings: AuditFinding[];
}

const MOST_PLACES = 5;

/** The saves in a folder, each with its path within the folder as its name. */
export async function savesIn(folder: string): Promise<{ path: string; name: string }[]> {
  const files = await findSaves(folder);
  if (files.length === 0) throw new SaveError('not-found', `There are no saves in ${quote(folder)}.`);
  return files.map(({ path }) => ({ path, name: relative(folder, path).replaceAll(sep, '/') }));
}

/** Loads a save into a new game, plays a little in each of its levels, and saves again. */
export async function checkArchivedSave(
  start: GameModule['start'],
  path: string,
  name: string,
  steps: number,
): Promise<ArchiveResult> {
  const game = await start();
  const { saves } = game;
  const { tree, levels } = saves;
  const findings: AuditFinding[] = [];
  let snapshot: Snapshot | undefined;
  const manager = internalsOf(saves);
  const problems = new Problems();
  const visited: string[] = [];
  let doing = 'It does not load';
  const play = async (key: string): Promise<void> => {
    visited.push(key);
    for (let step = 0; step < steps; step++) tree.step(STEP_SECONDS);
    findings.push(...(await withoutWrongGuesses(probableMistakes(game, undefined, new Set()), game, start)));
  };
  try {
    const bytes = await readSaveFile(path, (size) => manager.front.formats.checkSize(size));
    snapshot = await decode(saves, path, bytes);
    if (isAnotherManagers(manager.context, snapshot))
      return { visited, problems: [], findings, skipped: snapshot.group };
    const report =
      snapshot.scope === 'branch'
        ? instantiateBranch(saves, bytes, tree.currentScene ?? tree.root)
        : saves.loadSceneTreeFromMemory(bytes);
    noteReport(report, name, problems);
    const nans = newNaNs(snapshot, upgrade(manager.context, snapshot));
    if (nans.length > 0)
      problems.add(
        `${name}#NaN`,
        `A migration has written NaN to ${list(nans)}.`,
        'Let it pass over a field that the save lacks, or give that a value first.',
      );
    const remembered = manager.context.ledger.levels.all();
    doing = 'The game fails after the load';
    await play(tree.currentScene?.sceneFilePath || '/root');

    const scenes = remembered.filter((level) => isScene(saves, level));
    const chunks = groupBy(
      remembered.filter((level) => !scenes.includes(level)),
      ({ within }) => within || '',
    );
    // A level may load its own chunks, so those come after it.
    const visitChunks = async (within: string): Promise<void> => {
      for (const { key } of chunks.get(within) ?? []) {
        doing = `The game fails in the chunk "${key}"`;
        const chunk = levels.has(key) ? levels.load(key) : null;
        await play(key);
        if (chunk?.isInsideTree()) levels.unload(chunk, key);
      }
    };
    if (tree.currentScene?.sceneFilePath) await visitChunks(tree.currentScene.sceneFilePath);
    for (const key of scenes.map(topPathOf)) {
      doing = `The game fails in "${key}"`;
      tree.changeScene(key);
      tree.step(0);
      await play(key);
      await visitChunks(key);
    }
    await visitChunks('');
    doing = 'It cannot be saved again';
    saves.saveSceneTreeInMemory();
  } catch (error) {
    problems.add(name, `${doing}: ${describeError(error)}`, remedyFor(error));
  }
  return { visited, problems: problems.list(), findings, snapshot };
}

/** A further manager may write a format that this one does not read. */
async function decode(saves: SaveManager, path: string, bytes: Uint8Array): Promise<Snapshot> {
  try {
    return internalsOf(saves).front.formats.decode(bytes);
  } catch (error) {
    const file = await new SaveReader({}).read(path).catch(ignore);
    if (file && isAnotherManagers(internalsOf(saves).context, file.snapshot)) return file.snapshot;
    throw error;
  }
}

/** A chunk can be remembered by its scene's path too. Its birth shows that it was not a child of the root. */
function isScene(saves: SaveManager, { key, within, records }: RememberedLevel): boolean {
  const { project } = saves.tree;
  if (key === MOVED_HERE) return true;
  if (within || !project.hasScene(key)) return false;
  const index = indexOf(records);
  const { root } = project.sceneAt(key);
  const { birth } = internalsOf(saves).context.core.root;
  // The birth of a level that has been renamed since cannot be worked out.
  const wasRenamed = [...project.formerNames.scene.values()].includes(key) || index.nameOf(0) !== root.name;
  return wasRenamed || index.origins[0]?.birth === birthUnder(birth, root.name, root);
}

function list(places: string[]): string {
  return (
    places.slice(0, MOST_PLACES).join(', ') +
    (places.length > MOST_PLACES ? ` and ${places.length - MOST_PLACES} more` : '')
  );
}

export function noteReport({ leftOver, unresolved }: LoadReport, name: string, problems: Problems): void {
  if (leftOver.length > 0)
    problems.add(
      `${name}#leftOver`,
      `This build has no place for ${list(leftOver)}.`,
      'Declare the old name with renamed or id, or add a migration that drops it.',
    );
  if (unresolved.length > 0)
    problems.add(
      `${name}#unresolved`,
      `These references lead to no node: ${list(unresolved)}.`,
      'Put the unsaved node back at its path, or add a migration that changes the reference.',
    );
}

export function remedyFor(error: unknown): string {
  if (hasCode(error, 'unknown-format', 'wrong-password'))
    return 'List the format that it was written in under alsoReads.';
  if (hasCode(error, 'missing-content'))
    return 'Declare the old name with formerly, or add a migration that replaces or removes it.';
  if (hasCode(error, 'too-new')) return 'Put back the migrations that were removed.';
  if (hasCode(error, 'corrupt'))
    return 'If savekit verify finds it damaged, restore the file. If not, add a migration.';
  return 'Add a migration that gives old saves what the new code expects.';
}
