import { branchOf, FREED, type NodeState, QUEUED } from '../../engine/node-state.ts';
import { pathOf, relativePath } from '../../engine/paths.ts';
import { hookFailed, SaveError } from '../errors.ts';
import { Catalogue } from '../model/catalogue.ts';
import { madePart, POSITION } from '../model/engine-fields.ts';
import type { Ledger, Tag } from '../model/ledger.ts';
import { mathTypeOf } from '../model/math-types.ts';
import type { Plan } from '../model/plan.ts';
import type { SaveKitResource } from '../model/resource.ts';
import { type Survey, surveyOf } from '../model/survey.ts';
import { MissingNode } from '../model/stand-ins.ts';
import * as C from '../snapshot/cells.ts';
import { objectList } from '../snapshot/object-list.ts';
import { RecordsBuilder } from '../snapshot/records-builder.ts';
import * as R from '../snapshot/records.ts';
import { Refusal } from './read-record.ts';
import { RecordWriter } from './record-writer.ts';
import { type RowHost, RowWriter } from './row-writer.ts';
import { type ValueHost, ValueWriter } from './value-writer.ts';

export interface CaptureScope {
  readonly branch: Survey;
  /** A branch within it that is left out. */
  readonly without?: NodeState | null;
  /** Whether a node in `without` that something refers to is captured after all. If not, it becomes null. */
  readonly holdsReferred?: boolean;
  /** Whether references to nodes that wait for their level become null. */
  readonly dropsHeld?: boolean;
  /** A node that gets a row even if nothing saved is below it. */
  readonly needed?: NodeState | null;
  /** Values that no node holds. */
  readonly loose?: readonly unknown[];
  /** For a level: what it shares with the world, and which of its nodes the world refers to. */
  readonly shared?: {
    readonly objects: { has(value: object): boolean };
    readonly held: ReadonlySet<NodeState>;
  };
  /** For records that are restored at once: `numberedObjects` has each math value, and any node can be linked to. */
  readonly isFleeting?: boolean;
  /** Whether `precision` applies. */
  readonly rounds?: boolean;
}

/** Turns a branch of the tree into records, in one synchronous step. */
export class Capture implements ValueHost, RowHost {
  readonly topPath: string;
  /** What the `LINK` cells stand for. */
  readonly links: unknown[] = [];
  /** The tops of the branches that were captured because something refers to them. */
  readonly held: NodeState[] = [];
  /** The target of each reference to a node. */
  readonly referred: NodeState[] = objectList();
  // Callers' scopes come in many shapes, so the hot paths read these copies.
  readonly #without: CaptureScope['without'];
  readonly #shared: CaptureScope['shared'];
  readonly #holdsReferred: boolean;
  readonly #dropsHeld: boolean;
  readonly #isFleeting: boolean;
  readonly #top: NodeState;
  readonly #ledger: Ledger;
  readonly #out: RecordsBuilder;
  readonly #values: ValueWriter;
  readonly #records: RecordWriter;
  readonly #rows: RowWriter;
  readonly #linkIndex = new Map<object, number>();
  /** Where each of `referred` is referred to. References wait until every node has its row. */
  readonly #referrers: number[] = [];
  #referencesWritten = 0;
  #parts: Set<object> | null = null;

