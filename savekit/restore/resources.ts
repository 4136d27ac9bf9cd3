import { serials } from '../../engine/node-state.ts';
import type { Ledger } from '../model/ledger.ts';
import { peek } from '../model/reach.ts';
import { resourceStateOf, SaveKitResource } from '../model/resource.ts';
import * as C from '../snapshot/cells.ts';
import * as R from '../snapshot/records.ts';
import { eachEntry } from './binding.ts';
import type { Binding } from './binding.ts';
import type { Resolved } from './resolve.ts';
import { primitiveOf } from './scalars.ts';
import type { ValueReader } from './value-reader.ts';

/** What the load of a branch asks before it writes into a live resource. */
export interface BranchGuard {
  /** Whether something outside the branch holds it too. This is the costly question. */
  isShared(resource: SaveKitResource): boolean;
  /** The resource and the objects in it by their numbers, if it is as it was saved. */
  matchSaved(reader: ValueReader, index: number, resource: SaveKitResource): Map<number, object> | null;
}

/** Finds the live resources that a load fills in place, so that whatever holds them stays right. */
export class ResourceFinder {
  /** The numbers of the objects that are resources. */
  readonly indexes: number[] = [];
  /** Those that the load links to, but that are not its own. */
  readonly shared: Set<number> = new Set();
  /** Those that need no filling, each with the objects in it. */
  readonly #unchanged = new Map<number, Map<number, object>>();
  readonly #guard: BranchGuard | undefined;
  readonly #reader: ValueReader;
  readonly #resolved: Resolved;
  readonly #objects: unknown[];
  readonly #claimed = new Set<unknown>();
  readonly #loadStart = serials.next;
  /** Resources that still want a live one. */
  readonly #open = new Set<number>();
  #visited = new Uint8Array(0);
  #acceptsOlder = true;

  constructor(resolved: Resolved, reader: ValueReader, guard?: BranchGuard) {
    this.#guard = guard;
    this.#reader = reader;
    this.#resolved = resolved;
    this.#objects = reader.objects;
    const table = resolved.records.objects;
    const isResource = resolved.objectBindings.map(
      (binding) => binding?.plan.info.spare instanceof SaveKitResource,
    );
    for (let index = 0, at = 0; at < table.length; index++, at += R.OBJECT_SIZE) {
      if (table[at + R.SHAPE] === R.INSTANCE && isResource[table[at + R.DETAIL]!]) this.indexes.push(index);
    }
  }

  isClaimed(resource: SaveKitResource): boolean {
    return this.#claimed.has(resource) || this.#isConstant(resource);
  }

  /** Whether it was there before the load. */
  isOlder(resource: SaveKitResource): boolean {
    return resourceStateOf(resource).serial < this.#loadStart;
  }

