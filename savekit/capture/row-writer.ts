import { settleName } from '../../engine/lifecycle.ts';
import { GroupSet } from '../../engine/group-set.ts';
import * as S from '../../engine/node-state.ts';
import type { NodeState } from '../../engine/node-state.ts';
import { originOf, stepsFromAnchor } from '../../engine/origin.ts';
import type { Template } from '../../engine/scene.ts';
import { baselineOf } from '../model/baselines.ts';
import { type Ledger, type Tag, withName } from '../model/ledger.ts';
import { MissingNode } from '../model/missing-node.ts';
import { isSaved } from '../model/ongoing/timers.ts';
import { isUnused } from '../model/pools.ts';
import type { SceneTables } from '../model/scene-tables.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { IdSet } from '../snapshot/id-set.ts';
import { objectList } from '../snapshot/object-list.ts';
import type { KindSlot, RecordsWriter, SplitName } from '../snapshot/records-writer.ts';
import { type Kind, linkReference, POOLED, UNUSED } from '../snapshot/records.ts';
import { noteComponents } from '../values/components.ts';
import type { ValueWriter } from '../values/value-writer.ts';
import { kindOf, needsClass, type NodeKind } from './kinds.ts';
import { writeNodeRecord } from './node-record.ts';
import type { Seam } from './seam.ts';

/** A node whose children are being walked. */
interface Frame {
  readonly state: NodeState;
  readonly children: readonly NodeState[];
  /** -1 until it, or a node below it, turns out to need one. */
  row: number;
  next: number;
  /** How many children without a row have come since the last that had one. */
  gap: number;
  /** Its saved children that this build cannot make, by the child that each stands before. */
  readonly missing: Map<NodeState | null, NodeState[]> | null;
}

export interface RowScope {
  /** A branch that is left out. */
  readonly without: NodeState | null;
  /** Nodes that get a row even if nothing saved is below them. */
  readonly needed: Set<NodeState>;
  /** The nodes that only get a row that marks their place, with the link that `claim` gives. */
  readonly held: ReadonlySet<NodeState> | null;
  claim(state: NodeState): number;
  readonly seam?: Seam | undefined;
}

let captures = 0;

/** The one walk of a capture. It decides which nodes get a row, and writes each with all that it holds. */
export class RowWriter {
  /** By row. */
  readonly states: NodeState[] = objectList();
  /** The tops of the pooled branches. */
  readonly pooled: Set<NodeState> = new Set();
  readonly #out: RecordsWriter;
  readonly #values: ValueWriter;
  readonly #ledger: Ledger;
  readonly #tables: SceneTables;
  readonly #scope: RowScope;
  readonly #number = captures++;
  readonly #ids: IdSet;
  readonly #justSaveable: GroupSet;
  /** The rows that `finish` has more to say about. */
  readonly #displaced: number[] = [];
  readonly #traced: number[] = [];
  readonly #instances: number[] = [];
  /** The scenes that have an instance and place nothing saveable. What a later build places in them is new. */
  readonly #scenery = new Set<string>();

  constructor(values: ValueWriter, ledger: Ledger, scope: RowScope) {
    this.#out = values.out;
    this.#values = values;
    this.#ledger = ledger;
    this.#tables = ledger.tables;
    this.#scope = scope;
    this.#ids = new IdSet(values.out.bytes.length >> 5);
    this.#justSaveable = GroupSet.EMPTY.with(ledger.group);
  }

  rowOf(state: NodeState | null | undefined): number {
    return this.#ledger.rowOf(state, this.states);
  }

