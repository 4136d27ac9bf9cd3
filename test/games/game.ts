/** A game is plain data. Every key but `do` and `name` is optional, so that the shrinker can drop any. */
export interface Game {
  classes?: Record<string, ClassPlan>;
  /** Scenes that are nested, spawned or loaded as chunks. */
  scenes?: Record<string, ScenePlan>;
  /** The game opens in the first. There is also an empty `menu`. */
  levels?: Record<string, LevelPlan>;
  /** Runs as the root, in every process. */
  boot?: Step[];
  /** A handler of the tree's signal, which runs as the root. */
  sceneChanging?: Step[];
  /** A handler of that signal, which runs as the level. */
  sceneChanged?: Step[];
  /** A node in a module variable, whom each level takes in at `_ready`. */
  hero?: HeroPlan;
  /** The manager is made after the boot code, not before it. */
  hasLateManager?: boolean;
  /** Parts are of a class with no base, rather than resources. */
  hasPlainParts?: boolean;
  opensWithNewGame?: boolean;
  play?: Step[];
}

export const HOOKS = [
  'construct',
  'enter',
  'ready',
  'exit',
  'process',
  'beforeSave',
  'afterSave',
  'beforeLoad',
  'afterLoad',
] as const;
export type Hook = (typeof HOOKS)[number];

/**
 * What runs a script. A deferred call keeps the phase of the script that deferred it, but a constructor's is no
 * start-up code: it is a `callback`, as a signal's handler is.
 */
export type Phase = Hook | 'boot' | 'sceneChanging' | 'sceneChanged' | 'callback' | 'play';

/** The phases whose code a restart runs again. */
export const START_UP: readonly Phase[] = ['boot', 'construct', 'enter', 'ready', 'sceneChanged'];

/** The library builds spare instances, so the scripts of these phases reach only their node and what they spawn. */
export const ALONE: readonly Phase[] = ['construct', 'callback'];

export interface ClassPlan extends Partial<Record<Hook, Step[]>> {
  base?: 'Node2D' | 'Node3D';
  /** `dict` adds private state to the automatic fields. `journal` has only private state, and `needsSave`. */
  saves?: 'dict' | 'journal';
  /** The default of its field `count`. */
  count?: number;
  /** It has a resource that knows its node and has a signal. */
  hasPart?: boolean;
  /** It has the fields of `world/traits.ts`: constants, a method, a state machine, a pool and so on. */
  hasTraits?: boolean;
  /** With those, it has a table of closures that its `_ready` makes. */
  hasTricks?: boolean;
  /** It joins the save group in `_ready`. */
  tagsItself?: boolean;
  /** It has `branchNeedsSave`. */
  sleeps?: boolean;
  /** Its `_ready` sets up what its methods need, and the `_ready` of a child that play adds. */
  setsUp?: boolean;
  /** The setter of its saved field `isOpen` spawns a node. */
  hasSetter?: boolean;
  /** A journal's `beforeSave` is a field, which `_ready` assigns. */
  assignsHook?: boolean;
  /** Its `_enterTree` puts it into a static field. */
  isCurrent?: boolean;
  /** Its `_exitTree` calls `requestReady`, and its `_ready` counts in a saved field. */
  asksReady?: boolean;
  /** It has the unsaved fields of `world/gifts.ts`, which boot code fills. */
  takesGifts?: boolean;
  /** It has unsaved fields for a node that it keeps for later. */
  reserves?: boolean;
}

export interface ScenePlan {
  /** A class, `Timer`, or for a child a scene. Anything else is a plain `Node`. */
  type?: string;
  unsaved?: boolean;
  count?: number;
  isElite?: boolean;
  children?: (ScenePlan & { name: string })[];
}

export interface LevelPlan extends ScenePlan {
  lacksHero?: boolean;
}

export interface HeroPlan {
  type?: string;
  /** Boot code adds him to the root. */
  startsBeside?: boolean;
  /** He starts beside the level, and `sceneChanging` moves him back there. Otherwise exit code removes him. */
  isParked?: boolean;
}

/** One line of a script, or one action of play. `steps/` and `oracle/interruptions.ts` define the kinds. */
export interface Step {
  do: string;
  /** In play: the node that it runs as. The default is the level. */
  as?: Target;
  [option: string]: any;
}

/** A word from `targets.ts`, a path, or a position among the saved nodes (if negative, the unsaved ones). */
export type Target = string | number;

/** Each game has some of these, so that small combinations come up as often as large ones. */
export const FEATURES = [
  'references',
  'objects',
  'edits',
  'unsaved',
  'scenes',
  'timers',
  'tweens',
  'callables',
  'parts',
  'traits',
  'pools',
  'dicts',
  'journals',
  'constructors',
  'startUp',
  'enterCode',
  'exitCode',
  'process',
  'hooks',
  'conditions',
  'deferring',
  'crowds',
  'wiring',
  'playWiring',
  'levels',
  'menus',
  'reloads',
  'chunks',
  'hero',
  'branches',
  'quickloads',
  'moments',
  'patches',
  'failures',
  'newGames',
  'sleep',
  'setUp',
  'setters',
  'bus',
  'statics',
  'arrivals',
  'rolls',
  'losses',
] as const;
export type Feature = (typeof FEATURES)[number];

/** The steps of a script, and those nested in them. */
export function everyStep(script: readonly Step[] = []): Step[] {
  return script.flatMap((step) => [step, ...Object.values(step).filter(Array.isArray).flatMap(everyStep)]);
}

/** Each script of a game, with a name such as `Wolf.ready`. */
export function scriptsOf(game: Game): [name: string, script: Step[] | undefined][] {
  return [
    ...Object.entries(game.classes ?? {}).flatMap(([type, plan]) =>
      HOOKS.map((hook): [string, Step[] | undefined] => [`${type}.${hook}`, plan[hook]]),
    ),
    ['boot', game.boot],
    ['sceneChanging', game.sceneChanging],
    ['sceneChanged', game.sceneChanged],
    ['play', game.play],
  ];
}
