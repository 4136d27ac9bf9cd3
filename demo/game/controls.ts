import { Node } from 'savekit/engine';
import { type Player, playerOf } from './player.ts';

export type Action = 'grab' | 'spawn' | 'smash';

export interface Input {
  /** From -1 to 1: west to east, and north to south. */
  x?: number;
  z?: number;
  action?: Action | undefined;
}

export type InputSource = (player: Player) => Input;

/** Steers the player. It is not saveable, so loads leave it alone. */
export class Controls extends Node {
  readonly #input: InputSource;

  constructor(input: InputSource) {
    super();
    this.name = 'Controls';
    this.#input = input;
  }

  _physicsProcess(delta: number): void {
    const player = playerOf(this.getTree());
    player?.obey(this.#input(player), delta);
  }
}
