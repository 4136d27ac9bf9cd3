import { isNode } from '../../base/protocol.ts';
import { FREED, type NodeState, QUEUED, WAITING } from '../../engine/node-state.ts';
import { type Node, stateOf } from '../../engine/node.ts';
import { ongoing } from '../../engine/ongoing.ts';
import { pathOf, relativePath } from '../../engine/paths.ts';
import type { EntryWriter } from '../entries/entry-writer.ts';
import { catalogueOf } from '../model/catalogue.ts';
import { POSITION } from '../model/engine-fields.ts';
import type { Ledger } from '../model/ledger.ts';
import { MissingNode } from '../model/missing-node.ts';
import { OngoingReader } from '../model/ongoing/read-ongoing.ts';
import { isPooled } from '../model/pools.ts';
import { objectList } from '../snapshot/object-list.ts';
import { RecordsWriter } from '../snapshot/records-writer.ts';
import * as R from '../snapshot/records.ts';
import type { Precedent } from '../snapshot/value-output.ts';
import { standsForSymbol } from '../values/built-in-codecs.ts';
import { type IdentityHost, writeIdentities } from '../values/identities.ts';
import { ValueWriter, type WriterHost } from '../values/value-writer.ts';
import type { NodeKind } from './kinds.ts';
import { RowWriter } from './row-writer.ts';
import type { Seam } from './seam.ts';

/** The flags of a node that no save holds. */
const GONE = FREED | QUEUED;

export interface CaptureScope {
  /** The first is row 0. The others, which are outside the tree, get rows without a parent. */
  readonly tops: readonly NodeState[];
  /** A branch that is left out. References into it, and to waiting nodes, become null. */
  readonly without?: NodeState | null;
  /** Nodes that get a row even if nothing saved is below them. */
  readonly needed?: Iterable<NodeState>;
  /** Values that no node holds. */
  readonly loose?: readonly unknown[];
  /** The entries, whose values follow those. */
  readonly entries?: EntryWriter;
  /** The classes' shared defaults that play has changed. They follow the entries. */
  readonly shared?: object | undefined;
  /** Makes it part of a level, which links to the objects that this picks, and to all nodes outside it. */
  readonly isShared?: (object: object) => boolean;
  /** With `isShared`: the pooled nodes that it holds itself, rather than links to. */
  readonly ownsPooled?: (top: NodeState) => boolean;
  /** The nodes of that level that wait outside it, and so only get a row that marks their place. */
  readonly held?: ReadonlySet<NodeState>;
  /** Whether it is saved as a branch, which can name less. */
  readonly isBranch?: boolean;
  /** Whether the records may pass to another player, and so name only listed methods. */
  readonly needsListing?: boolean;
  /** Whether `precision` applies. */
  readonly rounds?: boolean;
  readonly precedent?: Precedent | undefined;
  /** For records that are restored at once: `objects` has every math value too, and any node can be linked to. */
  readonly isRestoredAtOnce?: boolean;
  /** For one part of a save, whose `held` nodes are the tops of other parts. They all have one `ongoing`. */
  readonly seam?: Seam;
  readonly ongoing?: OngoingReader | undefined;
}

/** What a save needs of a capture. */
export type Captured = Pick<Capture, 'resources' | 'records' | 'rowOf' | 'savedNodes'> & {
  /** Whether it has to be made again. */
  readonly isOutdated?: boolean;
};

/** Turns branches of the tree into records, in one synchronous walk. */
export class Capture implements WriterHost, IdentityHost {
  /** What its links stand for. */
  readonly links: unknown[] = [];
  readonly ongoing: OngoingReader | undefined;
  readonly keysOf: WriterHost['keysOf'];
  readonly needsListing: boolean;
  readonly #scope: CaptureScope;
  // The scope's shape is new in each save, so code that reads it often would be compiled anew each time.
  readonly #isShared: CaptureScope['isShared'];
  readonly #entries: EntryWriter | undefined;
  readonly #top: NodeState | undefined;
  readonly #ledger: Ledger;
  readonly #out: RecordsWriter;
  readonly #values: ValueWriter;
  readonly #rows: RowWriter;
  readonly #needed: Set<NodeState>;
  readonly #linkOf = new Map<object, number>();
  /** For each reference to a node: the node, the reference's position, and the object or node that holds it. They wait until every node has its row. */
  readonly #referred: NodeState[] = objectList();
  readonly #positions: number[] = [];
  readonly #holders: (number | object | null)[] = objectList();