  /** In these records, or in another part of the save. */
  hasRow(state: NodeState | undefined): boolean {
    return this.rowOf(state) >= 0 || (!!state && !!this.#scope.seam?.hasRow(state));
  }

  isSaveable(state: NodeState): boolean {
    return state.groups === this.#justSaveable || isSaved(state, this.#ledger);
  }

  /** The top of a pooled branch is saved with or without the tag, as an object in a saved field is. */
  addPooled(top: NodeState): void {
    if (top.birth === 0)
      for (const state of S.branchOf(top)) settleName(state, this.#tables.catalogue.project);
    this.#ledger.hasPools = true;
    this.pooled.add(top);
    this.addBranch(top, isUnused(top) ? UNUSED : POOLED);
  }

  /** Adds the rows of a branch, whose top gets no parent. */
  addBranch(top: NodeState, pooled = 0): void {
    if (top.node instanceof MissingNode) return this.#addMissing(top, -1);
    const { without, held } = this.#scope;
    const frames = [this.#frameOf(top, this.#add(top, -1, pooled))];
    if (held?.has(top)) return;
    for (let frame = frames[0]; frame; frame = frames[frames.length - 1]) {
      const { children } = frame;
      let inner: Frame | null = null;
      while (!inner && frame.next < children.length) {
        // A saveToDict may have taken a child out, which leaves a hole.
        const state = children[frame.next++];
        if (!state || state.flags & S.QUEUED || state === without) continue;
        if (frame.missing) this.#addMissingBefore(state, frames);
        let row = -1;
        if (this.isSaveable(state) || this.#needsRow(state)) {
          row = this.#add(state, frame.row < 0 ? this.#addAncestors(frames) : frame.row, frame.gap);
          frame.gap = 0;
        }
        if ((state.family || this.#ledger.keepsMissingNodes) && !held?.has(state))
          inner = this.#frameOf(state, row);
        else if (row < 0) frame.gap++;
      }
      if (inner) frames.push(inner);
      else {
        if (frame.missing) this.#addMissingBefore(null, frames);
        if (frames.pop()!.row < 0) frames[frames.length - 1]!.gap++;
      }
    }
  }

  /** Gives a row to a node that the walk has passed over, and to its ancestors. One of these must have a row. */
  addLate(state: NodeState): number {
    const lacking: NodeState[] = [];
    let row = this.rowOf(state);
    for (; row < 0; row = this.rowOf((state = state.parent!))) lacking.push(state);
    for (const each of lacking.reverse()) row = this.#add(each, row, 0);
    return row;
  }

  /** Writes what depends on which nodes have rows. */
  finish(): void {
    for (const scene of this.#scenery) this.#out.destroyedByScene(scene, []);
    for (const row of this.#displaced) this.#writeOrigin(row);
    for (const row of this.#traced) this.#out.trace(row, this.states[row]!.extras!.trace!);
    for (const row of this.#instances) {
      const state = this.states[row]!;
      const lost = this.#lostBy(state, row);
      const ids = [...lost.map(({ id }) => id), ...(this.#ledger.find(state)!.notes?.keptDestroyed ?? [])];
      if (ids.length > 0) this.#out.destroyed(row, { ids: [...new Set(ids)], isExact: true });
    }
  }

  /** The placed nodes that an instance has lost. */
  #lostBy(instance: NodeState, row: number): Template[] {
    const { placed } = instance.template!.instanceOf!;
    const entries = instance.extras?.placed ?? [];
    const lost: Template[] = [];
    for (let index = 0; index < placed.length; index++) {
      const entry = entries[index];
      // Most have the next row, which shows without a look into them.
      if (this.states[++row] === entry && entry) continue;
      const own = entry instanceof GroupSet ? -1 : this.rowOf(entry);
      row = own < 0 ? row - 1 : own;
      if ((entry instanceof GroupSet || !this.hasRow(entry)) && this.#counts(entry, placed[index]!))
        lost.push(placed[index]!);
    }
    return lost;
  }

  #frameOf(state: NodeState, row: number): Frame {
    const saved = this.#ledger.keepsMissingNodes ? this.#ledger.find(state)?.notes?.savedChildren : undefined;
    let follower: NodeState | null = null;
    const missing = saved?.toReversed().flatMap((child) => {
      if (child.node instanceof MissingNode) return child.flags & S.FREED ? [] : { child, follower };
      if (child.parent === state && !(child.flags & S.QUEUED)) follower = child;
      return [];
    });
    const byFollower = missing && groupBy(missing.reverse(), (each) => each.follower);
    return {
      state,
      children: S.childrenOf(state),
      row,
      next: 0,
      gap: 0,
      missing: byFollower
        ? new Map(Array.from(byFollower, ([key, list]) => [key, list.map(({ child }) => child)]))
        : null,
    };
  }

  #needsRow(state: NodeState): boolean {
    const { template } = state;
    if (this.#scope.needed.size > 0 && this.#scope.needed.has(state)) return true;
    if (!template) return false;
    if (!template.parent && !this.#tables.holdsSaveable(template)) this.#scenery.add(template.home.path);
    // Without a row, an instance could not say which of its nodes are gone.
    const hasLost = (entry: NodeState | GroupSet | undefined, index: number): boolean =>
      this.#counts(entry, template.instanceOf!.placed[index]!);
    return (
      this.#tables.holdsSaveable(template) ||
      !!this.#ledger.find(state)?.notes?.keptDestroyed ||
      (!!(state.flags & S.LOST_PLACED) && !!state.extras?.placed?.some(hasLost))
    );
  }

  /** Whether a save must say if an instance has lost this placed node. Other scenery is left alone. */
  #counts(entry: NodeState | GroupSet | undefined, template: Template): boolean {
    const groups = entry instanceof GroupSet ? entry : entry?.groups;
    return groups?.has(this.#ledger.group) || this.#tables.holdsSaveable(template);
  }

  /** Gives rows to the unsaved nodes that the walk is in, and returns that of the innermost. */
  #addAncestors(frames: readonly Frame[]): number {
    let depth = frames.length - 1;
    while (frames[depth]!.row < 0) depth--;
    for (; depth < frames.length - 1; depth++) {
      const [outer, inner] = [frames[depth]!, frames[depth + 1]!];
      inner.row = this.#add(inner.state, outer.row, outer.gap);
      outer.gap = 0;
    }
    return frames[depth]!.row;
  }

  #add(state: NodeState, parent: number, gap: number): number {
    const values = this.#values;
    const { template } = state;
    const tag = this.#ledger.tag(state);
    const isHeld = this.#scope.held?.has(state) === true;
    values.top = state.node;
    // It may never have entered a tree, where components are noted as a rule.
    if (state.flags & S.OWED_READY) noteComponents(state.node, state.serial, values.catalogue, 'met');
    const kind = isHeld
      ? kindOf(state, 'held', this.#tables, this.#justSaveable)
      : this.#kindOf(state, tag, parent < 0 && gap > 0);
    if (kind.capture !== this.#number)
      [kind.slot, kind.capture] = [this.#out.slotOf(kind.kind), this.#number];
    const placed = template?.parent ? template : null;
    const row = this.#startRow(
      state,
      tag,
      kind.slot!,
      parent,
      (parent >= 0 ? tag.notes?.gap : undefined) ?? gap,
      placed && Object.is(placed.name, state.name) ? null : this.#nameOf(state, tag, kind.slot!),
      placed?.id,
    );
    if (isHeld) this.#out.reference(linkReference(this.#scope.claim(state)));
    else {
      try {
        if (kind.plan)
          writeNodeRecord(
            values,
            state,
            tag,
            kind.plan,
            template ? baselineOf(kind.plan, template) : kind.baseline!,
          );
      } catch (error) {
        values.noteRefusal(error);
      }
      // The placed nodes below a held one have no rows either.
      if (
        template?.instanceOf &&
        (state.flags & S.LOST_PLACED ||
          tag.notes?.keptDestroyed ||
          (this.#scope.held?.size && !this.#scope.seam))
      )
        this.#instances.push(row);
      if (state.extras?.trace) this.#traced.push(row);
    }
    this.#out.endRow();
    values.drain();
    return row;
  }

  #nameOf({ name, type }: NodeState, tag: Tag, { stem }: KindSlot): SplitName {
    // The number comes first, as a look into each name would be a cache miss.
    const isUnnamed = withName(tag, name, stem).number < 0 && name === '';
    return isUnnamed ? withName(tag, this.#tables.catalogue.project.nodeNameFor(type)) : tag;
  }

  #kindOf(state: NodeState, tag: Tag, isPooled: boolean): NodeKind {
    const known = tag.kind as NodeKind | null;
    // Whether a timer or a pooled node is saved does not follow from its groups.
    if (known?.tables === this.#tables && tag.groups === state.groups && !state.extras?.isTimer && !isPooled)
      return known;
    const isRegistered = this.#tables.catalogue.project.classOf(state.type) !== undefined;
    let role: Kind['role'] = this.isSaveable(state) || isPooled ? 'saved' : 'structure';
    if (!isRegistered && needsClass(state, role)) {
      const reason = isPooled
        ? ', and a saved field holds it outside the tree'
        : role === 'saved'
          ? ''
          : ', and saved nodes depend on it';
      this.#values.refuseHere(
        `is a ${state.type.name || 'nameless class'}, which is not registered${reason}. ` +
          'A load could not recreate it: pass it to project.register with a permanent name.',
      );
      // The save fails, and the walk only goes on to find all else that is wrong.
      role = 'held';
    }
    const kind = kindOf(state, role, this.#tables, this.#justSaveable);
    tag.groups = isPooled || role === 'held' ? null : state.groups;
    return (tag.kind = kind);
  }

  #startRow(
    state: NodeState,
    tag: Tag,
    slot: KindSlot,
    parent: number,
    gap: number,
    name: SplitName | null,
    placedId?: string,
  ): number {
    const ledger = this.#ledger;
    if (tag.era !== ledger.era || !this.#ids.add(tag.id)) {
      do tag.id = ledger.nextId++;
      while (!this.#ids.add(tag.id));
      tag.era = ledger.era;
    }
    const owner = state.owner ? this.rowOf(state.owner) : -1;
    const row = (tag.row = this.states.push(state) - 1);
    const lacksOwner = state.owner && owner < 0 && !this.#tieToOwnerAbove(row, state.owner);
    if (state.flags & S.DISPLACED || (parent < 0 && state !== ledger.core.root) || lacksOwner)
      this.#displaced.push(row);
    return this.#out.startRow(slot, tag.id, parent, gap, name, owner, placedId);
  }

  #tieToOwnerAbove(row: number, owner: NodeState): boolean {
    const { seam } = this.#scope;
    return !!seam?.isAbove(owner) && seam.tie(row, 'owners', owner);
  }

  #writeOrigin(row: number): void {
    const { seam } = this.#scope;
    const state = this.states[row]!;
    const origin = originOf(state);
    let maker = -1;
    const steps = stepsFromAnchor(
      origin,
      (each) => (maker = this.rowOf(each)) >= 0 || !!seam?.tie(row, 'makers', each),
    );
    if (state.owner && this.rowOf(state.owner) < 0) seam?.tie(row, 'owners', state.owner);
    // One that has never entered a tree may have no name yet.
    const name = state.birth === 0 ? steps + (origin.name || '-') : origin.name && steps + origin.name;
    this.#out.origin(row, { ...origin, birth: state.birth || 1, maker, name }, this.rowOf(state.owner));
  }

  #addMissingBefore(child: NodeState | null, frames: readonly Frame[]): void {
    for (const top of frames.at(-1)!.missing!.get(child) ?? [])
      this.#addMissing(top, this.#addAncestors(frames));
  }

  /** Adds the rows of a branch that this build cannot make. */
  #addMissing(top: NodeState, parent: number): void {
    const { records } = this.#values;
    const isHeld = this.#scope.held?.has(top);
    for (const state of isHeld ? [top] : S.branchOf(top)) {
      const node = (this.#values.top = state.node as MissingNode);
      // A node that came later may have taken its name.
      const name =
        (state === top && state.name && node.keeper?.family?.freeName(state.name, state)) || state.name;
      const layout = isHeld ? null : node.kind.layout && records.layoutOf(node);
      const slot = this.#out.slotOf({ ...node.kind, layout, role: isHeld ? 'held' : node.kind.role });
      const tag = this.#ledger.tag(state);
      const row = this.#startRow(
        state,
        tag,
        slot,
        state === top ? parent : this.rowOf(state.parent),
        0,
        name === '' ? null : withName(tag, name, slot.stem),
        node.placedId,
      );
      if (layout) records.writeStandIn(layout, node);
      if (isHeld) this.#out.reference(linkReference(this.#scope.claim(state)));
      this.#out.endRow();
      if (node.destroyed && !isHeld) this.#out.destroyed(row, node.destroyed);
      if (state.extras?.trace && !isHeld) this.#traced.push(row);
      this.#values.drain();
    }
  }
}
