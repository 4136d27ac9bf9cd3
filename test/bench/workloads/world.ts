import { Quaternion } from 'three';
import type { Random } from './random.ts';
import { CHANGED_SHARE, type Class, type Draws, drawFields } from './workload.ts';
import { type Item, scatter, type Workload } from './workload.ts';

/** Any of these nodes can refer to another, and hold an inventory. */
export function worldClasses(Base: Class) {
  class Entity extends Base {
    target: object | null = null;
    inventory: { items: Item[] } | null = null;
  }
  class Enemy extends Entity {
    health = 100;
    level = 1;
    speed = 2.5;
    cooldown = 0;
    alerted = false;
    elite = false;
    state = 'idle';
    faction = 'wild';
  }
  class Villager extends Entity {
    health = 50;
    gold = 0;
    mood = 0.5;
    met = false;
    job = 'farmer';
    dialogue = 'greeting';
    errand = 0;
  }
  class Chest extends Entity {
    gold = 0;
    opened = false;
    locked = false;
    key = '';
    tier = 1;
  }
  class Plant extends Entity {
    species = 'oak';
    growth = 0;
    water = 1;
    fruit = 0;
    harvested = false;
    age = 0;
  }
  class Door extends Entity {
    open = false;
    angle = 0;
    key = '';
    uses = 0;
  }
  return { Enemy, Villager, Chest, Plant, Door };
}

const whole = (limit: number) => (random: Random) => 2 + random.below(limit);
const float = (limit: number) => (random: Random) => random.between(0, limit);
const word = (words: string) => {
  const choices = words.split(' ');
  return (random: Random) => random.pick(choices);
};
const yes = () => true;
const key = word('brass iron silver skull crypt tower');
const itemId = word('sword shield potion arrow bread rope torch gem scroll helmet boots herb');

const DRAWS: Record<string, Draws> = {
  Enemy: {
    health: whole(98),
    level: whole(40),
    speed: float(8),
    cooldown: float(3),
    alerted: yes,
    elite: yes,
    state: word('patrol chase attack flee sleep'),
    faction: word('bandits undead goblins cult'),
  },
  Villager: {
    health: whole(48),
    gold: whole(5000),
    mood: float(1),
    met: yes,
    job: word('smith baker guard miller healer'),
    dialogue: word('rumour trade quest farewell thanks'),
    errand: whole(300),
  },
  Chest: { gold: whole(5000), opened: yes, locked: yes, key, tier: whole(4) },
  Plant: {
    species: word('pine birch apple wheat fern'),
    growth: float(1),
    water: float(1),
    fruit: whole(12),
    harvested: yes,
    age: whole(1000),
  },
  Door: { open: yes, angle: float(Math.PI), key, uses: whole(200) },
};

export function world(count: number, random: Random): Workload {
  const nodes = scatter(count, Object.keys(DRAWS), random, (kind) => drawFields(DRAWS[kind]!, random));
  const inventories: Item[][] = [];
  const part = () => random.between(-1, 1);
  const stretch = () => random.between(0.5, 2);
  const item = () => ({ id: itemId(random), count: 1 + random.below(20), wear: random.below(100) });
  for (const node of nodes) {
    if (random.chance(CHANGED_SHARE)) {
      const { x, y, z, w } = new Quaternion(part(), part(), part(), part()).normalize();
      node.quaternion = [x, y, z, w];
    }
    if (random.chance(CHANGED_SHARE)) node.scale = [stretch(), stretch(), stretch()];
    if (random.chance(0.1)) node.target = random.below(count);
    if (!random.chance(0.1)) continue;
    const isShared = inventories.length > 0 && random.chance(0.3);
    if (!isShared) inventories.push(Array.from({ length: 5 }, item));
    node.inventory = isShared ? random.below(inventories.length) : inventories.length - 1;
  }
  return { classes: worldClasses, nodes, inventories };
}
