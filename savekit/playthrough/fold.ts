import { isNode, isObject } from '../../base/protocol.ts';
import { NameNumbers } from '../../engine/name-numbers.ts';
import { branchOf, FREED, type NodeState, QUEUED } from '../../engine/node-state.ts';
import { type Node, stateOf } from '../../engine/node.ts';
import type { Project } from '../../engine/project.ts';
import { Capture } from '../capture/capture.ts';
import { sceneAt } from '../model/catalogue.ts';
import type { Ledger } from '../model/ledger.ts';
import type { RememberedLevel } from '../model/remembered-levels.ts';
import { freeze } from '../patches/freeze.ts';
import { SavedPart, type SavedNode, Thawed } from '../patches/thaw.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { linkReference, type Records } from '../snapshot/records.ts';
import { referredWithin, waitingRootOf } from './waiting.ts';

/** Thawed data holds nothing live, so a token stands for each link. */
function thawWithTokens(ledger: Ledger, records: Records, links: readonly unknown[]): Thawed {
  return new Thawed(
    records,
    ledger.tables.catalogue,
    '',
    links.map(() => ({})),
    true,
  );
}

/** A link that nothing uses would keep its target alive, and shared. */
function withRecords(level: RememberedLevel, records: Records, links: readonly unknown[]): RememberedLevel {
  const used = new Set(records.references);
  return {
    ...level,
    records,
    links: links.map((target, link) => (used.has(linkReference(link)) ? target : null)),
  };
}

export interface Folded {
  readonly level: RememberedLevel;
  /** The live nodes that were folded in, by row, and the live objects, by number. */
  readonly nodes: (NodeState | undefined)[];
  readonly objects: (object | undefined)[];
}

interface FoldScope {
  readonly tops: readonly NodeState[];
  /** Unsaved nodes in those branches that need rows. */
  readonly needed: Iterable<NodeState>;
  /** Whether the world holds an object, which then stays a link. */
  readonly isShared: (object: object) => boolean;
  readonly isRestoredAtOnce: boolean;
}

/**
 * A level with the present state of some of its waiting branches in place of the rows that mark their places, and
 * with the objects that it no longer shares. Null if its root has gone elsewhere. It changes nothing.
 */
export function foldIn(ledger: Ledger, level: RememberedLevel, scope: FoldScope): Folded | null {
  const { isShared, isRestoredAtOnce } = scope;
  const tops = scope.tops.filter(({ flags }) => !(flags & QUEUED));
  const needed = [...scope.needed, ...referredWithin(ledger, tops)];
  if (tops.length === 1 && tops[0] === waitingRootOf(level)) {
    // All of the level has waited, so there is nothing to fold it into.
    const whole = new Capture(ledger, { tops, needed, isShared, isRestoredAtOnce });
    const { links, states, objects } = whole;
    return {
      level: { ...level, records: whole.records(true), links },
      nodes: [...states],
      objects: [...objects],
    };
  }
  const inside = new Set<unknown>(tops.flatMap(branchOf).map(({ node }) => node));
  const isOwn = (target: unknown): target is object =>
    isObject(target) && (isNode(target) ? inside.has(target) : !isShared(target));
  const own = level.links.map((target) => (isOwn(target) ? target : null));
  const linked = own.flatMap((target) => (target && isNode(target) ? stateOf(target as Node) : []));
  const capture = new Capture(ledger, {
    tops,
    loose: [own],
    needed: [...needed, ...linked],
    isShared,
    isRestoredAtOnce,
  });
  const whole = thawWithTokens(ledger, level.records, level.links);
  const part = thawWithTokens(ledger, capture.records(), capture.links);
  const folded = part.loose[0] as unknown[];
  part.identities.forEach((identities, object) => whole.identities.set(object, identities));

  const links: unknown[] = [];
  const tokens: unknown[] = [];
  const substitutes = new Map<unknown, unknown>();
  const keep = (token: unknown, target: unknown): number => (tokens.push(token), links.push(target) - 1);
  const positions = level.links.map((target, link) => {
    const isGone = !isObject(target) || (isNode(target) && stateOf(target as Node).flags & FREED);
    if (!own[link] && !isGone) return keep(whole.links[link], target);
    substitutes.set(whole.links[link], folded[link] ?? null);
    return -1;
  });
  capture.links.forEach((target, link) => keep(part.links[link], target));
  whole.links.length = 0;
  for (const token of tokens) whole.links.push(token);

  const topOf = new Map<SavedNode, SavedNode>();
  for (const node of part.nodes) topOf.set(node, node.above ? topOf.get(node.above)! : node);
  const branches = groupBy(part.nodes, (node) => topOf.get(node)!);
  const replaced = new Map<SavedNode | null, SavedNode>();
  whole.nodes = whole.nodes.flatMap((mark) => {
    const branch = mark.link < 0 ? undefined : branches.get(folded[mark.link] as SavedNode);
    if (mark.link >= 0) mark.isRemoved = (mark.link = positions[mark.link]!) < 0 && !branch;
    if (!branch) return mark;
    replaced.set(mark, putInPlace(branch, mark));
    substitutes.set(mark, branch[0]);
    return branch;
  });
  if (whole.nodes[0]!.isRemoved) return null;
  const renamed = [...replaced].flatMap(([mark, top]) => (mark!.name === top.name ? [] : top));
  if (renamed.length > 0) keepNamesApart(ledger.core.tree.project, whole.nodes, new Set(renamed));
  for (const node of whole.nodes)
    [node.owner, node.maker] = [
      replaced.get(node.owner) ?? node.owner,
      replaced.get(node.maker) ?? node.maker,
    ];

  const frozen = freeze(whole, [], { substitutes, numbersMath: isRestoredAtOnce });
  const liveObjects = new Map(part.objects.map((object, number) => [object, capture.objects[number]]));
  const nodes: (NodeState | undefined)[] = [];
  for (const node of part.nodes)
    if (frozen.rows.has(node)) nodes[frozen.rows.get(node)!] = capture.states[node.row];
  return {
    level: withRecords(level, frozen.records, links),
    nodes,
    objects: frozen.objects.map((object) => liveObjects.get(object)),
  };
}

