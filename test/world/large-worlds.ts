import { Node, Node3D } from 'savekit/engine';
import { projectWith, spawn } from '../support/world.ts';

class Cell extends Node3D {
  count = 0;
  link: Node | null = null;
}

class Hen extends Cell {
  _ready() {
    spawn(this, new Cell(), 'Egg');
  }
}

class Sower extends Cell {
  _ready() {
    this.callDeferred(() => spawn(this.getParent()!, new Cell(), 'Seed'));
  }
}

class Field extends Cell {
  _ready() {
    for (let i = 0; i < this.count; i++) spawn(this, new Cell());
  }
}

export const project = projectWith({ Cell, Hen, Sower, Field });

function siblings(type: typeof Cell) {
  return (top: Node, size: number) => {
    for (let i = 0, link: Node | null = null; i < size; i++)
      link = spawn(top, new type(), '', { count: i, link });
  };
}

function chain(type: typeof Cell) {
  return (top: Node, size: number) => {
    for (let i = 0; i < size; i++) top = spawn(top, new type(), 'N', { count: i, link: top });
  };
}

/** Each fills a node with a world of about this many nodes, or of as many spawners. */
export const LARGE_WORLDS = {
  siblings: siblings(Cell),
  chain: chain(Cell),
  'siblings that each spawn a child': siblings(Hen),
  'siblings that each spawn a sibling': siblings(Sower),
  'a chain whose links each spawn a child': chain(Hen),
  'one node that spawns them all': (top: Node, size: number) => spawn(top, new Field(), '', { count: size }),
};
