import { Node3D, type SceneTree } from 'savekit/engine';
import { Vector3 } from 'three';
import type { Input } from './controls.ts';
import { Inventory } from './inventory.ts';
import { keepClear, levelOf, nearest } from './level.ts';
import type { Crate, Pickup, Portal } from './things.ts';

const SPEED = 4.5;
const REACH = 1.6;
const ENTRANCE = new Vector3(-5.5, 0, 2);

export function playerOf(tree: SceneTree): Player | undefined {
  return tree.getNodesInGroup<Player>('player')[0];
}

/** Lives beside the current level, so it outlasts every change of scene. */
export class Player extends Node3D {
  inventory = new Inventory();
  dragging: Crate | null = null;

  constructor() {
    super();
    this.position.copy(ENTRANCE);
    this.addToGroup('player');
    this.addToGroup('heavy');
  }

  obey({ x = 0, z = 0, action }: Input, delta: number): void {
    if (x !== 0 || z !== 0) {
      this.position.addScaledVector(new Vector3(x, 0, z).clampLength(0, 1), SPEED * delta);
      this.rotation.y = Math.atan2(x, z);
    }
    if (action) this[action]();
    keepClear(this, 0.3, this.dragging);
    if (this.dragging) this.#putAhead(this.dragging);
    this.#collect();
    this.#travel();
  }

  grab(): void {
    this.dragging = this.dragging ? null : (nearest<Crate>(this, 'crates', REACH) ?? null);
  }

  spawn(): void {
    const tree = this.getTree();
    const crate = levelOf(tree).addChild(tree.project.instantiate<Crate>('res://crate'));
    crate.rotation.y = (tree.random.next() - 0.5) * 0.4;
    this.#putAhead(crate);
  }

  smash(): void {
    (this.dragging ?? nearest(this, 'crates', REACH))?.queueFree();
    this.dragging = null;
  }

  #putAhead(crate: Crate): void {
    const { x, z } = new Vector3(0, 0, 1).applyQuaternion(this.quaternion).add(this.position);
    crate.dragTo(x, z);
  }

  #collect(): void {
    const pickup = nearest<Pickup>(this, 'pickups', 0.7);
    if (!pickup) return;
    this.inventory.add(pickup.item);
    pickup.queueFree();
  }

  #travel(): void {
    const portal = nearest<Portal>(this, 'portals', 0.7);
    if (!portal) return;
    this.dragging = null;
    this.position.copy(ENTRANCE);
    this.getTree().changeScene(portal.leadsTo);
  }
}
