import { callable, Node3D, type Project, Signal, Timer, type Tween } from 'savekit/engine';
import { afterEach, beforeEach, expect, vi } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';

export class Hero extends Node3D {
  readonly rang = new Signal<[note: string]>();
  gold = 0;
  log: string[] = [];
  held: any = null;
  pay(amount: number) {
    this.gold += amount;
  }
  note(text: string) {
    this.log.push(text);
  }
}

export class Lever extends Node3D {
  readonly pulled = new Signal();
}

export class Door extends Node3D {
  toggles = 0;
  toggle() {
    this.toggles++;
  }
}

/** A hero whose start-up code is the given function. */
export function heroWith(ready: (self: Hero & Record<string, any>) => unknown) {
  return class extends Hero {
    _ready() {
      ready(this);
    }
  };
}

export const HALL = {
  name: 'Hall',
  children: [
    { name: 'Lever', type: Lever, ...SAVED },
    { name: 'Door', type: Door, ...SAVED },
  ],
};

/** A hero beside the level, and a hall with a lever, a door and, if there is a class for one, a guest. Boot is over. */
export function gameWith(Guest?: new () => object, register?: (project: Project) => void, options = {}) {
  const guests = Guest ? [{ name: 'Guest', type: Guest as any, ...SAVED }] : [];
  const project = projectWith(
    { Hero, Lever, Door, ...(Guest && !register && { Guest }) },
    { hall: { ...HALL, children: [...HALL.children, ...guests] }, yard: { name: 'Yard' } },
  );
  register?.(project);
  const game = launch(project, options);
  spawn(game.root, new Hero(), 'Hero');
  game.enter('hall');
  return game;
}

export function run({ tree }: Game, seconds: number) {
  for (let i = 0; i < seconds * 4; i++) tree.step(0.25);
}

/** Each way to go on from the present moment. `meanwhile` is what is played between the save and a load in place. */
export const WAYS: Record<string, (game: Game, make: () => Game, meanwhile?: (game: Game) => void) => Game> =
  {
    'playing on': (game) => (game.save(), game),
    'a quickload': (game, _, meanwhile = (it) => run(it, 20)) => {
      const bytes = game.save();
      meanwhile(game);
      game.load(bytes);
      return game;
    },
    'a restart': (game, make) => {
      const next = make();
      next.load(game.save());
      return next;
    },
    'a restart from another level': (game, make) => {
      const next = make();
      next.enter('yard');
      next.load(game.save());
      return next;
    },
    'two restarts': (game, make) =>
      WAYS['a restart from another level'](WAYS['a restart from another level'](game, make), make),
  };

export const EACH_WAY = Object.entries(WAYS);

/** Collects the warnings of each test, which must take all that it causes. */
export function catchWarnings() {
  const warnings: string[] = [];
  beforeEach(() => void vi.spyOn(console, 'warn').mockImplementation((text) => warnings.push(text)));
  afterEach(() => {
    vi.restoreAllMocks();
    expect(warnings.splice(0)).toEqual([]);
  });
  return () => warnings.splice(0);
}

export function payLater(hero: Hero, seconds: number, amount = 1): Tween {
  return hero.callLater(seconds, callable(hero, 'pay', amount));
}

export function timerOf(parent: Hero, oneShot = true) {
  const timer = parent.addChild(Object.assign(new Timer(), { oneShot }));
  timer.timeout.connect(callable(parent, 'pay', 1));
  return timer;
}

export function edited(bytes: Uint8Array, from: string | RegExp, to: string) {
  const text = new TextDecoder().decode(bytes);
  expect(text).toMatch(from);
  return new TextEncoder().encode(text.replace(from, to));
}
