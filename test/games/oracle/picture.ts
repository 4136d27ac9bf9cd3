import { Node, Node2D, Node3D, Timer } from 'savekit/engine';
import { present } from '../../../engine/callable.ts';
import { positionOwners } from '../world/classes.ts';
import { isPooled, isSaved, tweensOf } from '../world/nodes.ts';
import type { World } from '../world/world.ts';

/** By a place such as `/root/a/A.bag.items`, the value there. */
export type Facts = Map<string, string>;
export type Fields = Record<string, unknown>;

/** An expected fact that mentions this always holds. */
export const ANYTHING = '(anything)';

export interface View {
  /** What a thing was earlier. The default is what it is now. */
  earlier?: ReadonlyMap<object, Fields>;
  /** A label for a thing that is not to be looked into. */
  outside?(thing: object): string | undefined;
  /** The nodes that were in pools then. */
  pooled?: ReadonlySet<Node>;
  /** A child that is left out. */
  without?(child: Node): boolean;
}

function transformOf(node: Node): string | undefined {
  if (node instanceof Node3D) return `${node.position.x} ${node.rotation.y}`;
  return node instanceof Node2D ? `${node.position.x} ${node.rotation}` : undefined;
}

/** Freeing a node leaves these as they were, so they too are a model for a return. */
function ongoingOf(node: any): Fields {
  const tweens = tweensOf(node);
  const calls =
    (node.fired ?? node.timeout)
      ?.allConnections()
      .filter(({ handler, endedAt }) => handler.method && endedAt === 0) ?? [];
  const { beats, glide, motion } = node;
  return {
    beats: beats === undefined ? undefined : `${beats} ${glide}`,
    tweens: tweens
      .map(({ step, elapsed, loopsDone, paused }) => `${step} ${elapsed} ${loopsDone} ${paused}`)
      .join('; '),
    motion: tweens.indexOf(motion),
    wires: calls.map(({ handler }) => present(handler.target)).filter(isSaved),
  };
}

/** All that a save holds of a node, an object or the globals, in the terms of the first release. */
export function fieldsOf(world: World, thing: any): Fields {
  const { content, release } = world;
  const count = release.count in thing ? thing[release.count] - release.zero : undefined;
  const { friend, bag, part } = thing;
  if (!(thing instanceof Node))
    return { type: content.typeOf(thing), count, friend, bag, items: thing.items?.slice(), x: thing.x };
  const { name } = thing;
  const children = thing.getChildren();
  if (!isSaved(thing)) return { name, children };
  const { isElite, hasBegun, isOpen, arrivals } = thing as any;
  return {
    name,
    children,
    type: `${content.typeOf(thing)} ${content.sceneOf(thing)}`,
    groups: thing.getGroups().join(),
    count,
    flags: isElite === undefined ? undefined : `${isElite} ${hasBegun} ${thing.processPriority}`,
    isOpen,
    arrivals,
    transform: transformOf(thing),
    timer: thing instanceof Timer ? `${thing.countdown} ${thing.waitTime} ${thing.oneShot}` : undefined,
    ...ongoingOf(thing),
    friend,
    bag,
    part,
    ...world.traits.fieldsOf(thing),
    ...(thing as any).reveal?.(),
  };
}

/** The nodes and objects that saved state leads to, short of those that `stops` it. */
export function reachedFrom(
  world: World,
  roots: readonly object[],
  stops: (thing: object) => boolean,
  earlier?: View['earlier'],
): Set<object> {
  const reached = new Set(roots);
  for (const thing of reached) {
    const values = [
      ...Object.values(earlier?.get(thing) ?? fieldsOf(world, thing)).flat(),
      positionOwners.get(thing),
    ];
    for (const value of values as any[])
      if (Object(value) === value && !stops(value) && (!value.isFreed?.() || earlier?.has(value)))
        reached.add(value);
  }
  return reached;
}

