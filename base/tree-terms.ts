/** What a save says of a scene tree. Formats read it without the engine. */

export type RandomState = readonly [number, number, number, number];

export interface SceneChange {
  readonly path: string;
  readonly isReload: boolean;
  /** Whether `sceneChanging` has been emitted for it. */
  readonly isAnnounced: boolean;
}

/**
 * How a node first came into a tree: as part of its maker, which is its scene's instance or its parent;
 * added to its maker, by play; spawned by its maker's start-up code; as a chunk; or made by boot code, and
 * added by start-up code only later.
 */
export type Arrival = 'built' | 'added' | 'spawned' | 'chunk' | 'booted';

const FORBIDDEN = /[.:@/"%]/g;

/** Replaces the characters that Godot forbids in a node's name. */
export function validName(name: string): string {
  for (let at = 0; at < name.length; at++) {
    // Letters and digits come after the forbidden characters, less two, and most names have nothing else.
    const code = name.charCodeAt(at);
    if (code < 48 || code === 58 || code === 64) return name.replace(FORBIDDEN, '_');
  }
  return name;
}

export const DEFAULT_GROUP = 'saveable';

/** What start-up code has done at a node and among those that it makes, and that no row or record shows. */
export interface Trace {
  /** The ids of the placed nodes that it has freed or taken out. */
  readonly left: Set<string>;
  /** The rolls of nodes without a record, joined by commas. The key is the steps that lead to that node's origin. */
  readonly rolls: Map<string, string>;
}
