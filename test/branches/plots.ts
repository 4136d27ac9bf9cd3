import { SaveKitResource } from 'savekit';
import { type Node, Node3D, Project } from 'savekit/engine';
import { Vector3 } from 'three';
import { Game, type Options, placed, spawn } from '../levels/support.ts';

export class Store extends SaveKitResource {
  wood = 0;
}

export class Lamp extends Node3D {
  isOn = false;
  _hooks: string[] = [];

  beforeSave() {
    this._hooks.push('beforeSave');
  }

  afterLoad() {
    this._hooks.push('afterLoad');
  }
}

export class Switch extends Node3D {
  lamp: Lamp | null = null;
}

export class Plot extends Node3D {
  holder = '';
  store = new Store();
}

export class Windmill extends Node3D {
  speed = 0;

  _ready() {
    this.speed = 1;
    spawn(this, new Lamp(), 'Beacon');
  }
}

export class Pebble extends Node3D {
  weight = 0;
  drift = new Vector3();
  exact = 0;
}

const project = new Project('plots');
for (const [name, type] of Object.entries({ Store, Lamp, Switch, Plot, Windmill }))
  project.register(type, name);
project.register(Pebble, 'Pebble', { precision: { position: 0.01, weight: 0.5, drift: 0.1 } });
project.defineScene(
  'res://house',
  placed('House', Plot, { children: [placed('Porch', Lamp), { name: 'Roof' }] }),
);
project.defineScene(
  'res://plot',
  placed('Plot', Plot, { children: [placed('Stump', Lamp), { name: 'Fence' }] }),
);

/** Three plots in a row, each turned 90 degrees further, and a street lamp. */
export function start(options: Options = {}): Game {
  function build(root: Node) {
    for (const [i, name] of ['West', 'Middle', 'East'].entries()) {
      const plot = root.addChild(Object.assign(project.instantiate<Plot>('res://plot'), { name }));
      plot.position.x = 100 * i;
      plot.rotation.y = (i * Math.PI) / 2;
    }
    spawn(root, new Lamp(), 'Street');
  }
  return new Game(project, build, options);
}

/** Builds a house with a switch that is wired to its porch lamp. */
export function buildHouse(plot: Node): Plot {
  const house = plot.addChild(project.instantiate<Plot>('res://house'));
  house.position.set(1, 0, 0);
  house.store.wood = 4;
  spawn(house, new Switch(), 'Switch', { lamp: house.getNode<Lamp>('Porch') });
  return house;
}
