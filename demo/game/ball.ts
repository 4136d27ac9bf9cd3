import type { SaveDict, SaveKitDeserializer, SaveKitSerializer } from 'savekit';
import { Node3D } from 'savekit/engine';
import { Vector3 } from 'three';
import { keepClear } from './level.ts';

const GRAVITY = 14;
const BOUNCE = 6.5;

/** Its velocity is private, as under a physics library, so it saves that by hand. */
export class Ball extends Node3D {
  static readonly radius = 0.35;
  bounces = 0;
  readonly #velocity = new Vector3(1.6, 0, 1.1);

  saveToDict(serializer: SaveKitSerializer): SaveDict {
    return { ...serializer.defaultSaveToDict(), velocity: this.#velocity.clone() };
  }

  loadFromDict(deserializer: SaveKitDeserializer, data: SaveDict): void {
    deserializer.defaultLoadFromDict(data);
    if (data.velocity instanceof Vector3) this.#velocity.copy(data.velocity);
  }

  _physicsProcess(delta: number): void {
    const velocity = this.#velocity;
    velocity.y -= GRAVITY * delta;
    const { x, y, z } = this.position.addScaledVector(velocity, delta);
    keepClear(this, Ball.radius);
    if ((this.position.x - x) * velocity.x < 0) velocity.x *= -1;
    if ((this.position.z - z) * velocity.z < 0) velocity.z *= -1;
    if (y > Ball.radius) return;
    this.position.y = Ball.radius;
    velocity.y = BOUNCE * (0.8 + 0.2 * this.getTree().random.next());
    this.bounces++;
  }
}
