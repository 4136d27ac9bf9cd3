import { ADDED_LATE, DISPLACED, type NodeState } from '../../engine/node-state.ts';
import type { Scene, Template } from '../../engine/scene.ts';
import { holdsSaveable } from '../capture/census.ts';
import { KIND, PLACED, ROW_SIZE } from '../snapshot/records.ts';
import type { Cast } from './cast.ts';

/** Tells the placed nodes that the player destroyed from those that the saving build did not have. */
export class Placements {
  readonly #cast: Cast;
  readonly #group: string;
  /** For each scene in the save, by template: whether it had a row (1) or was destroyed (2). */
  readonly #known = new Map<Scene, Uint8Array>();
  #hasAdditions: boolean | undefined;

  constructor(cast: Cast) {
    const { records, catalogue, specs } = cast.resolved;
    this.#cast = cast;
    this.#group = cast.ledger.group;
    for (const path of new Set([...records.destroyed.keys(), ...records.kinds.map((kind) => kind.scene)])) {
      if (!catalogue.project.hasScene(path)) continue;
      const scene = catalogue.project.sceneAt(path);
      if (scene.placed.length === 0) continue;
      const known = new Uint8Array(scene.placed.length);
      for (const id of records.destroyed.get(path) ?? []) known[scene.byId.get(id)?.index ?? -1] = 2;
      this.#known.set(scene, known);
    }
    if (this.#known.size === 0) return;
    let home: Scene | undefined;
    let known: Uint8Array | undefined;
    for (let row = 0; row < specs.length; row++) {
      const template = specs[row] ? specs[row]!.template : this.#templateOfLeftOver(row);
      if (!template?.parent) continue;
      if (template.home !== home) known = this.#known.get((home = template.home));
      if (known) known[template.index] ||= 1;
    }
  }

  #templateOfLeftOver(row: number): Template | undefined {
    const { records, catalogue } = this.#cast.resolved;
    const { home } = records.kinds[records.rows[row * ROW_SIZE + KIND]!]!;
    return catalogue.sceneAt(home)?.byId.get(records.strings[records.rows[row * ROW_SIZE + PLACED]!]!);
  }

  get hasAdditions(): boolean {
    return (this.#hasAdditions ??= [...this.#known.keys()].some((scene) => this.addedTo(scene).length > 0));
  }

  wasDestroyed(template: Template | null): boolean {
    return template?.parent ? this.#known.get(template.home)?.[template.index] === 2 : false;
  }

  /** The templates of a scene that hold saved state and that the save knows nothing of. */
  addedTo(scene: Scene): Template[] {
    const known = this.#known.get(scene);
    if (!known?.includes(0)) return [];
    return scene.placed.filter((template) => known[template.index] === 0 && this.isOwnConcern(template));
  }

  /** Whether a template is saveable, or is an instance that holds a saveable node. */
  isOwnConcern(template: Template): boolean {
    return (
      template.groups.has(this.#group) ||
      (template.instanceOf !== null && holdsSaveable(template, this.#group))
    );
  }

  /** The saveable nodes among `nodes` that have no row, and that the load therefore frees. */
  absentAmong(nodes: readonly NodeState[], spared: (state: NodeState) => boolean): NodeState[] {
    const cast = this.#cast;
    const exempt = new Set<NodeState | null | undefined>();
    const added = new Set<NodeState | null | undefined>();
    const absent: NodeState[] = [];
    for (const state of nodes) {
      if (spared(state) || (exempt.size > 0 && exempt.has(state.parent))) exempt.add(state);
      else if (cast.rowOf(state) < 0) {
        const isSaveable = state.groups.has(this.#group);
        // What a new node builds or spawns is part of its start.
        const maker =
          state.flags & ADDED_LATE ? state.extras?.spawner : state.template?.parent ? null : state.parent;
        if ((added.size > 0 && added.has(maker)) || (isSaveable && this.isAdded(state))) added.add(state);
        else if (isSaveable) absent.push(state);
      }
    }
    return absent;
  }

  /** Whether it is scenery that was tagged after the save. It stays, as it would after a restart, and loses the tag. */
  wasUnsaved({ extras, template, owner }: NodeState): boolean {
    if (!extras?.laterGroups.has(this.#group) || !owner || template!.groups.has(this.#group)) return false;
    return !this.wasDestroyed(template);
  }

  /** Whether it is a placed node that the save knows nothing of. */
  isAdded(state: NodeState): boolean {
    if (state.extras?.laterGroups.has(this.#group) && !state.template?.groups.has(this.#group)) return false;
    for (
      let each: NodeState = state;
      each.owner && each.template && !(each.flags & DISPLACED);
      each = each.owner
    ) {
      if (each !== state && this.#cast.rowOf(each) >= 0) break;
      if (this.#known.get(each.template.home)?.[each.template.index] === 0) return true;
    }
    return false;
  }
}
