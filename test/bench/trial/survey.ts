import type { Body, Stage } from '../contenders/contender.ts';
import type { Fields } from '../workloads/workload.ts';

/** What the peers keep beside the game's fields, and a signal. */
const NOT_FIELDS = new Set('id kind name scene parent children position quaternion scale hit'.split(' '));

export function gameKeys(fields: Fields): string[] {
  return Object.keys(fields).filter((key) => !NOT_FIELDS.has(key));
}

/** A stage's nodes in tree order, and the index of each one's parent. */
export function survey(stage: Stage): { nodes: Body[]; parents: number[] } {
  const nodes: Body[] = [];
  const parents: number[] = [];
  const visit = (parent: Body | null, index: number) => {
    for (const node of stage.childrenOf(parent)) {
      parents.push(index);
      visit(node, nodes.push(node) - 1);
    }
  };
  visit(null, -1);
  return { nodes, parents };
}
