import { trackedObjectOf } from '../entries/entry.ts';
import { frontOf } from '../front/front.ts';
import { Saves as AnySaves } from '../front/saves.ts';
import type { LoadReport } from '../restore/report.ts';
import { SaveManager } from '../save-manager.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { Catalogue } from '../values/catalogue.ts';
import type { AuditFinding, Suspicion } from './audit/finding.ts';
import type { Holdings } from './audit/holdings.ts';
import { StateGame } from './state-game.ts';
import { watchingNewGame } from './tree/first-new-game.ts';
import { TreeGame } from './tree/tree-game.ts';
import { takingTurns } from './turns.ts';
import type { CompareOptions } from './worlds/compare.ts';
import type { Finding } from './worlds/difference.ts';
import { Ignored } from './worlds/ignored.ts';
import type { SavedWorld } from './worlds/saved-world.ts';
import type { World } from './worlds/world.ts';

/** Builds a game as its start-up does, with state of its own, and returns its manager or what `createSaves` gave. */
export type MakeGame<Saves extends AnySaves = SaveManager> = () => Saves | Promise<Saves>;

/** All that the helpers need of a game. What is particular to a scene tree lies behind it. */
export interface TestGame<Saves = unknown> {
  /** What the test's own functions are given. */
  readonly saves: Saves;
  readonly catalogue: Catalogue;
  /** The path of the current level, or `''`. */
  readonly level: string;
  step(delta: number): void;
  /** Goes to another level, by default an empty one. */
  leaveLevel(path?: string): void;
  /** Calls `listener` whenever a level is about to be left. */
  beforeLeaving(listener: () => void): void;
  save(): Uint8Array;
  load(bytes: Uint8Array): LoadReport;
  /** Takes a checkpoint, and returns what restores it. */
  checkpoint(): () => void;
  /** Runs the save hooks. */
  capture(): Snapshot;
  /** What a save holds: by default, one that is made now. */
  saved(save?: Snapshot | Uint8Array): SavedWorld;
  /** The running game with all of its fields, saved or not. */
  live(ignored?: Ignored): World;
  /** Whether parts of it may sleep through a save. */
  readonly maySleep?: boolean;
  /** For such a game: saves, and finds what has changed in the parts that have slept since the save before. */
  brokenPromises?(options: CompareOptions): AuditFinding[];
  /** The remedy for a difference, if its cause is particular to this sort of game. */
  adviceFor(finding: Finding): string | undefined;
  /** The same for the rules of an audit. */
  readonly auditRules: readonly ((holdings: Holdings) => Suspicion[])[];
}

export function testGameOf<Saves extends AnySaves>(saves: Saves): TestGame<Saves> {
  return saves instanceof SaveManager ? new TreeGame(saves) : new StateGame(saves);
}

const started = new WeakSet<object>();

/** In a game that `keepsObjects`, the first `newGame` replaces no object, so that it shows what a load breaks. */
export function startGame<Saves extends AnySaves>(
  makeGame: MakeGame<Saves>,
  { keepsObjects = false } = {},
): Promise<TestGame<Saves>> {
  return takingTurns(() => build(makeGame, keepsObjects));
}

async function build<Saves extends AnySaves>(
  makeGame: MakeGame<Saves>,
  keepsObjects: boolean,
): Promise<TestGame<Saves>> {
  if (typeof makeGame !== 'function')
    throw new TypeError('Pass a function that builds the game and returns its SaveManager.');
  const saves: unknown = await watchingNewGame(makeGame, keepsObjects);
  if (!(saves instanceof AnySaves))
    throw new TypeError(
      'The function that builds the game must return its SaveManager or what createSaves gave, from this copy of savekit.',
    );
  // A game that was compared with itself would always pass.
  const tracked = [...frontOf(saves).entries.table.declared.values()].filter(({ binding }) => !binding);
  const own = [saves instanceof SaveManager ? saves.tree : saves, ...tracked.map(trackedObjectOf)];
  if (own.some((each) => started.has(each))) {
    const what =
      saves instanceof SaveManager && started.has(saves.tree)
        ? 'a new SceneTree'
        : 'new saves and new tracked objects';
    throw new TypeError(`The function that builds the game must make ${what} at each call.`);
  }
  for (const each of own) started.add(each);
  return testGameOf(saves as Saves);
}

/** `ignore`, for comparing saves that these games have just made. */
export function ignoringInSaves(games: readonly TestGame[], ignore?: readonly string[]): CompareOptions {
  const ignored = new Ignored(ignore);
  const nodes = ignored.isEmpty ? [] : games.flatMap((game) => game.live().nodes);
  return { ignore, ignoredPaths: new Set(Array.from(ignored.nodesAmong(nodes), ({ path }) => path)) };
}

/** What has changed since the last save although `branchNeedsSave` denies it. It saves only a game that has that hook. */
export function brokenPromisesOf(game: TestGame, ignore?: readonly string[]): AuditFinding[] {
  return game.maySleep ? game.brokenPromises!(ignoringInSaves([game], ignore)) : [];
}
