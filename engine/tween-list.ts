import type { Failures } from '../base/failures.ts';
import { RUNS_PAUSED, RUNS_UNPAUSED } from './node-state.ts';
import type { TreeCore } from './tree-core.ts';
import type { Tween, TweenProcessMode } from './tween.ts';

/** The tweens of the nodes inside one tree, in the order in which they run. */
export class TweenList {
  size = 0;
  /** Removal leaves a hole that is closed later, so it is safe within a pass. */
  #slots: (Tween | null)[] = [];
  #isInPass = false;

  add(tween: Tween): void {
    if (!this.#isInPass && this.#slots.length > 2 * this.size + 16) this.#closeHoles();
    tween._slot = this.#slots.push(tween) - 1;
    this.size++;
  }

  remove(tween: Tween): void {
    if (tween._slot < 0) return;
    this.#slots[tween._slot] = null;
    tween._slot = -1;
    this.size--;
  }

  all(): Tween[] {
    return this.#slots.filter((tween) => tween !== null);
  }

  /** A tween that is added meanwhile waits for the next pass. */
  run(core: TreeCore, mode: TweenProcessMode, seconds: number, failures: Failures): void {
    if (this.#slots.length > 1.25 * this.size) this.#closeHoles();
    const slots = this.#slots;
    const { tree } = core;
    const { project } = tree;
    this.#isInPass = true;
    for (let i = 0, count = slots.length; i < count && !core.hasLoaded; i++) {
      const tween = slots[i];
      if (tween && tween.runsIn === mode)
        tween.tick(seconds, tree.paused ? RUNS_PAUSED : RUNS_UNPAUSED, project, failures);
    }
    this.#isInPass = false;
  }

  #closeHoles(): void {
    this.#slots = this.all();
    this.#slots.forEach((tween, slot) => (tween!._slot = slot));
  }
}
