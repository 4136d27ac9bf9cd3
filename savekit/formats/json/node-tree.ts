import { validName } from '../../../base/tree-terms.ts';
import { quote } from '../../errors.ts';
import { isFirstSight } from '../../snapshot/first-sight.ts';
import { mapSize } from '../../snapshot/heap-sizes.ts';
import { entryOf } from '../../snapshot/next-placed.ts';
import { objectList } from '../../snapshot/object-list.ts';
import {
  type KindSlot,
  type RecordsWriter,
  type SplitName,
  splitName,
} from '../../snapshot/records-writer.ts';
import { type Kind, POOLED, type SceneTable, UNUSED } from '../../snapshot/records.ts';
import { isSameList } from '../../snapshot/same.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { isFields, isText } from '../envelope.ts';
import type { Steps } from '../steps.ts';
import type { DocumentTables } from './document-tables.ts';
import { BLANK_LINE, type NodeLine, problemOf } from './node-line.ts';
import * as N from './node-table.ts';
import { childrenIn } from './scene-children.ts';
import type { Lines } from './split-lines.ts';
import { escapeKey } from './tags.ts';
import type { TextInput } from './text-input.ts';

const PER_STEP = 1024;
/** Bytes of memory, for a node in the lists and for the copy of an item. */
const NODE_SIZE = 100;
const ITEM_SIZE = 250;
const MAX_LIKE_KINDS = 24;

/** What the readers of a save and of its levels count together. */
export interface Counts {
  nextId: number;
  /** Throws once there are too many. */
  addNodes(count: number): void;
}

/** Makes a tree of the lines of the world or of one level, and of the placed nodes that they imply. */
export class NodeTree {
  readonly nodes: N.NodeTable;
  /** By row: the nodes, depth first. */
  readonly order: number[] = [];
  readonly #lineCount: number;
  readonly #items: readonly unknown[];
  readonly #input: TextInput | undefined;
  readonly #level: string | undefined;
  readonly #tables: DocumentTables;
  readonly #out: RecordsWriter;
  /** By id: small ones in a list, and the others in a map. */
  readonly #near: Int32Array;
  readonly #far = new Map<unknown, number>();
  /** By item. */
  readonly #lines = objectList<NodeLine>();
  readonly #itemSlots: (KindSlot | null)[];
  /** By their index, by the kinds of scene tables, and by the class or scene of some lines. */
  readonly #slots = objectList<KindSlot>();
  readonly #kindSlots = new Map<Kind, KindSlot>();
  readonly #likeLines = new Map<unknown, { line: NodeLine; slot: KindSlot }[]>();
  /** By instance: by entry, its nodes that have a line; and the ids of those that have no row. */
  readonly #entries = new Map<number, Map<number, number>>();
  readonly #lacking = new Map<number, ReadonlySet<string>>();
  readonly #chain: number[] = [];
  readonly #name: SplitName = { stem: '', number: -1 };
  #lastEntry = -1;

  constructor(
    items: readonly unknown[],
    lines: Lines | undefined,
    level: string | undefined,
    tables: DocumentTables,
    out: RecordsWriter,
  ) {
    const nodes = (this.nodes = lines?.nodes ?? new N.NodeTable(tables.budget, items.length));
    if (!lines) items.forEach((_, item) => nodes.set(nodes.add(), N.ITEM, item));
    tables.budget.charge(nodes.count * NODE_SIZE + items.length * ITEM_SIZE);
    this.#lineCount = nodes.count;
    this.#items = items;
    this.#input = lines?.input;
    this.#itemSlots = items.map(() => null);
    this.#level = level;
    this.#tables = tables;
    this.#out = out;
    this.#near = new Int32Array(nodes.count * 2).fill(-1);
  }

