import { Node3D, Project, SceneTree } from 'savekit/engine';
import { Object3D } from 'three';
import { makeWorkload } from '../workloads/index.ts';
import { serve } from './process.ts';

const COUNT = 100_000;

/** How much of the transform a game touches: each use includes the ones before it. */
export type TransformUse = 'position' | 'transform' | 'euler';

function bytesInUse(): number {
  globalThis.gc!();
  globalThis.gc!();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

export class MemoryProbe {
  readonly #specs = makeWorkload('world', COUNT).nodes;
  /** Allocated ahead, so that it keeps the nodes alive without being counted. */
  readonly #nodes: (Node3D | Object3D | null)[] = this.#specs.map(() => null);

  /** In a tree of World's shape. The names exist beforehand, so neither side is charged for their text. */
  bytesPerNode(type: 'Node3D' | 'Object3D', use: TransformUse): number {
    const root = type === 'Node3D' ? new SceneTree(new Project('savekit-benchmark')).root : new Object3D();
    const before = bytesInUse();
    this.#specs.forEach(({ name, parent, position }, index) => {
      const node = (this.#nodes[index] = type === 'Node3D' ? new Node3D() : new Object3D());
      node.name = name;
      node.position.fromArray(position);
      if (use !== 'position') {
        node.quaternion.set(0.5, 0.5, 0.5, 0.5);
        node.scale.setScalar(1.5);
      }
      if (use === 'euler') node.rotation.y += 0.25;
      const holder = this.#nodes[parent] ?? root;
      if (node instanceof Object3D) return void (holder as Object3D).add(node);
      node.addToGroup('saveable');
      (holder as Node3D).addChild(node);
    });
    return (bytesInUse() - before) / COUNT;
  }
}

serve(new MemoryProbe());
