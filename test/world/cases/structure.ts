import { deepStrictEqual as same, strictEqual as is } from 'node:assert';
import { Node, Node3D } from 'savekit/engine';
import { SAVED, spawn } from '../../support/world.ts';
import type { Cases, Story } from './case.ts';

class Rock extends Node3D {
  mass = 1;
  link: any = null;
}

const rock = (name: string, children = []) => ({ name, type: Rock, ...SAVED, children });

/** A level of three rocks, with unsaved scenery between them. */
const quarry = (story: Omit<Story, 'classes'>) => () => ({
  classes: { Rock },
  scenes: { cart: { ...rock('Cart'), children: [{ name: 'Wheel' }, rock('Load')] } },
  level: [rock('A'), { name: 'Bush' }, rock('B'), { name: 'Shed' }, rock('C')],
  ...story,
});

const ALL = ['A', 'Bush', 'B', 'Shed', 'C'];

export const STRUCTURE_CASES: Cases = {
  'a destroyed rock stays gone': quarry({
    play: ({ at }) => at('Level/B').free(),
    check: ({ childNames }) => same(childNames('Level'), ['A', 'Bush', 'Shed', 'C']),
  }),

  'rocks destroyed after the save are back in their places': quarry({
    playOn: ({ at }) => ['A', 'B', 'C'].forEach((name) => at(`Level/${name}`).free()),
    check: ({ childNames }) => same(childNames('Level'), ALL),
  }),

  'a spawned rock takes the name of a destroyed one': quarry({
    play({ at }) {
      at('Level/B').free();
      spawn(at('Level'), new Rock(), 'B', { mass: 8 });
    },
    check({ at, childNames }) {
      same(childNames('Level'), ['A', 'Bush', 'Shed', 'C', 'B']);
      is(at('Level/B').mass, 8);
    },
  }),

  'a renamed and reparented node is one node': quarry({
    play({ at }) {
      Object.assign(at('Level/A'), { name: 'Pebble', mass: 4 }).reparent(at('Level/Shed'));
    },
    playOn: ({ at }) => at('Level/Shed/Pebble').reparent(at('Level/C')),
    check({ at, tree }) {
      same(
        tree.getNodesInGroup('saveable').map((node) => node.getPath()),
        ['/root/Level/B', '/root/Level/Shed/Pebble', '/root/Level/C'],
      );
      is(at('Level/Shed/Pebble').mass, 4);
    },
  }),

  'two nodes swap names, and a parent goes under its child': quarry({
    play({ at }) {
      const [a, b] = [at('Level/A'), at('Level/B')];
      a.mass = 2;
      a.name = 'Spare';
      b.name = 'A';
      a.name = 'B';
      spawn(at('Level/C'), new Rock(), 'Chip');
    },
    playOn({ at }) {
      at('Level/C/Chip').reparent(at('Level'));
      at('Level/C').reparent(at('Level/Chip'));
    },
    check({ at, childNames }) {
      same(childNames('Level'), ['B', 'Bush', 'A', 'Shed', 'C']);
      same([at('Level/B').mass, at('Level/A').mass, childNames('Level/C')], [2, 1, ['Chip']]);
    },
  }),

  'a part outlives the scene instance that it came from': quarry({
    play({ at, project }) {
      const cart = at('Level').addChild(project.instantiate('res://cart'));
      Object.assign(cart.getNode('Load'), { mass: 6 }).reparent(at('Level/Shed'));
      cart.free();
    },
    check: ({ at, childNames }) => same([childNames('Level'), at('Level/Shed/Load').mass], [ALL, 6]),
  }),

  'a spawned scene returns with its unsaved parts, less the destroyed ones': quarry({
    play({ at, project }) {
      for (let i = 0; i < 2; i++) at('Level/Shed').addChild(project.instantiate('res://cart'));
      at('Level/Shed/Cart/Load').free();
    },
    playOn: ({ at }) => at('Level/Shed').free(),
    check: ({ childNames }) =>
      same([childNames('Level/Shed/Cart'), childNames('Level/Shed/Cart2')], [['Wheel'], ['Wheel', 'Load']]),
  }),

  'a new cart takes the name of a placed one, and each keeps its unsaved axle': () => ({
    classes: { Rock },
    scenes: { cart: { ...rock('Cart'), children: [{ name: 'Axle', children: [rock('Wheel')] }] } },
    level: [{ name: 'Cart', scene: 'res://cart' }],
    play({ at, project }) {
      at('Level/Cart/Axle/Wheel').free();
      at('Level/Cart').name = 'Wreck';
      at('Level').addChild(project.instantiate('res://cart'));
    },
    check: ({ childNames }) =>
      same([childNames('Level/Wreck'), childNames('Level/Cart')], [['Axle'], ['Axle']]),
  }),

  'a class that no level contains': () => {
    class Ghost extends Rock {
      mood = 'calm';
    }
    return {
      classes: { Ghost },
      play: ({ at }) => void spawn(at('Level'), new Ghost(), 'Boo', { mood: 'cross' }),
      check: ({ at }) => same([at('Level/Boo').constructor, at('Level/Boo').mood], [Ghost, 'cross']),
    };
  },

  'links to a dead shooter are null': quarry({
    play({ at }) {
      const shooter = at('Level/B');
      at('Level/A').link = shooter;
      at('Level/C').link = { shooter, all: [shooter] };
      shooter.free();
    },
    check: ({ at }) => same([at('Level/A').link, at('Level/C').link], [null, { shooter: null, all: [null] }]),
  }),

  'links lead to the recreated nodes': quarry({
    play({ at }) {
      const spawned = spawn(at('Level'), new Rock(), 'D', { link: at('Level/A') });
      at('Level/A').link = new Map([[spawned, at('Level/A')]]);
    },
    playOn: ({ tree }) => tree.callGroup('saveable', (node) => node.free()),
    check({ at }) {
      is(at('Level/D').link, at('Level/A'));
      is(at('Level/A').link.get(at('Level/D')), at('Level/A'));
    },
  }),

  'nodes queued for deletion after the save outlive the next frame': quarry({
    play: ({ at }) => void spawn(at('Level/Shed'), new Rock(), 'D'),
    playOn: ({ at }) => ['Level/A', 'Level/Shed', 'Level'].forEach((path) => at(path).queueFree()),
    check({ tree, childNames }) {
      tree.step(0.1);
      same([childNames('Level'), childNames('Level/Shed')], [ALL, ['D']]);
    },
  }),

  'a reference to scenery': quarry({
    play: ({ at }) => void (at('Level/A').link = [at('Level/Bush'), at('.')]),
    check({ at }) {
      is(at('Level/A').link[0], at('Level/Bush'));
      is(at('Level/A').link[1], at('.'));
    },
  }),

  'unsaved ancestors that the game made are made again': quarry({
    play({ at }) {
      const folder = at('Level').addChild(Object.assign(new Node(), { name: 'Loot' }));
      spawn(folder.addChild(Object.assign(new Node3D(), { name: 'Heap' })), new Rock(), 'Gem');
    },
    playOn: ({ at }) => at('Level/Loot').free(),
    check: ({ at }) => same([at('Level/Loot/Heap').constructor, at('Level/Loot/Heap/Gem').mass], [Node3D, 1]),
  }),
};
