import type { ClassPlan, Feature, Game, ScenePlan, Step } from './game.ts';
import type { Maker } from './maker.ts';

/** Lines for the `_ready` of the first level and of its child `A`, and the play that the game begins with. */
interface Plot {
  level?: Step;
  child?: Step;
  play: Step[];
}

/** Each needs start-up code and play to meet on one node, which chance alone brings about in too few games. */
const PLOTS: [Feature, Plot][] = [
  ['setUp', { level: { do: 'rouse', on: './A' }, play: [{ do: 'free', on: './A' }] }],
  ['setUp', { level: { do: 'move', on: './A', under: './B' }, play: [{ do: 'free', on: './A' }] }],
  ['setUp', { child: { do: 'rouse', on: '../B' }, play: [{ do: 'move', on: './A', under: './B' }] }],
  [
    'bus',
    {
      level: { do: 'connect', signal: 'bus', once: true },
      play: [{ do: 'load', after: [{ do: 'emit', signal: 'bus' }] }],
    },
  ],
  [
    'unsaved',
    {
      level: { do: 'connect', on: './A', once: true },
      play: [{ do: 'load', after: [{ do: 'emit', on: './A' }] }],
    },
  ],
  ...[undefined, 'part', 'position'].map((piece): [Feature, Plot] => [
    'statics',
    {
      level: { do: 'keep', on: 'current', piece },
      play: [{ do: 'load', after: [{ do: 'free', on: 'current' }] }],
    },
  ]),
];

/** Works a plot or none into a finished game. */
export function addPlot(game: Game, maker: Maker): void {
  const plots = PLOTS.filter(([feature]) => maker.has(feature));
  if (plots.length === 0 || !maker.chance(maker.has('startUp') * 0.5)) return;
  const { level, child, play } = structuredClone(maker.pick(plots)[1]);
  const { type, children } = game.levels!.a;
  const plan = game.classes![(level ? type : children?.[0]?.type)!];
  if (!plan) return;
  (plan.ready ??= []).push(level ?? child!);
  game.play!.unshift(...play);
}

/** Adds its own nodes and start-up code to a game, and gives the play that a load must undo. */
type Loss = (game: Game, maker: Maker) => Step[];

const HIT = { name: 'Hit', type: 'Hit', unsaved: true };

function place(game: Game, child: ScenePlan & { name: string }): void {
  (game.levels!.a.children ??= []).push(child);
}

/** Gives the lines to the first level or to a new child of it, with that one's path. */
function addHolder(game: Game, maker: Maker, plan: ClassPlan, child?: ScenePlan & { name: string }): string {
  const level = game.levels!.a;
  if (maker.chance(0.35)) {
    game.classes!.Lair = plan;
    place(game, { name: 'Lair', type: 'Lair', children: child && [child] });
    return '/root/a/Lair';
  }
  // The level gets a class of its own, as other nodes may share the one that it has.
  const own = structuredClone(game.classes![level.type!]) ?? {};
  game.classes!.Lair = { ...own, ...plan, ready: [...plan.ready!, ...(own.ready ?? [])] };
  level.type = 'Lair';
  if (child) place(game, child);
  return '/root/a';
}

function hold(maker: Maker, on: string): Step {
  return maker.chance(0.5) ? { do: 'keep', on } : { do: 'connect', on, noOwner: maker.chance(0.25) };
}

/** Boot code adds a saved node with an unsaved part. Unlike the hero he is in no module variable, so he can die. */
function addAlly(game: Game, first?: Step[]): void {
  game.scenes!.ally = { type: 'Boss', children: [HIT] };
  game.boot!.push({ do: 'spawn', type: 'ally', name: 'Ally', first });
}

/** A HUD, or the boot code itself, gets hold of a node beside the level. */
function watchFromBeside(game: Game, maker: Maker, on: string): void {
  if (maker.chance(0.3)) return void game.boot!.push({ do: 'connect', on, noOwner: maker.chance(0.5) });
  game.classes!.Hud = { ready: [hold(maker, on)] };
  game.boot!.push({ do: 'spawn', type: 'Hud', name: 'Hud', unsaved: maker.chance(0.6) });
}

function freeing(maker: Maker, on: string): Step[] {
  return [{ do: 'free', on, queued: maker.chance(0.3) }];
}

/** Start-up code holds an unsaved part of a saved node, which dies. */
const losePart: Loss = (game, maker) => {
  if (maker.chance(0.4)) {
    addAlly(game);
    watchFromBeside(game, maker, '/root/Ally/Hit');
    return freeing(maker, '/root/Ally');
  }
  const boss = { name: 'Boss', type: 'Boss', children: [HIT] };
  return freeing(maker, `${addHolder(game, maker, { ready: [hold(maker, './Boss/Hit')] }, boss)}/Boss`);
};

