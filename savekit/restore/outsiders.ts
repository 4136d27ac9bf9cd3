import { branchOf, FREED, type NodeState } from '../../engine/node-state.ts';
import { Node, stateOf } from '../../engine/node.ts';
import { readWithDict } from '../capture/read-record.ts';
import type { Catalogue } from '../model/catalogue.ts';
import type { FieldSink } from '../model/field-access.ts';
import type { SaveHooks } from '../model/hooks.ts';
import { forgetReadings, type Tag } from '../model/ledger.ts';
import type { Plan } from '../model/plan.ts';
import { contentOf, peek } from '../model/reach.ts';
import { resourceStateOf, SaveKitResource } from '../model/resource.ts';
import { MissingNode, SavedCoded, SavedObject } from '../model/stand-ins.ts';
import { matchSaved } from './as-saved.ts';
import type { Cast } from './cast.ts';
import { groupBy } from '../snapshot/group-by.ts';
import type { BranchGuard } from './resources.ts';
import type { ValueReader } from './value-reader.ts';

/**
 * Tells the resources that something outside a branch holds too. An assignment leaves no trace, so only
 * a search of the playthrough can be sure. It is made at most once, and only when an answer needs it.
 */
export class Outsiders implements BranchGuard, FieldSink {
  readonly #cast: Cast;
  readonly #catalogue: Catalogue;
  readonly #globals: object;
  readonly #isNewcomer: boolean;
  /** The objects that the rest of the playthrough holds. */
  #seen: Set<object> | undefined;
  #inborn: Set<number> | undefined;
  #inside: Set<NodeState> | undefined;

  /** With `isNewcomer`, the branch has just been built for this load, and what its constructors made is its own. */
  constructor(cast: Cast, globals: object, isNewcomer: boolean) {
    this.#cast = cast;
    this.#catalogue = cast.resolved.catalogue;
    this.#globals = globals;
    this.#isNewcomer = isNewcomer;
  }

  matchSaved(reader: ValueReader, index: number, resource: SaveKitResource): Map<number, object> | null {
    return matchSaved(this.#cast.resolved, reader, index, resource);
  }

  isShared(resource: SaveKitResource): boolean {
    const { serial } = resourceStateOf(resource);
    this.#catalogue.planAll();
    if (this.#catalogue.commonResources.has(resource)) return true;
    if (this.#isNewcomer && (this.#inborn ??= this.#inbornSerials()).has(serial)) return false;
    return (this.#seen ?? this.#search()).has(resource);
  }

  write(_at: number, value: unknown): void {
    if (typeof value !== 'object' || value === null) return;
    if (!(value instanceof Node) || !value.isInsideTree()) this.#seen!.add(value);
  }

  /** A constructor makes as many nodes and resources each time, straight after its own node. */
  #inbornSerials(): Set<number> {
    const serials = new Set<number>();
    for (const [type, states] of groupBy(this.#cast.nodes, (state) => state?.type)) {
      const spare = type && (this.#catalogue.project.classOf(type)?.spare as Node | undefined);
      if (!spare) continue;
      for (const each of this.#catalogue.dataIn(spare)) {
        const step =
          each instanceof SaveKitResource ? resourceStateOf(each).serial - stateOf(spare).serial : 0;
        if (step > 0) for (const state of states) serials.add(state!.serial + step);
      }
    }
    return serials;
  }

  #search(): Set<object> {
    const { ledger } = this.#cast;
    const links = [...ledger.levels.values()].map((level) => level.links);
    const seen = (this.#seen = new Set([this.#globals, ...links, ledger.core.root.node]));
    for (const object of seen) {
      if (object instanceof Node) this.#searchBranch(stateOf(object));
      else if (this.#catalogue.isGameData(object)) this.#searchObject(object);
      else this.write(0, this.#dataOf(object));
    }
    return seen;
  }

  #searchBranch(top: NodeState): void {
    const cast = this.#cast;
    const groups = cast.ledger.groupsOfTree;
    const inside = (this.#inside ??= new Set(cast.nodes[0] ? branchOf(cast.nodes[0]) : []));
    for (const state of branchOf(top)) {
      if (state.flags & FREED || inside.has(state) || (!state.tree && cast.rowOf(state) >= 0)) continue;
      const { node } = state;
      if (!state.tree && node instanceof MissingNode) this.write(0, [node.props, node.dict]);
      else if (groups.some((group) => state.groups.has(group))) this.#searchObject(node);
      for (let tag = state.attachment as Tag | null; tag; tag = tag.next) {
        if (!tag.notes) continue;
        this.write(0, tag.notes.kept);
        tag.notes.missingChildren?.forEach((child) => this.write(0, child.node));
      }
    }
  }

  /** What a save writes for a stand-in, or for an object that has a codec. */
  #dataOf(object: object): unknown {
    if (object instanceof SavedObject) return [object.props, object.dict];
    if (object instanceof SavedCoded) return object.data;
    if (this.#catalogue.project.pathOfAsset(object) !== undefined) return undefined;
    try {
      return this.#catalogue.codecs.byPrototype.get(Object.getPrototypeOf(object))?.save(object);
    } catch {
      // A fault outside the branch must not fail its load.
      return contentOf(object);
    }
  }

  /** Only a dictionary shows what `#private` fields hold. */
  #dictOf(holder: SaveHooks, plan: Plan): object | undefined {
    try {
      if (!(holder instanceof Node)) return readWithDict(holder, plan).dict;
      const tag = this.#cast.ledger.tag(stateOf(holder));
      const isClean = (holder as SaveHooks).needsSave?.() === false;
      const known = tag.notes?.parked ?? (isClean ? tag.notes?.lastReading : undefined);
      if (known) return known.dict;
      // It has had no `beforeSave`, so no save may reuse this reading, or an older one.
      forgetReadings(stateOf(holder));
      return readWithDict(holder, plan).dict;
    } catch {
      // It may need its `beforeSave`, which is not the branch's to call.
      return contentOf(holder);
    }
  }

  #searchObject(holder: object): void {
    const plan = this.#catalogue.planOf(holder.constructor);
    if (!plan) return contentOf(holder).forEach((value) => this.write(0, value));
    this.write(0, this.#cast.ledger.keptFields?.get(holder));
    if ('saveToDict' in holder) this.write(0, this.#dictOf(holder as SaveHooks, plan));
    plan.access.readChanged(holder, plan.baselineOf(null).values, this, 0);
    for (let slot = plan.accessorStart; slot < plan.keys.length; slot++)
      this.write(0, peek(holder, plan.keys[slot]!));
  }
}
