import { birthUnder } from '../../../engine/names.ts';
import { nameAtBirth, stepOf } from '../../../engine/origin.ts';
import type { Project } from '../../../engine/project.ts';
import type { Template } from '../../../engine/scene.ts';
import { sceneAt } from '../../model/catalogue.ts';
import type { Kind, SavedOrigin } from '../../snapshot/records.ts';
import { SavedNode, type Thawed } from '../thaw.ts';

/** Thawed records whose nodes can be moved, also from the records of one level to those of another. */
export class SavedTree {
  readonly main: Thawed;
  readonly levels: Thawed[] = [];
  /** By the `held` row that marks its place in its level: the top of a branch that waits with the world. */
  readonly waiting: Map<SavedNode, SavedNode> = new Map();
  nextId: number;
  readonly #project: Project;
  readonly #children = new Map<SavedNode | Thawed, SavedNode[]>();
  readonly #holders = new Map<SavedNode, Thawed>();

  constructor(main: Thawed, project: Project, nextId: number) {
    this.main = main;
    this.#project = project;
    this.nextId = nextId;
    this.add(main);
  }

  get all(): Thawed[] {
    return [this.main, ...this.levels];
  }

  add(thawed: Thawed): void {
    if (thawed !== this.main) this.levels.push(thawed);
    for (const node of thawed.nodes) {
      this.childrenOf(node.above ?? thawed).push(node);
      this.#holders.set(node, thawed);
      const target = thawed.links[node.link];
      if (!(target instanceof SavedNode) || target.above) continue;
      this.waiting.set(node, target);
      // `finish` gives the mark a new link, in whichever records the mark ends up.
      thawed.links[node.link] = null;
    }
  }

  /** The records that a node is in. */
  holderOf(node: SavedNode): Thawed {
    return this.#holders.get(node)!;
  }

  /** The children of a whole `Thawed` are its nodes without a parent. */
  childrenOf(parent: SavedNode | Thawed): SavedNode[] {
    return this.#children.get(parent) ?? this.#children.set(parent, []).get(parent)!;
  }