  constructor(ledger: Ledger, scope: CaptureScope) {
    const catalogue = Catalogue.of(ledger.core.tree.project);
    const top = (this.#top = scope.branch.nodes[0]!);
    const out = (this.#out = new RecordsBuilder(scope.branch.nodes.length));
    this.topPath = pathOf(top);
    this.#without = scope.without;
    this.#shared = scope.shared;
    this.#holdsReferred = scope.holdsReferred ?? false;
    this.#dropsHeld = scope.dropsHeld ?? false;
    this.#isFleeting = scope.isFleeting ?? false;
    this.#ledger = ledger;
    this.#values = new ValueWriter(out, catalogue, this);
    this.#records = new RecordWriter(out, this.#values, catalogue, ledger, scope.rounds ?? false);
    this.#rows = new RowWriter(out, this.#records, catalogue, ledger, this);

    this.#write(scope);
    this.#rows.finish();
    this.#records.identifyResources();
    if (top === ledger.core.root) ledger.noteResources(this.resources);
  }

  get resources(): readonly SaveKitResource[] {
    return this.#records.resources;
  }

  /** The live objects, by their numbers in the records. */
  get numberedObjects(): readonly (object | null)[] {
    return this.#values.objects;
  }

  /** By row. */
  get states(): readonly NodeState[] {
    return this.#rows.states;
  }

  records(compact = false): R.Records {
    return this.#out.build(compact);
  }

  rowOf(state: NodeState | null): number {
    return this.#rows.rowOf(state);
  }

  /** The nodes whose fields were captured. */
  savedNodes(): NodeState[] {
    const { rows } = this.#out;
    return this.#rows.states.filter((_, row) => this.#rows.plans[rows[row * R.ROW_SIZE + R.KIND]!]);
  }

  /** Whether an object was captured, perhaps as part of a node's transform. */
  has(value: object): boolean {
    if (this.#values.seen.has(value)) return true;
    if (!mathTypeOf(value)) return false;
    if (!this.#parts) {
      const parts = (this.#parts = new Set());
      this.#eachPart((part) => parts.add(part));
    }
    return this.#parts.has(value);
  }

  cellOfNode(state: NodeState, at: number, omitsNull: boolean): number {
    this.referred.push(state);
    this.#referrers.push(at);
    return omitsNull ? C.OMITTED : C.NULL;
  }

  #reference(state: NodeState, at: number): number {
    const shared = this.#shared;
    const row = this.#rows.rowOf(state);
    if (row >= 0) return shared?.held.has(state) ? this.#linkTo(state.node) : C.cellOf(C.NODE, row);
    if (state.flags & FREED) return C.NULL;

    let outermost = state;
    let isInside = false;
    let isLeftOut = false;
    for (let each: NodeState | null = state; each; each = each.parent) {
      if (each.flags & QUEUED) return C.NULL;
      if (shared?.held.has(each)) return this.#linkTo(state.node);
      isLeftOut ||= each === this.#without;
      isInside ||= each === this.#top;
      outermost = each;
    }
    const isWorld = this.#top === this.#ledger.core.root;
    if (outermost.node instanceof MissingNode) {
      if (shared) return this.#linkTo(state.node);
      // It gets its row along with the node that keeps it.
      const { keeper } = outermost.node;
      if (keeper) this.#reference(keeper, at);
      else if (isWorld && !this.#dropsHeld) this.#rows.addMissing(outermost, null);
      return this.#rows.rowOf(state) < 0 ? C.NULL : C.cellOf(C.NODE, this.#rows.rowOf(state));
    }
    if (isLeftOut) return this.#holdsReferred ? this.#hold(state, state) : C.NULL;
    if (isInside && !isWorld) return this.#out.textCell(C.NODE_PATH, relativePath(this.#top, state));
    if (
      state.tree !== this.#ledger.core &&
      !this.#isFleeting &&
      !this.#ledger.find(outermost)?.notes?.isHeld
    ) {
      this.#values.refuse(
        at,
        `refers to ${pathOf(state)}, which is outside the tree. Add that node to the tree, or free it.`,
      );
    }
    if (shared) return this.#linkTo(state.node);
    if (!state.tree && this.#dropsHeld) return C.NULL;
    return isWorld && !state.tree
      ? this.#hold(outermost, state)
      : this.#out.textCell(C.NODE_PATH, isWorld ? pathOf(state) : this.#outerPath(state));
  }

  #outerPath(state: NodeState): string {
    for (let each: NodeState | null = state; each; each = each.parent) {
      const anchor = this.#ledger.anchorNames.get(each);
      if (anchor) return `${anchor}/${relativePath(each, state)}`;
    }
    return pathOf(state);
  }

  cellOfOutsider(value: object): number {
    return this.#shared?.objects.has(value) ? this.#linkTo(value) : 0;
  }

  writeInstance(index: number, value: object): boolean {
    return this.#records.writeInstance(index, value);
  }

  #linkTo(value: object): number {
    let index = this.#linkIndex.get(value);
    if (index === undefined) this.#linkIndex.set(value, (index = this.links.push(value) - 1));
    return this.#out.linkCell(index);
  }

  #hold(top: NodeState, target: NodeState): number {
    if (this.#rows.rowOf(top) < 0) {
      this.held.push(top);
      this.#rows.addBranch(surveyOf(top));
    }
    return C.cellOf(C.NODE, this.#rows.ensureRow(target));
  }

  #write({ branch, without, shared, needed, loose = [] }: CaptureScope): void {
    const out = this.#out;
    const values = this.#values;
    const { states } = this.#rows;
    try {
      out.looseCount = loose.length;
      out.looseStart = out.addCells(loose.length);
      loose.forEach((value, i) => values.write(out.looseStart + i, value));
      values.drain();
      this.#rows.addBranch(branch, without, shared?.held, needed);
      this.#writeReferences();
      if (values.holdsMath && without && this.#holdsReferred) this.#holdOwnersOfParts(without);
    } catch (error) {
      if (error instanceof SaveError) throw error;
      const place =
        values.current >= 0
          ? values.places().ofObject(values.current)
          : states.length === 0
            ? 'globals'
            : pathOf(states.at(-1)!);
      if (error instanceof Refusal)
        throw new SaveError('unsaveable', `${place}${error.step} ${error.message}`);
      throw hookFailed(`while ${place} was saved`, error);
    }
    if (values.holdsMath) this.#keepAliasesOfParts();
    if (this.#isFleeting) values.numberMath();
    values.finish();
  }

  #writeReferences(): void {
    // A reference can bring in a branch with more of them.
    for (this.#values.drain(); this.#referencesWritten < this.referred.length; this.#values.drain()) {
      const i = this.#referencesWritten++;
      const cell = this.#reference(this.referred[i]!, this.#referrers[i]!);
      if (cell !== C.NULL) this.#out.cells[this.#referrers[i]!] = cell;
    }
  }

  writeRecord(
    state: NodeState,
    tag: Tag,
    { role, layout }: R.Kind,
    plan: Plan | undefined,
    start: number,
  ): void {
    if (role === 'held') this.#out.cells[start] = this.#out.linkCell(this.links.push(state.node) - 1);
    else if (plan) this.#records.writeNode(start, state, plan, tag);
    else this.#records.writeStandIn(start, layout, state.node as MissingNode);
  }

  /** To hold a node's position is to refer to the node. */
  #holdOwnersOfParts(level: NodeState): void {
    const { seen } = this.#values;
    for (const state of branchOf(level)) {
      const parts = [state.position, state.quaternion, state.scale, state.extras?.euler];
      if (!(state.flags & QUEUED) && parts.some((part) => part && seen.has(part))) this.#hold(state, state);
    }
    this.#writeReferences();
  }

  /** Makes `this.target = player.position` follow the player after a load as well. */
  #keepAliasesOfParts(): void {
    this.#eachPart((part, row, key) => {
      if (!this.#values.seen.has(part)) return;
      const first = this.#values.reshapeMath(part, R.PART, 2);
      this.#out.cells.set([C.cellOf(C.NODE, row), this.#out.textCell(C.STRING, key)], first);
    });
  }

  /** Visits the parts of transforms that are made and saved. */
  #eachPart(visit: (part: object, row: number, key: string) => void): void {
    const out = this.#out;
    this.#rows.states.forEach((state, row) => {
      const plan = this.#rows.plans[out.rows[row * R.ROW_SIZE + R.KIND]!];
      if (!plan) return;
      const start = out.rows[row * R.ROW_SIZE + R.START]!;
      for (let i = 0; i < plan.engineSlotCount; i++) {
        const slot = plan.slots[i]!;
        const part = slot >= POSITION && madePart(state, plan.engineCount, slot);
        if (part && out.cells[start + i] !== C.ABSENT) visit(part, row, plan.keys[slot]!);
      }
    });
  }
}
