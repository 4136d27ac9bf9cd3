import type { RandomState, SceneChange } from '../../base/tree-terms.ts';
import type { SaveHeader } from './header.ts';
import type { Records } from './records.ts';

/** The version of what snapshots hold and of how the built-in formats write it. */
export const FORMAT_VERSION = 2;

/** The state of a tree, apart from its nodes. */
export interface TreeState {
  readonly time: number;
  readonly physicsLag: number;
  readonly random: RandomState;
  readonly nextScene: SceneChange | null;
}

/** What a level or chunk is remembered by. */
export interface LevelKey {
  readonly key: string;
  /** The path of the level that a chunk was unloaded from, or `''` if none. Null if the save did not say. */
  readonly within: string | null;
}

/** Text that is equal for equal keys. It is quickest for one that belongs to no level. */
export function idOfLevel({ key, within }: LevelKey): string {
  return within === '' && key[0] !== '[' ? key : `[${within?.length}]${within}${key}`;
}

/**
 * In place of a key, for what a patch has moved into the scene `within` before the player's first visit. Its rows are
 * the moved nodes, under unsaved ones.
 */
export const MOVED_HERE = '(moved here)';

/** What the paths of a level's nodes start with. */
export function topPathOf({ key, within }: LevelKey): string {
  return key === MOVED_HERE ? within! : key;
}

export interface Level extends LevelKey {
  /** The `tree.time` at which it was left. Null if the save did not say. */
  readonly leftAt: number | null;
  /** Row 0 is the level's root. */
  readonly records: Records;
}

/** Everything that a save holds, between capture and a format, or a format and restore. */
export interface Snapshot {
  header: SaveHeader;
  /** A `world` starts at a tree's root, and a `branch` at any node. */
  readonly scope: 'world' | 'branch';
  /** The group whose members it holds. */
  readonly group: string;
  /** How many of the game's migrations it has been through. */
  readonly migrations: number;
  readonly nextId: number;
  /** Null unless a manager that owns the world saved it. */
  readonly tree: TreeState | null;
  /** A row, or -1. */
  readonly currentScene: number;
  /**
   * In a world, the loose values are the globals, and then an array of links for each level. If it has entries, two
   * objects follow, with the value of each and with the outline of its start.
   */
  readonly records: Records;
  readonly levels: readonly Level[];
  /** The keys of forgotten levels and chunks, some of whose nodes live on elsewhere. */
  readonly forgotten: readonly string[];
  /** Globals that have an initial value, but had been deleted. */
  readonly unsetGlobals: readonly string[];
  /** Like a layout's `keys`, for the initial globals. */
  readonly globalKeys?: readonly string[] | undefined;
  /** Whether someone has changed the file since it was written. */
  readonly edited: boolean;
}

/** A snapshot of records alone: it has no tree's state, and no levels. */
export function snapshotOf(
  records: Records,
  rest: Pick<Snapshot, 'header' | 'scope' | 'group' | 'migrations' | 'nextId'>,
): Snapshot {
  return {
    ...rest,
    tree: null,
    currentScene: -1,
    records,
    levels: [],
    forgotten: [],
    unsetGlobals: [],
    edited: false,
  };
}
