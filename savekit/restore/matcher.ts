import { nameStem, validName } from '../../engine/names.ts';
import { DISPLACED, type NodeState } from '../../engine/node-state.ts';
import { nameAtBirth, originOf, stepOf, stepsFromAnchor } from '../../engine/origin.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { ID, OWNER } from '../snapshot/records-index.ts';
import type { RowNodes } from './row-nodes.ts';

/**
 * One way to know a node again: the keys that a row has, and those that a node looks for, best first. A row and a
 * node that share a key, and have the same class and scene, are one.
 */
export interface Rule {
  ofRow(row: number, bound: RowNodes): string | undefined;
  ofNode(state: NodeState, bound: RowNodes, wantedName: string): string[];
}

const idOf = (state: NodeState, { ledger }: RowNodes): number | undefined => {
  const tag = ledger.find(state);
  return tag?.era === ledger.era ? tag.id : undefined;
};

/** Two playthroughs count ids from the same start, so an id alone does not prove that two nodes are one. */
export const BY_ID: Rule = {
  ofRow: (row, bound) => `${bound.resolved.index.column(row, ID)} ${bound.birthOf(row)}`,
  ofNode: (state, bound) =>
    idOf(state, bound) === undefined ? [] : [`${idOf(state, bound)} ${state.birth || 1}`],
};

/** For an edited save, in which a new name changes what a birth seems to be. */
export const BY_ID_ALONE: Rule = {
  ofRow: (row, { resolved }) => String(resolved.index.column(row, ID)),
  ofNode: (state, bound) => (idOf(state, bound) === undefined ? [] : [String(idOf(state, bound))]),
};

/** Its place in its scene's instance. */
export const BY_PLACEMENT: Rule = {
  ofRow(row, { resolved }) {
    const template = resolved.templates[row];
    const owner = resolved.index.column(row, OWNER);
    return template?.parent && owner >= 0 ? `${owner} ${template.index}` : undefined;
  },
  ofNode: ({ owner, template }, bound) =>
    bound.rowOf(owner) < 0 ? [] : [`${bound.rowOf(owner)} ${template!.index}`],
};

/** Its maker, and its first name. That finds a node that has been renamed or moved, also in a new process. */
export const BY_ORIGIN: Rule = {
  ofRow(row, { resolved }) {
    const origin = resolved.index.origins[row];
    const template = resolved.templates[row]!;
    if (!origin)
      return template?.parent
        ? undefined
        : `${resolved.parentOf(row)} ${nameAtBirth({ name: resolved.nameOf(row), template })}`;
    // Version 1 has only the fingerprint.
    if (origin.name === '') return `${origin.maker} ?${origin.birth}`;
    const isUnique = origin.maker >= 0 || origin.arrival === 'booted' || origin.arrival === 'chunk';
    return `${isUnique ? origin.maker : `?${origin.birth}`} ${stepOf(origin)}`;
  },
  ofNode(state, bound) {
    const origin = originOf(state);
    const step = stepOf(origin);
    const keys: string[] = [];
    const steps = stepsFromAnchor(origin, (maker, between) => {
      if (bound.rowOf(maker) >= 0) keys.push(`${bound.rowOf(maker)} ${between}${step}`);
      return false;
    });
    const spawner = spawnerOf(state, bound);
    return [
      ...keys,
      `-1 ${step}`,
      `?${state.birth} ${steps}${step}`,
      `${spawner} ?${state.birth}`,
      `-1 ?${state.birth}`,
    ];
  },
};

export const EXACT: readonly Rule[] = [BY_PLACEMENT, BY_ORIGIN];

/** Its parent and name. */
export const BY_NAME: Rule = {
  ofRow: (row, { resolved }) => `${resolved.parentOf(row)} ${resolved.nameOf(row)}`,
  ofNode(state, bound, wantedName) {
    const { project } = bound.resolved.catalogue;
    const unnamed = project.nodeNameFor(state.type);
    // An unnamed node is called after its class, which a patch may have renamed since.
    const formerly =
      state.name.startsWith(unnamed) &&
      nameStem(state.name).length <= unnamed.length &&
      project.classOf(state.type)?.options.formerly;
    const former = (formerly || []).map((name) => validName(name) + state.name.slice(unnamed.length));
    const parent = bound.rowOf(state.parent);
    return parent < 0 ? [] : [state.name, wantedName, ...former].map((name) => `${parent} ${name}`);
  },
};

