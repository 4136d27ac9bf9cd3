import { loadTrace } from '../model/traces.ts';
import { link } from '../../engine/hierarchy.ts';
import { type NodeState, WAITING } from '../../engine/node-state.ts';
import { stateOf } from '../../engine/node.ts';
import { originOf, setOrigin } from '../../engine/origin.ts';
import type { Template } from '../../engine/scene.ts';
import { MissingNode } from '../model/missing-node.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { ID, OWNER } from '../snapshot/records-index.ts';
import { NOTHING } from '../snapshot/records.ts';
import { fillInDefaults, readStandIn } from '../values/stand-in-reader.ts';
import type { ValueReader } from '../values/value-reader.ts';
import type { RowNodes } from './row-nodes.ts';

/** Stands in for the rows that this build cannot make, so that later saves write them back. */
export class MissingNodes {
  readonly byRow: Map<number, NodeState> = new Map();
  readonly #bound: RowNodes;

  /** `known` has, by row, the stand-ins that have waited for this level. */
  constructor(bound: RowNodes, known: readonly (NodeState | undefined)[] = []) {
    this.#bound = bound;
    const { resolved } = bound;
    const { specs, skipped, index } = resolved;
    for (let row = 0; resolved.isPartial && row < specs.length; row++) {
      const kind = index.kindOf(row);
      if (specs[row] || skipped.has(row) || kind.role === 'held') continue;
      const node =
        known[row]?.node instanceof MissingNode ? (known[row]!.node as MissingNode) : new MissingNode();
      const state = stateOf(node);
      node.kind = kind;
      node.type = kind.layout?.name ?? kind.type;
      node.isRemoved = !resolved.lacksContent;
      node.placedId = index.placedIdOf(row);
      node.destroyed = index.destroyed.get(row);
      loadTrace(state, index.traces.get(row));
      state.name = index.nameOf(row);
      const parent = this.byRow.get(resolved.parentOf(row));
      if (parent && !state.parent) link(parent, state);
      this.byRow.set(row, state);
    }
  }

  /** Fills them, and leaves each branch of them with the live node that it was under. */
  keep(reader: ValueReader): void {
    const bound = this.#bound;
    const { resolved, ledger } = bound;
    const { index, catalogue } = resolved;
    const nodeAt = (row: number): NodeState | null => bound.nodeAt(row) ?? this.byRow.get(row) ?? null;
    for (const [row, destroyed] of index.destroyed) {
      const scene = bound.nodes[row]?.template?.instanceOf;
      // A node that joins the group in its `_ready` has not had that, so nothing else shows that it counts.
      const isUntold = (template?: Template): boolean =>
        !template || (destroyed.isExact && !ledger.tables.holdsSaveable(template));
      const kept = scene ? destroyed.ids.filter((id) => isUntold(scene.byId.get(id))) : [];
      if (kept.length > 0) ledger.notesOf(bound.nodes[row]!).keptDestroyed = kept;
    }
    if (this.byRow.size === 0) return;
    ledger.keepsMissingNodes = true;
    for (const [row, state] of this.byRow) {
      const node = state.node as MissingNode;
      const { layout, scene, home } = node.kind;
      const origin = index.origins[row];
      Object.assign(ledger.tag(state), { id: index.column(row, ID), era: ledger.era });
      node.props = {};
      if (layout) readStandIn(node, reader, row);
      // Where a scene has a say in the baseline, an omitted field stays omitted.
      if (layout && (!(scene || home) || Object.values(node.props).includes(NOTHING)))
        fillInDefaults(node, catalogue, (path) => catalogue.assetAt(path));
      state.owner = nodeAt(index.column(row, OWNER));
      const maker = nodeAt(origin?.maker ?? -1);
      if (origin)
        setOrigin(
          state,
          { ...origin, maker: maker && maker !== state ? originOf(maker) : null },
          origin.birth,
        );
      node.keeper = bound.nodeAt(resolved.parentOf(row));
      state.flags = resolved.parentOf(row) < 0 ? state.flags | WAITING : state.flags & ~WAITING;
    }
    const keepers = new Set(
      [...this.byRow.keys()].map((row) => resolved.parentOf(row)).filter((row) => bound.nodeAt(row)),
    );
    const children = [...resolved.specs.keys()].filter((row) => keepers.has(resolved.parentOf(row)));
    for (const [keeper, rows] of groupBy(children, (row) => resolved.parentOf(row)))
      ledger.notesOf(bound.nodes[keeper]!).savedChildren = rows.flatMap((row) => nodeAt(row) ?? []);
  }
}
