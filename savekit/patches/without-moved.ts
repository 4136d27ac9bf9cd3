import type { NodeState } from '../../engine/node-state.ts';
import { Catalogue } from '../model/catalogue.ts';
import type { Ledger, RememberedLevel } from '../model/ledger.ts';
import { walkObjects } from '../model/reach.ts';
import { LINK, TAG_BITS, TAG_MASK } from '../snapshot/cells.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import { hasIdentity } from './across-levels.ts';
import { Frozen } from './freeze.ts';
import { SavedPart, Thawed } from './thaw.ts';

/**
 * A level without the rows of nodes that live on elsewhere. What stays links to them, and to the
 * objects that they hold. `objects` are the live ones, by their numbers in the level's records.
 */
export function withoutMoved(
  { key, records, links }: RememberedLevel,
  moved: ReadonlyMap<number, NodeState>,
  objects: readonly (object | null)[],
  ledger: Ledger,
): RememberedLevel {
  const catalogue = Catalogue.of(ledger.core.tree.project);
  // Thawed data holds nothing live, so a token stands for each link.
  const thawed = new Thawed(
    records,
    catalogue,
    key,
    links.map(() => ({})),
  );
  const live = [...links];
  const link = (saved: unknown, value: unknown): unknown => [thawed.links.push(saved), live.push(value)];
  const held = new Set<unknown>();
  for (const node of thawed.nodes) {
    const state = moved.get(node.row);
    node.isRemoved = state !== undefined || node.parent?.isRemoved === true;
    if (!state) continue;
    link(node, state.node);
    walkObjects([node.props, node.dict], (object) => hasIdentity(object) && isFirstSight(held, object));
  }
  thawed.objects.forEach((object, index) => {
    const owner = object instanceof SavedPart && moved.get(object.node.row);
    if (owner) link(object, Reflect.get(owner.node, object.key));
    else if (objects[index] && held.has(object)) link(object, objects[index]);
  });
  const rest = new Frozen(thawed, [], catalogue, ledger).records;
  const used = new Set(
    rest.cells.filter((cell) => (cell & TAG_MASK) === LINK).map((cell) => cell >> TAG_BITS),
  );
  return { key, records: rest, links: live.map((value, index) => (used.has(index) ? value : null)) };
}
