import type { Node } from 'savekit/engine';
import type { Step } from '../game.ts';
import { isWithin } from './nodes.ts';
import type { World } from './world.ts';

interface Closure {
  readonly holder: Node;
  readonly step: Step;
  readonly nodes: readonly Node[];
}

/**
 * Nodes that `_ready` keeps where no library can see them. A load keeps them right only by building the level
 * anew, so they count for as long as they and their holder stay where they are in the current level.
 */
export class Closures {
  all: Closure[] = [];
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  keep(holder: Node, step: Step, nodes: readonly Node[]): void {
    const { tree, hero } = this.#world;
    const isInLevel = (node: Node): boolean => isWithin(node, tree.currentScene!) && !isWithin(node, hero!);
    if ([holder, ...nodes].every(isInLevel)) this.all.push({ holder, step, nodes });
  }

  /** For a branch that is about to move or leave. */
  dropAround(top: Node): void {
    this.all = this.all.filter(
      ({ holder, nodes }) => ![holder, ...nodes].some((node) => isWithin(node, top)),
    );
  }
}
