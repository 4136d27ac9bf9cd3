import type { SaveManager } from 'savekit';
import type { Vector3 } from 'three';
import { type Action, Crate, type InputSource } from '../game/index.ts';
import type { Stage } from '../view/stage.ts';
import { gameKeyOf, onShortcut } from './shortcuts.ts';

const ACTIONS: Record<string, Action> = { KeyE: 'grab', KeyC: 'spawn', KeyX: 'smash' };
const WALKING = /^(Key[WASD]|Arrow)/;

/** Turns the keyboard and the pointer into the game's input. Any of it ends a pause. */
export class PlayerInput {
  readonly #held = new Set<string>();
  readonly #actions: Action[] = [];
  #goal: Vector3 | undefined;
  #dragged: Crate | undefined;

  readonly read: InputSource = (player) => {
    const isHeld = (...codes: string[]): number => Number(codes.some((code) => this.#held.has(code)));
    const action = this.#actions.shift();
    const way = this.#goal?.clone().sub(player.position);
    if (way && way.length() > 0.1) return { x: way.x / way.length(), z: way.z / way.length(), action };
    this.#goal = undefined;
    return {
      x: isHeld('KeyD', 'ArrowRight') - isHeld('KeyA', 'ArrowLeft'),
      z: isHeld('KeyS', 'ArrowDown') - isHeld('KeyW', 'ArrowUp'),
      action,
    };
  };

  listen({ tree, afterLoad }: SaveManager, stage: Stage): void {
    const letGo = (): void => (this.#goal = this.#dragged = undefined);
    tree.sceneChanged.connect(letGo);
    afterLoad.connect(letGo);

    for (const [code, action] of Object.entries(ACTIONS)) {
      onShortcut(code, () => {
        this.#actions.push(action);
        tree.paused = false;
      });
    }
    addEventListener('keydown', (event) => {
      if (!WALKING.test(gameKeyOf(event) ?? '')) return;
      event.preventDefault();
      this.#held.add(event.code);
      this.#goal = undefined;
      tree.paused = false;
    });
    addEventListener('keyup', ({ code }) => this.#held.delete(code));
    addEventListener('blur', () => this.#held.clear());

    const { canvas } = stage;
    canvas.addEventListener('pointerdown', (event) => {
      this.#dragged = stage.nodesAt(event).find((node) => node instanceof Crate);
      this.#goal = this.#dragged ? undefined : stage.pointAt(event, 0)?.setY(0);
      canvas.setPointerCapture(event.pointerId);
      tree.paused = false;
    });
    canvas.addEventListener('pointermove', (event) => {
      const point = this.#dragged?.isInsideTree() && stage.pointAt(event, 0.45);
      if (point) this.#dragged!.dragTo(point.x, point.z);
    });
    canvas.addEventListener('lostpointercapture', () => (this.#dragged = undefined));
  }
}
