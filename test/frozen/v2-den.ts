// The game of v2/den.json and v2/den.sav: what a save knows of start-up code, and objects that follow others.
import type { Format } from 'savekit';
import { Node } from 'savekit/engine';
import { Box3 } from 'three';
import { launch, projectWith, SAVED, spawn } from '../support/world.ts';

export function startDen(format: Format) {
  const physics = new Set<Body>();
  class Body {
    x = 0;
    constructor() {
      physics.add(this);
    }
  }
  class Crate {
    _body = new Body();
  }
  class Den extends Node {
    _wolves: Node[] = [];
    _ready() {
      const count = 1 + Math.floor(this.getTree().random.next() * 9);
      this._wolves = Array.from({ length: count }, () => spawn(this, new Node(), 'Wolf'));
    }
  }
  class Hero extends Node {
    arrivals = 0;
    holds: any = {};
    _ready() {
      this.arrivals++;
    }
  }
  const children = [
    { name: 'Saved', type: Den, ...SAVED },
    { name: 'Unsaved', type: Den },
    { name: 'Hero', type: Hero, ...SAVED },
  ];
  const project = projectWith({ Den, Hero }, { wood: { name: 'Wood', children } });
  project.register(Body, 'Body', { dispose: (body) => physics.delete(body) });
  project.register(Crate, 'Crate', { dispose() {} });
  const game = launch(project, { format });

  function play() {
    game.enter('wood');
    const [hero, box, crate] = [game.at('Wood/Hero'), new Box3(), new Crate()];
    crate._body.x = 5;
    hero.holds = { box, corner: box.min, crate, body: crate._body };
    hero.requestReady();
  }
  return { ...game, physics, play };
}