  /** -1 for an id that no node has. */
  nodeOf(id: unknown): number {
    const isNear = typeof id === 'number' && id >= 0 && id < this.#near.length;
    return (isNear ? this.#near[id] : this.#far.get(id)) ?? -1;
  }

  /** Likewise. */
  rowOf(id: unknown): number {
    return this.#rowOfNode(this.nodeOf(id));
  }

  /** All of a node's line that is not in its columns. */
  lineOf(node: number): NodeLine {
    return node < this.#lineCount ? this.#lines[this.nodes.get(node, N.ITEM)]! : BLANK_LINE;
  }

  slotOf(node: number): KindSlot {
    return this.#slots[this.nodes.get(node, N.SLOT)]!;
  }

  *build(counts: Counts, tableCount: number): Steps<void> {
    const { nodes } = this;
    const tops: number[] = [];
    yield* this.#eachLine((node) => this.#readLine(node));
    yield* this.#eachLine((node) => this.#link(node, tops));
    const [root = 0, second] = tops.filter((node) => !this.#isOutside(node));
    if (this.#lineCount === 0 || nodes.get(root, N.PARENT_ID) >= 0 || this.#isOutside(root))
      throw corrupt('it has no root node.');
    if (second) this.#refuse(second, 'needs a parent.');
    const waiting = [root, ...tops.filter((node) => this.#isOutside(node))].reverse();
    while (waiting.length > 0) {
      const { count } = nodes;
      this.#walk(waiting, tableCount);
      this.#tables.budget.charge((nodes.count - count) * NODE_SIZE);
      counts.addNodes(nodes.count - count);
      yield;
    }
    if (this.order.length < nodes.count) yield* this.#eachLine((node) => this.#checkIsReached(node));
    this.#giveIds(counts);
  }

  checkNames(): void {
    const taken = new Set<string>();
    for (const node of this.order) {
      const name = this.#nameOf(node);
      const parent = this.nodes.get(node, N.PARENT);
      if (!name) continue;
      if (validName(name) !== name) this.#refuse(node, 'has one of . : @ / " % in its name.');
      if (parent >= 0 && !isFirstSight(taken, `${parent}/${name}`))
        this.#refuse(node, 'has the same name as a sibling.');
    }
  }

  startRow(node: number): void {
    const { nodes } = this;
    const slot = this.slotOf(node);
    const name = this.#nameOf(node);
    this.#out.startRow(
      slot,
      nodes.get(node, N.ID),
      this.#rowOfNode(nodes.get(node, N.PARENT)),
      this.#gapOf(node),
      name ? splitName(name, this.#name, slot.stem) : null,
      this.#rowOfNode(nodes.get(node, N.OWNER)),
      slot.kind.home && this.#placedIdOf(node),
    );
  }

  #rowOfNode(node: number): number {
    return node < 0 ? -1 : this.nodes.get(node, N.ROW);
  }

  #nameOf(node: number): string | undefined {
    return this.lineOf(node).name ?? this.#input?.textAt(this.nodes.get(node, N.NAME_AT));
  }

  #isPlaced(node: number): boolean {
    return this.nodes.get(node, N.PLACED_AT) >= 0 || this.lineOf(node).placed !== undefined;
  }

  #placedIdOf(node: number): string | undefined {
    const entry = this.nodes.get(node, N.NAMED_ENTRY);
    if (entry >= 0) return this.#ownersTable(node)!.ids[entry];
    return this.lineOf(node).placed ?? this.#input?.textAt(this.nodes.get(node, N.PLACED_AT));
  }

  #ownersTable(node: number): SceneTable | undefined {
    const owner = this.nodes.get(node, N.OWNER);
    return owner < 0 ? undefined : this.slotOf(owner).table;
  }

