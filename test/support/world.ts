import { memoryStorage, SaveError, SaveManager, type SaveManagerOptions } from 'savekit';
import { Node, Node2D, Node3D, type NodeDefinition, Project, SceneTree, Signal, Timer } from 'savekit/engine';

/** For a scene definition: `{ type: Door, ...SAVED }`. */
export const SAVED = { groups: ['saveable'] };

/** A project with these classes under their keys, and these scenes under `res://` and their keys. */
export function projectWith(
  classes: Record<string, new () => object> = {},
  scenes: Record<string, NodeDefinition> = {},
) {
  const project = new Project('savekit-test');
  for (const [name, type] of Object.entries(classes)) project.register(type, name);
  for (const [name, scene] of Object.entries(scenes)) project.defineScene(`res://${name}`, scene);
  return project;
}

/** Adds a saveable node. */
export function spawn<T extends Node>(parent: Node, node: T, name?: string, fields: Partial<T> = {}) {
  if (name) node.name = name;
  node.addToGroup('saveable');
  return parent.addChild(Object.assign(node, fields));
}

/** A new tree with a manager that saves to memory. */
export function launch(project: Project, options: SaveManagerOptions<any> = {}) {
  const tree = new SceneTree(project, { seed: 1 });
  const saves = new SaveManager<any>(tree, { storage: memoryStorage(), ...options });
  return {
    project,
    tree,
    saves,
    root: tree.root,
    /** A node by its path from the root. */
    at: (path: string): any => tree.root.getNode(path),
    childNames: (path = '.') =>
      tree.root
        .getNode(path)
        .getChildren()
        .map((child) => child.name),
    enter(scene: string) {
      tree.changeScene(`res://${scene}`);
      tree.step(0);
    },
    save: () => saves.saveSceneTreeInMemory(),
    load: (bytes: Uint8Array) => saves.loadSceneTreeFromMemory(bytes),
  };
}

export type Game = ReturnType<typeof launch>;

/** The `SaveError` that a call throws. */
export function failureOf(call: () => unknown) {
  try {
    call();
  } catch (error) {
    if (error instanceof SaveError) return error;
    throw error;
  }
  throw new Error('Expected a SaveError, but the call succeeded.');
}

/** The nodes of a branch in tree order, at any depth. */
export function nodesOf(top: Node) {
  const nodes: Node[] = [];
  for (const stack = [top]; stack.length > 0;) {
    nodes.push(stack.pop()!);
    for (const child of nodes.at(-1)!.getChildren().reverse()) stack.push(child);
  }
  return nodes;
}

const publicFields = (object: object) =>
  Object.entries(object).filter(
    ([key, value]) => !key.startsWith('_') && typeof value !== 'function' && !(value instanceof Signal),
  );

/** Describes values as lines of text without using the save system. Objects are numbered, so sharing shows. */
class Describer {
  readonly #project: Project;
  readonly #numbers = new Map<object, number>();

  constructor(project: Project) {
    this.#project = project;
  }

  value(value: any): string {
    if (typeof value === 'string') return JSON.stringify(value);
    if (typeof value === 'bigint') return `${value}n`;
    if (Object(value) !== value) return Object.is(value, -0) ? '-0' : String(value);
    if (value instanceof Node) {
      if (value.isFreed()) return 'null';
      return value.isInsideTree() ? `<${value.getPath()}>` : `<outside ${value.name}>`;
    }
    const asset = this.#project.pathOfAsset(value);
    if (asset !== undefined) return `<asset ${asset}>`;
    if (!this.#numbers.has(value)) this.#numbers.set(value, this.#numbers.size);
    return `#${this.#numbers.get(value)}`;
  }

  entries(entries: Iterable<[unknown, unknown]>) {
    return Array.from(entries, ([key, value]) => `${this.value(key)}=${this.value(value)}`).join(' ');
  }

  /** The registered name, or for other types one that a minifier keeps. */
  typeOf(object: any) {
    return (
      this.#project.classOf(object.constructor)?.name ??
      (Object.getPrototypeOf(object) ? Object.prototype.toString.call(object) : 'bare')
    );
  }

  /** A line for every object met so far, and for those that they hold. */
  objects() {
    const lines: string[] = [];
    for (const [object, number] of this.#numbers) {
      lines.push(`#${number} ${this.typeOf(object)} ${this.#content(object)}`);
    }
    return lines;
  }

  #content(object: any) {
    if (object instanceof Map) return this.entries(object);
    if (object instanceof Date) return object.getTime();
    if (Array.isArray(object)) return `${object.length} ${this.entries(Object.entries(object))}`;
    if (object instanceof Set || ArrayBuffer.isView(object)) return this.entries([...object].entries());
    const isRegistered = this.#project.classOf(object.constructor);
    return this.entries(isRegistered ? publicFields(object) : Object.entries(object));
  }
}

/** Two values are the same, sharing and cycles included, if these lines are. */
export function describeValue(project: Project, value: unknown) {
  const describer = new Describer(project);
  return [describer.value(value), ...describer.objects()];
}

function engineState(node: Node) {
  const state: unknown[] = [node.processMode, node.processPriority];
  if (node instanceof Node3D) state.push(...node.position, ...node.quaternion, ...node.scale);
  if (node instanceof Node2D) state.push(...node.position, node.rotation, ...node.scale);
  if (node instanceof Timer) state.push(node.waitTime, node.timeLeft, node.isStopped());
  return state;
}

/** Everything that a load must restore: the saved nodes with their ancestors, the clock and the generator. */
export function describeWorld(tree: SceneTree, group = 'saveable') {
  const describer = new Describer(tree.project);
  const recorded = new Set<Node>();
  for (const saved of tree.getNodesInGroup(group)) {
    for (let node: Node | null = saved; node && !recorded.has(node); node = node.getParent())
      recorded.add(node);
  }
  const nodes = nodesOf(tree.root)
    .filter((node) => recorded.has(node))
    .map((node) => {
      const identity = `${node.getPath()} ${describer.typeOf(node)} ${node.sceneFilePath}`;
      if (!node.isInGroup(group)) return identity;
      const engine = engineState(node).map((value) => describer.value(value));
      return `${identity} (${[...node.getGroups()].sort().join()}) ${engine.join()} ${describer.entries(publicFields(node))}`;
    });
  const scene = describer.value(tree.currentScene);
  return [`${scene} at ${tree.time} ${JSON.stringify(tree.random.state)}`, ...nodes, ...describer.objects()];
}
