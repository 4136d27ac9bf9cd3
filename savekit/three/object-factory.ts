import type { Object3D } from 'three';

/** An asset by which a load makes a spawned object again. */
export class ObjectFactory {
  /** Makes an object and adds it to the scene. */
  readonly create: () => Object3D;
  readonly never: readonly string[];

  constructor(create: () => Object3D, never: readonly string[]) {
    this.create = create;
    this.never = never;
  }
}
