import { Node3D } from 'savekit/engine';
import { groundDistance, keepClear, nearest } from './level.ts';

/** Placed in the meadow. Once she has met the player she leaves that level, and follows everywhere. */
export class Fox extends Node3D {
  leader: Node3D | null = null;

  _physicsProcess(delta: number): void {
    if (this.leader) return this.#follow(this.leader, delta);
    this.leader = nearest(this, 'player', 1.8) ?? null;
    if (this.leader) this.reparent(this.getTree().root);
  }

  #follow({ position: goal }: Node3D, delta: number): void {
    const distance = groundDistance(goal, this.position);
    if (distance < 1.3) return;
    this.rotation.y = Math.atan2(goal.x - this.position.x, goal.z - this.position.z);
    this.position.lerp(goal, (1 - 1.2 / distance) * 4 * delta);
    // Left far behind, she slips through whatever is in the way.
    if (distance < 3) keepClear(this, 0.25);
  }
}
