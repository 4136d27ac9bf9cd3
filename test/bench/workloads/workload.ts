import type { Random } from './random.ts';

export type Fields = Record<string, unknown>;
export type Class<T extends object = object> = new () => T;

export interface Emitter {
  connect(listener: () => void): unknown;
}

export interface Item {
  id: string;
  count: number;
  wear: number;
}

export interface NodeSpec {
  /** The name of its class. */
  kind: string;
  /** The scene that it is an instance of. */
  scene?: string;
  name: string;
  /** The index of an earlier node of the same list, or -1 for the root. */
  parent: number;
  position: [number, number, number];
  quaternion?: [number, number, number, number];
  scale?: [number, number, number];
  /** Only those that are not left at their default. */
  fields: Fields;
  /** The index of the node that it refers to. */
  target?: number;
  /** An index into the workload's inventories. */
  inventory?: number;
  /** The fields of its component. */
  armour?: Fields;
  /** Whether a level has put it at its position, rather than play. */
  isPlaced?: boolean;
}

/** A world as plain data, from which every contender builds the same one. */
export interface Workload {
  /** Declares the game's classes on a contender's own kind of node. */
  classes: (Base: Class, Signal: Class<Emitter>) => Record<string, Class>;
  /** The classes of the objects that nodes make for themselves. */
  components?: Record<string, Class>;
  /** The class of each scene, by path. */
  scenes?: Record<string, string>;
  /** Nodes that a level places. They are content, which a save need not repeat. */
  level?: NodeSpec[];
  /** Nodes that the game has spawned or changed. */
  nodes: NodeSpec[];
  inventories?: Item[][];
  /** Whether nodes move in whole steps. */
  onGrid?: boolean;
  /** The share of nodes that move between two rounds. The default is a tenth. */
  busyShare?: number;
}

export type Draws = Record<string, (random: Random) => unknown>;

/** How often a field is away from its default. */
export const CHANGED_SHARE = 0.6;

export function drawFields(draws: Draws, random: Random): Fields {
  const fields: Fields = {};
  for (const key in draws) if (random.chance(CHANGED_SHARE)) fields[key] = draws[key]!(random);
  return fields;
}

/** Numbers the nodes of each kind: `Enemy`, `Enemy2`, `Enemy3`. */
export function namer(): (stem: string) => string {
  const counts = new Map<string, number>();
  return (stem) => {
    const count = (counts.get(stem) ?? 0) + 1;
    counts.set(stem, count);
    return count === 1 ? stem : stem + count;
  };
}

/** Nodes of random kinds at random places, in a tree four deep. */
export function scatter(
  count: number,
  kinds: readonly string[],
  random: Random,
  fieldsOf: (kind: string) => Fields,
): NodeSpec[] {
  const fan = Math.ceil(count ** (1 / 4));
  const nameFor = namer();
  return Array.from({ length: count }, (_, index) => {
    const kind = random.pick(kinds);
    return {
      kind,
      name: nameFor(kind),
      parent: Math.floor(index / fan) - 1,
      position: [random.between(-500, 500), random.between(0, 50), random.between(-500, 500)],
      fields: fieldsOf(kind),
    };
  });
}
