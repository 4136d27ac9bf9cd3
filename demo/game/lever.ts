import { callable, Node3D, Signal } from 'savekit/engine';
import type { Player } from './player.ts';

/** What a wire can lead to. It is in the group `sockets`. */
export interface Socket extends Node3D {
  power(): void;
}

export class Lamp extends Node3D implements Socket {
  isLit = false;

  power(): void {
    this.isLit = !this.isLit;
  }
}

/** The player lays its wire. No field holds that: the wire is a connection, which is saved as it is. */
export class Lever extends Node3D {
  readonly pulled: Signal = new Signal();
  /** From 0 (at rest) to 1. */
  tilt = 0;

  get socket(): Socket | undefined {
    return this.pulled.getCallables()[0]?.target as Socket | undefined;
  }

  use(player: Player): void {
    if (this.socket) this.#pull();
    else player.wireFrom = this;
  }

  wireTo(socket: Socket): void {
    this.pulled.connect(callable(socket, 'power'));
  }

  cutWire(): void {
    for (const wire of this.pulled.getCallables()) this.pulled.disconnect(wire);
  }

  #pull(): void {
    this.createTween().tweenProperty(this, 'tilt', 0, 0.8).from(1).setTrans('back');
    this.pulled.emit();
  }
}
