import type { Project } from '../../engine/project.ts';
import { FREED, type NodeState } from '../../engine/node-state.ts';
import { catalogueOf, type ProjectCatalogue } from '../model/catalogue.ts';
import { noteComponents } from '../values/components.ts';

/** Notes what each node comes with: as it first enters a tree, and again when its start-up code has run. */
export class StartingNodes {
  readonly #project: Project;
  readonly #starting: NodeState[] = [];
  #catalogue: ProjectCatalogue | undefined;
  #classCount = 0;

  constructor(project: Project) {
    this.#project = project;
  }

  noteEntry(state: NodeState): void {
    const { node } = state;
    // A game may define assets all the time, and they make no difference here.
    if (this.#classCount !== this.#project.classCount) this.#catalogue = catalogueOf(this.#project);
    this.#classCount = this.#project.classCount;
    const catalogue = this.#catalogue!;
    noteComponents(node, state.serial, catalogue, 'met');
    const hasStartUp = node._ready !== undefined || node._enterTree !== undefined;
    const mayChange = hasStartUp || catalogue.planOrNone(state.type)?.makesComponents;
    if (catalogue.hasWiredClasses && mayChange) this.#starting.push(state);
  }

  /** No start-up code is running. */
  settle(): void {
    for (const { node, serial, flags } of this.#starting.length > 0 ? this.#starting.splice(0) : [])
      if (!(flags & FREED)) noteComponents(node, serial, this.#catalogue!, 'started');
  }
}
