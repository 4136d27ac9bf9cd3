import { binaryFormat, checkpoint, instantiateBranch, jsonFormat, loadBranch, saveBranch } from 'savekit';
import { type NodeClass, Project } from 'savekit/engine';
import { expect, test } from 'vitest';
import { messagePackFormat } from '../support/formats.ts';
import { launch, SAVED } from '../support/world.ts';

/** Runs once for each process, as a game's modules do. It registers all but `Subject`, which the farm places. */
export type Modules<M> = (project: Project) => M & { Subject: NodeClass; options?: object };

export function startWith<M>(modules: Modules<M>, options: object = {}) {
  const project = new Project('values');
  const own = modules(project);
  project.register(own.Subject, 'Subject', own.options);
  project.defineScene('res://farm', {
    name: 'Farm',
    children: [{ name: 'Subject', type: own.Subject, ...SAVED }],
  });
  project.defineScene('res://town', { name: 'Town' });
  const game = launch(project, options);
  game.saves.newGame('res://farm');
  return { ...game, own: own as any, subject: (): any => game.at('Farm/Subject') };
}

type Process = ReturnType<typeof startWith>;
type Way = (start: (options?: object) => Process, play: Play, spoil: Play) => Process;
type Play = (game: Process) => Process;

const restartIn =
  (format: () => unknown, later: object = {}): Way =>
  (start, play) => {
    const next = start({ format: format(), ...later });
    next.load(play(start({ format: format() })).save());
    return next;
  };

function inPlace(keep: (game: Process) => () => unknown, frees = false): Way {
  return (start, play, spoil) => {
    const game = play(start());
    const restore = keep(game);
    spoil(game);
    if (frees) game.subject().free();
    restore();
    return game;
  };
}

const bySave = (game: Process) => game.load.bind(null, game.save());

function away(options: object | null): Way {
  return (start, play) => {
    let game = play(start());
    game.enter('town');
    const bytes = game.save();
    if (options) (game = start(options)).load(bytes);
    game.enter('farm');
    return game;
  };
}

const WAYS = {
  'a quickload': inPlace(bySave),
  'a quickload after its death': inPlace(bySave, true),
  'a checkpoint': inPlace((game) => {
    const taken = checkpoint(game.saves);
    return () => taken.restore();
  }),
  'a restart with JSON': restartIn(jsonFormat),
  'a restart with binary': restartIn(binaryFormat),
  'a restart with a custom format': restartIn(messagePackFormat),
  'a migration': restartIn(jsonFormat, { migrations: [() => {}] }),
  'a second restart': (start, play) =>
    restartIn(binaryFormat)(start, () => restartIn(binaryFormat)(start, play, play), play),
  'a return': away(null),
  'a restart and a return': away({}),
  'a migration and a return': away({ migrations: [() => {}] }),
  'a branch': inPlace((game) => {
    const bytes = saveBranch(game.saves, game.subject());
    return () => loadBranch(game.saves, bytes, game.subject());
  }),
  'a copy of a branch': inPlace((game) => {
    const bytes = saveBranch(game.saves, game.subject());
    return () => instantiateBranch(game.saves, bytes, game.at('Farm'));
  }, true),
} satisfies Record<string, Way>;

export interface Story {
  /** What happens before the save, and between that and a load in the same process. */
  play?: (subject: any, own: any) => unknown;
  spoil?: (subject: any, own: any) => unknown;
  check: (subject: any, own: any, way: string) => unknown;
  /** The ways that it is not about. */
  unless?: RegExp;
}

/** A test for each way in which saved state comes back. */
export function inEveryWay<M>(
  title: string,
  modules: Modules<M>,
  { play, spoil, check, unless }: Story,
): void {
  const doing = (action?: Story['play']) => (game: Process) => (action?.(game.subject(), game.own), game);
  test.each(Object.keys(WAYS).filter((way) => !unless?.test(way)))(`${title}, through %s`, (way) => {
    const game = WAYS[way]((options) => startWith(modules, options), doing(play), doing(spoil));
    const text = () => new TextDecoder().decode(game.save());
    // Saving what was loaded, and loading that, changes nothing.
    game.saves.format = jsonFormat();
    const first = text();
    check(game.subject(), game.own, way);
    game.load(new TextEncoder().encode(first));
    expect(text()).toBe(first);
  });
}
