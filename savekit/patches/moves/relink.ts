import { isFirstSight } from '../../snapshot/first-sight.ts';
import { linkNewlyShared } from '../across-levels.ts';
import { valuesOfNodes, walkSaved } from '../saved-content.ts';
import { SavedNode, SavedPart, SavedPath, type Thawed } from '../thaw.ts';
import type { SavedTree } from './saved-tree.ts';

/** Where a path to an unsaved node leads: the last node on its way that has a row, and the names after that. */
interface Route {
  readonly from: SavedNode;
  readonly names: readonly string[];
}

/**
 * Keeps references whole while nodes move between levels, as they would if play had moved them: a level links to what
 * lies outside it, and a node that is referred to from outside its level waits with the world.
 */
export class Relinker {
  /** The paths that are now written as references to rows. */
  readonly substitutes: Map<unknown, SavedNode> = new Map();
  readonly #tree: SavedTree;
  readonly #routes = new Map<SavedPath, Route>();

  /** Make it before any node moves. */
  constructor(tree: SavedTree) {
    this.#tree = tree;
    const seen = new Set<object>();
    for (const thawed of tree.all) {
      walkSaved(this.#valuesOf(thawed), (object) => {
        if (object instanceof SavedPath && !seen.has(object)) this.#noteRoute(object, thawed);
        return isFirstSight(seen, object);
      });
    }
  }

  /** A node that starts to wait brings more into the world, so it goes on until none does. */
  relink(): void {
    const tree = this.#tree;
    const { main, levels } = tree;
    let hasChanged = true;
    while (hasChanged) {
      for (const thawed of tree.all) thawed.nodes = tree.branchOf(thawed);
      linkNewlyShared(main, main.loose, levels);
      hasChanged = tree.all.filter((thawed) => this.#relink(thawed)).length > 0;
    }
  }

  #valuesOf(thawed: Thawed): unknown[] {
    return [...thawed.loose, ...valuesOfNodes(thawed)];
  }

  /** Returns whether it has changed what the world holds. */
  #relink(thawed: Thawed): boolean {
    const tree = this.#tree;
    const isWorld = thawed === tree.main;
    const seen = new Set<unknown>(thawed.links);
    const values = [this.#valuesOf(thawed)];
    let hasChanged = false;
    for (const each of values) {
      walkSaved(each, (object) => {
        if (!isFirstSight(seen, object)) return false;
        const target = object instanceof SavedPath ? this.#follow(object, thawed) : object;
        const node = target instanceof SavedPart ? target.node : target;
        const holder =
          node instanceof SavedNode ? tree.holderOf(node) : node instanceof SavedPath && tree.main;
        if (!holder || holder === thawed) return true;
        hasChanged = true;
        if (!isWorld) thawed.links.push(target);
        else {
          tree.makeWait(node as SavedNode);
          values.push(valuesOfNodes({ nodes: tree.branchOf(node as SavedNode) }));
        }
        return false;
      });
    }
    return hasChanged;
  }

  #noteRoute(path: SavedPath, thawed: Thawed): void {
    const tree = this.#tree;
    const names = path.path.split('/');
    if (thawed === tree.main ? names.splice(0, 2).join('/') !== '/root' : names[0] === '') return;
    let from = thawed.nodes[0]!;
    for (; names.length > 0; names.shift()) {
      const child = tree.childrenOf(from).find((each) => tree.nameOf(each) === names[0]);
      if (!child) break;
      from = tree.waiting.get(child) ?? child;
    }
    this.#routes.set(path, { from, names });
  }

  /** Spells a path anew for its holder. Returns what must be reached outside the holder, if anything. */
  #follow(path: SavedPath, holder: Thawed): SavedNode | SavedPath | null {
    const tree = this.#tree;
    const route = this.#routes.get(path);
    const known = this.substitutes.get(path);
    if (known || !route) return known && !holder.links.includes(known) ? known : null;
    const home = tree.holderOf(route.from);
    const start = this.#namesTo(route.from);
    if (start && (home === holder || home === tree.main)) {
      path.path = [...(home === tree.main ? ['/root'] : []), ...start, ...route.names].join('/');
      return home === holder ? null : path;
    }
    // No path leads into another level or a waiting branch, so the node needs a row.
    const node = route.names.reduce<SavedNode | null>(
      (parent, name) => parent && this.#rowFor(parent, name),
      route.from,
    );
    if (node) this.substitutes.set(path, node);
    else path.path = `/(unloaded)/${[tree.nameOf(route.from), ...route.names].join('/')}`;
    return node;
  }

  /** From the first row of its records. Null for a node that waits. */
  #namesTo(node: SavedNode): string[] | null {
    const tree = this.#tree;
    const names: string[] = [];
    for (; node.above; node = node.above) {
      names.unshift(tree.nameOf(node));
      // A load takes such a node to the parent that its scene gives it.
      const parent = node.above === node.owner && !node.origin ? tree.templateOf(node)?.parent : null;
      for (let each = parent; each?.parent; each = each.parent) names.unshift(each.name);
    }
    return node === tree.childrenOf(tree.holderOf(node))[0] && node.kind.role !== 'held' ? names : null;
  }

  /** Null unless a scene places the child, as a save does not know the class of any other. */
  #rowFor(parent: SavedNode, name: string): SavedNode | null {
    const tree = this.#tree;
    const known = tree.childrenOf(parent).find((child) => tree.nameOf(child) === name);
    if (known) return tree.waiting.get(known) ?? known;
    const { children = [], instanceOf, parent: isPlaced } = tree.templateOf(parent) ?? {};
    const inner = instanceOf?.root.children.find((child) => child.name === name);
    const template = inner ?? children.find((child) => child.name === name);
    const owner = inner || !isPlaced ? parent : parent.owner;
    if (!template) return null;
    const row = tree.unsavedRow(template, owner ?? parent);
    tree.put(row, parent);
    if (!owner) [row.origin, row.owner] = [tree.noteOrigin(row), null];
    return row;
  }
}
