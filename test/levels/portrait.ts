import { Node, Node3D, type SceneTree, Timer } from 'savekit/engine';

/**
 * Describes a tree line by line with no help from savekit. Objects are numbered as they are met, so
 * sharing shows, and a freed node reads as null.
 */
export function portrait(tree: SceneTree, globals: object): string[] {
  const numbers = new Map<object, number>();

  function show(value: any): string {
    if (typeof value === 'string') return JSON.stringify(value);
    if (Object(value) !== value) return String(value);
    if (value instanceof Node && value.isFreed()) return 'null';
    if (value instanceof Node && value.isInsideTree()) return value.getPath();
    const asset = tree.project.pathOfAsset(value);
    if (asset) return asset;
    if (numbers.has(value)) return `#${numbers.get(value)}`;
    numbers.set(value, numbers.size);
    const title = value instanceof Node ? `absent ${value.name}` : value.constructor.name;
    return `#${numbers.size - 1} ${title} {${contents(value)}}`;
  }

  function contents(value: any): string {
    if (value instanceof Timer) return `${value.timeLeft} of ${value.waitTime}`;
    const entries =
      value instanceof Map || value instanceof Set
        ? [...value.entries()]
        : Object.entries(value).filter(([key]) => key[0] !== '_');
    if (value instanceof Node3D) entries.push(['at', value.position.toArray().join()]);
    return entries.map(([key, item]) => `${show(key)}: ${show(item)}`).join(', ');
  }

  const lines = (node: Node): string[] => [
    `${node.getPath()} ${node.constructor.name} [${node.getGroups().toSorted().join()}] ${contents(node)}`,
    ...node.getChildren().flatMap(lines),
  ];
  return [...lines(tree.root), `globals ${show(globals)}`, `time ${tree.time}`];
}
