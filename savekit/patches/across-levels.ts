import { isFirstSight } from '../snapshot/first-sight.ts';
import { SavedAsset, SavedMethod } from '../values/stand-ins.ts';
import { valuesOfNodes, walkSaved } from './saved-content.ts';
import { SavedNode, SavedPart, SavedPath, type Thawed } from './thaw.ts';

/** A level's mark of where a waiting node belongs, and that node's record in the world. */
export type Claim = readonly [mark: SavedNode, waiting: SavedNode | undefined];

/** Gives the nodes that wait for a level their paths and parents in it. */
export function showWaitingInPlace(main: Thawed, levels: readonly Thawed[]): Claim[] {
  const claims = levels.flatMap(({ nodes, links }) =>
    nodes.flatMap((mark): Claim[] => {
      const link = links[mark.link];
      return mark.link < 0 ? [] : [[mark, link instanceof SavedNode && !link.parent ? link : undefined]];
    }),
  );
  const moved = new Map<SavedNode | null, string>();
  for (const [{ path, parent }, waiting] of claims) {
    if (!waiting) continue;
    moved.set(waiting, waiting.path);
    Object.assign(waiting, { path, parent });
  }
  for (const node of main.nodes) {
    const oldPath = moved.has(node) ? undefined : moved.get(node.parent);
    if (oldPath === undefined) continue;
    moved.set(node, node.path);
    Object.assign(node, { path: node.parent!.path + node.path.slice(oldPath.length) });
  }
  return claims;
}

/** Makes each object that is now held in several places, of the world and its levels, one of their links. */
export function linkNewlyShared(main: Thawed, loose: readonly unknown[], levels: readonly Thawed[]): void {
  const walk = (values: readonly unknown[], enters: (object: object) => boolean): void =>
    walkSaved(values, (object) => hasIdentity(object) && enters(object));
  // What the records say of an object must follow it into others.
  for (const level of levels.filter(({ identities }) => identities !== main.identities)) {
    for (const [object, list] of level.identities) main.identities.set(object, list);
    level.identities = main.identities;
  }
  const owners = new Map<object, Thawed>();
  const shared = new Set<object>();
  for (const thawed of [main, ...levels]) {
    walk([...(thawed === main ? loose : []), ...valuesOfNodes(thawed)], (object) => {
      if (!owners.has(object)) return Boolean(owners.set(object, thawed));
      if (owners.get(object) !== thawed) shared.add(object);
      return false;
    });
  }
  // What a shared object holds is shared too.
  const withContent = new Set<object>();
  walk([...shared], (object) => isFirstSight(withContent, object));
  for (const level of levels) {
    const seen = new Set(level.links);
    walk(valuesOfNodes(level), (object) => {
      if (!isFirstSight(seen, object)) return false;
      if (withContent.has(object)) level.links.push(object);
      return !withContent.has(object);
    });
  }
}

export function hasIdentity(object: object): boolean {
  return ![SavedNode, SavedAsset, SavedMethod, SavedPath, SavedPart].some((type) => object instanceof type);
}
