import type { Node3D } from 'savekit/engine';
import { Vector3 } from 'three';
import { levelOf } from './level.ts';

/** Where to head for next: the goal, or the door if the wall is in between. */
export function nextStop(walker: Node3D, goal: Vector3): Vector3 {
  const door = levelOf(walker.getTree()).getNode<Node3D>('Door').position;
  const side = Math.sign(goal.x - door.x);
  if (Math.sign(walker.position.x - door.x) === side) return goal.clone();
  const isLinedUp = Math.abs(walker.position.z - door.z) < 0.4;
  return new Vector3(door.x + (isLinedUp ? side : -side), 0, door.z);
}