  /** In tree order. */
  branchOf(top: SavedNode | Thawed): SavedNode[] {
    const branch: SavedNode[] = [];
    for (
      const stack = top instanceof SavedNode ? [top] : this.childrenOf(top).toReversed();
      stack.length > 0;
    ) {
      branch.push(stack.pop()!);
      for (const child of this.#children.get(branch.at(-1)!)?.toReversed() ?? []) stack.push(child);
    }
    return branch;
  }

  templateOf({ kind: { home }, scene, placedId }: SavedNode): Template | null {
    const found = sceneAt(this.#project, home || scene);
    return (home ? found?.byId.get(placedId!) : found?.root) ?? null;
  }

  nameOf(node: SavedNode): string {
    return node.name || (this.templateOf(node)?.name ?? node.placedId!.split('/').pop()!);
  }

  /** A row with no record, for the node that an instance places. It has yet to be put somewhere. */
  unsavedRow(template: Template, owner: SavedNode): SavedNode {
    const scene = template.instanceOf?.path ?? '';
    const home = template.home.path;
    const kind: Kind = { role: 'structure', layout: null, type: '', scene, home, groups: null, late: false };
    const place = { placedId: template.id, name: '', gap: 0, origin: undefined, maker: null };
    return rowLike(owner, { ...place, kind, scene, owner, type: '', id: this.nextId++ });
  }

  /** Puts a branch under a parent, at a position among its children. Waiting nodes that come into the world stop waiting. */
  put(top: SavedNode, parent: SavedNode, position = Infinity): void {
    this.childrenOf(parent).splice(position, 0, top);
    top.above = parent;
    this.#moveTo(this.holderOf(parent), top);
  }

  takeOut(top: SavedNode): void {
    const siblings = this.childrenOf(top.above!);
    const position = siblings.indexOf(top);
    siblings.splice(position, 1);
    if (position < siblings.length) siblings[position]!.gap += top.gap;
  }

  /** Makes a level's branch wait with the world, and leaves a mark in its place. */
  makeWait(top: SavedNode): void {
    const level = this.holderOf(top);
    const mark = rowLike(top, { kind: { ...top.kind, role: 'held', layout: null } });
    this.#replace(top, mark, top.above ?? level);
    this.#holders.set(mark, level);
    this.waiting.set(mark, top);
    this.noteOrigin(top);
    [top.above, top.owner, top.gap] = [null, null, 0];
    this.childrenOf(this.main).push(top);
    this.#moveTo(this.main, top);
  }

  /** Gives a node the origin that follows from its place, unless it has one. */
  noteOrigin(node: SavedNode): SavedOrigin {
    if (node.origin) return node.origin;
    node.maker = node.owner ?? node.above;
    return (node.origin = this.#originByPlace(node));
  }

  birthOf(node: SavedNode): number {
    const lacking: SavedNode[] = [];
    for (; !node.origin && node.above; node = node.above) lacking.push(node);
    return lacking.reduceRight(
      (birth, each) => birthUnder(birth, this.nameOf(each), this.templateOf(each)),
      node.origin?.birth ?? 1,
    );
  }

  /** The steps by which a node was made, from its level or from whatever else play added. `''` if version 1 did not say. */
  storyOf(node: SavedNode): string {
    const origin = node.origin ?? this.#originByPlace(node);
    const maker = node.origin ? node.maker : (node.owner ?? node.above);
    const step = origin.name && stepOf(origin);
    return maker && origin.arrival !== 'added' ? joined(this.storyOf(maker), step) : step;
  }

  /** Cuts the ties that rows cannot have to other records, and lists the nodes for writing. */
  finish(): void {
    for (const thawed of this.all) thawed.nodes = this.branchOf(thawed);
    const nodes = this.all.flatMap((thawed) => thawed.nodes);
    const isAway = (node: SavedNode, other: SavedNode | null): boolean =>
      !!other && this.holderOf(other) !== this.holderOf(node);
    for (const node of nodes.filter((each) => isAway(each, each.owner))) {
      this.noteOrigin(node);
      noteDestroyed(node.owner!, node.placedId!);
      node.owner = null;
    }
    const earlier = new Set<SavedNode | null>([null]);
    // Only an origin can name an owner whose row comes later.
    for (const node of nodes) if (!earlier.add(node).has(node.owner)) this.noteOrigin(node);
    const orphans = nodes.filter((node) => isAway(node, node.maker));
    const names = orphans.map(({ origin, maker }) =>
      origin!.arrival === 'added' ? origin!.name : joined(this.storyOf(maker!), origin!.name),
    );
    orphans.forEach((node, i) =>
      Object.assign(node, { origin: { ...node.origin, name: names[i] }, maker: null }),
    );
    for (const [mark, top] of this.waiting) mark.link = this.holderOf(mark).links.push(top) - 1;
  }

  #originByPlace(node: SavedNode): SavedOrigin {
    const template = this.templateOf(node);
    return {
      birth: this.birthOf(node),
      arrival: node.kind.late ? 'added' : 'built',
      maker: -1,
      name: node.placedId ? `:${node.placedId}` : nameAtBirth({ name: node.name, template }),
      nthOfName: 0,
      nthOfClass: 0,
    };
  }

  #moveTo(holder: Thawed, top: SavedNode): void {
    for (const node of this.branchOf(top)) {
      this.#holders.set(node, holder);
      const waiting = holder === this.main && this.waiting.get(node);
      if (!waiting) continue;
      const tops = this.childrenOf(holder);
      tops.splice(tops.indexOf(waiting), 1);
      this.waiting.delete(node);
      this.#replace(node, waiting, node.above!);
      const { above, gap, owner, origin, maker } = node;
      Object.assign(
        waiting,
        { above, gap, owner },
        (origin || node.name === waiting.name) && { origin, maker },
      );
    }
  }

  #replace(old: SavedNode, next: SavedNode, parent: SavedNode | Thawed): void {
    const siblings = this.childrenOf(parent);
    siblings[siblings.indexOf(old)] = next;
  }
}

function joined(story: string, step: string): string {
  return story && step && `${story}/${step}`;
}

export function noteDestroyed(instance: SavedNode, id: string): void {
  const { ids = [], isExact = true } = instance.destroyed ?? {};
  if (!ids.includes(id)) instance.destroyed = { ids: [...ids, id], isExact };
}

function rowLike(node: SavedNode, changes: Partial<SavedNode>): SavedNode {
  const empty = {
    props: {},
    dict: undefined,
    ongoing: undefined,
    destroyed: undefined,
    trace: undefined,
    link: -1,
  };
  return Object.assign(Object.create(SavedNode.prototype), node, empty, changes);
}
