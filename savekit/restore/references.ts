import { isWithin, type NodeState } from '../../engine/node-state.ts';
import { Node, stateOf } from '../../engine/node.ts';
import { followPath } from '../../engine/paths.ts';
import { MissingNode } from '../model/missing-node.ts';
import * as R from '../snapshot/records.ts';
import { REFERENCE } from '../snapshot/tags.ts';
import { hiddenObjects } from './hidden-objects.ts';
import type { MissingNodes } from './missing-nodes.ts';
import type { RowNodes } from './row-nodes.ts';

/** Finds what saved references lead to, and tells which of them lead nowhere. */
export class References {
  /** Whether a reference found no node, or one that may not be the final one. */
  hasLooseEnds = false;
  readonly #bound: RowNodes;
  readonly #missing: MissingNodes;
  #links: readonly unknown[];
  #hidden: Uint8Array | undefined;

  constructor(bound: RowNodes, missing: MissingNodes, links: readonly unknown[] = []) {
    this.#bound = bound;
    this.#missing = missing;
    this.#links = links;
  }

  /** `holder` is the object that the reference is in, or -1. A value that `isKept` is only written back, and never seen. */
  follow(target: number, holder: number, isKept: boolean): unknown {
    const state = target >= 0 && this.#bound.nodes[target];
    if (state) return state.node;
    if (target === R.GONE) return null;
    if (R.isPath(target)) return this.#toPath(this.#pathOf(target));
    const found = target >= 0 ? this.#missing.byRow.get(target)?.node : this.#links[R.positionOf(target)];
    // To the game, a node that a patch has removed is gone.
    const isHidden = (): boolean =>
      isKept || (this.#hidden ??= hiddenObjects(this.#bound.resolved))[holder] === 1;
    const isThere =
      found instanceof MissingNode
        ? !found.isRemoved || isHidden()
        : !(found instanceof Node && found.isFreed());
    this.hasLooseEnds ||= target >= 0 && !(found && isThere);
    return (isThere && found) || null;
  }

  replaceLinks(successors: ReadonlyMap<unknown, unknown>): void {
    this.#links = this.#links.map((target) => successors.get(target) ?? target);
  }

  /** The places of the references that lead nowhere. */
  unresolved(): string[] {
    if (!this.hasLooseEnds) return [];
    return this.#placesWhere(
      (row) => !this.follow(row, -1, false),
      (path) => !this.#toPath(path),
    );
  }

  /** The same, before the load, going by the unsaved nodes that are there now and will stay. */
  predictUnresolved(outgoing: readonly NodeState[], created: ReadonlySet<string>): string[] {
    const { specs, lacksContent } = this.#bound.resolved;
    const leaving = new Set(outgoing);
    return this.#placesWhere(
      (row) => !specs[row] && !lacksContent,
      (path) => {
        // Scenes and start-up code bring unsaved nodes with them.
        if (startsWithAny(path, created)) return false;
        const node = this.#toPath(path);
        let state = node && stateOf(node);
        while (state?.parent && !leaving.has(state)) state = state.parent;
        return !state || leaving.has(state);
      },
    );
  }

  #pathOf(target: number): string {
    return this.#bound.resolved.index.records.strings[R.positionOf(target)]!;
  }

  #toPath(path: string): Node | null {
    const { nodes, ledger, isWorld } = this.#bound;
    const anchor = path.startsWith('@') ? path.split('/', 1)[0]! : '';
    const from = anchor ? ledger.anchors.get(anchor) : path.startsWith('/') ? ledger.core.root : nodes[0];
    // What stands there now may be on its way out, and what belongs there may not have entered yet.
    this.hasLooseEnds = true;
    const found = from && followPath(from, anchor ? `.${path.slice(anchor.length)}` : path);
    // A copy may have been given the name of what its original referred to.
    const isOwn = from !== nodes[0] && !isWorld && isWithin(found ?? null, nodes[0]!);
    return found && !isOwn && !found.node.isFreed() ? found.node : null;
  }

  #placesWhere(lacksRow: (row: number) => boolean, lacksPath: (path: string) => boolean): string[] {
    const { index, places, leftOver } = this.#bound.resolved;
    const isLacking = (target: number): boolean =>
      target >= 0 ? lacksRow(target) : R.isPath(target) && lacksPath(this.#pathOf(target));
    if (!index.records.references.some(isLacking)) return [];
    const kept = new Set(leftOver);
    const found: string[] = [];
    index.everyValue(({ target }, tag, holder, position) => {
      if (tag === REFERENCE && isLacking(target)) found.push(places.ofValue(holder, position));
    });
    return found.filter((place) => !startsWithAny(place, kept));
  }
}

/** Whether a place is one of `places`, or lies within one. */
function startsWithAny(place: string, places: ReadonlySet<string>): boolean {
  return (
    places.size > 0 && [...place.matchAll(/[./[]|$/g)].some(({ index }) => places.has(place.slice(0, index)))
  );
}
