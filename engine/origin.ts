import { fingerprint } from '../base/fingerprint.ts';
import type { Arrival } from '../base/tree-terms.ts';
import { ADDED_LATE, branchOf, DISPLACED, extrasOf, LOST_PLACED, type NodeState } from './node-state.ts';
import { wiring } from './wiring.ts';

export type { Arrival };

/** Where a node came from. It is the same whenever the same code runs, so it finds the node in another process. */
export interface Origin {
  /** Null once it is freed. */
  node: NodeState | null;
  maker: Origin | null;
  readonly arrival: Arrival;
  /** Its first name, its id in its scene, or a chunk's key. `''` if it comes from a save that did not say. */
  readonly name: string;
  /** Of a spawned node: how many of that name, and of its class, its maker had spawned before it. */
  readonly nthOfName: number;
  readonly nthOfClass: number;
}

/** Gives a node an origin that does not follow from its place. */
export function setOrigin(state: NodeState, origin: Omit<Origin, 'node'>, birth: number): void {
  // Other origins may lead to the old one.
  state.origin = Object.assign(state.origin ?? {}, origin, { node: state });
  state.birth = birth;
  state.flags |= DISPLACED;
}

/** Works out the origins of the node and its makers, as far as they have none yet. */
export function originOf(state: NodeState): Origin {
  let made: Origin | undefined;
  for (let each: NodeState | null = state; each; each = each.owner ?? each.parent) {
    const known = each.origin;
    const origin = (each.origin ??= {
      node: each,
      maker: null,
      arrival: each.flags & ADDED_LATE ? 'added' : 'built',
      name: nameAtBirth(each),
      nthOfName: 0,
      nthOfClass: 0,
    });
    if (made) made.maker = origin;
    if (known) break;
    made = origin;
  }
  return state.origin!;
}

/** Levels often share a name, so an instance goes by its scene too. No name has a colon. */
export function nameAtBirth({ name, template }: Pick<NodeState, 'name' | 'template'>): string {
  if (template?.parent) return `:${template.id}`;
  return template ? `${template.home.firstPath}:${name === template.name ? template.firstName : name}` : name;
}

/** Call it before a node's parent or name changes. */
export function displace(state: NodeState): void {
  // Until it enters a tree, only a node that a scene places has a place of its own.
  if (state.birth === 0 && !state.owner) return;
  originOf(state);
  state.flags |= DISPLACED;
  if (state.owner) state.owner.flags |= LOST_PLACED;
}

/** Gives a node that start-up code adds an origin that is the same whenever that code runs. */
export function noteSpawn(spawner: NodeState, child: NodeState): void {
  const counts = (extrasOf(spawner).spawnCounts ??= new Map());
  const { name, type } = child;
  const [nthOfName = 0, nthOfClass = 0] = [counts.get(name), counts.get(type)];
  counts.set(name, nthOfName + 1).set(type, nthOfClass + 1);
  const isBooted = child.serial < spawner.tree!.bootEnd && spawner.serial >= spawner.tree!.bootEnd;
  setOrigin(
    child,
    isBooted
      ? { maker: null, arrival: 'booted', name, nthOfName: 0, nthOfClass: 0 }
      : { maker: originOf(spawner), arrival: 'spawned', name, nthOfName, nthOfClass },
    fingerprint(spawner.birth, `${name}/${nthOfName}`),
  );
}

/** The birth of a node that was added to a waiting branch, until it first enters the tree. */
const UNBORN = 1;

/** Saves keep this, so that its first `_ready` is not taken for one that a restart repeats. */
export function noteUnborn(state: NodeState): void {
  const maker = originOf(state.parent!);
  setOrigin(
    state,
    { maker, arrival: 'added', name: nameAtBirth(state), nthOfName: 0, nthOfClass: 0 },
    UNBORN,
  );
  state.flags |= ADDED_LATE;
  // As at an entry, its constructor is over.
  wiring.entries++;
}

export function isUnborn({ birth, origin }: NodeState): boolean {
  return birth === UNBORN && origin?.arrival === 'added';
}

/** For a node that is freed. No code makes what play added again, so a chain of makers can end there. */
export function endOrigin({ origin }: NodeState): void {
  if (!origin) return;
  origin.node = null;
  if (origin.arrival === 'added') origin.maker = null;
}

/** What tells a node from the others that its maker has made. */
export function stepOf({ arrival, name, nthOfName }: Pick<Origin, 'arrival' | 'name' | 'nthOfName'>): string {
  return arrival === 'spawned'
    ? `${name}#${nthOfName}`
    : arrival === 'chunk' || arrival === 'booted'
      ? `@${name}`
      : name;
}

/**
 * Goes up through the makers of a node until `isAnchor` accepts one, and returns the steps of those between,
 * each with a slash after it. What play added is as far as it goes, since no code makes that again.
 */
export function stepsFromAnchor(
  origin: Origin,
  isAnchor: (maker: NodeState, steps: string) => boolean,
): string {
  let steps = '';
  for (let each = origin; each.maker; steps = `${stepOf((each = each.maker))}/${steps}`)
    if ((each.maker.node && isAnchor(each.maker.node, steps)) || each.arrival === 'added') break;
  return steps;
}

/** Makes a copy of a branch one that play has added where it is now, so that no load takes it for its original. */
export function renewOrigins(top: NodeState, birthOf: (state: NodeState) => number): void {
  const own = originOf(top);
  const origin = {
    maker: originOf(top.parent!),
    arrival: 'added',
    name: nameAtBirth(top),
    nthOfName: 0,
    nthOfClass: 0,
  } as const;
  if (own.arrival !== 'chunk') setOrigin(top, origin, birthOf(top));
  for (const state of branchOf(top).slice(1))
    if (state.origin?.arrival !== 'chunk')
      state.birth = state.flags & DISPLACED ? fingerprint(top.birth, String(state.birth)) : birthOf(state);
}
