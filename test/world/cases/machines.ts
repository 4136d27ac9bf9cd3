import { deepStrictEqual as same, strictEqual as is } from 'node:assert';
import { Node } from 'savekit/engine';
import { SAVED, spawn } from '../../support/world.ts';
import type { Story } from './case.ts';

export class Ball extends Node {
  bounces = 0;
}

type Make = (machine: any) => void;

const addBall = (machine: any, parent = machine, ball = new Ball()) => (machine._ball = spawn(parent, ball));

/** Each way makes one saveable ball, and leaves it in `_ball`. */
const SPAWNERS: Record<string, { build?: Make; enter?: Make; ready?: Make }> = {
  'in _ready': { ready: addBall },
  'in _enterTree': { enter: addBall },
  'in its constructor': { build: addBall },
  deferred: { ready: (self) => self.callDeferred(() => addBall(self)) },
  'deferred twice': { ready: (self) => self.callDeferred(() => self.callDeferred(() => addBall(self))) },
  'as a sibling': { ready: (self) => self.callDeferred(() => addBall(self, self.getParent())) },
  'under the root': { ready: (self) => self.callDeferred(() => addBall(self, self.getTree().root)) },
  'under an unsaved node of its own': { ready: (self) => addBall(self, self.addChild(new Node())) },
  'under a saved node of its own': { ready: (self) => addBall(self, spawn(self, new Node())) },
  'from a scene': { ready: (self) => addBall(self, self, self.getTree().project.instantiate('res://ball')) },
  'inside a scene': {
    ready(self) {
      self._ball = self.addChild(self.getTree().project.instantiate('res://box')).getNode('Ball');
    },
  },
  'and tags it afterwards': {
    ready(self) {
      self._ball = self.addChild(new Ball());
      self._ball.name = 'Late';
      self._ball.addToGroup('saveable');
    },
  },
  'and sets it up afterwards': { ready: (self) => (addBall(self).bounces = 99) },
  'under a random name': { ready: (self) => (self._ball = spawn(self, new Ball(), `B${Math.random()}x`)) },
};

const FATES: Record<string, (ball: Ball, level: Node) => void> = {
  kept: () => {},
  'renamed and moved': (ball, level) =>
    Object.assign(ball, { name: 'Mine' }).reparent(level.getNode('Shelf')),
  destroyed: (ball) => ball.free(),
};

function machineStory(spawner: string, fate: string, origin: string): Story {
  const { build, enter, ready } = SPAWNERS[spawner];
  class Machine extends Node {
    declare _ball: Ball;
    constructor() {
      super();
      build?.(this);
    }
    _enterTree() {
      enter?.(this);
    }
    _ready() {
      ready?.(this);
    }
  }
  const placed = { name: 'Machine', type: Machine, ...(origin === 'placed' && SAVED) };
  return {
    classes: { Ball, Machine },
    scenes: {
      ball: { type: Ball },
      box: { name: 'Box', children: [{ name: 'Ball', type: Ball, ...SAVED }] },
    },
    level: [{ name: 'Shelf' }, ...(origin === 'spawned' ? [] : [placed])],
    play({ at, tree }) {
      if (origin === 'spawned') spawn(at('Level'), new Machine(), 'Machine');
      tree.step(0);
      at('Level/Machine')._ball.bounces = 7;
      FATES[fate](at('Level/Machine')._ball, at('Level'));
    },
    check({ at, tree }) {
      tree.step(0);
      const balls = tree.getNodesInGroup('saveable').filter((node) => node instanceof Ball);
      same(
        balls.map((ball) => ball.bounces),
        fate === 'destroyed' ? [] : [7],
      );
      if (fate !== 'destroyed')
        is(at('Level/Machine')._ball === balls[0], true, 'The machine lost its ball.');
    },
  };
}

export const MACHINE_CASES = ['placed', 'spawned', 'placed, unsaved'].flatMap((origin) =>
  Object.keys(SPAWNERS).flatMap((spawner) =>
    Object.keys(FATES).map((fate): [string, () => Story] => [
      `a ${origin} machine spawns a ball ${spawner}, which is ${fate}`,
      () => machineStory(spawner, fate, origin),
    ]),
  ),
);
