import type { Random } from './random.ts';
import type { Class, Emitter, Workload } from './workload.ts';
import { world, worldClasses } from './world.ts';

export class Armour {
  points = 10;
  dents = 0;
  readonly _wearer: object | undefined;

  constructor(wearer?: object) {
    this._wearer = wearer;
  }
}

/** World's classes, with start-up code. Half of the enemies are guards, which have a component. */
export function livingClasses(Base: Class, Signal: Class<Emitter>) {
  class Alive extends Base {
    hit = new Signal();
    _hits = 0;

    _ready(): void {
      this.hit.connect(() => this._hits++);
    }
  }
  const classes = worldClasses(Alive);
  class Guard extends classes.Enemy {
    armour = new Armour(this);
  }
  return { ...classes, Guard };
}

/** World as games really have it: the level has placed half of the nodes, and play has changed them like the rest. */
export function living(count: number, random: Random): Workload {
  const { nodes, inventories } = world(count, random);
  nodes.forEach((node, index) => {
    node.isPlaced = index < count / 2;
    if (node.kind !== 'Enemy' || !random.chance(0.5)) return;
    node.kind = 'Guard';
    node.armour = { points: random.below(50), dents: random.below(3) };
  });
  return { classes: livingClasses, components: { Armour }, nodes, inventories };
}
