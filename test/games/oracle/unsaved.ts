import { Node } from 'savekit/engine';
import { present } from '../../../engine/callable.ts';
import { positionOwners } from '../world/classes.ts';
import { giftsOf } from '../world/gifts.ts';
import { branchOf, isSaved, isWithin, labelOf, originOf, reserveOf } from '../world/nodes.ts';
import { signalOf, SIGNALS } from '../world/wires.ts';
import type { World } from '../world/world.ts';
import { type Difference, differencesOf, type Facts, fieldsOf } from './picture.ts';

/** After a restart, start-up code cannot find a node that waits, so such a one counts as gone. */
function pathOf(node: unknown): string {
  return node instanceof Node && node.isInsideTree() && !node.isFreed() ? node.getPath() : '';
}

/** The node that a position or part still belongs to. */
function ownerOf(piece: any): Node | undefined {
  const first = positionOwners.get(piece) ?? piece._owner;
  const owner: any = first && present(first);
  return owner?.position === piece || owner?.part === piece ? owner : undefined;
}

function describeReserve(world: World, node: Node | undefined): string {
  if (!node) return '';
  return node.isFreed() ? 'gone' : `${labelOf(node)}, at ${fieldsOf(world, node).count as number}`;
}

/** What start-up code must make again in a branch: unsaved nodes, connections and kept references. */
export function unsavedFactsOf(world: World, top: Node): Facts {
  const { tree, wires, content } = world;
  const facts: Facts = new Map();
  const isWorld = top === tree.root;
  const listeners = wires.lister((maker) => (isWorld ? labelOf(maker) !== 'outside' : isWithin(maker, top)));
  const show = (node: any): string => (isWorld || isWithin(node, top) ? pathOf(node) : '');
  const showAll = (nodes: readonly Node[]): string => nodes.map(show).filter(Boolean).join();
  const note = (node: Node, key: string, value: string): unknown =>
    value && facts.set(`${node.getPath()}.${key}`, value);
  const nodes = branchOf(top);
  const doomed = new Set(
    nodes.filter((node) => node.isQueuedForDeletion()).flatMap((node) => branchOf(node)),
  );
  for (const node of nodes as any[]) {
    if (node === world.director || doomed.has(node)) continue;
    if (!isSaved(node)) note(node, 'unsavedNode', content.typeOf(node));
    const children = node.getChildren().filter((child) => !doomed.has(child));
    if (children.length > 1 && !children.every(isSaved))
      note(node, 'order', children.map((child) => child.name).join());
    if (!wires.isEmpty)
      for (const name of SIGNALS) note(node, `${name ?? 'own'}Handlers`, listeners(signalOf(node, name)));
    if (!node._list) continue;
    for (const field of ['_atEntry', '_node']) note(node, field, show(node[field]));
    if (node._piece) note(node, '_piece', show(ownerOf(node._piece) ?? null));
    note(node, '_list', showAll(node._list));
    if ('_input' in node) note(node, 'gifts', giftsOf(world, node));
    if ('_waves' in node) note(node, 'reserve', describeReserve(world, reserveOf(node)));
    if (node.part && node.part._owner !== node)
      note(node, 'partOwner', node.part._owner ? labelOf(node.part._owner) : 'unset');
    if (isSaved(node) && node.friend && !isSaved(node.friend)) note(node, 'unsavedFriend', show(node.friend));
  }
  for (const { holder, step, nodes } of world.closures.all)
    // The closures of a node that has been replaced have gone with it.
    if (isWithin(holder, top) && present(holder) === holder)
      facts.set(`${holder.getPath()}.${world.runner.nameOf(step)}.closure`, showAll(nodes));
  if (isWorld) note(top, 'steppedHandlers', listeners(tree.stepped));
  if (isWorld) note(top, 'busHandlers', listeners(world.bus));
  return facts;
}

/** In both directions. A closure counts only where both sides vouch for it. */
export function unsavedDifferencesOf(expected: Facts, actual: Facts): Difference[] {
  const extras = [...actual].filter(([place]) => !expected.has(place));
  return [
    ...differencesOf(expected, actual),
    ...extras.map(([place, value]) => ({ place, expected: undefined, actual: value })),
  ].filter(({ place }) => !place.endsWith('.closure') || (expected.has(place) && actual.has(place)));
}

function isScenery(world: World, node: Node): boolean {
  return (
    node.isInGroup('scenery') &&
    world.content.placesOf(node.getParent()!, node.name).includes(originOf(node)!)
  );
}

/** The unsaved nodes that are where their scenes place them. Whatever play did to others, a new instance has these. */
export function sceneryOf(world: World, parent: Node, label = 'top', facts: Facts = new Map()): Facts {
  for (const child of parent.getChildren()) {
    const place = `${label}/${child.name}`;
    if (child.isQueuedForDeletion()) continue;
    if (!isSaved(child) && child !== world.tree.currentScene) {
      if (!isScenery(world, child)) continue;
      facts.set(`${place}.scenery`, 'there');
    }
    if (child.getChildCount() > 0) sceneryOf(world, child, place, facts);
  }
  return facts;
}