/** Play takes out a node that listens or is held, and does not free it. */
const loseByRemoval: Loss = (game, maker) => {
  if (maker.chance(0.7))
    game.classes!.Boss.ready = [
      { do: 'connect', signal: maker.pick(['bus', 'bus', 'stepped']), noOwner: maker.chance(0.3) },
    ];
  if (maker.chance(0.25)) {
    addAlly(game);
    watchFromBeside(game, maker, '/root/Ally');
    return [{ do: 'remove', on: '/root/Ally' }];
  }
  const boss = { name: 'Boss', type: 'Boss' };
  const isSpawned = maker.chance(0.5);
  const holding = maker.list(0, 1, () => hold(maker, isSpawned ? 'made' : './Boss'));
  const holder = isSpawned
    ? addHolder(game, maker, { ready: [{ do: 'spawn', ...boss, steps: holding }] })
    : addHolder(game, maker, { ready: holding }, boss);
  return [{ do: 'remove', on: `${holder}/Boss` }];
};

/** Boot code gives something to a saved node or to its unsaved part, and the node dies. */
const loseGifts: Loss = (game, maker) => {
  game.classes!.Boss.takesGifts = game.classes!.Hit.takesGifts = true;
  const field = maker.pick(['_input', '_settings']);
  const early = maker.chance(0.5) && { do: 'give', on: 'made', field: maker.pick([field, '_slot']) };
  const late = maker
    .list(early ? 0 : 1, 1, () => maker.pick(['/root/Ally', '/root/Ally/Hit', '/root/Ally/Hit']))
    .map((on) => (maker.chance(0.6) ? { do: 'give', on, field } : { do: 'spawn', under: on, unsaved: true }));
  addAlly(game, early && [early]);
  game.boot!.push(...late);
  return freeing(maker, '/root/Ally');
};

/** Play adds a node that start-up code has kept for later, and changes it. */
const loseReserve: Loss = (game, maker) => {
  const boss = maker.chance(0.5) && { name: 'Boss', type: 'Boss' };
  const reserve = boss ? { on: './Boss' } : { type: 'Boss', inTable: maker.chance(0.8) };
  const holder = addHolder(game, maker, { reserves: true, ready: [{ do: 'reserve', ...reserve }] }, boss);
  return [
    { do: 'release', as: holder },
    { do: maker.pick(['add', 'add', 'free']), on: `${holder}/Boss` },
  ];
};

/** Unsaved nodes roll how many nodes they spawn elsewhere, and wire them. */
const loseRolls: Loss = (game, maker) => {
  const steps = [{ do: maker.pick(['keep', 'connect']), on: 'made' }];
  game.classes!.Den = { ready: [{ do: 'spawn', type: 'Boss', under: '../Pack', rollsCount: true, steps }] };
  place(game, { name: 'Pack', unsaved: maker.chance(0.5) });
  for (const name of ['Den', 'Cave', 'Lodge']) place(game, { name, type: 'Den', unsaved: true });
  return [maker.pick([{ do: 'restart' }, { do: 'go' }, { do: 'free', on: '/root/a/Pack/Boss' }])];
};

/** A marker spawns and wires a node, and frees itself. */
const loseSpawnOfMarker: Loss = (game, maker) => {
  const steps = [{ do: 'connect', on: 'made' }];
  const spawn = { do: 'spawn', type: 'Boss', under: '../Pack', rollsCount: maker.chance(0.5), steps };
  game.classes!.Marker = { ready: [spawn, { do: 'free', queued: true, unsaved: true }] };
  place(game, { name: 'Pack', unsaved: maker.chance(0.5) });
  place(game, { name: 'Marker', type: 'Marker', unsaved: maker.chance(0.5) });
  return [maker.pick([{ do: 'restart' }, { do: 'free', on: '/root/a/Pack/Boss' }])];
};

/** Works into a finished game a quickload that must bring back what start-up code had hold of. */
export function addLoss(game: Game, maker: Maker): void {
  game.classes!.Boss = { base: maker.pick([undefined, 'Node2D', 'Node3D'] as const) };
  game.classes!.Hit = {};
  const after = maker.pick([losePart, loseByRemoval, loseGifts, loseReserve, loseRolls, loseSpawnOfMarker])(
    game,
    maker,
  );
  // A second load shows what the first has left behind.
  const loads = maker.list(1, 2, () => ({
    do: 'load',
    by: maker.pick([undefined, 'slot', 'checkpoint']),
    binary: maker.chance(0.5),
    after: maker.chance(0.3) ? [...after, maker.step()] : after,
  }));
  game.play!.unshift(...loads);
}
