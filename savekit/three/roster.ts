import type { SceneTree } from '../../engine/scene-tree.ts';
import type { SaveDict } from '../values/hooks.ts';

const rosters = new WeakMap<SceneTree, Roster>();

/**
 * The named objects that a game has adopted beside its levels. By them a load tells an object that play destroyed from
 * one that a patch has added, although the save has neither.
 */
export class Roster {
  /** Every adopted object's record holds this one list, so a save has it once. */
  readonly #saved: string[] = [];
  #isSavedCurrent = false;
  readonly #names = new Set<string>();
  /** What adopts each object of the game's start again, as it was then. */
  readonly #starts = new Map<string, () => void>();
  #loaded: readonly unknown[] | null = null;
  #hasBegun = false;

  static of(tree: SceneTree): Roster {
    if (!rosters.has(tree)) rosters.set(tree, new Roster());
    return rosters.get(tree)!;
  }

  has(name: string): boolean {
    return this.#names.has(name);
  }

  add(name: string, adoptAgain: () => void): void {
    this.#names.add(name);
    this.#isSavedCurrent = false;
    if (!this.#hasBegun) this.#starts.set(name, adoptAgain);
  }

  save(): SaveDict {
    if (!this.#isSavedCurrent) this.#saved.splice(0, Infinity, ...[...this.#names].sort());
    this.#isSavedCurrent = true;
    return this.#saved.length > 0 ? { roster: this.#saved } : {};
  }

  /** A save of the first release has none. */
  load(names: unknown): void {
    this.#hasBegun = true;
    this.#loaded = Array.isArray(names) ? names : null;
  }

  /** Brings back the objects of the start that the save never knew. */
  afterLoad(): void {
    if (!this.#loaded) return;
    this.#names.clear();
    for (const name of this.#loaded) this.#names.add(String(name));
    this.#loaded = null;
    this.#isSavedCurrent = false;
    for (const [name, adoptAgain] of this.#starts) if (!this.#names.has(name)) adoptAgain();
  }
}
