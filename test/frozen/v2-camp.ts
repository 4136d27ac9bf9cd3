// The game of v2/camp.json and v2/camp.sav: what values have besides their numbers, and deleted fields.
import type { Format } from 'savekit';
import { Node3D } from 'savekit/engine';
import { Line3, Sphere, Vector3 } from 'three';
import { launch, projectWith, spawn } from '../support/world.ts';

class Scout extends Node3D {
  sight = new Sphere(this.position, 5);
  route: object[] = [];
  arm: Line3[] = [];
  map = new Uint8Array(4);
  spouse?: string = 'Ann';
}

export function startCamp(format: Format) {
  const game = launch(projectWith({ Scout }), { format });

  function play() {
    const scout = spawn(game.root, new Scout(), 'Scout');
    const [start, elbow] = [new Vector3(1), new Vector3(2)];
    scout.position.x = 3;
    scout.route = [Object.assign(start, { wait: 3, next: Object.assign(new Vector3(4), { next: start }) })];
    scout.arm = [new Line3(new Vector3(), elbow), new Line3(elbow)];
    Object.assign(scout.map, { biome: 'bog' });
    delete scout.spouse;
  }
  return { ...game, play };
}
