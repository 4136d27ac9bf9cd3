import { nameStem } from '../../../engine/names.ts';
import { branchOf, type NodeState } from '../../../engine/node-state.ts';
import type { Project } from '../../../engine/project.ts';
import { internalsOf } from '../../manager-internals.ts';
import type { SaveManager } from '../../save-manager.ts';
import type { Problem } from './problem.ts';

/** By the scene or class whose start-up code has been seen to run: the names of the saveable nodes that it spawns. */
export type SpawnRecord = Record<string, string[]>;

/** Gathers what start-up code spawns in the games that it is shown. */
export class Spawns {
  readonly #bySpawner = new Map<string, Set<string>>();

  addGame(saves: SaveManager): void {
    const { core, ledger } = internalsOf(saves).context;
    for (const state of branchOf(core.root)) {
      // One that spawns nothing is noted too, so that its first spawn counts as new.
      this.#namesOf(state, saves.tree.project);
      const { origin } = state;
      const spawner = origin?.arrival === 'spawned' && origin.maker?.node;
      if (spawner && branchOf(state).some((each) => each.groups.has(ledger.group)))
        this.#namesOf(spawner, saves.tree.project)?.add(nameStem(origin.name));
    }
  }

  record(): SpawnRecord {
    const spawners = [...this.#bySpawner.keys()].sort();
    return Object.fromEntries(spawners.map((each) => [each, [...this.#bySpawner.get(each)!].sort()]));
  }

  /** A node from a scene goes by that scene, since a patch may give it its first class. */
  #namesOf({ type, template }: NodeState, project: Project): Set<string> | undefined {
    const spawner = template ? (template.instanceOf ?? template.home).path : project.classOf(type)?.name;
    if (spawner && !this.#bySpawner.has(spawner)) this.#bySpawner.set(spawner, new Set());
    return this.#bySpawner.get(spawner!);
  }
}

/** A load cannot tell a node that new start-up code spawns from one that the player has destroyed, and frees both. */
export function checkSpawns(released: SpawnRecord, now: SpawnRecord, project: Project): Problem[] {
  return Object.entries(released).flatMap(([former, before]) => {
    const spawner = project.presentName('scene', project.presentName('class', former));
    const names = Object.hasOwn(now, spawner) ? now[spawner]! : [];
    // A node that is only called something else takes over the record of the old one.
    const added = names.length > before.length ? names.filter((name) => !before.includes(name)) : [];
    return added.map((name) => ({
      name: `${spawner}>${name}`,
      message: `The start-up code of "${spawner}" now spawns "${name}". An old save takes that node for one that the player has destroyed, and frees it.`,
      remedy:
        'Place it in a scene. If code must spawn it, do so in afterLoad too, unless a saved flag says that it was spawned.',
    }));
  });
}
