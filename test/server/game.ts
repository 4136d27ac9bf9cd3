import { SaveManager, type SaveManagerOptions, type SaveStorage } from 'savekit';
import { Node3D, Project, SceneTree } from 'savekit/engine';
import { type OpenOptions, playerSessions, type PlayerSessionsOptions } from 'savekit/server';

export class Player extends Node3D {
  gold = 0;
  items: unknown[] = [];
  /** By visit to a server. */
  steps: Record<string, number> = {};
}

export class Lamp extends Node3D {
  isOn = false;
}

export class Switch extends Node3D {
  lamp: Lamp | null = null;

  flip() {
    this.lamp!.isOn = !this.lamp!.isOn;
  }
}

export function saveable<T extends Node3D>(node: T, name = '') {
  if (name) node.name = name;
  node.addToGroup('saveable');
  return node;
}

export function give(item: unknown, from: { node: Player }, to: { node: Player }) {
  to.node.items.push(...from.node.items.splice(from.node.items.indexOf(item), 1));
}

export type ServerOptions = PlayerSessionsOptions & SaveManagerOptions;

/** One game server. It autosaves only if asked to. */
export function makeServer(storage: SaveStorage, options: ServerOptions = {}) {
  const project = new Project('server-test');
  project.register(Player, 'Player');
  project.register(Lamp, 'Lamp');
  project.register(Switch, 'Switch');
  const tree = new SceneTree(project);
  const saves = new SaveManager(tree, { ...options, storage });
  const sessions = playerSessions(saves, { every: Infinity, checkEvery: 0.03, ...options });
  const failures: string[] = [];
  sessions.failed.connect((error, { key }) => failures.push(`${key.join('/')}: ${error.code}`));
  const spawn = () => tree.root.addChild(saveable(new Player()));
  const join = (key: string | string[], open?: OpenOptions) => sessions.open(key, spawn(), open);
  return { project, tree, saves, sessions, failures, spawn, join };
}
