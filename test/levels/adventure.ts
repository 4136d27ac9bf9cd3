import { SaveKitResource } from 'savekit';
import { Node, Node3D, Project, Timer } from 'savekit/engine';
import { Game, type Options, placed, spawn } from './support.ts';

export const SWORD = { damage: 5 };

export class Item {
  kind: object | null = null;
  wear = 0;
}

class Bag extends SaveKitResource {
  items = [Object.assign(new Item(), { kind: SWORD })];
}

class Quests extends Node {
  accepted: { title: string; about: Node | null }[] = [];
}

class Party extends Node3D {
  gold = 30;
  bag = new Bag();
  equipped: Item | null = null;
}

class Companion extends Node3D {
  order = 'idle';
}

class Gate extends Node3D {
  locked = false;
}

class Chest extends Node3D {
  coins = 0;
}

class TimedDoor extends Node3D {
  isOpen = false;

  _ready() {
    const timer = spawn(this, new Timer(), 'Timer', { oneShot: true });
    timer.timeout.connect(() => (this.isOpen = false), { owner: this });
  }

  open() {
    this.isOpen = true;
    this.getNode<Timer>('Timer').start(10);
  }
}

class Animal extends Node3D {
  die() {
    const loot = this.getParent()!.addChild(this.getTree().project.instantiate<Chest>('res://loot'));
    loot.position.copy(this.position);
    loot.coins = 1 + Math.floor(this.getTree().random.next() * 100);
    this.queueFree();
  }
}

class Wolf extends Animal {
  hp = 10;
}

class Beast extends Animal {
  health = 10;
}

/** Version 1.1 renames `Wolf` and its `hp`, and adds a chest to the forest. */
export function startAdventure(version: '1.0' | '1.1', options: Options): Game {
  const project = new Project('adventure', { version });
  const isPatched = version === '1.1';
  for (const [name, type] of Object.entries({ Item, Bag, Quests, Party, Companion, Gate, Chest, TimedDoor }))
    project.register(type, name);
  if (isPatched) project.register(Beast, 'Beast', { formerly: ['Wolf'], renamed: { hp: 'health' } });
  else project.register(Wolf, 'Wolf');
  project.defineAsset('res://sword', SWORD);
  project.defineScene('res://title', { name: 'Title' }, { menu: true });
  project.defineScene('res://loot', placed('Loot', Chest));
  project.defineScene('res://village', { name: 'Village', children: [placed('Till', Chest)] });
  project.defineScene('res://crypt', { name: 'Crypt', children: [placed('Door', TimedDoor)] });
  project.defineScene('res://forest', {
    name: 'Forest',
    children: [
      placed('Gate', Gate, { props: { locked: true } }),
      ...[1, 2, 3].map((i) =>
        placed(`Wolf${i}`, isPatched ? Beast : Wolf, { props: { position: [i, 0, 0] } }),
      ),
      placed('Mira', Companion),
      ...(isPatched ? [placed('Chest', Chest, { props: { coins: 50 } })] : []),
    ],
  });
  function build(root: Node) {
    spawn(root, new Quests(), 'Game');
    spawn(root, new Party(), 'Party');
    root.addChild(new Node()).name = 'Hud';
  }
  return new Game(project, build, options).go('title');
}
