import { Node3D } from 'savekit/engine';
import type { Door } from './door.ts';
import { keepClear, nearest, Solid } from './level.ts';

/** Walls, trees and the like. They never change, so they are not saveable. */
export class Scenery extends Solid {
  kind: 'wall' | 'tree' | 'rock' | 'crystal' = 'wall';
}

export class Crate extends Solid {
  dragTo(x: number, z: number): void {
    this.position.set(x, 0, z);
    keepClear(this, this.extent.x);
  }
}

export class Pickup extends Node3D {
  item = 'coin';
}

export class Sign extends Node3D {
  text = '';
}

export class Portal extends Node3D {
  leadsTo = '';
}

/** Holds the door open while the player or a crate is on it. */
export class Plate extends Node3D {
  isPressed = false;

  _physicsProcess(): void {
    this.isPressed = nearest(this, 'heavy', 0.8) !== undefined;
    if (this.isPressed) (this.getNodeOrNull('../Door') as Door | null)?.open();
  }
}
