import { memoryStorage, SaveKitResource, SaveManager } from 'savekit';
import { Node, Node3D, Project, SceneTree, Timer } from 'savekit/engine';

export class Bag extends SaveKitResource {
  items = [];
}

export class Party extends Node3D {
  gold = 10;
  bag = new Bag();
  friend = null;
}

export class Wolf extends Node3D {
  hp = 5;

  _process(delta) {
    this.position.x += this.getTree().random.next() * delta;
  }
}

export class Gate extends Node3D {
  locked = false;
}

/** A small, correct game with two levels. */
export function adventure(options = {}) {
  const project = new Project('adventure', { version: '1.0' });
  for (const [name, type] of Object.entries({ Bag, Party, Wolf, Gate })) project.register(type, name);
  const groups = ['saveable'];
  project.defineScene('res://wolf', { type: Wolf, groups });
  project.defineScene('res://village', {
    name: 'Village',
    children: [
      { type: Gate, groups, props: { locked: true } },
      { name: 'Mira', type: Node3D, groups },
      { name: 'Bell', type: Timer, groups, props: { autostart: true, waitTime: 0.1 } },
    ],
  });
  project.defineScene('res://forest', {
    name: 'Forest',
    children: [
      { name: 'Wolf1', scene: 'res://wolf' },
      { name: 'Wolf2', scene: 'res://wolf', props: { hp: 9 } },
    ],
  });
  const tree = new SceneTree(project);
  tree.root.addChild(new Party()).addToGroup('saveable');
  tree.root.addChild(new Node()).name = 'Hud';
  const saves = new SaveManager(tree, { storage: memoryStorage(), globals: { day: 1 }, ...options });
  saves.newGame('res://village');
  return saves;
}

export const at = (saves, path) => saves.tree.root.getNode(path);

export function travel({ tree }, path) {
  tree.changeScene(path);
  tree.step(0);
}

/** Ends in the forest, with the village remembered and Mira waiting there. */
export function playThrough(saves) {
  at(saves, 'Village/Gate').locked = false;
  Object.assign(at(saves, 'Party'), { gold: 0, friend: at(saves, 'Village/Mira') });
  at(saves, 'Party').bag.items.push('sword');
  travel(saves, 'res://forest');
  at(saves, 'Forest/Wolf1').free();
  saves.tree.step(0.5);
  return saves;
}
