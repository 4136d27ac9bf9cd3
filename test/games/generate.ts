import { Project, SceneTree } from 'savekit/engine';
import {
  type ClassPlan,
  everyStep,
  type Feature,
  FEATURES,
  type Game,
  type Hook,
  HOOKS,
  type ScenePlan,
} from './game.ts';
import { Maker, NAMES } from './maker.ts';
import { INTERRUPTIONS } from './oracle/interruptions.ts';
import { addLoss, addPlot } from './plots.ts';
import { STEPS } from './steps/index.ts';
import { LOSS_STEPS } from './steps/losses.ts';

const CLASSES = ['Gem', 'Wolf', 'Nest', 'Farm', 'Town'];
const SCENES = ['cart', 'hut'];
const LEVELS = ['a', 'b', 'c'];
/** One game in so many is a forest. */
const FOREST_EVERY = 10_000;
const HOOK_FEATURES: Record<Hook, [feature: Feature, share: number]> = {
  construct: ['constructors', 0.4],
  enter: ['enterCode', 0.35],
  ready: ['startUp', 0.75],
  exit: ['exitCode', 0.35],
  process: ['process', 0.35],
  beforeSave: ['hooks', 0.2],
  afterSave: ['hooks', 0.15],
  beforeLoad: ['hooks', 0.15],
  afterLoad: ['hooks', 0.2],
};
/** Most faults need these, so most games have them. */
const COMMON: readonly Feature[] = ['startUp', 'edits', 'references', 'levels', 'quickloads', 'wiring'];

/** These leave a load less to be compared with. */
const RARE: readonly Feature[] = ['hooks', 'playWiring'];

/** These are worked into a finished game. */
const LATE: readonly Feature[] = ['sleep', 'losses'];

const KINDS = Object.keys({ ...STEPS, ...INTERRUPTIONS }).filter((kind) => !(kind in LOSS_STEPS));

const dice = new SceneTree(new Project('dice')).random;

/** The game of a seed. It has some of the features that are `allowed`. */
export function generate(seed: number, allowed: readonly Feature[] = FEATURES): Game {
  dice.seed(seed);
  const share = 0.15 + 0.6 * dice.next();
  const features = FEATURES.filter(
    (each) =>
      !LATE.includes(each) &&
      dice.next() < (COMMON.includes(each) ? 0.75 : RARE.includes(each) ? share / 2 : share),
  );
  const maker = new Maker(dice, new Set(features.filter((each) => allowed.includes(each))), STEPS);
  const isForest = seed % FOREST_EVERY === FOREST_EVERY - 1 && allowed.includes('crowds');
  const game = isForest ? makeForest(maker) : makeGame(maker);
  if (!isForest) addPlot(game, maker);
  if (maker.chance(0.35) && allowed.includes('sleep')) addSleep(game, maker);
  // With rolls of their own, these plots stay as they are when the rest changes.
  dice.seed(-1 - seed);
  if (!isForest && maker.chance(1 / 12) && allowed.includes('losses')) addLoss(game, maker);
  // JSON drops the options that are off.
  return JSON.parse(JSON.stringify(game));
}

/** A branch can only sleep from one save to the next, so such a game saves often. */
function addSleep(game: Game, maker: Maker): void {
  for (const plan of Object.values(game.classes ?? {})) plan.sleeps = maker.chance(0.6);
  game.play = game.play?.flatMap((step) => (maker.chance(0.5) ? [{ do: 'save', binary: true }, step] : step));
}

function makeGame(maker: Maker): Game {
  const classes: Record<string, ClassPlan> = {};
  const scenes: Record<string, ScenePlan> = {};
  maker.favourite = maker.below(4);
  maker.habits = [
    maker.pick(['free', 'link', 'add', 'connect']),
    ...maker.list(1, 3, () => maker.pick(KINDS)),
  ];
  maker.levels = LEVELS.slice(0, maker.has('levels') ? 2 + maker.below(2) : 1);
  for (const name of CLASSES.slice(0, 2 + maker.below(4))) {
    const plan = (classes[name] = makeClass(maker));
    maker.types = [...maker.types, name];
    if (!HOOKS.some((hook) => everyStep(plan[hook]).some((step) => step.do === 'spawn')))
      maker.leaves = [...maker.leaves, name];
    const scene = SCENES[maker.scenes.length];
    if (!scene || !(maker.has('scenes') || maker.has('chunks')) || (maker.scenes[0] && maker.chance(0.5)))
      continue;
    scenes[scene] = makeScene(maker, 0.1);
    maker.scenes = [...maker.scenes, scene];
    if (maker.has('scenes')) maker.types = [...maker.types, scene];
  }
  // No other class is fit for a second `_ready`, which would spawn and connect again.
  if (maker.chance(maker.has('hero') * 0.3)) classes.Pilgrim = { asksReady: true };
  const levels = maker.levels.map((name) => [
    name,
    {
      ...makeScene(maker, 0.35),
      lacksHero: maker.chance(maker.has('hero') * (classes.Pilgrim ? 0.6 : 0.25)),
    },
  ]);
  const boot = maker.with({ phase: 'boot' });
  const changing = maker.with({ phase: 'sceneChanging' });
  const arriving = maker.with({ phase: 'sceneChanged' });
  const { add, set, shift, link, connect, keep } = STEPS;
  return {
    classes,
    scenes,
    levels: Object.fromEntries(levels),
    boot: [
      ...boot.list(0, 2, () => boot.step({ spawn: STEPS.spawn })),
      ...boot.list(0, maker.has('startUp'), () => boot.step()),
    ],
    sceneChanging: maker.chance(maker.has('exitCode') * 0.3) && changing.list(1, 2, () => changing.step()),
    sceneChanged:
      maker.chance(maker.has('arrivals') * 0.7) &&
      arriving.list(1, 2, () => arriving.step({ add, set, shift, link, connect, keep })),
    hero: maker.chance(maker.has('hero') * 0.7) && {
      type: classes.Pilgrim ? 'Pilgrim' : pickClass(maker),
      startsBeside: maker.chance(0.4),
      isParked: maker.chance(0.25),
    },
    hasLateManager: maker.chance(0.4),
    hasPlainParts: maker.chance(maker.has('parts') * 0.5),
    opensWithNewGame: maker.chance(0.5),
    play: maker.list(3, maker.chance(0.03) ? 60 : 16, () =>
      maker.chance(0.17) ? maker.with({ depth: 1 }).step(INTERRUPTIONS) : maker.step(),
    ),
  };
}

