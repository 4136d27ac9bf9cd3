import { GroupSet } from '../../engine/group-set.ts';
import { ADDED_LATE, branchOf, DISPLACED, type NodeState, QUEUED } from '../../engine/node-state.ts';
import { pathOf } from '../../engine/paths.ts';
import type { Scene } from '../../engine/scene.ts';
import { SaveError } from '../errors.ts';
import type { Catalogue } from '../model/catalogue.ts';
import type { Ledger, Tag } from '../model/ledger.ts';
import type { Plan } from '../model/plan.ts';
import type { Survey } from '../model/survey.ts';
import { MissingNode } from '../model/stand-ins.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { IdSet } from '../snapshot/id-set.ts';
import { objectList } from '../snapshot/object-list.ts';
import { grown, type RecordsBuilder } from '../snapshot/records-builder.ts';
import * as R from '../snapshot/records.ts';
import { takeCensus } from './census.ts';
import type { RecordWriter } from './record-writer.ts';

interface KnownKind {
  readonly type: unknown;
  readonly home: Scene | null;
  readonly groups: GroupSet | null;
  readonly late: boolean;
  readonly role: R.Kind['role'];
  readonly index: number;
}

export interface RowHost {
  /** Fills the record of a row that has just been added, while its node is still in the processor's cache. */
  writeRecord(state: NodeState, tag: Tag, kind: R.Kind, plan: Plan | undefined, start: number): void;
}

const MAX_KNOWN_KINDS = 24;
/** A scene with more is a level, whose ids come once each and are not worth looking up. */
const FEW_PLACED = 256;

/** Decides which nodes get a row, and writes where each stands and what it is. */
export class RowWriter {
  /** By row. */
  readonly states: NodeState[] = objectList();
  /** By kind: how its nodes are read, if they are. */
  readonly plans: (Plan | undefined)[] = objectList();
  readonly #out: RecordsBuilder;
  readonly #records: RecordWriter;
  readonly #catalogue: Catalogue;
  readonly #ledger: Ledger;
  readonly #host: RowHost;
  readonly #ids: IdSet;
  readonly #justSaveable: GroupSet;
  readonly #kinds = new Map<unknown, KnownKind[]>();
  /** By row: the position among its children after the last one that got a row. */
  #lastChild: Int32Array;
  /** How many earlier siblings of a node are left out of the save, where any are. */
  readonly #shifts = new Map<NodeState, number>();
  /** Rows that name another node that had no row yet. */
  readonly #linked: number[] = [];

  constructor(
    out: RecordsBuilder,
    records: RecordWriter,
    catalogue: Catalogue,
    ledger: Ledger,
    host: RowHost,
  ) {
    this.#out = out;
    this.#records = records;
    this.#catalogue = catalogue;
    this.#ledger = ledger;
    this.#host = host;
    this.#lastChild = new Int32Array(out.rows.length / R.ROW_SIZE);
    this.#ids = new IdSet(out.rows.length / R.ROW_SIZE);
    this.#justSaveable = GroupSet.EMPTY.with(ledger.group);
  }

  rowOf(state: NodeState | null): number {
    return this.#ledger.rowOf(state, this.states);
  }

  /**
   * Adds the rows of a branch. `without` is left out. Each of `held` gets a row
   * that marks its place, and `needed` a row in any case.
   */
  addBranch(
    branch: Survey,
    without?: NodeState | null,
    held?: ReadonlySet<NodeState>,
    needed?: NodeState | null,
  ): void {
    const ledger = this.#ledger;
    const { nodes, placements } =
      without || held?.size || branch.hasQueued ? this.#prune(branch, without, held) : branch;
    const needRows = takeCensus(placements, ledger, this.#out.destroyed);
    if (needed) needRows.add(needed);
    const keepers = ledger.keepsMissingNodes
      ? nodes.filter((state) => ledger.find(state)?.notes?.missingChildren)
      : [];
    for (const state of [...keepers, ...(held ?? [])]) needRows.add(state);
    const missing = keepers.flatMap((keeper) =>
      held?.has(keeper) ? [] : ledger.find(keeper)!.notes!.missingChildren!,
    );
    // Each keeps its place before its next sibling, or else comes last.
    const predecessors = groupBy(missing, ({ node }) => (node as MissingNode).successor);
    this.#addNodes(nodes, needRows, held, predecessors);
    this.#addMissingUnder(null, missing);
  }

  /** Adds those that have no row yet, and that `parent` keeps if one is given. */
  #addMissingUnder(parent: NodeState | null, tops: readonly NodeState[] = []): void {
    for (const top of tops) {
      const { keeper } = top.node as MissingNode;
      if ((parent ?? keeper) === keeper && this.rowOf(top) < 0) this.addMissing(top, keeper);
    }
  }

