import type { Node } from 'savekit/engine';
import type { Step } from '../game.ts';
import { isWithin } from './nodes.ts';
import type { World } from './world.ts';

interface Closure {
  readonly holder: Node;
  readonly step: Step;
  readonly nodes: readonly Node[];
}

/** Nodes that `_ready` keeps where no library can see them. They count for as long as they and their holder stay where they are. */
export class Closures {
  all: Closure[] = [];
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  keep(holder: Node, step: Step, nodes: readonly Node[]): void {
    if (!isWithin(holder, this.#world.hero!)) this.all.push({ holder, step, nodes });
  }

  /** For a branch that is about to move or leave. */
  dropAround(top: Node): void {
    this.all = this.all.filter(
      ({ holder, nodes }) => ![holder, ...nodes].some((node) => isWithin(node, top)),
    );
  }
}
