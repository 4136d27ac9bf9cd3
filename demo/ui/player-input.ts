import type { SaveManager } from 'savekit';
import type { Node3D, SceneTree } from 'savekit/engine';
import type { Vector3 } from 'three';
import {
  type Action,
  Crate,
  Gift,
  type InputSource,
  levelOf,
  nextStop,
  Pickup,
  Plate,
  Portal,
} from '../game/index.ts';
import type { Stage } from '../view/stage.ts';
import { focusGame, gameKeyOf, keepKeysWithGame, onShortcut } from './shortcuts.ts';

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
    const way = this.#goal && nextStop(player, this.#goal).sub(player.position);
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
    keepKeysWithGame();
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
      focusGame();
      this.#held.add(event.code);
      this.#goal = undefined;
      tree.paused = false;
    });
    addEventListener('keyup', ({ code }) => this.#held.delete(code));
    addEventListener('blur', () => this.#held.clear());

    const { canvas } = stage;
    canvas.addEventListener('pointerdown', (event) => {
      this.#dragged = stage.nodesAt(event).find((node) => node instanceof Crate);
      this.#goal = this.#dragged ? undefined : goalAt(event, tree, stage);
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

/** A thing that floats or stands tall is drawn over the ground behind it, which is not where the player wants to go. */
function goalAt(event: PointerEvent, tree: SceneTree, stage: Stage): Vector3 | undefined {
  const isGoal = (node: unknown): node is Node3D =>
    [Pickup, Portal, Gift, Plate].some((type) => node instanceof type);
  // A spinning coin is too thin to hit, above all with a finger.
  const isNear = ({ position }: Node3D): boolean => stage.distanceTo(event, position.clone().setY(0.6)) < 0.5;
  const thing = stage.nodesAt(event).find(isGoal) ?? levelOf(tree).getChildren().filter(isGoal).find(isNear);
  return (thing?.position.clone() ?? stage.pointAt(event, 0))?.setY(0);
}
