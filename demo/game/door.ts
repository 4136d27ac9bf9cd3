import type { Timer } from 'savekit/engine';
import { MathUtils } from 'three';
import { Solid } from './level.ts';
import type { Socket } from './lever.ts';

/** Shuts by itself. The time that it has left is saved with its timer. */
export class Door extends Solid implements Socket {
  /** From 0 (shut) to 1. */
  openness = 0;

  get timer(): Timer {
    return this.getNode<Timer>('Timer');
  }

  open(): void {
    this.timer.start();
  }

  power(): void {
    this.open();
  }

  _physicsProcess(delta: number): void {
    this.openness = MathUtils.clamp(this.openness + (this.timer.isStopped() ? -3 : 3) * delta, 0, 1);
    const blocks = this.openness < 0.8;
    if (blocks) this.addToGroup('solid');
    else if (this.isInGroup('solid')) this.removeFromGroup('solid');
  }
}
