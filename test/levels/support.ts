import { memoryStorage, SaveManager, type SaveManagerOptions } from 'savekit';
import { type Node, type NodeDefinition, type Project, SceneTree } from 'savekit/engine';
import { FORMATS } from '../support/formats.ts';

export { spawn } from '../support/world.ts';

export type Options = SaveManagerOptions<any>;

/** A running game. `build` adds the nodes beside the level. */
export class Game {
  tree: SceneTree;
  saves: SaveManager<any>;

  constructor(project: Project, build: (root: Node) => unknown, options: Options = {}) {
    this.tree = new SceneTree(project, { seed: 7 });
    build(this.tree.root);
    this.saves = new SaveManager(this.tree, { storage: memoryStorage(), ...options });
  }

  /** A node by its path in the current level, or by one from `/root`. */
  at(path: string): any {
    return (this.tree.currentScene ?? this.tree.root).getNode(path);
  }

  names(path = '.'): string[] {
    return this.at(path)
      .getChildren()
      .map((child) => child.name);
  }

  /** Goes through levels, with no game time passing. */
  go(...levels: string[]): this {
    for (const level of levels) {
      this.tree.changeScene(`res://${level}`);
      this.tree.step(0);
    }
    return this;
  }

  run(seconds: number): void {
    for (let i = 0; i < seconds * 8; i++) this.tree.step(1 / 8);
  }

  save(): Uint8Array {
    return this.saves.saveSceneTreeInMemory();
  }

  load(bytes: Uint8Array): this {
    this.saves.loadSceneTreeFromMemory(bytes);
    return this;
  }
}

export function placed(name: string, type: any, rest: NodeDefinition = {}): NodeDefinition {
  return { name, type, groups: ['saveable'], ...rest };
}

export const alive = <T extends Node>(node: T | null) => (node && !node.isFreed() ? node : null);

const contains = (top: Node, node: Node | null) =>
  node !== null && (node === top || contains(top, node.getParent()));

/** Takes a node from wherever it is, unless the parent is within it. */
export function moveUnder(parent: Node, node: Node) {
  if (contains(node, parent)) return;
  node.getParent()?.removeChild(node);
  parent.addChild(node);
}

export function thrownBy(action: () => unknown): any {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error('Nothing was thrown.');
}

type Start = (options?: Options) => Game;

/** Each saves a game and gives the one that goes on. The project needs a level `res://elsewhere`. */
const WAYS: Record<string, (game: Game, restart: () => Game) => Game> = {
  'in the same session': (game) => game.load(game.save()),
  'after a restart': (game, restart) => restart().load(game.save()),
  'from another level': (game) => {
    const bytes = game.save();
    game.go('elsewhere').run(1);
    return game.load(bytes);
  },
  'loaded twice': (game, restart) => {
    const bytes = game.save();
    const next = restart().load(bytes);
    next.run(1);
    return next.load(bytes);
  },
  'after two restarts': (game, restart) => restart().load(restart().load(game.save()).save()),
};

export interface Way {
  start: Start;
  /** Saves and loads. */
  resume: (game: Game) => Game;
}

/** Playing on with no save at all, and then every way of loading in every format. */
export function waysOf(start: Start): [name: string, way: Way][] {
  const loads = FORMATS.flatMap(([format, make]) =>
    Object.entries(WAYS).map(([name, resume]): [string, Way] => {
      const startInFormat: Start = (options) => start({ format: make(), ...options });
      return [
        `${name}, in ${format}`,
        { start: startInFormat, resume: (game) => resume(game, startInFormat) },
      ];
    }),
  );
  return [['with no save', { start, resume: (game) => game }], ...loads];
}
