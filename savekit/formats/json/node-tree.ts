import { validName } from '../../../base/tree-terms.ts';
import { quote } from '../../errors.ts';
import { isFirstSight } from '../../snapshot/first-sight.ts';
import { entryOf } from '../../snapshot/next-placed.ts';
import { objectList } from '../../snapshot/object-list.ts';
import type { KindSlot, RecordsWriter } from '../../snapshot/records-writer.ts';
import type { Kind, SceneTable } from '../../snapshot/records.ts';
import { isSameList } from '../../snapshot/same.ts';
import { POOLED, UNUSED } from '../../snapshot/records.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { isFields, isText } from '../envelope.ts';
import type { Steps } from '../steps.ts';
import type { DocumentTables } from './document-tables.ts';
import { BLANK_LINE, type NodeLine, problemOf } from './node-line.ts';
import { childrenIn } from './scene-children.ts';
import { escapeKey } from './tags.ts';

const PER_STEP = 1024;
/** Bytes of memory. */
export const NODE_SIZE = 200;
const LINE_SIZE = 250;
const MAX_LIKE_KINDS = 24;

/** A node of the document, with a line or without. */
export class TreeNode {
  /** Its position in the document's `nodes`, and what stands there. */
  item = -1;
  line: NodeLine = BLANK_LINE;
  /** These five are what its line says, which `splitLines` leaves out of `line`. */
  id = -1;
  parentId = -1;
  ownerId = -1;
  name: string | undefined = undefined;
  placed: string | undefined = undefined;
  /** Where its `props` are in the text, if they are not in `line` either. */
  propsAt = -1;
  slot: KindSlot | null = null;
  row = -1;
  parent: TreeNode | null = null;
  owner: TreeNode | null = null;
  /** Of its owner's table, if it stands for one. */
  entry = -1;
  /** Those whose lines name it as their parent. */
  children: TreeNode[] | null = null;
  /** Of an instance: by entry, its nodes that have a line; and the ids of those that have no row. */
  lines: Map<number, TreeNode> | null = null;
  lacking: ReadonlySet<string> | null = null;
  /** How many instances without a line it lies in. */
  nesting = 0;

  get placedId(): string {
    return this.placed ?? this.owner?.slot!.table!.ids[this.entry] ?? '';
  }

  get gap(): number {
    if (this.line.pooled && !this.parent) return this.line.pooled === 'unused' ? UNUSED : POOLED;
    const isInPlace = this.parent && this.parentId < 0;
    return this.line.gap ?? (isInPlace ? this.owner!.slot!.table!.gaps[this.entry]! : 0);
  }
}

/** What the readers of a save and of its levels count together. */
export interface Counts {
  nextId: number;
  /** Throws once there are too many. */
  addNodes(count: number): void;
}

/** Makes a tree of the lines of the world or of one level, and of the placed nodes that they imply. */
export class NodeTree {
  /** Depth first. */
  readonly nodes: TreeNode[] = objectList();
  /** Those that have a line, in the order of the lines. */
  readonly #listed: readonly TreeNode[];
  readonly #items: readonly unknown[];
  readonly #level: string | undefined;
  readonly #tables: DocumentTables;
  readonly #out: RecordsWriter;
  /** By id: small ones in a list, and the others in a map. */
  readonly #near: (TreeNode | undefined)[];
  readonly #far = new Map<unknown, TreeNode>();
  readonly #slots = new Map<Kind, KindSlot>();
  /** By item. */
  readonly #lines = objectList<NodeLine>();
  readonly #itemSlots: (KindSlot | null)[];
  readonly #likeLines = new Map<unknown, { line: NodeLine; slot: KindSlot }[]>();
  readonly #chain = objectList<TreeNode>();
  #lastEntry = 0;

  constructor(
    items: readonly unknown[],
    listed: readonly TreeNode[] | undefined,
    level: string | undefined,
    tables: DocumentTables,
    out: RecordsWriter,
  ) {
    tables.budget.charge(items.length * (listed ? LINE_SIZE : LINE_SIZE + NODE_SIZE));
    this.#items = items;
    this.#listed = listed ?? items.map((_, item) => Object.assign(new TreeNode(), { item }));
    this.#itemSlots = items.map(() => null);
    this.#level = level;
    this.#tables = tables;
    this.#out = out;
    this.#near = Array<undefined>(this.#listed.length * 2).fill(undefined);
  }

  nodeOf(id: unknown): TreeNode | undefined {
    return typeof id === 'number' && id < this.#near.length ? this.#near[id] : this.#far.get(id);
  }

