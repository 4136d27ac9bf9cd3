import { type NodeDefinition, Project, Timer } from 'savekit/engine';
import { Ball } from './ball.ts';
import { Door } from './door.ts';
import { Firefly, Swarm } from './fireflies.ts';
import { Fox } from './fox.ts';
import { Inventory } from './inventory.ts';
import { Level } from './level.ts';
import { Lamp, Lever } from './lever.ts';
import { Player } from './player.ts';
import { Crate, Pickup, Plate, Portal, Scenery, Sign } from './things.ts';
import { Gift, Wizard } from './wizard.ts';

export const PROJECT_ID = 'savekit-demo';
export const FIRST_LEVEL = 'res://meadow';
export const LEVELS = [FIRST_LEVEL, 'res://cavern'];

export function createProject(): Project {
  const project = new Project(PROJECT_ID, { version: '1.0' });
  // The keys are the names in saves. They survive minifying, which a class's own name does not.
  const classes = {
    Ball,
    Fox,
    Gift,
    Inventory,
    Lamp,
    Lever,
    Pickup,
    Plate,
    Player,
    Portal,
    Scenery,
    Sign,
    Swarm,
    Wizard,
  };
  for (const [name, type] of Object.entries(classes)) project.register(type, name);
  project.register(Level, 'Level', { never: ['title'] });
  project.register(Crate, 'Crate', { never: ['extent'] });
  project.register(Door, 'Door', { never: ['extent'] });
  project.register(Firefly, 'Firefly', { precision: { position: 0.01, hue: 0.01 } });

  project.defineScene('res://crate', { type: Crate, groups: ['saveable', 'crates', 'solid', 'heavy'] });
  project.defineScene('res://pickup', { type: Pickup, groups: ['saveable', 'pickups'] });
  project.defineScene('res://swarm', { type: Swarm, groups: ['saveable'] });

  project.defineScene('res://meadow', {
    type: Level,
    name: 'Meadow',
    props: { title: 'Meadow' },
    children: [
      ...gateway('res://cavern'),
      { type: Fox, groups: ['saveable'], props: at(-2.2, -1.2) },
      { type: Ball, groups: ['saveable'], props: { position: [-1, 2, 0] } },
      { type: Sign, groups: ['saveable'], props: { ...at(-3, -4.2), text: 'A crate holds the door.' } },
      { type: Wizard, groups: ['saveable', 'usable'], props: at(-6.6, 0.3) },
      { type: Lever, groups: ['saveable', 'usable'], props: at(0.9, 4.7) },
      { type: Lamp, groups: ['saveable', 'sockets'], props: at(-5, 4.8) },
      { name: 'Ruby', scene: 'res://pickup', props: { ...at(6, 2.5), item: 'ruby' } },
      ...several('Coin', { scene: 'res://pickup' }, [-3.5, 2], [-2.5, 0.6], [-1, -0.6], [0.6, -1.2]),
      ...several('Crate', { scene: 'res://crate' }, [-2.5, 4], [-1.4, 4.2], [2, -3.8]),
      ...several('Tree', scenery('tree'), [-6.8, -4.2], [-5.6, -2.8], [-7.1, -1.4], [0.2, -4.6], [7.1, 4.6]),
      ...several('Rock', scenery('rock'), [-7, 4.5], [4.8, -4.6]),
    ],
  });
  project.defineScene('res://cavern', {
    type: Level,
    name: 'Cavern',
    props: { title: 'Crystal Cavern' },
    children: [
      ...gateway('res://meadow'),
      { type: Ball, groups: ['saveable'], props: { position: [0, 3, -2] } },
      { type: Sign, groups: ['saveable'], props: { ...at(-3, -4.2), text: 'The meadow remembers you.' } },
      { name: 'Sapphire', scene: 'res://pickup', props: { ...at(6, 2.5), item: 'sapphire' } },
      ...several(
        'Coin',
        { scene: 'res://pickup' },
        [-4.5, 0],
        [-3.5, -1.5],
        [-1.5, -2],
        [0.5, -1.5],
        [-1, 1],
      ),
      ...several('Crate', { scene: 'res://crate' }, [-3, 4.2], [2, -4.2]),
      ...several(
        'Crystal',
        scenery('crystal'),
        [-6.8, -4.2],
        [-6.9, -1.6],
        [0, -4.5],
        [-0.6, 4.6],
        [7.1, 4.6],
      ),
      ...several('Rock', scenery('rock'), [-7, 4.5], [-5.5, -4.6], [4.8, -4.6]),
    ],
  });
  return project;
}

function at(x: number, z: number): { position: number[] } {
  return { position: [x, 0, z] };
}

function scenery(kind: Scenery['kind']): NodeDefinition {
  return { type: Scenery, groups: ['solid'], props: { kind } };
}

function several(name: string, base: NodeDefinition, ...places: [number, number][]): NodeDefinition[] {
  return places.map(([x, z], i) => ({
    ...base,
    name: name + (i + 1),
    props: { ...base.props, ...at(x, z) },
  }));
}

/** A wall with a timed door, the plate that opens it, and a portal behind it. */
function gateway(leadsTo: string): NodeDefinition[] {
  const timer = { type: Timer, groups: ['saveable'], props: { waitTime: 4, oneShot: true } };
  const wall = { type: Scenery, groups: ['solid'], props: { extent: [0.3, 2.25] } };
  return [
    ...several('Wall', wall, [3.5, -3.25], [3.5, 3.25]),
    {
      type: Door,
      groups: ['saveable', 'solid', 'sockets'],
      props: { ...at(3.5, 0), extent: [0.3, 1] },
      children: [timer],
    },
    { type: Plate, groups: ['plates'], props: at(1, 2.5) },
    { type: Portal, groups: ['portals'], props: { ...at(6.3, -2.5), leadsTo } },
  ];
}
