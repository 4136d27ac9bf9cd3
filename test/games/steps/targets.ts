import type { Node } from 'savekit/engine';
import { ALONE, START_UP, type Step, type Target } from '../game.ts';
import { isSaved, originOf } from '../world/nodes.ts';
import type { Scope } from './kind.ts';

type Finder = (scope: Scope) => readonly (Node | null | undefined)[];

/** These are the same nodes whenever start-up code runs. */
const FIRM: Record<string, Finder> = {
  self: ({ self }) => [self],
  made: ({ made }) => made,
  root: ({ world }) => [world.tree.root],
};

/** These depend on what play has done. */
const LOOSE: Record<string, Finder> = {
  parent: ({ self }) => (self.isInsideTree() ? [self.getParent()] : []),
  children: (scope) => childrenOf(scope),
  oddChildren: (scope) => childrenOf(scope).filter((_, index) => index % 2),
  everyone: ({ world }) => world.nodes(),
  /** The nodes that one line of a scene has placed, in all its instances. */
  kin: ({ self, world }) =>
    world.nodes().filter((node) => originOf(self) && originOf(node) === originOf(self)),
  nothing: () => [],
  level: ({ world }) => [world.tree.currentScene],
  hero: ({ world }) => (world.hero?.isInsideTree() ? [world.hero] : []),
  current: ({ world }) => (world.current?.isInsideTree() ? [world.current] : []),
  friend: ({ self }) => (isSaved(self) ? friendOf(self) : []),
  globalFriend: ({ world }) => friendOf(world.globals),
};

function friendOf(holder: any): Node[] {
  return holder?.friend && isSaved(holder.friend) ? [holder.friend] : [];
}

/** After a restart a waiting node lacks the unsaved children that its `_ready` is yet to make. */
function childrenOf({ self, world }: Scope): Node[] {
  return self
    .getChildren()
    .filter((child) => child !== world.director && (self.isInsideTree() || isSaved(child)));
}

function nth({ world }: Scope, position: number): Node[] {
  const nodes =
    position < 0 ? world.nodes().filter((node) => !isSaved(node)) : world.tree.getNodesInGroup('saveable');
  return [nodes[(position < 0 ? -1 - position : position) % nodes.length]];
}

function atPath(scope: Scope, path: string): Node | null {
  const { self, world, phase } = scope;
  const isSibling = path.startsWith('../') && world.content.isPlacedBeside(self, path.slice(3));
  if (isSibling && phase === 'ready' && self.isInsideTree()) return placedNode(scope, path);
  if (path.startsWith('/')) return world.tree.root.getNodeOrNull(path);
  return self.isInsideTree() ? self.getNodeOrNull(path) : null;
}

/** Start-up code gets a child or sibling that its scene places with `getNode`, which a restore must answer. */
function placedNode({ self, world }: Scope, path: string): Node | null {
  try {
    return self.getNode(path);
  } catch (error) {
    if (world.saves?.isLoading && !world.changes.hasEdited)
      world.runner.fail('getNode', 'throws', String(error));
    return null;
  }
}

/** Whether start-up code finds the same nodes by this target whatever play has done. */
export function isFirm({ self, world, phase }: Scope, target: Target = 'self'): boolean {
  if (target in FIRM) return true;
  const isChild = typeof target === 'string' && target.startsWith('./') && phase === 'ready';
  return isChild && world.content.placesOf(self, target.slice(2)).length > 0;
}

/** The living nodes that an option of a step names. The default is the node that the script runs as. */
export function find(scope: Scope, step: Step, option = 'on'): Node[] {
  const { world, phase, self } = scope;
  const target: Target = step[option] ?? 'self';
  if (ALONE.includes(phase) && target !== 'self' && target !== 'made') return [];
  let hasStayed = isFirm(scope, target);
  let found: ReturnType<Finder>;
  if (typeof target === 'number') found = nth(scope, target);
  else if (target in FIRM || target in LOOSE) found = (FIRM[target] ?? LOOSE[target])(scope);
  else if (!hasStayed) found = [atPath(scope, target)];
  else {
    const child = placedNode(scope, target);
    hasStayed = child !== null && world.content.placesOf(self, target.slice(2)).includes(originOf(child)!);
    found = [child];
  }
  const nodes = found.filter((node): node is Node => Boolean(node) && !node!.isFreed());
  if (START_UP.includes(phase) && !(target in FIRM))
    world.sights.noteNodes(scope, step, option, nodes, hasStayed);
  world.shared.onFind?.(step, option, nodes);
  return nodes;
}
