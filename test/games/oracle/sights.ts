import type { Node } from 'savekit/engine';
import { everyStep, type Step } from '../game.ts';
import { STEPS } from '../steps/index.ts';
import type { Scope } from '../steps/kind.ts';
import { branchOf, labelOf } from '../world/nodes.ts';
import type { World } from '../world/world.ts';

/** What a step of start-up code found when it last ran on a node. */
interface Sight {
  /** The library must give the code these nodes again: it spawned them, or its scene places them. */
  readonly isFirm: boolean;
  readonly value?: unknown;
  /** It rolled how many nodes to spawn, and the library must give it that roll again. */
  readonly isRolled?: boolean;
  readonly nodes: readonly Node[];
  readonly labelsThen: readonly string[];
}

/** By a node's path and a step's name: the sight, and where its nodes are now. */
export type Outlook = Map<string, Sight & { labels: string[]; isReplaced: boolean }>;

const matters = new WeakMap<Step, boolean>();

/** A load has the last word on saved state, so what leads only to that may differ. */
function leadsToUnsaved(step: Step): boolean {
  if (!matters.has(step))
    matters.set(
      step,
      everyStep([step]).some((each) => STEPS[each.do]?.leavesUnsaved?.(each)),
    );
  return matters.get(step)!;
}

/** What the start-up code of one process saw. Code that saw another world may wire another. */
export class Sights {
  readonly #seen = new WeakMap<Node, Map<string, Sight>>();
  readonly #spawned = new WeakMap<Node, (string | undefined)[]>();
  readonly #rolls = new WeakMap<Node, number>();

  noteRoll(roller: Node): void {
    this.#rolls.set(roller, this.rollsOf(roller) + 1);
  }

  noteNodes(scope: Scope, step: Step, option: string, nodes: readonly Node[], isFirm: boolean): void {
    if (leadsToUnsaved(step))
      this.#note(scope, step, option, { isFirm, nodes, labelsThen: nodes.map(labelOf) });
  }

  noteValue(scope: Scope, step: Step, value: unknown): void {
    if (leadsToUnsaved(step))
      this.#note(scope, step, 'is', { isFirm: false, value, nodes: [], labelsThen: [] });
  }

  /** Which of a node's like spawns this is depends on how many came before, under a condition or at an earlier entry. */
  noteSpawn(scope: Scope, step: Step, nodes: readonly Node[], rolls: number): void {
    const earlier = this.#spawned.get(scope.self) ?? [];
    const turn = leadsToUnsaved(step) ? earlier.filter((type) => type === step.type).length : 0;
    // Rolls come back in their order, which a condition can shift.
    const value = step.rollsCount ? `${turn} ${rolls}` : turn;
    this.#spawned.set(scope.self, [...earlier, step.type]);
    this.#note(scope, step, 'made', {
      isFirm: true,
      isRolled: step.rollsCount,
      value,
      nodes,
      labelsThen: nodes.map(labelOf),
    });
  }

  rollsOf(roller: Node): number {
    return this.#rolls.get(roller) ?? 0;
  }

  hasLookedAround(top: Node): boolean {
    return branchOf(top).some((node) =>
      [...(this.#seen.get(node)?.values() ?? [])].some(({ isFirm }) => !isFirm),
    );
  }

  outlookOf(top: Node): Outlook {
    const outlook: Outlook = new Map();
    const isReplaced = ({ nodes, labelsThen }: Sight): boolean =>
      nodes.some((node, i) => node.isFreed() && labelsThen[i][0] === '/' && top.getNodeOrNull(labelsThen[i]));
    for (const node of branchOf(top))
      for (const [name, sight] of this.#seen.get(node) ?? [])
        outlook.set(`${node.getPath()} ${name}`, {
          ...sight,
          labels: sight.nodes.map(labelOf),
          isReplaced: isReplaced(sight),
        });
    return outlook;
  }

  #note({ self, world }: Scope, step: Step, option: string, sight: Sight): void {
    if (!this.#seen.has(self)) this.#seen.set(self, new Map());
    const name = `${world.runner.nameOf(step)} ${option}`;
    const earlier = this.#seen.get(self)!.get(name);
    if (
      earlier &&
      (option === 'made' ? earlier.nodes.some((node) => node.isFreed()) : earlier.value !== sight.value)
    )
      world.changes.noteLasting('enter code ran again, to another end');
    this.#seen.get(self)!.set(name, sight);
  }
}

export function outlookOf(world: World): Outlook {
  return world.sights.outlookOf(world.tree.root);
}

/** The first step of start-up code that saw something else on the two sides, through no fault of the library. */
export function firstOtherSight(expected: Outlook, actual: Outlook): string | undefined {
  for (const [name, was] of expected) {
    const is = actual.get(name);
    if (!is) continue;
    // A load takes a node that play has put in the place of a dead one for that one.
    if (was.isReplaced && is.isReplaced) return name;
    if (was.value !== is.value || was.isFirm !== is.isFirm) return name;
    if (was.labels.length !== is.labels.length && !was.isRolled) return name;
    const isLost = (label: string, index: number): boolean => label !== 'gone' && label !== is.labels[index];
    const isRegained = (label: string, index: number): boolean =>
      label === 'gone' && is.labels[index] !== 'gone';
    // A node that has been replaced since is still the one that the code saw.
    const isSame = (label: string, index: number): boolean =>
      label !== 'gone' &&
      (label === is.labels[index] || (is.labels[index] === 'gone' && label === is.labelsThen[index]));
    // A spawn whose node is gone may take over the record of one that play has put in its place.
    if (was.isFirm ? was.labels.some(isRegained) && !was.labels.some(isLost) : !was.labels.every(isSame))
      return name;
  }
  return undefined;
}
