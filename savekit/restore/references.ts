import { isWithin, type NodeState } from '../../engine/node-state.ts';
import { type Node, stateOf } from '../../engine/node.ts';
import { followPath } from '../../engine/paths.ts';
import type { SaveDict } from '../model/hooks.ts';
import { MissingNode } from '../model/stand-ins.ts';
import * as C from '../snapshot/cells.ts';
import * as R from '../snapshot/records.ts';
import type { Cast } from './cast.ts';
import { hiddenObjects } from './hidden-objects.ts';
import type { MissingNodes } from './stand-ins.ts';

/** Finds the nodes that saved values refer to, and tells which references lead nowhere. */
export class References {
  /** Whether a reference found no node, or one that may not be the final one. */
  hasLooseEnds = false;
  /** Whether the values being read are only kept for later saves. */
  isKeeping = false;
  readonly #cast: Cast;
  readonly #missing: MissingNodes;
  #hidden: Uint8Array | undefined;
  /** By row: the rows and field positions that refer to it, in turn. */
  #referrers: Map<number, number[]> | undefined;

  constructor(cast: Cast, missing: MissingNodes) {
    this.#cast = cast;
    this.#missing = missing;
  }

  /** `holder` is the object that the reference is in, or -1. */
  toRow(row: number, holder: number): Node | null {
    const { nodes, resolved } = this.#cast;
    const state = nodes[row];
    if (state) return state.node;
    const standIn = this.#missing.byRow.get(row);
    if (standIn && (this.shows(standIn.node) || (this.#hidden ??= hiddenObjects(resolved))[holder]))
      return standIn.node;
    this.hasLooseEnds = true;
    return null;
  }

  /** Whether the value that is being read may hold the node. */
  shows(node: Node): boolean {
    return node instanceof MissingNode ? !node.isRemoved || this.isKeeping : !node.isFreed();
  }

  toPath(path: string): Node | null {
    const { nodes, ledger, isWorld } = this.#cast;
    const anchor = path.startsWith('@') ? path.split('/', 1)[0]! : '';
    const from = anchor ? ledger.anchors.get(anchor) : path.startsWith('/') ? ledger.core.root : nodes[0];
    // What stands there now may be on its way out, and what belongs there may not have entered yet.
    this.hasLooseEnds = true;
    const found = from && followPath(from, anchor ? `.${path.slice(anchor.length)}` : path);
    // A copy may have been given the name of what its original referred to.
    const isOwn = from !== nodes[0] && !isWorld && isWithin(found ?? null, nodes[0]!);
    return found && !isOwn && !found.node.isFreed() ? found.node : null;
  }

  /** Points the fields that lead to a replaced node at its heir. The last word does the same for all else. */
  redirect(row: number, old: NodeState): void {
    const { resolved, nodes } = this.#cast;
    const pairs = (this.#referrers ??= this.#findReferrers()).get(row) ?? [];
    for (let i = 0; i < pairs.length; i += 2) {
      const holder = nodes[pairs[i]!]?.node as SaveDict | undefined;
      const key = resolved.specs[pairs[i]!]!.binding!.layout.fields[pairs[i + 1]!]!;
      if (holder && Object.getOwnPropertyDescriptor(holder, key)?.value === old.node)
        holder[key] = nodes[row]!.node;
    }
  }

  /** The places of the references that lead nowhere. */
  unresolved(): string[] {
    if (!this.hasLooseEnds) return [];
    return this.#placesWhere(
      (row) => !this.toRow(row, -1),
      (path) => !this.toPath(path),
    );
  }

  /** The same, before the load, going by the unsaved nodes that are there now and will stay. */
  predictUnresolved(outgoing: readonly NodeState[], created: ReadonlySet<string>): string[] {
    const { specs, lacksContent } = this.#cast.resolved;
    const leaving = new Set(outgoing);
    return this.#placesWhere(
      (row) => !specs[row] && !lacksContent,
      (path) => {
        // Scenes and start-up code bring unsaved nodes with them.
        if (startsWithAny(path, created)) return false;
        const node = this.toPath(path);
        let state = node && stateOf(node);
        while (state?.parent && !leaving.has(state)) state = state.parent;
        return !state || leaving.has(state);
      },
    );
  }

  #placesWhere(lacksRow: (row: number) => boolean, lacksPath: (path: string) => boolean): string[] {
    const { records, places, leftOver } = this.#cast.resolved;
    const kept = new Set(leftOver);
    const found: string[] = [];
    records.cells.forEach((cell, at) => {
      const tag = cell & C.TAG_MASK;
      const payload = cell >> C.TAG_BITS;
      if (tag === C.NODE ? lacksRow(payload) : tag === C.NODE_PATH && lacksPath(records.strings[payload]!))
        found.push(places.ofCell(at));
    });
    return found.filter((place) => !startsWithAny(place, kept));
  }

  #findReferrers(): Map<number, number[]> {
    const { resolved } = this.#cast;
    const referrers = new Map<number, number[]>();
    resolved.specs.forEach((spec, holder) => {
      spec?.binding?.layout.fields.forEach((_, i) => {
        const cell = resolved.records.cells[resolved.column(holder, R.START) + i]!;
        if ((cell & C.TAG_MASK) !== C.NODE) return;
        if (!referrers.get(cell >> C.TAG_BITS)?.push(holder, i))
          referrers.set(cell >> C.TAG_BITS, [holder, i]);
      });
    });
    return referrers;
  }
}

/** Whether a place is one of `places`, or lies within one. */
function startsWithAny(place: string, places: ReadonlySet<string>): boolean {
  return (
    places.size > 0 && [...place.matchAll(/[./[]|$/g)].some(({ index }) => places.has(place.slice(0, index)))
  );
}
