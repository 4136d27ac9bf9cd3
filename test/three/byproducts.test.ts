import { threeObjects } from 'savekit/three';
import { Group, Mesh, Scene } from 'three';
import { describe, expect, test } from 'vitest';
import { FRONTS } from '../state/support.ts';

describe.each(FRONTS)('the parts that a constructor makes, with %s', (_, makeSaves) => {
  describe.each([
    ['no options', {}],
    ['dispose', { dispose() {} }],
    ['a create that asks for the holder', { create: null }],
  ])('and parts of a class with %s', (_name, hullOptions) => {
    function game({ hasDispose = true } = {}) {
      const scene = new Scene();
      class Hull extends Group {
        lamp = new Mesh();
        owner?: Unit;
        constructor(owner?: Unit) {
          super();
          this.owner = owner;
          this.add(this.lamp);
        }
      }
      class Wheel extends Group {}
      class Cart extends Group {
        constructor() {
          super();
          this.add(new Wheel(), new Wheel());
        }
      }
      class Unit {
        target: Hull | null = null;
        hull = new Hull(this);
        drones = [new Hull(this), new Hull(this)];
        shield: Mesh | null = new Mesh();
        _marker = new Wheel();
        #born = this.hull;
        constructor() {
          scene.add(...this.parts());
        }
        parts() {
          return [this.hull, ...this.drones, this._marker, ...(this.shield ? [this.shield] : [])];
        }
        hasOwnHull() {
          return this.#born === this.hull && this.hull.lamp.parent === this.hull;
        }
      }
      const create = 'create' in hullOptions && { create: ({ owner }) => new Hull(owner) };
      const dispose = hasDispose && { dispose: (unit: Unit) => scene.remove(...unit.parts()) };
      const saves = makeSaves({
        plugins: [threeObjects],
        classes: {
          Wheel,
          Hull: { type: Hull, ...(create || hullOptions) },
          Cart: { type: Cart, dispose() {} },
          Unit: { type: Unit, ...dispose },
        },
      });
      const world = { selected: null as Hull | null, scene, units: [] as Unit[] };
      saves.track('world', world);
      return { saves, world, scene, Cart, spawn: () => world.units[world.units.push(new Unit()) - 1] };
    }

    test.each([true, false])('each is there once, whoever else holds it (dispose: %s)', (hasDispose) => {
      const [a, b] = [game({ hasDispose }), game({ hasDispose })];
      const [first, second] = [a.spawn(), a.spawn()];
      a.world.selected = first.target = second.hull;
      second.hull.position.x = second.hull.lamp.position.y = second._marker.position.z = 4;
      const bytes = a.saves.saveInMemory();
      for (const { saves, world, scene } of [b, a, b]) {
        saves.loadFromMemory(bytes);
        const [one, two] = world.units;
        expect(scene.children.map(({ id }) => id)).toEqual(
          world.units.flatMap((unit) => unit.parts().map(({ id }) => id)),
        );
        expect([one.hasOwnHull(), two.hasOwnHull(), two.hull.owner === two]).toEqual([true, true, true]);
        expect([world.selected === two.hull, one.target === two.hull]).toEqual([true, true]);
        expect([two.hull.position.x, two.hull.lamp.position.y, two._marker.position.z]).toEqual([4, 4, 4]);
      }
    });

    test.each([true, false])('one that play took away is gone (dispose: %s)', (hasDispose) => {
      const [a, b] = [game({ hasDispose }), game({ hasDispose })];
      const unit = a.spawn();
      a.saves.saveInMemory();
      a.scene.remove(unit.shield!, unit.drones.pop()!);
      unit.shield = null;
      b.saves.loadFromMemory(a.saves.saveInMemory());
      expect(b.scene.children.map(({ id }) => id)).toEqual(b.world.units[0].parts().map(({ id }) => id));
      expect(b.scene.children).toHaveLength(3);
    });

    test('a child that no field holds is not doubled', () => {
      const [a, b] = [game(), game()];
      const [whole, broken] = [new a.Cart(), new a.Cart()];
      a.scene.add(whole, broken);
      whole.children[1].position.x = broken.children[1].position.x = 2;
      broken.children[0].removeFromParent();
      b.saves.loadFromMemory(a.saves.saveInMemory());
      expect(b.scene.children.map((cart) => cart.children.map(({ position }) => position.x))).toEqual([
        [0, 2],
        [2],
      ]);
    });
  });

  test('what a constructor only looks up is no part', () => {
    function game() {
      class Tank extends Group {}
      class Missile {
        _target = world.tanks.at(-1);
      }
      const world = { scene: new Scene(), tanks: [new Tank()], missiles: [] as Missile[] };
      const classes = { Tank, Missile: { type: Missile, dispose() {} } };
      const saves = makeSaves({ plugins: [threeObjects], classes });
      saves.track('world', world);
      return { saves, world, Tank, Missile };
    }
    const [a, b] = [game(), game()];
    a.world.tanks.push(Object.assign(new a.Tank(), { name: 'second' }));
    a.world.missiles.push(new a.Missile());
    b.saves.loadFromMemory(a.saves.saveInMemory());
    expect(b.world.tanks.map(({ name }) => name)).toEqual(['', 'second']);
  });
});
