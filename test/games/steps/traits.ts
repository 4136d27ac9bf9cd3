import type { Step } from '../game.ts';
import type { Maker } from '../maker.ts';
import { isSaved } from '../world/nodes.ts';
import { BUILT_INS } from '../world/traits.ts';
import { attempt } from './nodes.ts';
import { ANYWHERE, type Scope, type StepKind } from './kind.ts';
import { find } from './targets.ts';

function holders(scope: Scope, step: Step): any[] {
  return find(scope, step).filter(
    (node) => 'brain' in node && (scope.phase === 'construct' || isSaved(node)),
  );
}

/** A step that changes one of the fields in `world/traits.ts`. */
function changing(
  change: (holder: any, step: Step, scope: Scope) => unknown,
  options: (maker: Maker) => object = () => ({}),
  phases = ANYWHERE,
  feature: 'traits' | 'pools' = 'traits',
): StepKind {
  return {
    phases,
    weight: (maker) => maker.has(feature) * (feature === 'pools' ? 4 : maker.isPlay ? 1.5 : 0.5),
    make: (maker) => ({ on: maker.target(20), ...options(maker) }),
    run: (scope, step) => holders(scope, step).forEach((holder) => change(holder, step, scope)),
  };
}

const AFTER_CONSTRUCTION = ANYWHERE.filter((phase) => phase !== 'construct');

export const TRAIT_STEPS: Record<string, StepKind> = {
  equip: changing(
    (holder, { item = 'fists' }, { world }) => (holder.item = world.traits.items[item]),
    (maker) => ({ item: maker.pick([undefined, 'sword', 'edge', 'step']) }),
  ),
  score: changing((holder) => holder.score.kills++, undefined, ['play']),
  switchState: changing(
    (holder) => (holder.state = holder.state === holder.chase ? holder.patrol : holder.chase),
  ),
  think: changing(({ brain }) => {
    brain.current.turns++;
    brain.current = brain.current === brain.moods.calm ? brain.moods.angry : brain.moods.calm;
  }),
  drain: changing(({ gauge }) => gauge.level--),
  switchGait: changing(
    (holder) => (holder.gait = holder.gait === holder.gaits.walk ? holder.gaits.run : holder.gaits.walk),
  ),
  switchTrick: changing(
    (holder) => {
      const { trick, _tricks } = holder;
      if (_tricks && holder.isInsideTree()) holder.trick = trick === _tricks.sit ? _tricks.beg : _tricks.sit;
    },
    undefined,
    ['play'],
  ),
  poison: changing(
    (holder, { seconds }, { world }) =>
      seconds ? (holder.poison = new world.traits.Poison(seconds)) : holder.poison && holder.poison.left--,
    (maker) => ({ seconds: maker.below(3) }),
    AFTER_CONSTRUCTION,
  ),
  holdOddity: changing(
    (holder, { kind }) => (holder.oddity = BUILT_INS[kind]?.() ?? null),
    (maker) => ({ kind: maker.pick(Object.keys(BUILT_INS)) }),
  ),
  /** Adds or removes a field that no class declares. */
  curse: changing(
    (holder, { value }) => (value ? (holder.curse = value) : delete holder.curse),
    (maker) => ({ value: maker.below(3) }),
    AFTER_CONSTRUCTION,
  ),
  gather: changing(
    ({ stock }, { usesRope }) => (usesRope ? delete stock.rope : stock.wood++),
    (maker) => ({ usesRope: maker.chance(0.4) }),
    AFTER_CONSTRUCTION,
  ),
  see: changing(
    (holder, step, scope) =>
      find(scope, step, 'to')
        .filter(isSaved)
        .forEach((node) => holder.seen.add(node)),
    (maker) => ({ to: maker.target(1) }),
    AFTER_CONSTRUCTION,
  ),
  /** Puts a new node into the holder's pool. */
  stock: changing(
    (holder, { type }, { world }) => {
      const node = world.content.create(type);
      node.name = 'Spare';
      node.addToGroup('saveable');
      holder.spares.push(node);
      world.returns?.giveUpOn(holder);
    },
    (maker) => ({ type: maker.pick(maker.leaves) }),
    ['construct', 'ready', 'play'],
    'pools',
  ),
  /** Takes a node from the pool, as a child. */
  draw: changing(
    (holder) => {
      const node = holder.isInsideTree() && holder.spares.shift();
      if (node && !node.isFreed() && !node.getParent()) attempt(() => holder.addChild(node));
    },
    undefined,
    ['play'],
    'pools',
  ),
  /** Puts a child that came from a pool into the holder's. */
  stow: changing(
    (holder) => {
      const node = holder.getChildren().find((child) => child.name.startsWith('Spare') && isSaved(child));
      if (node && holder.isInsideTree() && attempt(() => holder.removeChild(node))) holder.spares.push(node);
    },
    undefined,
    ['play'],
    'pools',
  ),
};
