import { branchOf, isWithin, type NodeState } from '../../engine/node-state.ts';
import type { Catalogue } from '../model/catalogue.ts';
import type { Ledger } from '../model/ledger.ts';
import { walkObjects } from '../model/reach.ts';
import { resourceStateOf, SaveKitResource } from '../model/resource.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import type { Cast } from './cast.ts';

/** Tells the resources that something outside a branch holds too, without a walk through the tree each time. */
export class Outsiders {
  readonly #cast: Cast;
  readonly #ledger: Ledger;
  readonly #catalogue: Catalogue;
  readonly #globals: object;
  #ofPlaythrough: Set<SaveKitResource> | undefined;

  constructor(cast: Cast, globals: object) {
    this.#cast = cast;
    this.#ledger = cast.ledger;
    this.#catalogue = cast.resolved.catalogue;
    this.#globals = globals;
  }

  hold(resource: SaveKitResource): boolean {
    const top = this.#cast.nodes[0];
    this.#catalogue.planAll();
    if (this.#catalogue.commonResources.has(resource)) return true;
    const links = [...this.#ledger.levels.values()].map((level) => level.links);
    if ((this.#ofPlaythrough ??= this.#resourcesIn([this.#globals, links])).has(resource)) return true;
    if (!this.#ledger.knowsHolders) this.#findHolders();
    return resourceStateOf(resource).someHolder(
      (holder) => top !== null && !isWithin(holder, top!) && this.#stillHolds(holder, resource),
    );
  }

  /** A dictionary or a getter can lead to what no field shows. */
  #stillHolds({ node, type }: NodeState, resource: SaveKitResource): boolean {
    const plan = this.#catalogue.planOf(type);
    const mayHide = 'saveToDict' in node || (plan !== undefined && plan.accessorStart < plan.keys.length);
    return mayHide || this.#resourcesIn(node).has(resource);
  }

  #findHolders(): void {
    const seen = new Set<object>();
    for (const state of branchOf(this.#ledger.core.root)) {
      if (!state.groups.has(this.#ledger.group)) continue;
      for (const resource of this.#resourcesIn(state.node, seen)) resourceStateOf(resource).noteHolder(state);
    }
    this.#ledger.knowsHolders = true;
  }

  #resourcesIn(holder: object, seen: Set<object> = new Set()): Set<SaveKitResource> {
    const found = new Set<SaveKitResource>();
    walkObjects(holder, (object) => {
      if (object instanceof SaveKitResource) found.add(object);
      return this.#catalogue.isGameData(object) && isFirstSight(seen, object);
    });
    return found;
  }
}