  *build(counts: Counts, tableCount: number): Steps<void> {
    const listed = this.#listed;
    const tops: TreeNode[] = [];
    yield* inSteps(listed, (node) => this.#readLine(node));
    yield* inSteps(listed, (node) => {
      const { parentId } = node;
      this.#findKind(node);
      if (parentId >= 0) {
        const above =
          this.nodeOf(parentId) ??
          this.#refuse(node, `has the parent ${parentId}, which is not in the save.`);
        (above.children ??= []).push(node);
      } else if (node.entry < 0 || isOutside(node.line)) tops.push(node);
    });
    const [root = listed[0], second] = tops.filter(({ line }) => !isOutside(line));
    if (!root || root.parentId >= 0 || isOutside(root.line)) throw corrupt('it has no root node.');
    if (second) this.#refuse(second, 'needs a parent.');
    const waiting = [root, ...tops.filter(({ line }) => isOutside(line))].reverse();
    while (waiting.length > 0) {
      const implied = this.#walk(waiting, tableCount);
      this.#tables.budget.charge(implied * NODE_SIZE);
      counts.addNodes(implied);
      yield;
    }
    const lost = listed.find(({ row }) => row < 0);
    if (lost && lost.parentId >= 0)
      this.#refuse(lost, 'is below a node that is its own ancestor, or that is destroyed.');
    if (lost)
      this.#refuse(lost, 'is placed below a node that is destroyed. Delete its line, or give it a parent.');
    this.#giveIds(counts);
  }

  checkNames(): void {
    const taken = new Set<string>();
    for (const node of this.nodes) {
      const { name, parent } = node;
      if (!name) continue;
      if (validName(name) !== name) this.#refuse(node, 'has one of . : @ / " % in its name.');
      if (parent && !isFirstSight(taken, `${parent.row}/${name}`))
        this.#refuse(node, 'has the same name as a sibling.');
    }
  }

  #refuse(node: TreeNode, problem: string): never {
    const name = node.name ?? node.placed;
    const level = this.#level === undefined ? '' : ` of ${quote(this.#level)}`;
    throw corrupt(
      `nodes[${this.#listed.indexOf(node)}]${isText(name) ? ` (${quote(name)})` : ''}${level} ${problem}`,
    );
  }

  #readLine(node: TreeNode): void {
    // Items come in the order of their first use.
    const isNew = node.item === this.#lines.length;
    const item = this.#items[node.item];
    if (isNew) this.#lines.push({ ...BLANK_LINE, ...(isFields(item) && item) });
    const line = (node.line = this.#lines[node.item]!);
    node.name ??= line.name;
    node.placed ??= line.placed;
    const problem = isNew && problemOf(item);
    if (problem) this.#refuse(node, problem);
    node.id = line.id ?? node.id;
    node.parentId = line.parent ?? node.parentId;
    node.ownerId = line.owner ?? node.ownerId;
    if (!node.name && node.placed === undefined) this.#refuse(node, 'needs a name.');
    if (node.id >= 0 && !this.#takeId(node, node.id))
      this.#refuse(node, `has the id ${node.id}, like another node. Leave the id out to get a new one.`);
  }

  #takeId(node: TreeNode, id: number): boolean {
    if (this.nodeOf(id)) return false;
    if (id < this.#near.length) this.#near[id] = node;
    else this.#far.set(id, node);
    node.id = id;
    return true;
  }

  #findKind(node: TreeNode): void {
    if (node.placed === undefined) {
      if (node.line.in) this.#refuse(node, 'needs both of placed and in, or neither.');
      node.slot ??= this.#itemSlots[node.item] ??= this.#slotOfLine(node);
      return;
    }
    // A line can take its kind from its owner's scene, and so can the owner's.
    const chain = this.#chain;
    for (let each: TreeNode | null = node; each && !each.slot; each = each.owner) {
      if (chain.push(each) > this.#listed.length) this.#refuse(each, 'is its own owner.');
      each.owner = (each.placed !== undefined && this.nodeOf(each.ownerId)) || null;
      if (each.line.in || each.placed === undefined) each.slot = this.#slotOfLine(each);
    }
    for (let each; (each = chain.pop());) each.slot ??= this.#slotOfPlaced(each);
    const { owner } = node;
    const table = owner?.slot!.table;
    const entry = table && owner !== node && table === node.slot!.homeTable ? this.#entryOf(table, node) : -1;
    if (entry < 0) return;
    if (owner!.lines?.has(entry)) {
      if (node.parentId < 0 && !isOutside(node.line))
        this.#refuse(
          node,
          'stands for the same placed node as an earlier line. To make a copy, give it a parent and a name.',
        );
    } else (owner!.lines ??= new Map()).set((node.entry = entry), node);
  }

  /** Lines mostly come in their scene's order, and comparing an id is quicker than looking it up. */
  #entryOf(table: SceneTable, { placed }: TreeNode): number {
    const { ids } = table;
    if (ids[this.#lastEntry] !== placed && ids[++this.#lastEntry] !== placed) {
      const entry = entryOf(table, placed!);
      if (entry < 0) return entry;
      this.#lastEntry = entry;
    }
    return this.#lastEntry;
  }

