import { Node, Signal } from 'savekit/engine';
import { describe } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';
import { inEachWay, inEachWayAndAtReturn } from './ways.ts';

class Bullet extends Node {
  damage = 1;
  hit = new Signal();
  constructor() {
    super();
    this.addToGroup('saveable');
  }
}

class Range extends Node {
  hits = 0;
  _ready() {
    this.getNode<Bullet>('Target').hit.connect(() => {});
  }
}

/** How a gun sets up its pool, takes a bullet, and gives one back. */
type Style = [
  fill: (gun, all: Bullet[]) => unknown,
  take: (gun) => Bullet,
  give: (gun, bullet: Bullet) => unknown,
];

const inList = (gun, all) => (gun._free = all);
const pop = (gun) => gun._free.pop();
const push = (gun, bullet) => gun._free.push(bullet);
const STYLES: Record<string, Style> = {
  'a stack': [inList, pop, push],
  'a queue': [inList, (gun) => gun._free.shift(), push],
  'a list that keeps them all': [inList, (gun) => gun._free.find((each) => !each.isInsideTree()), () => {}],
  'a list that is copied': [inList, (gun) => ([, ...gun._free] = gun._free)[0], push],
  'a free list beside a whole one': [(gun, all) => inList(gun, [...(gun._all = all)]), pop, push],
  'a list beside a saved free list': [
    (gun, all) => (gun.spares = [...(gun._all = all)]),
    (gun) => gun.spares.pop(),
    (gun, bullet) => gun.spares.push(bullet),
  ],
  'a set': [
    (gun, all) => (gun._free = new Set(all)),
    (gun) => [...gun._free].find((each) => gun._free.delete(each)),
    (gun, bullet) => gun._free.add(bullet),
  ],
  'two lists in a table': [
    (gun, all) => (gun._pool = { free: all, used: [] }),
    ({ _pool }) => _pool.used[_pool.used.push(_pool.free.pop()) - 1],
    ({ _pool }, bullet) => _pool.free.push(bullet),
  ],
};

const inFlight = ({ at }: Game): Bullet[] =>
  at('Range')
    .getChildren()
    .slice(1)
    .filter((node) => node.name.startsWith('Bullet'));

describe.each(Object.entries(STYLES))('an unsaved pool in %s', (_, [fill, take, give]) => {
  class Gun extends Node {
    spares = null;
    _ready() {
      const all = Array.from({ length: 5 }, () => new Bullet());
      for (const bullet of all)
        bullet.hit.connect(() => {
          bullet.getParent<Range>()!.hits++;
          bullet.getParent()!.removeChild(bullet);
          give(this, bullet);
        });
      fill(this, all);
    }
    fire(count: number) {
      for (; count > 0; count--)
        this.getNode('/root/Range').addChild(Object.assign(take(this), { damage: 7, name: 'Bullet' }));
    }
  }
  const places = { 'in the level': 'Range/Gun', 'beside the level': 'Gun' };

  for (const [where, path] of Object.entries(places)) {
    const boot = () => {
      const children = [
        { name: 'Target', type: Bullet },
        ...(path === 'Gun' ? [] : [{ type: Gun, ...SAVED }]),
      ];
      const game = launch(
        projectWith({ Bullet, Gun, Range }, { level: { type: Range, ...SAVED, children }, town: {} }),
      );
      return Object.assign(game, { gun: path === 'Gun' && spawn(game.root, new Gun()) });
    };
    const story = {
      boot,
      before(game: Game) {
        game.enter('level');
        game.at(path).fire(3);
        inFlight(game)[0].hit.emit();
      },
      since(game: Game) {
        inFlight(game)[0].hit.emit();
        game.at(path).fire(2);
      },
      after(game: any) {
        const damages = inFlight(game).map(({ damage }) => damage);
        game.at(path).fire(3);
        for (const bullet of inFlight(game)) bullet.hit.emit();
        game.at(path).fire(5);
        return [damages, game.at('Range').hits, !game.gun || game.gun === game.at(path)];
      },
    };
    const right = [[7, 7], 6, true];
    inEachWayAndAtReturn(`of a gun ${where} has its bullets`, right, story);
    inEachWay(`of a gun ${where} has them if the level is built anew`, right, {
      ...story,
      since: (game) => (story.since(game), game.at('Range/Target').free()),
    });
  }
});
