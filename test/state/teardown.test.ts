import { EventEmitter } from 'node:events';
import { worldHash } from 'savekit/testing';
import { defineFactory, threeObjects } from 'savekit/three';
import { Group, Mesh, Scene } from 'three';
import { describe, expect, test } from 'vitest';
import { FRONTS } from './support.ts';

describe.each(FRONTS)('an object with dispose that the game started with, with %s', (_, makeSaves) => {
  function game({ names = ['a', 'b', 'c'], hasBoss = false, tracks = true } = {}) {
    const [events, scene, disposed] = [new EventEmitter(), new Scene(), [] as string[]];
    const world = { enemies: [] as Enemy[], prey: null as Enemy | null, scene } as any;
    class Hull extends Group {}
    class Enemy {
      name: string;
      hull = new Hull();
      shadow = new Mesh();
      hits = { count: 0 };
      #hit = () => this.hits.count++;
      constructor(name: string) {
        this.name = name;
        events.on('turn', this.#hit);
        scene.add(this.hull, this.shadow);
        world.enemies.push(this);
      }
      remove() {
        events.off('turn', this.#hit);
        scene.remove(this.hull, this.shadow);
        if (world.enemies.includes(this)) world.enemies.splice(world.enemies.indexOf(this), 1);
      }
    }
    const dispose = (enemy: Enemy) => (disposed.push(enemy.name), enemy.remove());
    const saves = makeSaves({
      plugins: [threeObjects],
      classes: { Hull, Enemy: { type: Enemy, create: ({ name }) => new Enemy(name), dispose } },
    });
    const first = names.map((name) => new Enemy(name));
    if (hasBoss) world.boss = (new Enemy('boss'), world.enemies.pop());
    const track = () => saves.track('world', world);
    if (tracks) track();
    /** The names, the listeners, and the objects in the scene. */
    const show = () => [
      world.enemies.map(({ name }) => name).join(''),
      events.listenerCount('turn'),
      scene.children.length,
    ];
    return { saves, world, first, disposed, events, track, show };
  }

  test('gets dispose, once, from a load that drops it', () => {
    const [a, b] = [game(), game()];
    a.first[0].remove();
    for (let i = 0; i < 2; i++) b.saves.loadFromMemory(a.saves.saveInMemory());
    expect([b.show(), b.disposed]).toEqual([['bc', 2, 4], ['a']]);
    expect(b.world.enemies[0]).toBe(b.first[1]);
    b.saves.newGame();
    expect([b.show(), b.disposed]).toEqual([['abc', 3, 6], ['a']]);
  });

  test('gets dispose when its entry is declared after the load', () => {
    const [a, b] = [game(), game({ tracks: false })];
    a.first[1].remove();
    b.saves.loadFromMemory(a.saves.saveInMemory());
    b.track();
    expect([b.show(), b.disposed]).toEqual([['ac', 2, 4], ['b']]);
  });

  test.each([false, true])('is made again after play has killed it (still referred to: %s)', (isPrey) => {
    const [a, b] = [game(), game()];
    a.first[1].hull.position.x = 3;
    const [alive, hash] = [a.saves.saveInMemory(), worldHash(a.saves)];
    for (let round = 0; round < 2; round++) {
      const victim = a.world.enemies[1];
      victim.remove();
      if (isPrey) a.world.prey = victim;
      a.saves.loadFromMemory(alive);
      expect([a.show(), worldHash(a.saves)]).toEqual([['abc', 3, 6], hash]);
      expect(a.world.enemies[1]).not.toBe(victim);
    }
    const heir = a.world.enemies[1];
    a.events.emit('turn');
    const later = a.saves.saveInMemory();
    for (const { saves } of [a, b]) saves.loadFromMemory(later);
    expect([a.world.enemies[1] === heir, b.world.enemies[1] === b.first[1]]).toEqual([true, true]);
    expect([b.first[1].hits.count, b.first[1].hull.position.x]).toEqual([1, 3]);
    a.saves.newGame();
    expect([a.show(), a.world.enemies[1] === heir, heir.hull.position.x]).toEqual([['abc', 3, 6], true, 0]);
  });

  test('stays the same object in a list that play has filtered', () => {
    const a = game();
    const bytes = a.saves.saveInMemory();
    a.world.enemies = a.world.enemies.filter(() => true);
    a.saves.loadFromMemory(bytes);
    expect([a.world.enemies[2] === a.first[2], a.disposed]).toEqual([true, []]);
  });

  test('stays if a patch has added its field, and goes if the start was only longer', () => {
    const [a, b] = [game({ names: ['a'] }), game({ hasBoss: true })];
    const { boss } = b.world;
    b.saves.loadFromMemory(a.saves.saveInMemory());
    expect([b.show(), b.disposed, b.world.boss === boss]).toEqual([['a', 2, 4], ['b', 'c'], true]);
  });

  test('is the same for the teardown of a factory', () => {
    const [saves, scene, alive] = [makeSaves({ plugins: [threeObjects] }), new Scene(), new Set<Mesh>()];
    const make = () => [...alive.add(new Mesh())].at(-1)!;
    const project = 'project' in saves ? saves.project : saves.tree.project;
    const crate = defineFactory(project, 'crate', make, { dispose: (mesh) => alive.delete(mesh) }).create();
    saves.track('scene', scene.add(crate));
    const whole = saves.saveInMemory();
    scene.remove(crate);
    alive.delete(crate);
    const empty = saves.saveInMemory();
    saves.loadFromMemory(whole);
    expect([alive.size, alive.has(scene.children[0] as Mesh)]).toEqual([1, true]);
    saves.loadFromMemory(empty);
    expect([alive.size, scene.children.length]).toEqual([0, 0]);
  });
});

describe.each(FRONTS)(
  'a part with dispose that the constructor of such a class makes, with %s',
  (_, makeSaves) => {
    function game(tracks = true) {
      const bodies = new Set<Body>();
      class Body {
        speed = 0;
        constructor() {
          bodies.add(this);
        }
      }
      class Unit {
        body: Body | null = new Body();
        ground = world.loose.at(-1);
      }
      const saves = makeSaves({
        classes: {
          Body: { type: Body, dispose: (body) => bodies.delete(body) },
          Unit: { type: Unit, dispose: ({ body }) => bodies.delete(body) },
        },
      });
      const world = { loose: [new Body()], units: [] as Unit[] };
      const track = () => saves.track('world', world);
      if (tracks) track();
      return { saves, world, bodies, Body, Unit, track };
    }

    test('is there once, or gone if play took it away, and what the constructor only looks up stays as it is', () => {
      const [a, b, late] = [game(), game(), game(false)];
      a.world.loose.push(Object.assign(new a.Body(), { speed: 1 }));
      const [runner, ghost] = (a.world.units = [new a.Unit(), new a.Unit()]);
      runner.body!.speed = 2;
      a.bodies.delete(ghost.body!);
      ghost.body = null;
      const bytes = a.saves.saveInMemory();
      for (const { saves } of [a, a, b, late]) saves.loadFromMemory(bytes);
      late.track();
      for (const { world, bodies } of [a, b, late]) {
        const held = [...world.loose, world.units[0].body!];
        expect(held.map((body) => bodies.has(body) && body.speed)).toEqual([0, 1, 2]);
        expect([bodies.size, world.units[1].body, world.units[0].ground === world.loose[1]]).toEqual([
          3,
          null,
          true,
        ]);
      }
    });
  },
);