  /** Gives a node a row, and its ancestors too. One of these must have a row already. */
  ensureRow(state: NodeState): number {
    let row = this.rowOf(state);
    if (row >= 0) return row;
    const lacking: NodeState[] = [];
    for (; row < 0; row = this.rowOf((state = state.parent!))) lacking.push(state);
    for (const each of lacking.reverse()) row = this.#add(each, row, false);
    return row;
  }

  /** Fills in the columns that name other rows. */
  finish(): void {
    const { rows, kinds, destroyed } = this.#out;
    // A row says as well as an empty list that the save knows a scene.
    for (const { scene } of kinds) {
      if (destroyed.get(scene)?.length) continue;
      const kept = this.#ledger.keptDestroyed.get(scene);
      if (kept) destroyed.set(scene, kept.toSorted());
      else destroyed.delete(scene);
    }
    for (const row of this.#linked) {
      const state = this.states[row]!;
      rows[row * R.ROW_SIZE + R.OWNER] = this.rowOf(state.owner);
      let spawner = state.extras?.spawner ?? null;
      // An unsaved spawner comes back with its nearest recorded ancestor.
      while (spawner && this.rowOf(spawner) < 0) spawner = spawner.parent;
      rows[row * R.ROW_SIZE + R.SPAWNER] = this.rowOf(spawner);
    }
  }