  #isOutside(node: number): boolean {
    const { unloaded, pooled } = this.lineOf(node);
    return !!unloaded || !!pooled;
  }

  /** Whether its line leaves its place to its scene. */
  #hasNoPlace(node: number): boolean {
    return this.nodes.get(node, N.PARENT_ID) < 0 && !this.#isOutside(node);
  }

  #gapOf(node: number): number {
    const { nodes } = this;
    const { pooled, gap } = this.lineOf(node);
    const isTop = nodes.get(node, N.PARENT) < 0;
    if (pooled && isTop) return pooled === 'unused' ? UNUSED : POOLED;
    const isInPlace = !isTop && nodes.get(node, N.PARENT_ID) < 0;
    return gap ?? (isInPlace ? this.#ownersTable(node)!.gaps[nodes.get(node, N.ENTRY)]! : 0);
  }

  #refuse(node: number, problem: string): never {
    const name = this.#nameOf(node) ?? this.#placedIdOf(node);
    const level = this.#level === undefined ? '' : ` of ${quote(this.#level)}`;
    throw corrupt(`nodes[${node}]${isText(name) ? ` (${quote(name)})` : ''}${level} ${problem}`);
  }

  *#eachLine(visit: (node: number) => void): Steps<void> {
    for (let from = 0; from < this.#lineCount; from += PER_STEP) {
      for (let node = from, end = Math.min(from + PER_STEP, this.#lineCount); node < end; node++) visit(node);
      yield;
    }
  }

  #readLine(node: number): void {
    const { nodes } = this;
    // Items come in the order of their first use.
    if (nodes.get(node, N.ITEM) === this.#lines.length) {
      const item = this.#items[this.#lines.length];
      this.#lines.push({ ...BLANK_LINE, ...(isFields(item) && item) });
      const problem = problemOf(item);
      if (problem) this.#refuse(node, problem);
    }
    const { id = nodes.get(node, N.ID), parent, owner, name } = this.lineOf(node);
    if (parent !== undefined) nodes.set(node, N.PARENT_ID, parent);
    if (owner !== undefined) nodes.set(node, N.OWNER_ID, owner);
    if (!name && nodes.get(node, N.NAME_AT) < 0 && !this.#isPlaced(node)) this.#refuse(node, 'needs a name.');
    if (id >= 0 && !this.#takeId(node, id))
      this.#refuse(node, `has the id ${id}, like another node. Leave the id out to get a new one.`);
  }

  #takeId(node: number, id: number): boolean {
    if (this.nodeOf(id) >= 0) return false;
    if (id < this.#near.length) this.#near[id] = node;
    else {
      this.#tables.budget.keepFree(mapSize(this.#far.size));
      this.#far.set(id, node);
    }
    this.nodes.set(node, N.ID, id);
    return true;
  }

  #link(node: number, tops: number[]): void {
    const { nodes } = this;
    const parentId = nodes.get(node, N.PARENT_ID);
    if (this.#isPlaced(node)) this.#findPlace(node);
    else if (this.lineOf(node).in) this.#refuse(node, 'needs both of placed and in, or neither.');
    else this.#setSlot(node, this.#slotOfLine(node));
    if (parentId >= 0) {
      const parent = this.nodeOf(parentId);
      if (parent < 0) this.#refuse(node, `has the parent ${parentId}, which is not in the save.`);
      nodes.set(node, N.CHILD_BEFORE, nodes.get(parent, N.LAST_CHILD));
      nodes.set(parent, N.LAST_CHILD, node);
    } else if (nodes.get(node, N.ENTRY) < 0 || this.#isOutside(node)) tops.push(node);
  }

  #setSlot(node: number, slot: KindSlot): void {
    this.#slots[slot.index] = slot;
    this.nodes.set(node, N.SLOT, slot.index);
  }

  #findPlace(node: number): void {
    const { nodes } = this;
    // A line can take its kind from its owner's scene, and so can the owner's.
    const chain = this.#chain;
    for (let each = node; each >= 0 && nodes.get(each, N.SLOT) < 0; each = nodes.get(each, N.OWNER)) {
      const isPlaced = this.#isPlaced(each);
      if (isPlaced) nodes.set(each, N.OWNER, this.nodeOf(nodes.get(each, N.OWNER_ID)));
      if (!isPlaced || this.lineOf(each).in) this.#setSlot(each, this.#slotOfLine(each));
      else if (chain.push(each) > this.#lineCount) this.#refuse(each, 'is its own owner.');
    }
    for (let each; (each = chain.pop()) !== undefined;) this.#setSlot(each, this.#slotOfPlaced(each));
    const owner = nodes.get(node, N.OWNER);
    const table = this.#ownersTable(node);
    const entry =
      table && owner !== node && table === this.slotOf(node).homeTable ? this.#entryOf(table, node) : -1;
    if (entry < 0) return;
    let entries = this.#entries.get(owner);
    if (!entries) {
      this.#tables.budget.charge(mapSize(0));
      this.#entries.set(owner, (entries = new Map()));
    }
    if (!entries.has(entry)) {
      entries.set(entry, node);
      nodes.set(node, N.ENTRY, entry);
    } else if (this.#hasNoPlace(node))
      this.#refuse(
        node,
        'stands for the same placed node as an earlier line. To make a copy, give it a parent and a name.',
      );
  }

  /** In its owner's table. Lines mostly come in that order, and comparing an id is quicker than looking it up. */
  #entryOf(table: SceneTable, node: number): number {
    if (this.nodes.get(node, N.NAMED_ENTRY) < 0) {
      const id = this.#placedIdOf(node)!;
      if (table.ids[++this.#lastEntry] !== id) this.#lastEntry = entryOf(table, id);
      this.nodes.set(node, N.NAMED_ENTRY, this.#lastEntry);
    }
    return this.nodes.get(node, N.NAMED_ENTRY);
  }

  #slotOfPlaced(node: number): KindSlot {
    const line = this.lineOf(node);
    const ownerId = this.nodes.get(node, N.OWNER_ID);
    if (ownerId >= 0 && this.nodeOf(ownerId) < 0)
      this.#refuse(node, `has the owner ${ownerId}, which is not in the save.`);
    const table = this.#ownersTable(node) ?? this.#refuse(node, 'needs both of placed and in, or neither.');
    const entry = this.#entryOf(table, node);
    if (entry < 0) this.#refuse(node, `is not among the ids of the scene ${quote(table.path)}.`);
    const isOther = (line.class ?? line.scene ?? line.role ?? line.groups ?? line.late) !== undefined;
    return isOther
      ? this.#newSlot(node, table.kinds[table.kindIndexes[entry]!])
      : this.#slotOfEntry(table, entry);
  }

  #slotOfEntry({ kinds, kindIndexes }: SceneTable, entry: number): KindSlot {
    const kind = kinds[kindIndexes[entry]!]!;
    let slot = this.#kindSlots.get(kind);
    if (!slot) this.#kindSlots.set(kind, (slot = this.#out.slotOf(kind)));
    return slot;
  }

  #slotOfLine(node: number): KindSlot {
    return (this.#itemSlots[this.nodes.get(node, N.ITEM)] ??= this.#slotOfItem(node));
  }

  #slotOfItem(node: number): KindSlot {
    const line = this.lineOf(node);
    const key = line.scene ?? line.class;
    let known = this.#likeLines.get(key);
    if (!known) this.#likeLines.set(key, (known = []));
    for (const { line: other, slot } of known) {
      const isAlike = other.class === line.class && other.scene === line.scene && other.in === line.in;
      if (
        isAlike &&
        other.role === line.role &&
        other.late === line.late &&
        isSameList(other.groups, line.groups)
      )
        return slot;
    }
    const slot = this.#newSlot(node);
    if (known.length < MAX_LIKE_KINDS) known.push({ line, slot });
    return slot;
  }

  #newSlot(node: number, usual?: Kind): KindSlot {
    return this.#out.slotOf(
      this.#tables.kindOf(this.lineOf(node), usual) ?? this.#refuse(node, 'needs a class.'),
    );
  }

  /** Gives rows to some of the nodes, and adds those that they imply. */
  #walk(waiting: number[], tableCount: number): void {
    const { nodes, order } = this;
    const end = order.length + nodes.count + PER_STEP;
    const placed: number[] = [];
    for (let node; order.length + nodes.count < end && (node = waiting.pop()) !== undefined;) {
      nodes.set(node, N.ROW, order.push(node) - 1);
      if (nodes.get(node, N.NESTING) >= tableCount) throw corrupt('a scene has an instance of itself.');
      const entry = nodes.get(node, N.ENTRY);
      if (this.slotOf(node).table) this.#addPlaced(placed, node, -1);
      if (entry >= 0) this.#addPlaced(placed, nodes.get(node, N.OWNER), entry);
      const first = waiting.length;
      for (let child = nodes.get(node, N.LAST_CHILD); child >= 0; child = nodes.get(child, N.CHILD_BEFORE))
        waiting.push(child);
      if (placed.length > 0)
        for (const child of this.#merge(placed.splice(0), waiting.splice(first).reverse()).reverse())
          waiting.push(child);
      for (let i = first; i < waiting.length; i++) nodes.set(waiting[i]!, N.PARENT, node);
    }
  }

  /** Adds the nodes that stand where an instance's scene places them, below one entry. */
  #addPlaced(placed: number[], owner: number, parent: number): void {
    const { nodes } = this;
    const table = this.slotOf(owner).table!;
    const children = childrenIn(table, parent);
    if (children.length === 0) return;
    const { destroyed, unsaved } = this.lineOf(owner);
    if ((destroyed || unsaved) && !this.#lacking.has(owner))
      this.#lacking.set(owner, new Set([...(destroyed ?? []), ...(unsaved ?? [])]));
    const entries = this.#entries.get(owner);
    const lacking = this.#lacking.get(owner);
    for (const entry of children) {
      let node = entries?.get(entry);
      if (node === undefined) {
        if (lacking?.has(table.ids[entry]!)) continue;
        this.#setSlot((node = nodes.add()), this.#slotOfEntry(table, entry));
        nodes.set(node, N.OWNER, owner);
        nodes.set(node, N.ENTRY, entry);
        nodes.set(node, N.NAMED_ENTRY, entry);
        nodes.set(node, N.NESTING, nodes.get(owner, N.NESTING) + 1);
      } else if (!this.#hasNoPlace(node) || nodes.get(node, N.ROW) === 0) continue;
      placed.push(node);
    }
  }

  /** Those with a parent on their line come last, unless they have an index. */
  #merge(placed: readonly number[], others: readonly number[]): number[] {
    const all: number[] = [];
    let next = 0;
    for (const other of others) {
      const { index = Infinity } = this.lineOf(other);
      while (next < placed.length && all.length < index) all.push(placed[next++]!);
      all.push(other);
    }
    return all.concat(placed.slice(next));
  }

  #checkIsReached(node: number): void {
    if (this.nodes.get(node, N.ROW) >= 0) return;
    this.#refuse(
      node,
      this.nodes.get(node, N.PARENT_ID) >= 0
        ? 'is below a node that is its own ancestor, or that is destroyed.'
        : 'is placed below a node that is destroyed. Delete its line, or give it a parent.',
    );
  }

  #giveIds(counts: Counts): void {
    const { nodes } = this;
    const without: number[] = [];
    let last = -1;
    for (const node of this.order) {
      if (nodes.get(node, N.ID) >= 0) last = nodes.get(node, N.ID);
      else if (nodes.get(node, N.ENTRY) >= 0) {
        const { ids } = this.lineOf(nodes.get(node, N.OWNER));
        const key = ids && escapeKey(this.#placedIdOf(node)!);
        this.#takeId(node, (last = ids && Object.hasOwn(ids, key!) ? ids[key!]! : last + 1));
      }
      const id = nodes.get(node, N.ID);
      if (id < 0) without.push(node);
      else if (id >= counts.nextId) counts.nextId = id + 1;
    }
    for (const node of without) nodes.set(node, N.ID, counts.nextId++);
  }
}
