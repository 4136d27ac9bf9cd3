import type { Node, Tween } from 'savekit/engine';
import { stateOf } from '../../../engine/node.ts';

// Groups carry what the generator must know of a node in any process, as scenes and saves both keep them.
const ORIGIN = 'from ';
const CHUNK = 'chunk ';
const LATE = 'late';

export function isSaved(node: Node): boolean {
  return node.isInGroup('saveable');
}

export function isWithin(node: Node | null, top: Node): boolean {
  for (; node; node = node.getParent()) if (node === top) return true;
  return false;
}

/** In tree order. */
export function branchOf(top: Node, nodes: Node[] = []): Node[] {
  nodes.push(top);
  if (top.getChildCount() > 0) for (const child of top.getChildren()) branchOf(child, nodes);
  return nodes;
}

/** For an item of a node's `spares`. */
export function isPooled(node: Node | null): boolean {
  return !!node && !node.isFreed() && !node.isQueuedForDeletion() && !node.getParent();
}

/** A branch, and the branches in its nodes' pools. */
export function branchWithPools(top: Node): Node[] {
  const nodes = new Set(branchOf(top));
  for (const node of nodes as Set<any>)
    for (const spare of node.spares?.filter(isPooled) ?? [])
      for (const each of branchOf(spare)) nodes.add(each);
  return [...nodes];
}

const removed = new WeakSet<Node>();

/** A branch that play has taken out is gone to the game, so nothing of it may be left after a load. */
export function markRemoved(top: Node, isRemoved: boolean): void {
  for (const node of branchOf(top))
    if (isRemoved) removed.add(node);
    else removed.delete(node);
}

/** The node that it keeps for later. */
export function reserveOf(holder: any): Node | undefined {
  return holder._later ?? holder._waves?.first;
}

export function labelOf(node: Node): string {
  return node.isFreed() || (removed.has(node) && !node.isInsideTree())
    ? 'gone'
    : node.isInsideTree()
      ? node.getPath()
      : 'outside';
}

function groupAfter(prefix: string, node: Node): string | undefined {
  return node
    .getGroups()
    .find((group) => group.startsWith(prefix))
    ?.slice(prefix.length);
}

export function originGroup(origin: string): string {
  return ORIGIN + origin;
}

/** Where a scene places the node, as in `hut/A/B`. */
export function originOf(node: Node): string | undefined {
  return groupAfter(ORIGIN, node);
}

export function markChunk(node: Node, key: string): void {
  node.addToGroup(CHUNK + key);
}

export function chunkKeyOf(node: Node): string | undefined {
  return groupAfter(CHUNK, node);
}

/** For a node that play adds to one that is ready. */
export function markLatecomer(node: Node): void {
  node.addToGroup(LATE);
}

export function isLatecomer(node: Node): boolean {
  return node.isInGroup(LATE);
}

export function tweensOf(node: Node): Tween[] {
  return [...(stateOf(node).extras?.ongoing?.tweens ?? [])];
}
