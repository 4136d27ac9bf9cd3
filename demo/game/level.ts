import { Node3D, type SceneTree } from 'savekit/engine';
import { MathUtils, Vector2, type Vector3 } from 'three';

/** Half the width and depth of the ground. */
export const ISLAND = { x: 8, z: 5.5 };

export class Level extends Node3D {
  title = '';
}

export function levelOf(tree: SceneTree): Level {
  return tree.currentScene as Level;
}

/** Blocks the way while it is in the group `solid`. */
export class Solid extends Node3D {
  /** Half its width and depth. */
  extent = new Vector2(0.45, 0.45);
}

export function groundDistance(a: Vector3, b: Vector3): number {
  return Math.hypot(a.x - b.x, a.z - b.z);
}

/** The closest member of one or more groups, if one is within reach. */
export function nearest<T extends Node3D>(
  from: Node3D,
  groups: string | string[],
  reach = Infinity,
): T | undefined {
  const distance = (node: T): number => groundDistance(node.position, from.position);
  const inReach = [groups]
    .flat()
    .flatMap((group) => from.getTree().getNodesInGroup<T>(group))
    .filter((node) => distance(node) < reach);
  return inReach.sort((a, b) => distance(a) - distance(b))[0];
}

/** Whether a body would be on the island there, and overlap no solid. */
export function hasRoom(tree: SceneTree, { x, z }: Vector3, radius: number, ignored?: Node3D): boolean {
  // Touching is no overlap, whatever the rounding.
  const reach = radius - 1e-6;
  const overlaps = ({ position, extent }: Solid): boolean =>
    Math.abs(x - position.x) < extent.x + reach && Math.abs(z - position.z) < extent.y + reach;
  const isOnIsland = Math.abs(x) + reach < ISLAND.x && Math.abs(z) + reach < ISLAND.z;
  return (
    isOnIsland && !tree.getNodesInGroup<Solid>('solid').some((solid) => solid !== ignored && overlaps(solid))
  );
}

/** Moves a body out of the solids that it overlaps, by the shortest way, and keeps it on the island. */
export function keepClear(body: Node3D, radius: number, ignored?: Node3D | null): void {
  const { position } = body;
  for (const solid of body.getTree().getNodesInGroup<Solid>('solid')) {
    if (solid === body || solid === ignored) continue;
    const x = position.x - solid.position.x;
    const z = position.z - solid.position.z;
    const overlapX = solid.extent.x + radius - Math.abs(x);
    const overlapZ = solid.extent.y + radius - Math.abs(z);
    if (overlapX <= 0 || overlapZ <= 0) continue;
    if (overlapX < overlapZ) position.x += x < 0 ? -overlapX : overlapX;
    else position.z += z < 0 ? -overlapZ : overlapZ;
  }
  position.x = MathUtils.clamp(position.x, radius - ISLAND.x, ISLAND.x - radius);
  position.z = MathUtils.clamp(position.z, radius - ISLAND.z, ISLAND.z - radius);
}
