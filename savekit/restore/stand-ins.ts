import { setOwn } from '../../engine/copy-value.ts';
import { link } from '../../engine/hierarchy.ts';
import { DISPLACED, extrasOf, type NodeState } from '../../engine/node-state.ts';
import { stateOf } from '../../engine/node.ts';
import type { SaveDict } from '../model/hooks.ts';
import { MissingNode } from '../model/stand-ins.ts';
import * as C from '../snapshot/cells.ts';
import * as R from '../snapshot/records.ts';
import { eachEntry } from './binding.ts';
import type { Cast } from './cast.ts';
import { baselineValueOf } from './scalars.ts';
import type { ValueReader } from './value-reader.ts';

/** Reads a record into plain values. With `fillsIn`, the omitted fields get the save's defaults. */
export function fillStandIn(
  target: { props: SaveDict; dict: SaveDict | undefined },
  records: R.Records,
  reader: ValueReader,
  { fields, defaults }: R.Layout,
  start: number,
  fillsIn: boolean,
): void {
  const { cells } = records;
  fields.forEach((key, i) => {
    const cell = cells[start + i] || (fillsIn ? cells[defaults + i]! : C.ABSENT);
    if (cell !== C.ABSENT && cell !== C.OMITTED) setOwn(target.props, key, reader.value(cell));
  });
  eachEntry(records, cells[start + fields.length + R.KEPT]!, (key, cell) =>
    setOwn(target.props, key, reader.value(cell)),
  );
  target.dict = reader.value(cells[start + fields.length + R.DICT]!) as SaveDict | undefined;
}

/** Stands in for the rows that this build cannot make, so that later saves write them back. */
export class MissingNodes {
  readonly byRow: Map<number, NodeState> = new Map();
  /** Those that have waited for this level, and are filled already. */
  readonly #returning = new Map<number, NodeState>();
  readonly #cast: Cast;

  constructor(cast: Cast, links: readonly unknown[] = []) {
    this.#cast = cast;
    const { specs, skipped, records, catalogue } = cast.resolved;
    if (!cast.resolved.isPartial) return;
    specs.forEach((spec, row) => {
      const kind = records.kinds[cast.resolved.column(row, R.KIND)]!;
      if (spec || skipped.has(row)) return;
      if (kind.role === 'held') {
        const waiting = links[records.cells[cast.resolved.column(row, R.START)]! >> C.TAG_BITS];
        if (waiting instanceof MissingNode && !waiting.keeper) this.#returning.set(row, stateOf(waiting));
        return;
      }
      const node = new MissingNode();
      const state = stateOf(node);
      const layout = records.layouts[kind.layout];
      const defaults = layout?.fields.map((_, i) =>
        baselineValueOf(records, records.cells[layout.defaults + i]!, catalogue.project),
      );
      node.kind = kind;
      node.isRemoved = !cast.resolved.lacksContent;
      node.layout = layout && { name: layout.name, fields: layout.fields, defaults: defaults! };
      node.placedId = records.strings[cast.resolved.column(row, R.PLACED)];
      state.name = records.names[row]!;
      state.birth = cast.resolved.column(row, R.ORIGIN);
      if (state.birth !== 0) state.flags |= DISPLACED;
      const parent = this.byRow.get(cast.resolved.column(row, R.PARENT));
      if (parent) link(parent, state);
      this.byRow.set(row, state);
    });
  }

  /** Fills them, and leaves each branch of them with the live node that it was under. */
  keep(reader: ValueReader): void {
    const cast = this.#cast;
    const { resolved, ledger } = cast;
    const { project } = resolved.catalogue;
    for (const [path, ids] of resolved.records.destroyed) {
      const unknown = project.hasScene(path) ? ids.filter((id) => !project.sceneAt(path).byId.has(id)) : [];
      if (unknown.length > 0)
        ledger.keptDestroyed.set(path, [...new Set([...unknown, ...(ledger.keptDestroyed.get(path) ?? [])])]);
    }
    for (const [row, state] of [...this.byRow, ...this.#returning]) {
      const node = state.node as MissingNode;
      const relative = (column: number): NodeState | null =>
        cast.nodeIn(row, column) ?? this.byRow.get(resolved.column(row, column)) ?? null;
      const layout = this.byRow.has(row) && resolved.records.layouts[node.kind.layout];
      // Where a scene has a say in the baseline, an omitted field stays omitted.
      if (layout)
        fillStandIn(
          node,
          resolved.records,
          reader,
          layout,
          resolved.column(row, R.START),
          !node.kind.scene && !node.kind.home,
        );
      state.owner = relative(R.OWNER);
      if (relative(R.SPAWNER)) extrasOf(state).spawner = relative(R.SPAWNER);
      const keeper = (node.keeper = cast.nodeIn(row, R.PARENT));
      if (keeper) (ledger.notesOf(keeper).missingChildren ??= []).push(state);
      else if (!state.parent) ledger.notesOf(state).isHeld = true;
      ledger.keepsMissingNodes = true;
    }
    if (this.byRow.size > 0) this.#noteSuccessors();
  }

  #noteSuccessors(): void {
    const { nodes, resolved } = this.#cast;
    /** By the row of a parent: its first live child after the present row. */
    const next = new Map<number, NodeState>();
    for (let row = nodes.length - 1; row > 0; row--) {
      const parent = resolved.column(row, R.PARENT);
      const missing = this.byRow.get(row)?.node as MissingNode | undefined;
      if (missing) missing.successor = next.get(parent) ?? null;
      else if (nodes[row]) next.set(parent, nodes[row]!);
    }
  }
}