function makeClass(maker: Maker): ClassPlan {
  const plan: ClassPlan = {
    base: maker.pick([undefined, 'Node2D', 'Node3D', 'Node3D'] as const),
    saves: maker.weighted<ClassPlan['saves']>([
      [3, undefined],
      [maker.has('dicts') * 2, 'dict'],
      [maker.has('journals'), 'journal'],
    ]),
    count: maker.chance(0.3) && 1 + maker.below(4),
    hasPart: maker.chance(maker.has('parts') * 0.7),
    hasTraits: maker.chance((maker.has('traits') || maker.has('pools')) * 0.8),
    hasTricks: maker.chance(maker.has('traits') * maker.has('startUp') * 0.4),
    tagsItself: maker.chance(maker.has('startUp') * 0.05),
    setsUp: maker.chance(maker.has('setUp') * 0.7),
    hasSetter: maker.chance(maker.has('setters') * 0.6),
    isCurrent: maker.chance(maker.has('statics') * 0.6),
  };
  plan.assignsHook = maker.chance(plan.saves === 'journal' ? 0.5 : 0);
  for (const phase of HOOKS) {
    const [feature, share] = HOOK_FEATURES[phase];
    const inHook = maker.with({ phase });
    if (maker.chance(maker.has(feature) * share))
      plan[phase] = inHook.list(1, phase === 'ready' ? 3 : 2, () => inHook.step());
  }
  // A crowd that a restore does not spawn again leaves the most records open for the spawns that follow.
  if (plan.ready && maker.leaves.length > 0 && maker.chance(maker.has('crowds') * 0.06)) {
    const crowd = { do: 'spawn', type: maker.pick(maker.leaves), count: 64 + maker.below(8) };
    plan.ready.unshift({ do: 'when', is: 'firstTime', steps: [crowd] });
  }
  return plan;
}

function pickClass(maker: Maker): string {
  return maker.pick(maker.types.filter((type) => CLASSES.includes(type)));
}

function makeScene(maker: Maker, unsavedShare: number): ScenePlan {
  const isBare = maker.chance(unsavedShare * 0.6);
  return {
    type: isBare ? undefined : pickClass(maker),
    unsaved: isBare ?? maker.chance(unsavedShare * 0.6),
    children: makeChildren(maker, 3, maker.chance(0.8) ? 1 : 0),
  };
}

function makeChildren(maker: Maker, most: number, least = 1): ScenePlan['children'] {
  // Instances of one scene side by side are the hardest to tell apart.
  const favourite = maker.pick(
    maker.has('scenes') && maker.scenes[0] && maker.chance(0.5) ? maker.scenes : maker.types,
  );
  return NAMES.slice(0, most && least + maker.below(most - least + 1)).map((name) => {
    const isFolder = maker.chance(maker.has('unsaved') * 0.35);
    const type = maker.weighted([
      [3, favourite],
      [3, maker.pick(maker.types)],
      [maker.has('timers'), 'Timer'],
    ]);
    return {
      name,
      type: isFolder ? undefined : type,
      unsaved: isFolder ?? maker.chance(maker.has('unsaved') * 0.15),
      count: maker.chance(0.2) && 1 + maker.below(4),
      isElite: maker.chance(maker.has('conditions') * 0.3),
      children:
        SCENES.includes(type) && !isFolder
          ? undefined
          : maker.chance(isFolder ? 1 : 0.3) && makeChildren(maker, most - 1),
    };
  });
}

/** So many nodes from one `_ready` that short fingerprints of them would collide. */
function makeForest(maker: Maker): Game {
  const name = `T${maker.below(1000)}x`;
  const ready = [{ do: 'spawn', type: 'Gem', name, count: 100_000, steps: [{ do: 'keep', on: 'made' }] }];
  return {
    classes: { Gem: {}, Farm: { ready } },
    levels: { a: { type: 'Farm' } },
    play: [
      { do: 'free', on: 'oddChildren' },
      { do: 'load', binary: maker.chance(0.5), after: [{ do: 'restart' }] },
    ],
  };
}
