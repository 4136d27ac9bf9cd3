import type { Node3D } from 'savekit/engine';
import type { Input } from './controls.ts';
import type { Door } from './door.ts';
import { levelOf, nearest } from './level.ts';
import type { Player } from './player.ts';
import { nextStop } from './route.ts';

/** Collects what it can, opens the door and takes the portal. It keeps no state, so it can go on from any save. */
export function autopilot(player: Player): Input {
  const { x, z } = goalOf(player);
  const way = { x: x - player.position.x, z: z - player.position.z };
  const length = Math.max(Math.hypot(way.x, way.z), 0.1);
  return { x: way.x / length, z: way.z / length };
}

function goalOf(player: Player): { x: number; z: number } {
  const tree = player.getTree();
  const door = levelOf(tree).getNode<Door>('Door');
  const beyond = ({ position }: Node3D): number => position.x - door.position.x;
  const isThrough = beyond(player) > 0.7;
  const pickup = tree.getNodesInGroup<Node3D>('pickups').find((each) => beyond(each) > 0 === isThrough);
  if (pickup) return pickup.position;
  if (isThrough) return nearest(player, 'portals')!.position;
  if (door.timer.isStopped()) return nearest(player, 'plates')!.position;
  return nextStop(player, door.position.clone().setX(door.position.x + 1));
}
