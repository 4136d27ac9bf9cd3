// The game of v2/maze.json and v2/maze.sav: traces, and a bullet from an unsaved pool.
import type { Format } from 'savekit';
import { Node, Node3D } from 'savekit/engine';
import { launch, projectWith, SAVED } from '../support/world.ts';

class Walls extends Node {
  _ready() {
    this.addChild(new Node3D()).position.x = Math.floor(this.getTree().random.next() * 1000);
  }
}

class Maze extends Node {
  _markers: string[] = [];
  _bullets = [new Node(), new Node()];

  _ready() {
    for (const bullet of this._bullets) bullet.addToGroup('saveable');
    for (const marker of this.getNode('Markers').getChildren()) {
      this._markers.push(marker.name);
      marker.free();
    }
  }
}

export function startMaze(format: Format) {
  const children = [{ type: Walls }, { name: 'Markers', children: [{ name: 'Exit', ...SAVED }] }];
  const game = launch(projectWith({ Maze, Walls }, { maze: { type: Maze, children } }), { format });

  function play() {
    game.enter('maze');
    game.at('Maze').addChild(game.at('Maze')._bullets.pop());
  }
  return { ...game, play };
}