  #slotOfPlaced(node: TreeNode): KindSlot {
    const { line, owner } = node;
    if (!owner && node.ownerId >= 0)
      this.#refuse(node, `has the owner ${node.ownerId}, which is not in the save.`);
    const table = owner?.slot!.table ?? this.#refuse(node, 'needs both of placed and in, or neither.');
    const entry = this.#entryOf(table, node);
    if (entry < 0) this.#refuse(node, `is not among the ids of the scene ${quote(table.path)}.`);
    // The table's own string is quicker to compare.
    node.placed = table.ids[entry];
    const isOther = (line.class ?? line.scene ?? line.role ?? line.groups ?? line.late) !== undefined;
    return isOther
      ? this.#newSlot(node, table.kinds[table.kindIndexes[entry]!])
      : this.#slotOfEntry(table, entry);
  }

  #slotOfEntry({ kinds, kindIndexes }: SceneTable, entry: number): KindSlot {
    const kind = kinds[kindIndexes[entry]!]!;
    let slot = this.#slots.get(kind);
    if (!slot) this.#slots.set(kind, (slot = this.#out.slotOf(kind)));
    return slot;
  }

  #slotOfLine(node: TreeNode): KindSlot {
    const { line } = node;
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

  #newSlot(node: TreeNode, usual?: Kind): KindSlot {
    return this.#out.slotOf(this.#tables.kindOf(node.line, usual) ?? this.#refuse(node, 'needs a class.'));
  }

  /** Gives rows to some of the nodes, and returns how many it has met that have no line. */
  #walk(waiting: TreeNode[], tableCount: number): number {
    const placed = objectList<TreeNode>();
    let implied = 0;
    for (let count = 0, node; count + implied < PER_STEP && (node = waiting.pop()); count++) {
      node.row = this.nodes.push(node) - 1;
      if (node.nesting > tableCount) throw corrupt('a scene has an instance of itself.');
      if (placed.length > 0) placed.length = 0;
      if (node.slot!.table) implied += this.#addPlaced(placed, node, -1);
      if (node.entry >= 0) implied += this.#addPlaced(placed, node.owner!, node.entry);
      const children = placed.length > 0 ? merge(placed, node.children ?? []) : node.children;
      for (let i = (children?.length ?? 0) - 1; i >= 0; i--) {
        children![i]!.parent = node;
        waiting.push(children![i]!);
      }
    }
    return implied;
  }

  /** Adds the nodes that stand where an instance's scene places them, below one entry. */
  #addPlaced(placed: TreeNode[], owner: TreeNode, parent: number): number {
    const table = owner.slot!.table!;
    const { destroyed, unsaved } = owner.line;
    if (destroyed || unsaved) owner.lacking ??= new Set([...(destroyed ?? []), ...(unsaved ?? [])]);
    let implied = 0;
    for (const entry of childrenIn(table, parent)) {
      let node = owner.lines?.get(entry);
      if (
        node
          ? node.parentId >= 0 || isOutside(node.line) || node.row === 0
          : owner.lacking?.has(table.ids[entry]!)
      )
        continue;
      if (!node) {
        node = new TreeNode();
        node.slot = this.#slotOfEntry(table, entry);
        node.owner = owner;
        node.entry = entry;
        node.nesting = owner.nesting + 1;
        implied++;
      }
      placed.push(node);
    }
    return implied;
  }

  #giveIds(counts: Counts): void {
    let last = -1;
    for (const node of this.nodes) {
      if (node.id >= 0) last = node.id;
      else if (node.entry >= 0) {
        const { ids } = node.owner!.line;
        const key = ids && escapeKey(node.placedId);
        this.#takeId(node, (last = ids && Object.hasOwn(ids, key!) ? ids[key!]! : last + 1));
      }
      if (node.id >= counts.nextId) counts.nextId = node.id + 1;
    }
    for (const node of this.nodes) if (node.id < 0) node.id = counts.nextId++;
  }
}

/** Those with a parent on their line come last, unless they have an index. */
function merge(placed: readonly TreeNode[], others: readonly TreeNode[]): TreeNode[] {
  const all: TreeNode[] = [];
  let next = 0;
  for (const other of others) {
    while (next < placed.length && all.length < (other.line.index ?? Infinity)) all.push(placed[next++]!);
    all.push(other);
  }
  return all.concat(placed.slice(next));
}

function* inSteps<Item>(items: readonly Item[], visit: (item: Item) => unknown): Steps<void> {
  for (let from = 0; from < items.length; from += PER_STEP) {
    for (let i = from, end = Math.min(from + PER_STEP, items.length); i < end; i++) visit(items[i]!);
    yield;
  }
}

function isOutside({ unloaded, pooled }: NodeLine): boolean {
  return !!unloaded || !!pooled;
}