/** Gives a branch the place that a row has marked, and its placed nodes their instances again. Returns its top. */
function putInPlace(branch: readonly SavedNode[], mark: SavedNode): SavedNode {
  const top = branch[0]!;
  if (mark.origin || mark.name === top.name) [top.origin, top.maker] = [mark.origin, mark.maker];
  [top.above, top.gap, top.owner] = [mark.above, mark.gap, mark.owner];
  for (const node of branch.slice(1).filter(({ owner, placedId }) => !owner && placedId !== undefined)) {
    // An instance does not list the unsaved nodes that it has lost.
    const hasLost = ({ scene, destroyed }: SavedNode): boolean =>
      scene === node.kind.home && (!node.kind.layout || !!destroyed?.ids.includes(node.placedId!));
    let instance = node.above;
    while (instance && !hasLost(instance)) instance = instance.above;
    node.owner = instance;
    if (!instance?.destroyed) continue;
    const ids = instance.destroyed.ids.filter((id) => id !== node.placedId);
    instance.destroyed = { ...instance.destroyed, ids };
  }
  return top;
}

/** A node that was renamed while it waited gets a number if a sibling has that name, as it would have in the tree. */
function keepNamesApart(
  project: Project,
  nodes: readonly SavedNode[],
  renamed: ReadonlySet<SavedNode>,
): void {
  const nameOf = ({ name, kind, placedId }: SavedNode): string => {
    const scene = name ? undefined : sceneAt(project, kind.home);
    return scene?.byId.get(placedId!)?.name ?? name;
  };
  const families = groupBy(
    nodes.filter((node) => !node.isRemoved && !renamed.has(node)),
    ({ above }) => above,
  );
  for (const [parent, newcomers] of groupBy([...renamed], ({ above }) => above)) {
    const taken = new Set(families.get(parent)?.map(nameOf));
    const numbers = new NameNumbers();
    for (const node of newcomers) {
      if (taken.has(nameOf(node))) node.name = numbers.next(nameOf(node), (name) => taken.has(name));
      taken.add(nameOf(node));
    }
  }
}

/**
 * The reverse, for nodes that turn out to live on after their level was captured: their rows only mark their
 * places, and the level links to them and to the objects that `isShared` picks.
 */
export function cutOut(
  ledger: Ledger,
  level: RememberedLevel,
  capture: Capture,
  living: ReadonlySet<NodeState>,
  isShared: (object: object) => boolean,
): RememberedLevel {
  const thawed = thawWithTokens(ledger, level.records, level.links);
  const links = [...level.links];
  const substitutes = new Map<unknown, unknown>();
  const addLink = (target: unknown): number => (thawed.links.push({}), links.push(target) - 1);
  const linkTo = (saved: unknown, target: unknown): unknown =>
    substitutes.set(saved, thawed.links[addLink(target)]);
  const below = new Set<SavedNode | null>();
  for (const node of thawed.nodes) {
    const state = capture.states[node.row]!;
    // A pooled node has no place to mark.
    node.isRemoved = below.has(node.above) || (living.has(state) && node.row > 0 && !node.above);
    if (living.has(state)) linkTo(node, state.node);
    if (node.isRemoved || living.has(state)) below.add(node);
    if (node.isRemoved || !living.has(state) || node.link >= 0) continue;
    node.kind = { ...node.kind, role: 'held', layout: null };
    node.link = addLink(state.node);
    node.destroyed = node.trace = undefined;
  }
  thawed.objects.forEach((object, number) => {
    const live = capture.objects[number]!;
    if (object instanceof SavedPart ? living.has(capture.states[object.node.row]!) : isShared(live))
      linkTo(object, live);
  });
  return withRecords(level, freeze(thawed, [], { substitutes }).records, links);
}
