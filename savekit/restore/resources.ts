import type { Ledger } from '../model/ledger.ts';
import { ResourceState, resourceStateOf, SaveKitResource } from '../model/resource.ts';
import * as C from '../snapshot/cells.ts';
import * as R from '../snapshot/records.ts';
import { eachEntry } from './binding.ts';
import type { Binding } from './binding.ts';
import type { Outsiders } from './outsiders.ts';
import type { Resolved } from './resolve.ts';
import { primitiveOf } from './scalars.ts';

/** Finds the live resources that a load fills in place, so that whatever holds them stays right. */
export class ResourceFinder {
  /** The numbers of the objects that are resources. */
  readonly indexes: number[] = [];
  /** Those that the load links to, but does not fill. */
  readonly untouched: Set<number> = new Set();
  readonly #outsiders: Outsiders | undefined;
  readonly #resolved: Resolved;
  readonly #objects: unknown[];
  readonly #claimed = new Set<unknown>();
  readonly #loadStart = ResourceState.made;
  /** Resources that still want a live one. */
  readonly #open = new Set<number>();
  #visited = new Uint8Array(0);
  #acceptsOlder = true;

  /** `objects` is the reader's table. `outsiders` is for a branch, which must leave what they hold alone. */
  constructor(resolved: Resolved, objects: unknown[], outsiders?: Outsiders) {
    this.#outsiders = outsiders;
    this.#resolved = resolved;
    this.#objects = objects;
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
      else if (this.#outsiders?.hold(resource)) this.#leaveAlone(index, resource);
      else this.#claim(index, resource);
    }
  }

  /** Opens the search again for those that the load made, as start-up code may have put its own in their place. */
  reopen(): void {
    this.#acceptsOlder = false;
    this.#open.clear();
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
        const isSame = resourceStateOf(live).id === objects[index * R.OBJECT_SIZE + R.RESOURCE_ID];
        if (!this.isOlder(live) || (this.#acceptsOlder && !this.#outsiders?.hold(live)))
          this.#claim(index, live);
        // Something has kept the very resource that was saved, and the live one wins.
        else if (isSame) this.#leaveAlone(index, live);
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
    this.untouched.add(index);
  }

  #claim(index: number, resource: SaveKitResource): void {
    this.#objects[index] = resource;
    this.#claimed.add(resource);
    this.#open.delete(index);
  }
}

/** Reads a field, whose getter may need more than the node has before it enters the tree. */
function peek(holder: object, key: string): unknown {
  try {
    return Reflect.get(holder, key);
  } catch {
    return undefined;
  }
}
