import type { Random } from './random.ts';
import { type Class, namer, type NodeSpec, type Workload } from './workload.ts';

const SHAPES = ['Wall', 'Floor', 'Roof', 'Stairs', 'Window', 'Pillar', 'Fence', 'Arch'];
const sceneOf = (shape: string) => `res://blocks/${shape.toLowerCase()}`;

export function builderClasses(Base: Class) {
  class Block extends Base {
    colour = 0;
  }
  return { Block };
}

export function builder(count: number, random: Random): Workload {
  const nameFor = namer();
  const nodes = Array.from({ length: count }, (): NodeSpec => {
    const shape = random.pick(SHAPES);
    const half = (random.below(4) * Math.PI) / 4;
    return {
      kind: 'Block',
      scene: sceneOf(shape),
      name: nameFor(shape),
      parent: -1,
      position: [random.below(256) - 128, random.below(32), random.below(256) - 128],
      quaternion: half === 0 ? undefined : [0, Math.sin(half), 0, Math.cos(half)],
      fields: { colour: random.below(16) },
    };
  });
  const scenes = Object.fromEntries(SHAPES.map((shape) => [sceneOf(shape), 'Block']));
  return { classes: builderClasses, scenes, nodes, onGrid: true };
}
