import { deepStrictEqual as same, strictEqual as is } from 'node:assert';
import { SaveKitResource } from 'savekit';
import { Node, Node3D } from 'savekit/engine';
import { Vector3 } from 'three';
import { SAVED, spawn } from '../../support/world.ts';
import type { Cases } from './case.ts';

class Gate extends Node3D {
  locked = false;
  label = 'gate';
  uses = 0;
  hinge = new Vector3();
}

class Inventory extends SaveKitResource {
  items: unknown[] = [];
}

class Player extends Node {
  inventory = new Inventory();
  equipped: unknown = null;
}

class Panel extends Node {
  inventory!: Inventory;
  changes = 0;
}

function addPanel(root: Node, inventory: Inventory) {
  const panel = Object.assign(new Panel(), { name: 'Panel', inventory });
  inventory.changed.connect(() => panel.changes++);
  root.addChild(panel);
}

let rolls = 0;

export const FIELD_CASES: Cases = {
  'fields saved at their defaults go back to them': () => ({
    classes: { Gate },
    level: [{ name: 'Gate', type: Gate, ...SAVED }],
    playOn({ at }) {
      Object.assign(at('Level/Gate'), { uses: 40, locked: true, label: '', processPriority: 3 });
      at('Level/Gate').hinge.x = 2;
      at('Level/Gate').position.y = 9;
      at('Level/Gate').rotation.y = 1;
    },
    check({ at }) {
      const { uses, locked, label, hinge, position, rotation, processPriority } = at('Level/Gate');
      same([uses, locked, label, hinge.x, position.y, processPriority], [0, false, 'gate', 0, 0, 0]);
      is(Math.abs(rotation.y), 0);
    },
  }),

  'a class default beats the scene and the placement once the player has set it': () => ({
    classes: { Gate },
    scenes: { gate: { type: Gate, ...SAVED, props: { label: 'iron', uses: 5, scale: [2, 2, 2] } } },
    level: [
      { name: 'Plain', type: Gate, ...SAVED, props: { locked: true, position: [1, 2, 3] } },
      { name: 'Iron', scene: 'res://gate', props: { locked: true, uses: 7 } },
      { name: 'Worn', scene: 'res://gate', props: { uses: 7 } },
      { name: 'Untouched', scene: 'res://gate', props: { uses: 7 } },
    ],
    play({ at }) {
      Object.assign(at('Level/Plain'), { locked: false, position: new Vector3() });
      Object.assign(at('Level/Iron'), { locked: false, label: 'gate', uses: 0, scale: new Vector3(1, 1, 1) });
      at('Level/Worn').uses = 5;
    },
    playOn: ({ at }) => void Object.assign(at('Level/Untouched'), { uses: 0, label: 'gate' }),
    check({ at }) {
      const gates = at('Level').getChildren();
      same(
        gates.map((gate) => [gate.locked, gate.label, gate.uses, gate.position.x, gate.scale.x]),
        [
          [false, 'gate', 0, 0, 1],
          [false, 'gate', 0, 0, 1],
          [false, 'iron', 5, 0, 2],
          [false, 'iron', 7, 0, 2],
        ],
      );
    },
  }),

  'emptied collections come back empty': () => {
    class Pack extends Node {
      list = ['sword'];
      prices: object = { sword: 3 };
      seen = new Set(['inn']);
      counts = new Map([['arrow', 3]]);
      nested: unknown = 1;
    }
    const empty = () => ({
      list: [],
      prices: {},
      seen: new Set(),
      counts: new Map(),
      nested: [[], {}, [[]], { a: [] }],
    });
    return {
      classes: { Pack },
      level: [{ name: 'Pack', type: Pack, ...SAVED, props: { list: ['axe'] } }],
      play: ({ at }) => void Object.assign(at('Level/Pack'), empty()),
      playOn: ({ at }) => void at('Level/Pack').list.push('bow'),
      check: ({ at }) => same(Object.fromEntries(Object.entries(at('Level/Pack'))), empty()),
    };
  },

  "an unsaved panel still holds the player's inventory": () => ({
    classes: { Player, Inventory },
    boot: ({ root }) => addPanel(root, spawn(root, new Player(), 'Player').inventory),
    play: ({ at }) => void at('Player').inventory.items.push('sword'),
    playOn({ at }) {
      at('Player').inventory.items.push('junk');
      at('Player').inventory = new Inventory();
    },
    check({ at }) {
      at('Player').inventory.items.push('apple');
      same(at('Panel').inventory.items, ['sword', 'apple']);
      is(at('Panel').changes > 0, true);
    },
  }),

  'a panel that takes the inventory in _ready sees it': () => {
    class Viewer extends Node {
      _inventory!: Inventory;
      _ready() {
        this._inventory = (this.getNode('../Player') as Player).inventory;
      }
    }
    return {
      classes: { Player, Inventory, Viewer },
      level: [
        { name: 'Viewer', type: Viewer },
        { name: 'Player', type: Player, ...SAVED },
      ],
      play: ({ at }) => void at('Level/Player').inventory.items.push('sword'),
      check({ at }) {
        is(at('Level/Viewer')._inventory, at('Level/Player').inventory);
        same(at('Level/Viewer')._inventory.items, ['sword']);
      },
    };
  },

  'a default that differs every time does not alter saved values': () => {
    class Fish extends Node {
      shiny = rolls++ % 3 === 0;
      size = Math.random();
      spot = new Vector3(rolls % 2, 0, 0);
    }
    const values = (i: number) => ({ shiny: i % 2 === 0, size: i, spot: new Vector3(i % 2, 0, 0) });
    return {
      classes: { Fish },
      level: Array.from({ length: 4 }, (_, i) => ({ name: `Fish${i}`, type: Fish, ...SAVED })),
      play({ at }) {
        for (let i = 0; i < 4; i++) spawn(at('Level'), new Fish());
        for (const [i, fish] of at('Level').getChildren().entries()) Object.assign(fish, values(i));
      },
      check({ at }) {
        for (let i = 0; i < 8; i++) same({ ...at('Level').getChildren()[i] }, values(i));
      },
    };
  },

  'a list that all instances start with': () => {
    const common = ['stick'];
    class Wolf extends Node {
      loot = common;
    }
    return {
      classes: { Wolf },
      level: ['A', 'B', 'C'].map((name) => ({ name, type: Wolf, ...SAVED })),
      play: ({ at }) => void (at('Level/B').loot = ['pelt']),
      playOn: ({ at }) => void (at('Level/A').loot = []),
      check({ at }) {
        same([at('Level/A').loot, at('Level/B').loot, common], [['stick'], ['pelt'], ['stick']]);
        is(at('Level/A').loot, at('Level/C').loot);
      },
    };
  },

  'one sword is in the bag and equipped, and knows its bag': () => {
    class Item {
      bag: Inventory | null = null;
      wear = 0;
    }
    return {
      classes: { Player, Inventory, Item },
      level: [{ name: 'Player', type: Player, ...SAVED }],
      play({ at }) {
        const player = at('Level/Player');
        player.equipped = Object.assign(new Item(), { bag: player.inventory, wear: 3 });
        player.inventory.items.push(player.equipped);
      },
      playOn: ({ at }) => void (at('Level/Player').equipped = new Item()),
      check({ at }) {
        const { inventory, equipped } = at('Level/Player');
        same([inventory.items.length, equipped instanceof Item, equipped.wear], [1, true, 3]);
        is(inventory.items[0], equipped);
        is(equipped.bag, inventory);
      },
    };
  },
};