/** Its parent, and its name without the number. Play often spawns again what start-up code first did. */
export const BY_STEM: Rule = {
  ofRow: (row, { resolved }) =>
    resolved.templates[row]?.parent
      ? undefined
      : `${resolved.parentOf(row)} ${nameStem(resolved.nameOf(row))}`,
  ofNode: (state, bound, wantedName) =>
    bound.rowOf(state.parent) < 0 ? [] : [`${bound.rowOf(state.parent)} ${nameStem(wantedName)}`],
};

/** For start-up code that names its nodes differently each time: its spawner, and its turn among those of its class. */
export const BY_TURN: Rule = {
  ofRow(row, bound) {
    const origin = bound.resolved.index.origins[row];
    return origin?.arrival === 'spawned' && origin.name !== ''
      ? `${origin.maker} ${origin.name.slice(0, origin.name.lastIndexOf('/') + 1)}${origin.nthOfClass}`
      : undefined;
  },
  ofNode(state, bound) {
    if (state.origin?.arrival !== 'spawned') return [];
    const between = stepsFromAnchor(state.origin, (maker) => bound.rowOf(maker) >= 0);
    return [`${spawnerOf(state, bound)} ${between}${state.origin.nthOfClass}`];
  },
};

/** The last resort: its spawner alone. */
export const BY_SPAWNER: Rule = {
  ofRow: (row, bound) => (bound.spawnerOf(row) < 0 ? undefined : String(bound.spawnerOf(row))),
  ofNode: (state, bound) => (spawnerOf(state, bound) < 0 ? [] : [String(spawnerOf(state, bound))]),
};

/** The row of the node whose start-up code spawned this one, or of that one's nearest maker that has a row. */
export function spawnerOf({ origin, flags }: NodeState, bound: RowNodes): number {
  let row = -1;
  if (flags & DISPLACED && origin?.arrival === 'spawned')
    stepsFromAnchor(origin, (maker) => (row = bound.rowOf(maker)) >= 0);
  return row;
}

/** Finds the row for a node, among some rows. It serves live nodes, those that constructors make, and spawned ones. */
export class Matcher {
  readonly #bound: RowNodes;
  readonly #rowsByClass: Map<unknown, number[]>;
  /** By rule and class, made when first asked for. The rows of each key are in reverse. */
  readonly #indexes = new Map<Rule, Map<unknown, Map<string | undefined, number[]>>>();

  constructor(bound: RowNodes, rows: readonly number[]) {
    const { specs, templates } = bound.resolved;
    this.#bound = bound;
    this.#rowsByClass = groupBy(rows.toReversed(), (row) => templates[row]?.instanceOf ?? specs[row]!.type);
  }

  hasRowsFor({ template, type }: NodeState): boolean {
    return this.#rowsByClass.has(template?.instanceOf ?? type);
  }

  /** The first row that one of the rules gives and that `accepts` takes, or -1. A row that `isOpen` refuses is not offered again. */
  find(
    state: NodeState,
    rules: readonly Rule[],
    isOpen: (row: number) => boolean,
    accepts?: (row: number) => boolean,
    wantedName = state.name,
  ): number {
    if (!this.hasRowsFor(state)) return -1;
    for (const rule of rules) {
      for (const key of rule.ofNode(state, this.#bound, wantedName)) {
        const rows = this.#indexOf(rule, state.template?.instanceOf ?? state.type).get(key);
        while (rows?.length && !isOpen(rows.at(-1)!)) rows.pop();
        const row = rows?.findLast((each) => isOpen(each) && (accepts?.(each) ?? true));
        if (row !== undefined) return row;
      }
    }
    return -1;
  }

  /** Offers a row again. */
  reopen(row: number): void {
    const { specs, templates } = this.#bound.resolved;
    for (const [rule, byClass] of this.#indexes) {
      const rows = byClass
        .get(templates[row]?.instanceOf ?? specs[row]!.type)
        ?.get(rule.ofRow(row, this.#bound));
      if (rows && !rows.includes(row)) rows.push(row);
    }
  }

  #indexOf(rule: Rule, type: unknown): Map<string | undefined, number[]> {
    if (!this.#indexes.has(rule)) this.#indexes.set(rule, new Map());
    const byClass = this.#indexes.get(rule)!;
    if (!byClass.has(type))
      byClass.set(
        type,
        groupBy(this.#rowsByClass.get(type)!, (row) => rule.ofRow(row, this.#bound)),
      );
    return byClass.get(type)!;
  }
}
