import { instantiateBranch, loadBranch, saveBranch } from 'savekit';
import { Node } from 'savekit/engine';
import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { portrait } from '../levels/portrait.ts';
import { type Game, spawn, thrownBy } from '../levels/support.ts';
import { FORMATS } from '../support/formats.ts';
import { buildHouse, Lamp, Pebble, start as startPlots, Switch, Windmill } from './plots.ts';

function expectOwnWiring(game: Game, ...houses: string[]) {
  for (const house of houses) expect(game.at(`${house}/Switch`).lamp).toBe(game.at(`${house}/Porch`));
  expect(new Set(houses.map((house) => game.at(house).store)).size).toBe(houses.length);
}

describe.each(FORMATS)('in %s', (_, make) => {
  const start = () => startPlots({ format: make() });

  test('a branch loads back in place, and reuses its nodes', () => {
    const game = start();
    const house = buildHouse(game.at('West'));
    const { store } = house;
    const bytes = saveBranch(game.saves, game.at('West'));
    store.wood = 0;
    game.at('West').holder = 'Someone';
    game.at('West/House/Porch').free();
    spawn(house, new Lamp(), 'Extra');
    const report = loadBranch(game.saves, bytes, game.at('West'));
    expect(report).toMatchObject({
      created: ['/root/West/House/Porch'],
      removed: ['/root/West/House/Extra'],
    });
    expect(game.at('West/House')).toBe(house);
    expect([store.wood, game.at('West').holder]).toEqual([4, '']);
    expect(game.names('West/House')).toEqual(['Porch', 'Roof', 'Switch']);
    expectOwnWiring(game, 'West/House');
  });

  test.each(['the same server', 'another server'])('a plot loads into a turned one on %s', (where) => {
    const first = start();
    buildHouse(first.at('West'));
    first.at('West').holder = 'Someone';
    first.at('West/Stump').free();
    const bytes = saveBranch(first.saves, first.at('West'));
    const game = where === 'the same server' ? first : start();
    const others = () => portrait(game.tree, {}).filter((line) => !/^\/root\/Middle|#/.test(line));
    const before = others();
    for (let i = 0; i < 2; i++) loadBranch(game.saves, bytes, game.at('Middle'));
    expect([game.at('Middle').holder, ...game.names('Middle')]).toEqual(['Someone', 'Fence', 'House']);
    expect(game.at('Middle/House').globalPosition.distanceTo(new Vector3(100, 0, -1))).toBeCloseTo(0);
    expect(others()).toEqual(before);
    expect(game.at('Middle').store).not.toBe(game.at('West').store);
    expectOwnWiring(game, 'Middle/House', ...(game === first ? ['West/House'] : []));
  });

  test('rootTransform moves the root too', () => {
    const game = start();
    loadBranch(game.saves, saveBranch(game.saves, game.at('East')), game.at('West'), { rootTransform: true });
    expect([game.at('West').position.x, game.at('West').rotation.y]).toEqual([200, Math.PI]);
  });

  test('a house pasted twice gives separate houses, also in later saves', () => {
    const game = start();
    const bytes = saveBranch(game.saves, buildHouse(game.at('West')));
    game.save();
    const copies = [1, 2].map(() => instantiateBranch<any>(game.saves, bytes, game.at('West')));
    expect(copies.map(({ node }) => node.name)).toEqual(['House2', 'House3']);
    expect(copies[1].created).toContain('/root/West/House3/Switch');
    copies[1].node.store.wood = 9;
    const houses = ['West/House', 'West/House2', 'West/House3'];
    for (const each of [game, start().load(game.save()), game.load(game.save())]) {
      expectOwnWiring(each, ...houses);
      expect(houses.map((house) => each.at(house).store.wood)).toEqual([4, 4, 9]);
      expect(each.names('West/House3')).toEqual(['Porch', 'Roof', 'Switch']);
    }
  });

  test('a copy of a placed node does not stand in for it', () => {
    const game = start();
    game.at('West/Stump').isOn = true;
    instantiateBranch(game.saves, saveBranch(game.saves, game.at('West/Stump')), game.at('West'));
    game.at('West/Stump').free();
    const next = start().load(game.save());
    expect([...next.names('West'), next.at('West/Stump2').isOn]).toEqual(['Fence', 'Stump2', true]);
  });

  test('a reference that leaves the branch is restored if its target is there, and reported if not', () => {
    const game = start();
    const bytes = saveBranch(
      game.saves,
      spawn(game.at('West'), new Switch(), 'Main', { lamp: game.at('Street') }),
    );
    const next = start();
    const found = instantiateBranch<Switch>(next.saves, bytes, next.at('East'));
    expect(found.node.lamp).toBe(next.at('Street'));
    expect(found.unresolved).toEqual([]);
    next.at('Street').free();
    const lost = instantiateBranch<Switch>(next.saves, bytes, next.at('Middle'));
    expect([lost.node.lamp, lost.unresolved]).toEqual([null, ['/root/Middle/Main.lamp']]);
    expect(loadBranch(next.saves, bytes, found.node).unresolved).toEqual(['/root/East/Main.lamp']);
  });

  test('a reference to an unsaved node of the branch leads into the copy', () => {
    const game = start();
    const house = buildHouse(game.at('West'));
    game.at('West/House/Switch').lamp = house.getNode('Roof');
    instantiateBranch(game.saves, saveBranch(game.saves, house), game.at('East'));
    expect(game.at('East/House/Switch').lamp).toBe(game.at('East/House/Roof'));
  });

  test('the save has the last word over the start-up code of a copy', () => {
    const game = start();
    const mill = spawn(game.at('West'), new Windmill(), 'Mill');
    mill.speed = 5;
    game.at('West/Mill/Beacon').isOn = true;
    instantiateBranch(game.saves, saveBranch(game.saves, mill), game.at('East'));
    expect([game.at('East/Mill').speed, ...game.names('East/Mill')]).toEqual([5, 'Beacon']);
    expect(game.at('East/Mill/Beacon').isOn).toBe(true);
  });

  test('a node that has left the branch since stays where it is', () => {
    const game = start();
    const house = buildHouse(game.at('West'));
    const bytes = saveBranch(game.saves, game.at('West'));
    house.reparent(game.at('East'));
    house.store.wood = 9;
    loadBranch(game.saves, bytes, game.at('West'));
    expect(game.at('East/House')).toBe(house);
    expect([house.store.wood, game.at('West/House').store.wood]).toEqual([9, 4]);
    expectOwnWiring(start().load(game.save()), 'West/House', 'East/House');
  });

  test('precision rounds the chosen fields in the save, and leaves the live ones', () => {
    const game = start();
    const fields = { weight: 1.3, exact: 1.23456, drift: new Vector3(0.26, NaN, -Infinity) };
    const pebble = spawn(game.at('West'), new Pebble(), 'Pebble', fields);
    pebble.position.set(1.23456, -0.071, 1e21);
    const copy = instantiateBranch<Pebble>(game.saves, saveBranch(game.saves, pebble), game.at('East')).node;
    for (const each of [copy, start().load(game.save()).at('West/Pebble')]) {
      expect([each.weight, each.exact, ...each.drift]).toEqual([1.5, 1.23456, 0.3, NaN, -Infinity]);
      expect(each.position.toArray()).toEqual([1.23, -0.07, 1e21]);
    }
    expect([pebble.weight, pebble.drift.x, pebble.position.x]).toEqual([1.3, 0.26, 1.23456]);
  });
});

test('a load leaves the clock, the generator, the globals and outside hooks alone', () => {
  const game = startPlots({ globals: { day: 1 } });
  const bytes = saveBranch(game.saves, game.at('West'));
  game.run(1);
  game.saves.globals.day = game.tree.random.next();
  const rest = () => [game.tree.time, game.tree.random.state, game.saves.globals.day];
  const before = rest();
  loadBranch(game.saves, bytes, game.at('West'));
  expect(rest()).toEqual(before);
  expect([game.at('West/Stump')._hooks, game.at('Street')._hooks]).toEqual([['beforeSave', 'afterLoad'], []]);
});

test('a resource of the branch loads in place, so an unsaved panel that holds it sees the load', () => {
  const game = startPlots();
  game.at('West').store.wood = 4;
  const shown = game.at('Middle').store;
  loadBranch(game.saves, saveBranch(game.saves, game.at('West')), game.at('Middle'));
  expect(game.at('Middle').store).toBe(shown);
  expect([shown.wood, game.at('East').store.wood]).toEqual([4, 0]);
});

test('a load does not write into a resource that is held outside the branch', () => {
  const game = startPlots();
  game.at('West').store.wood = 4;
  game.at('Middle').store = game.at('East').store;
  const [west, middle] = ['West', 'Middle'].map((name) => saveBranch(game.saves, game.at(name)));
  game.at('East').store.wood = 7;
  loadBranch(game.saves, middle, game.at('Middle'));
  expect(game.at('Middle').store).toBe(game.at('East').store);
  loadBranch(game.saves, west, game.at('Middle'));
  expect([game.at('Middle').store.wood, game.at('East').store.wood]).toEqual([4, 7]);
});

test('a branch costs nothing for the nodes outside it', () => {
  const game = startPlots();
  let touches = 0;
  // Looking for a hook on a node, or reading a field that it lacks, ends at this prototype.
  const spy = new Proxy(Node.prototype, {
    has: (target, key) => (touches++, key in target),
    get: (target, key, receiver) => (touches++, Reflect.get(target, key, receiver)),
  });
  Object.setPrototypeOf(game.at('East').addChild(new Node()), spy);
  game.save();
  expect(touches).toBeGreaterThan(0);
  touches = 0;
  const bytes = saveBranch(game.saves, buildHouse(game.at('West')));
  loadBranch(game.saves, bytes, game.at('West/House'));
  instantiateBranch(game.saves, bytes, game.at('Middle'));
  expect(touches).toBe(0);
});

test('the wrong kind of bytes or target is refused, and nothing changes', () => {
  const game = startPlots();
  const branch = saveBranch(game.saves, buildHouse(game.at('West')));
  const world = game.save();
  const attempts = [
    () => game.load(branch),
    () => loadBranch(game.saves, world, game.at('West')),
    () => instantiateBranch(game.saves, world, game.at('West')),
    () => instantiateBranch(game.saves, branch.subarray(0, -9), game.at('West')),
    () => loadBranch(game.saves, branch, game.at('Street')),
    () => saveBranch(game.saves, new Lamp()),
  ];
  expect(attempts.map((attempt) => thrownBy(attempt).code)).toEqual([
    'unknown-format',
    'unknown-format',
    'unknown-format',
    'corrupt',
    'missing-content',
    'unsaveable',
  ]);
  expect(game.save()).toEqual(world);
});

test('a branch whose load broke cannot be saved, and others can', () => {
  const game = startPlots();
  const bytes = saveBranch(game.saves, game.at('West'));
  game.saves.nodeLoaded.connect(() => JSON.parse('{'), { once: true });
  expect(thrownBy(() => loadBranch(game.saves, bytes, game.at('West'))).code).toBe('hook-failed');
  expect(thrownBy(() => saveBranch(game.saves, game.at('West'))).code).toBe('hook-failed');
  loadBranch(game.saves, saveBranch(game.saves, game.at('East')), game.at('West'));
  expect(saveBranch(game.saves, game.at('West')).length).toBeGreaterThan(0);
});
