import type { Node } from 'savekit/engine';
import type { Phase } from '../game.ts';
import { isSaved } from './nodes.ts';
import type { Runner } from './runner.ts';

/** What the scripts of one process have done that no save holds. It decides what a load is compared with. */
export class Changes {
  /** No load undoes these. */
  readonly lasting: string[] = [];
  /** A load puts these back as start-up code left them. */
  readonly rewired: string[] = [];
  /** Whether they have added or edited unsaved nodes. Saves hold traces of that, such as a saved node's ancestors. */
  hasUnsavedNodes = false;
  /** Whether scripts have edited the tree in the running action. */
  hasEdited = false;
  /** Whether enter or exit code has undone the same work of the running restore twice. */
  hasFought = false;
  readonly #runner: Runner;
  readonly #contested = new Set<Node>();

  constructor(runner: Runner) {
    this.#runner = runner;
  }

  get isEmpty(): boolean {
    return this.lasting.length + this.rewired.length === 0;
  }

  noteLasting(what: string): void {
    this.#runner.say(`(${what}, which no load undoes)`);
    this.lasting.push(what);
  }

  noteRewired(what: string): void {
    this.#runner.say(`(${what}, which no save holds)`);
    this.rewired.push(what);
  }

  noteEdit(node: Node): void {
    this.hasEdited = true;
    if (!isSaved(node)) this.noteUnsavedNode();
  }

  noteUnsavedNode(): void {
    this.hasUnsavedNodes = true;
    this.noteLasting('an unsaved node was added or edited');
  }

  /** A script has freed or moved the node. */
  noteDeparture(node: Node, phase: Phase): void {
    if (phase !== 'enter' && phase !== 'exit' && phase !== 'ready') return;
    if (this.#contested.has(node) && !this.hasFought) {
      this.hasFought = true;
      this.noteLasting('enter or exit code keeps moving or freeing a node');
    }
    this.#contested.add(node);
  }

  beginRestore(): void {
    this.hasFought = false;
    this.#contested.clear();
  }

  endAction(): void {
    this.hasEdited = false;
    this.#contested.clear();
  }
}
