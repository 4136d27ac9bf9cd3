import { binaryFormat, memoryStorage, SaveKitResource, SaveManager, type SaveManagerOptions } from 'savekit';
import { Node, Node3D, Project, SceneTree } from 'savekit/engine';
import { times } from './case.ts';

export class Unit extends Node3D {
  hp = 10;
  held: unknown = null;
}

class Bag extends SaveKitResource {
  items: unknown[] = [];
}

class Spawner extends Node {
  count = 0;
  override _ready(): void {
    for (let i = 0; i < this.count; i++) add(this);
  }
}

export function add<N extends Node = Unit>(parent: Node, node: N = new Unit() as Node as N): N {
  node.addToGroup('saveable');
  return parent.addChild(node);
}

export function unit(type: new () => Node = Unit, name = 'Unit') {
  return { name, type, groups: ['saveable'] };
}

export function newGame(define?: (project: Project) => unknown, options?: SaveManagerOptions): SaveManager {
  const project = new Project('growth');
  project.register(Unit, 'Unit');
  project.register(Bag, 'Bag');
  project.register(Spawner, 'Spawner');
  project.defineScene('res://room', { name: 'Room', children: [unit()] });
  define?.(project);
  const tree = new SceneTree(project);
  return new SaveManager(tree, { storage: memoryStorage(), format: binaryFormat(), ...options });
}

export function travel({ tree }: SaveManager, path: string): void {
  tree.changeScene(path);
  tree.step(0);
}

export interface Shape {
  readonly n: number;
  define?(project: Project, n: number): unknown;
  fill(saves: SaveManager, n: number): unknown;
}

export const wide = ({ tree }: SaveManager, n: number): Unit[] =>
  times(n, (i) => Object.assign(add(tree.root), { hp: i }));

const defineField = (project: Project, n: number): unknown =>
  project.defineScene('res://field', { name: 'Field', children: times(n, (i) => unit(Unit, `U${i}`)) });

function leaveWaiting(saves: SaveManager): void {
  travel(saves, 'res://field');
  saves.globals.met = saves.tree.currentScene!.getChildren();
  travel(saves, 'res://room');
}

export const SHAPES = {
  wide: { n: 2000, fill: wide },
  deep: {
    n: 1000,
    fill: ({ tree }, n) => times(n, () => 0).reduce<Node>((parent) => add(parent), tree.root),
  },
  groups: { n: 1000, fill: (saves, n) => wide(saves, n).forEach((node, i) => node.addToGroup(`g${i}`)) },
  classes: {
    n: 100,
    define: (project, n) => times(n, (i) => project.register(class extends Unit {}, `C${i}`)),
    fill: ({ tree }, n) =>
      times(n, (i) => add(tree.root, new (tree.project.classNamed(`C${i}`)!.type)() as Node)),
  },
  references: {
    n: 1000,
    fill(saves, n) {
      const nodes = wide(saves, n);
      const unsaved = times(n, () => saves.tree.root.addChild(new Node()));
      for (const [i, node] of nodes.entries())
        node.held = Object.assign(new Bag(), { items: [nodes[(i * 7) % n], unsaved[i]] });
    },
  },
  values: {
    n: 2000,
    fill({ globals }, n) {
      globals.map = new Map(times(n, (i) => [`k${i}`, { [`f${i}`]: i }]));
      globals.keys = Object.fromEntries(times(n, (i) => [`k${i}`, i]));
      globals.chain = times(n, () => 0).reduce<unknown>((next) => ({ next }), null);
    },
  },
  placed: {
    n: 1000,
    define: defineField,
    fill(saves) {
      travel(saves, 'res://field');
      for (const [i, node] of saves.tree.currentScene!.getChildren().entries()) if (i % 2) node.free();
    },
  },
  spawning: {
    n: 1000,
    fill: ({ tree }, n) => add(tree.root, Object.assign(new Spawner(), { count: n })),
  },
  levels: {
    n: 100,
    define: (project, n) => times(n, (i) => project.defineScene(`res://${i}`, { children: [unit()] })),
    fill: (saves, n) => times(n, (i) => travel(saves, `res://${i}`)),
  },
  chunks: {
    n: 100,
    fill: ({ levels }, n) =>
      times(n, (i) => levels.unload(levels.load('res://room', { key: `${i}` }), `${i}`)),
  },
  waiting: {
    n: 500,
    define: defineField,
    fill: leaveWaiting,
  },
  'spawned and waiting': {
    n: 300,
    define: (project, n) => project.defineScene('res://field', { type: Spawner, props: { count: n } }),
    fill: leaveWaiting,
  },
} satisfies Record<string, Shape>;

export function empty(shape: Shape, n: number, options?: SaveManagerOptions): SaveManager {
  return newGame((project) => shape.define?.(project, n), options);
}

export function filled(shape: Shape, n: number, options?: SaveManagerOptions): SaveManager {
  const saves = empty(shape, n, options);
  shape.fill(saves, n);
  return saves;
}

// For the `check` command.
export default (): SaveManager => newGame();
