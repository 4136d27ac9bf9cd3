import { Node3D } from 'savekit/engine';
import { Vector3 } from 'three';
import type { Door } from './door.ts';
import { hasRoom, keepClear, nearest, Solid } from './level.ts';

const SLIDE = 0.2;
const MOST_SLIDES = 100;

/** Walls, trees and the like. They never change, so they are not saveable. */
export class Scenery extends Solid {
  kind: 'wall' | 'tree' | 'rock' | 'crystal' = 'wall';
}

export class Crate extends Solid {
  static readonly radius = 0.45;

  /** It slides there in short steps, so it jumps no wall and is pushed into nothing. */
  dragTo(x: number, z: number): void {
    const { position } = this;
    const goal = new Vector3(x, 0, z);
    const isClear = (): boolean => hasRoom(this.getTree(), position, Crate.radius, this);
    for (
      let steps = Math.min(Math.ceil(position.distanceTo(goal) / SLIDE), MOST_SLIDES);
      steps > 0;
      steps--
    ) {
      const [last, wasClear] = [position.clone(), isClear()];
      position.add(goal.clone().sub(position).clampLength(0, SLIDE));
      keepClear(this, Crate.radius);
      if (wasClear && !isClear()) position.copy(last);
    }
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