  /** Finds those that have a record's id. Without `ledger`, only among those that whole classes share. */
  findById(ledger: Ledger | null): void {
    const { catalogue, records } = this.#resolved;
    for (const index of this.indexes) {
      const id = records.objects[index * R.OBJECT_SIZE + R.RESOURCE_ID]!;
      const resource = this.#objects[index] ?? catalogue.commonResourceWith(id) ?? ledger?.resourceWith(id);
      if (!this.#suits(index, resource)) this.#open.add(index);
      else if (this.#guard?.isShared(resource)) this.#leaveAlone(index, resource);
      else this.#claim(index, resource);
    }
  }

  /** Opens the search again for those that the load made, as start-up code may have put its own in their place. */
  reopen(): void {
    this.#acceptsOlder = false;
    this.#open.clear();
    for (const [index, pairs] of this.#unchanged) this.#recheck(index, pairs);
    for (const index of this.indexes) {
      const resource = this.#objects[index] as SaveKitResource | null;
      this.#claimed.add(resource);
      if (resource && !this.isOlder(resource)) this.#open.add(index);
    }
  }

  /** Finds the others where the records have them: in the same field, item or key of what holds them now. */
  findByPlace(
    holders: (
      visit: (cell: number, live: unknown) => void,
      visitRecord: (binding: Binding, start: number, live: object) => void,
    ) => void,
  ): void {
    if (this.#open.size === 0) return;
    const { records, objectBindings } = this.#resolved;
    const { objects, cells } = records;
    this.#visited = new Uint8Array(this.#objects.length);
    const stack: unknown[] = [];
    const visit = (cell: number, live: unknown): void => {
      if ((cell & C.TAG_MASK) === C.OBJECT && typeof live === 'object' && live !== null)
        stack.push(cell >> C.TAG_BITS, live);
    };
    const visitRecord = (binding: Binding, start: number, live: object): void => {
      const { fields } = binding.layout;
      for (let i = 0; i < fields.length; i++) {
        const cell = cells[start + i]!;
        if ((cell & C.TAG_MASK) === C.OBJECT && binding.plan.slotOf.has(fields[i]!))
          visit(cell, peek(live, fields[i]!));
      }
      // A dictionary's keys mostly name the fields that they came from.
      const dict = binding.dictCell(start);
      if (dict !== C.OMITTED)
        eachEntry(records, dict, (key, cell) => visit(cell, peek(live, key) ?? peek(live, `_${key}`)));
    };
    holders(visit, visitRecord);

    for (let next = 0; next < stack.length && this.#open.size > 0; next += 2) {
      const index = stack[next] as number;
      const live = stack[next + 1] as object;
      if (this.#open.has(index) && this.#suits(index, live) && !this.#isConstant(live)) {
        this.#consider(index, live);
      }
      if (this.#visited[index]) continue;
      this.#visited[index] = 1;
      const at = index * R.OBJECT_SIZE;
      const first = objects[at + R.FIRST]!;
      const length = objects[at + R.LENGTH]!;
      const shape = objects[at + R.SHAPE];
      const binding = shape === R.INSTANCE && objectBindings[objects[at + R.DETAIL]!];
      if (binding) visitRecord(binding, first, live);
      else if (shape === R.PLAIN || shape === R.BARE)
        eachEntry(records, C.cellOf(C.OBJECT, index), (key, cell) => visit(cell, peek(live, key)));
      else if (shape === R.MAP && live instanceof Map) {
        for (let i = first; i < first + length; i += 2)
          visit(cells[i + 1]!, live.get(primitiveOf(records, cells[i]!)));
      } else if ((shape === R.ARRAY && Array.isArray(live)) || (shape === R.SET && live instanceof Set)) {
        [...live].slice(0, length).forEach((item, i) => visit(cells[first + i]!, item));
      }
    }
  }

  #consider(index: number, live: SaveKitResource): void {
    const savedId = this.#resolved.records.objects[index * R.OBJECT_SIZE + R.RESOURCE_ID];
    const isSame = resourceStateOf(live).id === savedId;
    if (!this.isOlder(live)) this.#claim(index, live);
    else if (this.#acceptsOlder && isSame && this.#keepUnchanged(index, live)) return;
    else if (this.#acceptsOlder && !this.#guard?.isShared(live)) this.#claim(index, live);
    // Something has kept the very resource that was saved, and the live one wins.
    else if (isSame) this.#leaveAlone(index, live);
  }

  /** For one that is as it was saved, it does not matter who else holds it. */
  #keepUnchanged(index: number, resource: SaveKitResource): boolean {
    const pairs = this.#guard?.matchSaved(this.#reader, index, resource);
    const isFree = ([at, object]: [number, object]): boolean =>
      this.#objects[at] ? this.#objects[at] === object : !this.#claimed.has(object);
    if (!pairs || ![...pairs].every(isFree)) return false;
    for (const [at, object] of pairs) {
      this.#claim(at, object);
      this.#reader.untouched.add(at);
    }
    this.#unchanged.set(index, pairs);
    return true;
  }

  /** Start-up code may have changed it since, and then it does matter. */
  #recheck(index: number, pairs: Map<number, object>): void {
    const guard = this.#guard!;
    const resource = pairs.get(index) as SaveKitResource;
    if (guard.matchSaved(this.#reader, index, resource) || guard.isShared(resource)) return;
    for (const [at, object] of pairs) {
      if (!(object instanceof SaveKitResource)) this.#objects[at] = null;
      else if (guard.isShared(object)) continue;
      this.#reader.untouched.delete(at);
    }
    this.#reader.make();
  }

  #isConstant(resource: SaveKitResource): boolean {
    const { catalogue } = this.#resolved;
    return (
      catalogue.commonResources.has(resource) ||
      catalogue.project.pathOfAsset(resource) !== undefined ||
      Object.isFrozen(resource)
    );
  }

  #suits(index: number, live: unknown): live is SaveKitResource {
    const { records, objectBindings } = this.#resolved;
    const { type } = objectBindings[records.objects[index * R.OBJECT_SIZE + R.DETAIL]!]!.plan.info;
    return (
      live instanceof SaveKitResource &&
      live.constructor === type &&
      !this.#claimed.has(live) &&
      !Object.isFrozen(live)
    );
  }

  #leaveAlone(index: number, resource: SaveKitResource): void {
    this.#claim(index, resource);
    this.shared.add(index);
    this.#reader.untouched.add(index);
  }

  #claim(index: number, object: object): void {
    this.#objects[index] = object;
    this.#claimed.add(object);
    this.#open.delete(index);
  }
}