  #prune(
    { nodes, placements }: Survey,
    without?: NodeState | null,
    held?: ReadonlySet<NodeState>,
  ): Pick<Survey, 'nodes' | 'placements'> {
    const cut = new Set<NodeState | null>();
    const counts = new Map<NodeState | null, number>();
    let parent: NodeState | null = null;
    let isParentCut = false;
    let cutSiblings = 0;
    const kept = nodes.filter((state) => {
      if (state.parent !== parent) {
        parent = state.parent;
        isParentCut = cut.has(parent) || held?.has(parent!) === true;
        cutSiblings = counts.get(parent) ?? 0;
      }
      const isCut = (state.flags & QUEUED || state === without || isParentCut) && state !== nodes[0];
      if (isCut) {
        cut.add(state);
        counts.set(parent, ++cutSiblings);
      } else if (cutSiblings > 0) this.#shifts.set(state, cutSiblings);
      return !isCut;
    });
    return { nodes: kept, placements: placements.filter((state) => !cut.has(state)) };
  }

  #addNodes(
    nodes: readonly NodeState[],
    needRows: ReadonlySet<NodeState>,
    held: ReadonlySet<NodeState> | undefined,
    predecessors: ReadonlyMap<NodeState | null, NodeState[]>,
  ): void {
    const isFirst = this.states.length === 0;
    let parent: NodeState | null = null;
    let parentRow = -1;
    for (let i = 0; i < nodes.length; i++) {
      const state = nodes[i]!;
      if (i > 0 && !this.#isSaveable(state) && !(needRows.size > 0 && needRows.has(state))) {
        const scene = state.template?.parent === null ? state.template.home.path : undefined;
        if (scene !== undefined && !this.#out.destroyed.has(scene)) this.#out.destroyed.set(scene, []);
        continue;
      }
      // A saveToDict may have moved it, and a reference may have brought it in already.
      if ((i > 0 && !state.parent) || (!isFirst && this.rowOf(state) >= 0)) continue;
      if (i > 0 && state.parent !== parent) parentRow = this.ensureRow((parent = state.parent!));
      if (predecessors.size > 0 && i > 0) this.#addMissingUnder(parent, predecessors.get(state));
      this.#add(state, parentRow, held !== undefined && held.has(state));
    }
  }

  #isSaveable({ groups }: NodeState): boolean {
    return groups === this.#justSaveable || groups.has(this.#ledger.group);
  }

  #add(state: NodeState, parent: number, isHeld: boolean): number {
    const { template } = state;
    const isPlaced = template !== null && template.parent !== null;
    const role = isHeld ? 'held' : this.#isSaveable(state) ? 'saved' : 'structure';
    const name = isPlaced && state.name === template.name ? '' : state.name;
    let gap = 0;
    if (parent >= 0) {
      const position = this.#shifts.size > 0 ? state.index - (this.#shifts.get(state) ?? 0) : state.index;
      gap = Math.max(0, position - this.#lastChild[parent]!);
      this.#lastChild[parent] = position + 1;
    }
    return this.#addRow(
      state,
      name,
      parent,
      gap,
      this.#kindOf(state, role),
      isPlaced ? template.id : undefined,
    );
  }

  /** Adds the rows of a branch that this build cannot make. */
  addMissing(top: NodeState, keeper: NodeState | null): void {
    for (const state of branchOf(top)) {
      const { kind, layout, placedId } = state.node as MissingNode;
      const index = this.#out.addKind({
        ...kind,
        layout: layout ? this.#records.layoutOfStandIn(layout) : -1,
      });
      // A node that came later may have taken its name.
      const name = (state === top && state.name && keeper?.family?.freeName(state.name, state)) || state.name;
      this.#addRow(state, name, this.rowOf(state.parent ?? keeper), 0, index, placedId);
    }
  }

  #addRow(
    state: NodeState,
    name: string,
    parent: number,
    gap: number,
    kind: number,
    placedId: string | undefined,
  ): number {
    const out = this.#out;
    const ledger = this.#ledger;
    const tag = ledger.tag(state);
    if (tag.era !== ledger.era || !this.#ids.add(tag.id)) {
      do tag.id = ledger.nextId++;
      while (!this.#ids.add(tag.id));
      tag.era = ledger.era;
    }
    const row = (tag.row = this.states.push(state) - 1);
    if (row === this.#lastChild.length) this.#lastChild = grown(this.#lastChild, row + 1);
    const at = out.addRow(name);
    const { rows } = out;
    rows[at + R.ID] = tag.id;
    rows[at + R.PARENT] = parent;
    rows[at + R.KIND] = kind;
    rows[at + R.GAP] = gap;
    rows[at + R.SPAWNER] = -1;
    const owner = (rows[at + R.OWNER] = state.owner ? this.rowOf(state.owner) : -1);
    rows[at + R.PLACED] =
      placedId === undefined
        ? -1
        : state.template && state.template.home.placed.length > FEW_PLACED
          ? out.addString(placedId)
          : out.stringIndex(placedId);
    if (state.flags & DISPLACED || (parent < 0 && state !== ledger.core.root))
      rows[at + R.ORIGIN] = state.birth;
    if ((state.owner && owner < 0) || state.extras?.spawner) this.#linked.push(row);
    const length = R.recordLength(out.layouts, out.kinds[kind]!);
    const start = (rows[at + R.START] = out.addCells(length));
    if (length > 0)
      this.#host.writeRecord(
        state,
        tag,
        out.kinds[kind]!,
        state.type === MissingNode ? undefined : this.plans[kind],
        start,
      );
    return row;
  }

  #kindOf(state: NodeState, role: R.Kind['role']): number {
    const { type, template } = state;
    const scene = template?.instanceOf;
    const home = template?.parent ? template.home : null;
    const usual = template ? template.groups : role === 'saved' ? this.#justSaveable : GroupSet.EMPTY;
    const groups = state.groups.equals(usual) ? null : state.groups;
    const late = (state.flags & ADDED_LATE) !== 0;
    let known = this.#kinds.get(scene ?? type);
    if (!known) this.#kinds.set(scene ?? type, (known = []));
    for (const each of known) {
      const isSame = each.type === type && each.home === home && each.late === late && each.role === role;
      if (isSame && each.groups === groups) return each.index;
    }

    const plan = role === 'saved' ? this.#catalogue.planOf(type) : undefined;
    const needsClass = role === 'saved' || (role === 'structure' && !template);
    const name = needsClass ? this.#catalogue.project.classOf(type)?.name : '';
    if (name === undefined) {
      const label = type.name || 'nameless class';
      const reason = role === 'saved' ? '' : ', and saved nodes depend on it';
      throw new SaveError(
        'unsaveable',
        `${pathOf(state)} is a ${label}, which is not registered${reason}. ` +
          `A load could not recreate it: pass it to project.register with a permanent name.`,
      );
    }
    const index = this.#out.addKind({
      role,
      layout: plan ? this.#records.layoutOf(plan) : -1,
      type: plan ? '' : name,
      scene: scene?.path ?? '',
      home: home?.path ?? '',
      groups: groups?.names ?? null,
      late,
    });
    this.plans[index] = plan;
    if (known.length < MAX_KNOWN_KINDS) known.push({ type, home, groups, late, role, index });
    return index;
  }
}
