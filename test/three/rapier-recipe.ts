import RAPIER from '@dimforge/rapier3d-compat';
import type { SaveDict, SaveKitDeserializer, SaveKitSerializer } from 'savekit';
import { Node, Node3D } from 'savekit/engine';

await RAPIER.init();

/** The first child of a level, with the bodies as its siblings. */
export class Physics extends Node {
  _world!: RAPIER.World;

  _enterTree() {
    this._world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
    this._world.createCollider(RAPIER.ColliderDesc.cuboid(50, 0, 50)); // the floor
  }

  _physicsProcess(delta: number) {
    this._world.timestep = delta;
    this._world.step();
  }

  _exitTree() {
    this._world.free();
  }
}

class Cube extends Node3D {
  _handle = -1;

  get world() {
    return this.getNode<Physics>('../Physics')._world;
  }

  get body() {
    return this.world.getRigidBody(this._handle);
  }

  _enterTree() {
    const { x, y, z } = this.position;
    const description = RAPIER.RigidBodyDesc.dynamic().setTranslation(x, y, z).setRotation(this.quaternion);
    this._handle = this.world.createRigidBody(description).handle;
    this.world.createCollider(RAPIER.ColliderDesc.cuboid(0.5, 0.5, 0.5), this.body);
  }

  _physicsProcess() {
    this.position.copy(this.body.translation());
    this.quaternion.copy(this.body.rotation());
  }

  _exitTree() {
    this.world.removeRigidBody(this.body);
  }
}

// Either: each body saves its pose and velocity.
export class SavedCube extends Cube {
  saveToDict(serializer: SaveKitSerializer): SaveDict {
    const { body } = this;
    const motion = { linvel: { ...body.linvel() }, angvel: { ...body.angvel() }, sleeps: body.isSleeping() };
    return { ...serializer.defaultSaveToDict(), ...motion };
  }

  loadFromDict(deserializer: SaveKitDeserializer, data: SaveDict) {
    deserializer.defaultLoadFromDict(data);
    const { body } = this;
    body.setTranslation(this.position, true);
    body.setRotation(this.quaternion, true);
    body.setLinvel(data.linvel, true);
    body.setAngvel(data.angvel, true);
    if (data.sleeps) body.sleep();
  }
}

// Or: the level saves Rapier's whole world. Register ExactCube with { also: ['_handle'] }.
export class ExactCube extends Cube {}

export class ExactPhysics extends Physics {
  saveToDict(): SaveDict {
    return { snapshot: this._world.takeSnapshot() };
  }

  loadFromDict(_: SaveKitDeserializer, { snapshot }: SaveDict) {
    this._world.free();
    this._world = RAPIER.World.restoreSnapshot(snapshot);
  }
}
