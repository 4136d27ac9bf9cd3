import { Node, Project, SceneTree, type SceneTreeOptions } from 'savekit/engine';

export function newTree(options?: SceneTreeOptions) {
  return new SceneTree(new Project('test'), options);
}

export function named(name: string, ...children: Node[]) {
  const node = new Node();
  node.name = name;
  for (const child of children) node.addChild(child);
  return node;
}

type Callbacks = Pick<Node, '_enterTree' | '_ready' | '_process' | '_physicsProcess' | '_exitTree'>;

export function scripted(name: string, callbacks: Callbacks & ThisType<Node>, ...children: Node[]): Node {
  return Object.assign(named(name, ...children), callbacks);
}

/** A node that logs its lifecycle callbacks, as in `enter a`. */
export function logged(log: string[], name: string, ...children: Node[]) {
  const note = (event: string) => () => void log.push(`${event} ${name}`);
  return scripted(
    name,
    { _enterTree: note('enter'), _ready: note('ready'), _exitTree: note('exit') },
    ...children,
  );
}

/** A node that logs its name in each process pass. */
export function ticking(log: string[], name: string, ...children: Node[]) {
  return scripted(name, { _process: () => void log.push(name) }, ...children);
}

export function namesOf(nodes: Node[]) {
  return nodes.map((node) => node.name);
}

export function failing(message: string) {
  return () => {
    throw new Error(message);
  };
}
