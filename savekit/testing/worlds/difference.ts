import type { WorldNode } from './world.ts';

export interface Difference {
  /** The first three are about a node as a whole. `shared` is one object on one side, and two on the other. */
  readonly change: 'added' | 'removed' | 'moved' | 'changed' | 'shared';
  /** The path of a node, or `globals` or `tree`. */
  readonly node: string;
  /** The way from there to the value, such as `inventory[2].count`. It is empty for a node as a whole. */
  readonly field: string;
  /** The two together. */
  readonly place: string;
  /** What each side has, in short. */
  readonly a: string;
  readonly b: string;
}

/** The nearest node or object of a class, and the field of it that leads on. */
export interface Holding {
  readonly holder: object | undefined;
  readonly key: string | undefined;
  /** The same for the way to that object. */
  readonly outer?: Holding | undefined;
}

/** A difference, with what it is in. */
export interface Finding extends Difference, Holding {
  readonly worldNode: WorldNode | undefined;
}

/** Where the comparison is. */
export interface Spot extends Holding {
  readonly top: string;
  readonly worldNode: WorldNode | undefined;
  readonly steps: string;
  /** For a dictionary of `saveToDict`: the classes of its owner. */
  readonly types?: readonly string[] | undefined;
}

const MOST_STEP_LENGTH = 400;

export function spotOf(node: WorldNode): Spot {
  return { top: node.path, worldNode: node, steps: '', holder: node.source, key: undefined };
}

export function stepInto(
  { top, worldNode, steps, holder, key, outer }: Spot,
  step: string,
  field?: string,
): Spot {
  // A very long way keeps its start and its last step.
  const start = steps.length > MOST_STEP_LENGTH ? `${steps.slice(0, MOST_STEP_LENGTH)}…` : steps;
  return { top, worldNode, steps: start + step, holder, key: key ?? field, outer };
}