  constructor(ledger: Ledger, scope: CaptureScope) {
    const { tops, without = null, needed = [], held = null, loose, seam } = scope;
    const isWorld = (this.#top = tops[0]) === ledger.core.root;
    const out = (this.#out = new RecordsWriter(
      ledger.tables.tableOf,
      isWorld ? ledger.lastSize * 1.1 : 1024,
    ));
    const values = (this.#values = new ValueWriter(
      out,
      catalogueOf(ledger.core.tree.project),
      this,
      scope.rounds,
    ));
    const claim = (state: NodeState): number => {
      seam?.enter(state);
      return out.claims[out.claims.push(this.links.push(state.node) - 1) - 1]!;
    };
    out.precedent = scope.precedent;
    this.#scope = scope;
    this.needsListing = scope.needsListing ?? false;
    this.keysOf = scope.entries?.keysOf;
    if (ongoing.isInUse)
      this.ongoing =
        scope.ongoing ??
        new OngoingReader(ledger, {
          top: tops[0] ?? null,
          isBranch: scope.isBranch,
          needsListing: this.needsListing,
        });
    this.#isShared = scope.isShared;
    this.#entries = scope.entries;
    this.#ledger = ledger;
    this.#needed = new Set([...needed, ...(held ?? [])]);
    this.#rows = new RowWriter(values, ledger, { without, needed: this.#needed, held, claim, seam });
    seam?.open(values, this.#rows.states, (value) => this.#linkTo(value));
    values.numbersMath = scope.isRestoredAtOnce ?? false;
    try {
      const entries = scope.entries?.loose ?? [];
      const rest = scope.shared ? [entries[0] ?? {}, entries[1] ?? {}, scope.shared] : entries;
      if (loose) values.writeLoose([...loose, ...rest]);
      for (const top of tops) this.#addTop(top);
      let resolved = this.#resolveReferences(0);
      while (seam?.writeShared?.()) resolved = this.#resolveReferences(resolved);
      if (values.holdsMath) this.#keepAliasesOfParts();
      scope.entries?.writeMarks(values);
      writeIdentities(values, this);
      this.#resolveReferences(resolved);
      this.#rows.finish();
    } catch (error) {
      throw values.explain(error);
    }
    values.finish();
    if (!isWorld) return;
    if (!seam) ledger.noteResources(this.resources);
    ledger.lastSize = out.at;
  }

  get resources(): object[] {
    return this.#values.records.resources;
  }

  /** The tops of the pooled branches that it holds. */
  get pooled(): ReadonlySet<NodeState> {
    return this.#rows.pooled;
  }