/** The saved state of a branch and of all that it leads to. A thing is labelled by the first place that holds it. */
export function pictureOf(world: World, top: Node, view: View, topLabel = 'top', globals?: object): Facts {
  const facts: Facts = new Map();
  const labels = new Map<object, string>();
  const cache = new Map<object, Fields>();
  const read = (thing: object): Fields => {
    let fields = cache.get(thing);
    if (!fields) cache.set(thing, (fields = view.earlier?.get(thing) ?? fieldsOf(world, thing)));
    return fields;
  };
  const isShown = (node: Node): boolean =>
    !node.isQueuedForDeletion() &&
    !view.without?.(node) &&
    (read(node).type !== undefined || childrenOf(node).length > 0);
  const childrenOf = (node: Node): Node[] => (read(node).children as Node[]).filter(isShown);
  const isDoomed = (node: Node | null): boolean =>
    node !== null && (node.isQueuedForDeletion() || isDoomed(node.getParent()));

  function labelBranch(node: Node, label: string): void {
    if (!labels.has(node)) labels.set(node, label);
    for (const child of childrenOf(node)) labelBranch(child, `${label}/${read(child).name as string}`);
    (read(node).spares as Node[] | undefined)?.forEach((spare, index) => {
      if (!labels.has(spare) && (view.pooled?.has(spare) ?? isPooled(spare)))
        labelBranch(spare, `${label}/spare ${index}`);
    });
  }

  function show(value: any, place: string): string {
    if (Object(value) !== value) return String(value);
    if (Array.isArray(value)) {
      const items = value.map((item, index) => show(item, `${place}[${index}]`));
      // A wire or a set's member ends with its node, and a wire that a return's start-up code makes again comes last.
      return `[${(/\.(wires|seen)$/.test(place) ? items.filter((item) => item !== 'null').sort() : items).join(', ')}]`;
    }
    if (value instanceof Node) {
      const isThere = labels.has(value) || !(value.isFreed() || isDoomed(value));
      // A reference to an unsaved node is among the unsaved facts.
      if (!isThere || read(value).type === undefined) return 'null';
    }
    const owner = positionOwners.get(value);
    const ownerLabel = owner ? show(owner, place) : 'null';
    if (ownerLabel !== 'null') return `the position of ${ownerLabel}`;
    const known = labels.get(value) ?? view.outside?.(value);
    if (known) return known;
    if (value instanceof Node) labelBranch(value, `(${place})`);
    else labels.set(value, place);
    return labels.get(value)!;
  }

  labelBranch(top, topLabel);
  if (globals) labels.set(globals, 'globals');
  for (const [thing, label] of labels) {
    const fields = read(thing);
    for (const key in fields) {
      const place = `${label}.${key}`;
      if (key === 'children')
        facts.set(
          place,
          childrenOf(thing as Node)
            .map((child) => read(child).name)
            .join(),
        );
      else if (key === 'name' ? label.endsWith(')') : fields[key] !== undefined)
        facts.set(place, show(fields[key], place));
    }
  }
  return facts;
}

/** All that a save holds, but for the generator's state and the insides of remembered levels. */
export function savedFactsOf(world: World): Facts {
  const { tree, saves, game, release } = world;
  const remembered = Object.keys(game.levels ?? {}).filter((level) =>
    saves.levels.has(release.pathOf(level)),
  );
  return pictureOf(world, tree.root, {}, '/root', world.globals)
    .set('traits.kills', String(world.traits.score.kills))
    .set('tree.time', String(tree.time))
    .set('tree.currentScene', tree.currentScene ? world.content.sceneOf(tree.currentScene) : 'null')
    .set('saves.levels', remembered.join());
}

export interface Difference {
  place: string;
  expected: string | undefined;
  actual: string | undefined;
}

/** The expected facts that do not hold. */
export function differencesOf(expected: Facts, actual: Facts): Difference[] {
  const differences: Difference[] = [];
  for (const [place, value] of expected)
    if (value !== actual.get(place) && !value.includes(ANYTHING))
      differences.push({ place, expected: value, actual: actual.get(place) });
  return differences;
}

/** Of long values, it shows the part where they begin to differ. */
function describe({ place, expected = '', actual = '' }: Difference): string {
  let same = 0;
  while (same < actual.length && actual[same] === expected[same]) same++;
  const from = Math.max(same - 80, 0);
  const [was, is] = [expected, actual].map(
    (text) =>
      (from ? '...' : '') + text.slice(from, from + 160) + (text.length > from + 160 ? '...' : '') ||
      '(nothing)',
  );
  return `\n  ${place} is ${is}, not ${was}`;
}

export function failWith({ runner }: World, check: string, differences: readonly Difference[]): void {
  if (differences.length === 0) return;
  runner.fail(check, differences[0].place.split('.').at(-1)!, differences.slice(0, 4).map(describe).join(''));
}

export function assertHolds(world: World, check: string, expected: Facts, actual: Facts): void {
  failWith(world, check, differencesOf(expected, actual));
}
