import { Node3D, type SceneTree } from 'savekit/engine';
import { ISLAND } from './level.ts';

export class Firefly extends Node3D {
  hue = 0;
}

/** Many saveable nodes, to see what saving them costs. */
export class Swarm extends Node3D {
  release(count: number): void {
    const { random } = this.getTree();
    const spread = (half: number): number => (random.next() * 2 - 1) * half;
    for (let i = 0; i < count; i++) {
      const firefly = new Firefly();
      firefly.position.set(spread(ISLAND.x), 2.2 + spread(1.5), spread(ISLAND.z));
      firefly.hue = random.next();
      firefly.addToGroup('saveable');
      this.addChild(firefly);
    }
  }

  _process(): void {
    this.position.y = Math.sin(this.getTree().time) * 0.3;
  }
}

export function swarmOf(tree: SceneTree): Swarm | null {
  return tree.root.getNodeOrNull('Swarm') as Swarm | null;
}