  /** The live objects, by their numbers in the records. */
  get objects(): readonly object[] {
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
    return this.states.filter(
      (state) => (this.#rows.isSaveable(state) || this.pooled.has(state)) && !this.#scope.held?.has(state),
    );
  }

  writeOuter(value: object): boolean {
    if (!isNode(value)) {
      if (!this.#isShared?.(value) || standsForSymbol(value))
        return this.#entries?.writeSuccessor(this.#values, value) ?? false;
      this.#out.reference(this.#linkTo(value));
      return true;
    }
    const state = stateOf(value as Node);
    if (state.flags & GONE) this.#out.primitive(null);
    else {
      const { current, top } = this.#values;
      this.#referred.push(state);
      this.#positions.push(this.#out.reference());
      this.#holders.push(current < 0 ? top : current);
    }
    return true;
  }

  isGone(value: object): boolean {
    return isNode(value) && (stateOf(value as Node).flags & GONE) !== 0;
  }

  hasRow(holder: object): boolean {
    const state = isNode(holder) && stateOf(holder as Node);
    return state && !(state.flags & GONE) && this.#rows.hasRow(state);
  }

  nextId(): number {
    return this.#ledger.nextId++;
  }

  get bootEnd(): number {
    return this.#ledger.core.bootEnd;
  }

  placeOf(holder: object): string {
    return pathOf(stateOf(holder as Node));
  }

  /** A reference can bring in a branch with more of them. Returns how many are done. */
  #resolveReferences(from: number): number {
    for (let i = from; i < this.#referred.length; i++)
      this.#out.references[this.#positions[i]!] = this.#targetOf(i);
    return this.#referred.length;
  }

  #targetOf(reference: number): number {
    const state = this.#referred[reference]!;
    const { held, without } = this.#scope;
    const row = this.rowOf(state);
    if (row >= 0 && !held?.has(state)) return row;
    let outermost = state;
    let isInside = false;
    for (let each: NodeState | null = state; each; each = each.parent) {
      if (each.flags & GONE || each === without) return R.GONE;
      if (held?.has(each)) return this.#linkTo(state.node);
      isInside ||= each === this.#top;
      outermost = each;
    }
    const isWorld = this.#top === this.#ledger.core.root;
    if (!isInside && isPooled(outermost)) {
      const { ownsPooled } = this.#scope;
      if (this.#isShared && this.rowOf(outermost) < 0 && !ownsPooled?.(outermost))
        return this.#linkTo(state.node);
      this.#addTop(outermost, true);
      return this.#rows.addLate(state);
    }
    const isWaiting = !state.tree && (outermost.flags & WAITING || outermost.node instanceof MissingNode);
    if (isWaiting && this.rowOf(outermost) >= 0) return this.#rows.addLate(state);
    if (isInside && !isWorld) return this.#pathTo(relativePath(this.#top!, state));
    if (!isWaiting && state.tree !== this.#ledger.core && !this.#scope.isRestoredAtOnce)
      return this.#refuseOutside(reference);
    if (this.#isShared) return this.#linkTo(state.node);
    if (!isWaiting || !isWorld) return this.#pathTo(isWorld ? pathOf(state) : this.#outerPath(state));
    // A missing branch gets its rows along with the node that keeps it, which may be waiting too.
    let keeper = (outermost.node as MissingNode).keeper ?? outermost;
    while (keeper.parent) keeper = keeper.parent;
    if (without !== undefined || !(keeper.flags & WAITING)) return R.GONE;
    this.#addTop(keeper);
    return this.rowOf(outermost) < 0 ? R.GONE : this.#rows.addLate(state);
  }

  #noted = 0;

  /** The unsaved nodes outside the tree that are referred to by now get their rows in order. */
  #addTop(top: NodeState, isInPool = false): void {
    for (; this.#noted < this.#referred.length; this.#noted++)
      if (!this.#referred[this.#noted]!.tree) this.#needed.add(this.#referred[this.#noted]!);
    if (this.rowOf(top) >= 0) return;
    if (isInPool) this.#rows.addPooled(top);
    else this.#rows.addBranch(top);
  }

  #refuseOutside(reference: number): number {
    const values = this.#values;
    const [state, holder] = [this.#referred[reference]!, this.#holders[reference]!];
    if (typeof holder !== 'number') values.top = holder;
    values.problems.add(
      () => values.placeOf(typeof holder === 'number' ? holder : -1, state.node),
      `refers to ${pathOf(state)}, which is in another tree. Move that node into this one.`,
    );
    return R.GONE;
  }

  #pathTo(path: string): number {
    return R.pathReference(this.#out.positionOf(path));
  }

  #outerPath(state: NodeState): string {
    for (let each: NodeState | null = state; each; each = each.parent) {
      const anchor = this.#ledger.anchorNames.get(each);
      if (anchor) return `${anchor}/${relativePath(each, state)}`;
    }
    return pathOf(state);
  }

  #linkTo(value: object): number {
    let link = this.#linkOf.get(value);
    if (link === undefined) this.#linkOf.set(value, (link = this.links.push(value) - 1));
    return R.linkReference(link);
  }

  /** Makes `this.target = player.position` and `new Sphere(player.position)` follow the player after a load as well. */
  #keepAliasesOfParts(): void {
    const values = this.#values;
    const wholes = values.writeSharedParts(this.#isShared);
    for (const state of this.states) {
      const plan = (this.#ledger.find(state)!.kind as NodeKind | null)?.plan;
      if (!plan || plan.engineCount <= POSITION || this.#scope.held?.has(state)) continue;
      values.catalogue.nodes.partsOf(state.node, plan).forEach((part, slot) => {
        const whole = part && wholes.get(part);
        if (whole) values.writePart(part, whole);
        if (!part || !values.has(part)) return;
        const object = values.numberMath(part);
        values.drain();
        this.#out.startIdentity(object, R.BY_TRANSFORM);
        this.#out.reference(this.rowOf(state));
        this.#out.string(plan.keys[slot]!);
      });
    }
  }
}
