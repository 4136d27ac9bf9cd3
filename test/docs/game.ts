import { SaveManager, type SaveManagerOptions } from 'savekit';
import { type Node, Node3D, Project, SceneTree, Signal } from 'savekit/engine';

export class Player extends Node3D {
  health = 100;
  died = new Signal<[]>();
}

/** An empty game. Its default storage is its own, unless another has the same id. */
export function newTree(id: string = crypto.randomUUID()) {
  const project = new Project(id);
  return { project, tree: new SceneTree(project) };
}

export function addSaveable<T extends Node>(parent: Node, node: T): T {
  parent.addChild(node).addToGroup('saveable');
  return node;
}

export function newGame(options: SaveManagerOptions = {}) {
  const { project, tree } = newTree();
  project.register(Player, 'Player');
  const player = addSaveable(tree.root, new Player());
  return { project, tree, player, saves: new SaveManager(tree, options) };
}

/** Saves, and loads that into a new tree of the same project, as after a restart. */
export function restarted(tree: SceneTree) {
  const next = new SceneTree(tree.project);
  new SaveManager(next).loadSceneTreeFromMemory(new SaveManager(tree).saveSceneTreeInMemory());
  return next;
}
