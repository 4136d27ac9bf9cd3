import { assertLoadsFourWays, assertResumes, audit, worldHash } from 'savekit/testing';
import { defineFactory, threeObjects } from 'savekit/three';
import {
  BoxGeometry,
  Color,
  Group,
  InstancedMesh,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  Object3D,
  PerspectiveCamera,
  Scene,
  Vector3,
} from 'three';
import { describe, expect, test } from 'vitest';
import { FRONTS } from '../state/support.ts';

describe.each(FRONTS)('with %s', (_, makeSaves) => {
  /** Its classes add themselves to the scene and to the game's lists, as many games' do. */
  function game({ hasMerchant = false, tracksScene = true } = {}) {
    const scene = new Scene();
    const state = {
      tanks: [] as Tank[],
      birds: [] as Bird[],
      things: [] as any[],
      coins: [new Mesh(), new Mesh()],
    };
    class Tank extends Group {
      health = 100;
      target: any = null;
      paint = new MeshBasicMaterial();
      turret = new Mesh(new BoxGeometry(), this.paint);
      #shells = 3;
      constructor() {
        super();
        this.add(this.turret);
        this.turret.add(Object.assign(new Object3D(), { name: 'muzzle' }));
        scene.add(this);
        state.tanks.push(this);
      }
      get shells() {
        return this.#shells;
      }
      reload(shells) {
        this.#shells = shells;
      }
    }
    class Bird {
      mesh: Mesh;
      constructor(public size: number) {
        this.mesh = new Mesh(new BoxGeometry(size.valueOf()));
        scene.add(this.mesh);
        state.birds.push(this);
      }
      remove() {
        scene.remove(this.mesh);
        state.birds.splice(state.birds.indexOf(this), 1);
      }
    }
    class Person extends Object3D {
      gold = 0;
    }
    const saves = makeSaves({
      plugins: [threeObjects],
      classes: {
        Person,
        Tank: {
          type: Tank,
          accessors: { shells: { get: (tank) => tank.shells, set: (tank, n) => tank.reload(n) } },
        },
        Bird: { type: Bird, create: ({ size }) => new Bird(size), dispose: (bird) => bird.remove() },
      },
    });
    const project = 'project' in saves ? saves.project : saves.tree.project;
    const disposed: Mesh[] = [];
    const crate = defineFactory(
      project,
      'crate',
      (color: string) => new Mesh(undefined, new MeshBasicMaterial({ color })),
      {
        dispose: (mesh) => disposed.push(mesh),
      },
    );
    const person = (name: string) =>
      scene.add(Object.assign(new Person(), { name })).children.at(-1) as Person;
    const merchant = hasMerchant ? person('merchant') : undefined;
    const smith = person('smith');
    const floor = new Mesh();
    scene.add(floor, ...state.coins);
    const player = new Tank();
    saves.track('state', state);
    if (tracksScene) saves.track('scene', scene);
    const load = (other) => saves.loadFromMemory(other.saves?.saveInMemory() ?? other);
    return { saves, scene, state, player, smith, merchant, floor, crate, disposed, load, Tank, Bird, Person };
  }

  test('a load frees what only the objects that it drops drew with', () => {
    const a = game();
    const bytes = a.saves.saveInMemory();
    const { turret, paint } = new a.Tank();
    const shared = (turret.add(new Mesh(a.floor.geometry)), a.floor.geometry);
    const freed: unknown[] = [];
    for (const each of [turret.geometry, paint, shared, a.player.paint] as any[])
      each.addEventListener('dispose', () => freed.push(each));
    a.load(bytes);
    expect(freed.map((each) => [turret.geometry, paint].indexOf(each as never))).toEqual([0, 1]);
  });

  test('a subclass keeps its fields, private state, transform, parts and references', () => {
    const [a, b] = [game(), game()];
    const enemy = new a.Tank();
    enemy.position.set(1, 2, 3);
    // A part is known by its field, wherever it is among the children.
    enemy.add(new Mesh(), enemy.turret);
    enemy.rotation.y = 5;
    enemy.turret.quaternion.set(0.1, 0.2, 0.3, 0.4).normalize();
    enemy.reload(9);
    enemy.userData.loot = { gold: 2 };
    a.player.target = enemy;
    enemy.target = [a.player.position, a.player.userData];
    a.state.things.push(enemy.position, enemy.userData);
    b.load(a);
    const [player, loaded] = b.state.tanks;
    expect(b.state.tanks).toHaveLength(2);
    expect(player).toBe(b.player);
    expect([loaded.position.z, loaded.rotation.y, loaded.shells]).toEqual([3, 5, 9]);
    expect(loaded.turret.quaternion.toArray()).toEqual(enemy.turret.quaternion.toArray());
    expect(loaded.turret.material).toBe(loaded.paint);
    expect(loaded.children).toEqual([loaded.turret]);
    expect(player.target).toBe(loaded);
    expect(loaded.target[0]).toBe(player.position);
    expect(loaded.target[1]).toBe(player.userData);
    expect(b.state.things[0]).toBe(loaded.position);
    expect(b.state.things[1]).toBe(loaded.userData);
    expect(b.scene.children).toHaveLength(a.scene.children.length);
  });

  test('saving adds nothing to the scene or the lists, and a load leaves no ghost', () => {
    const { saves, scene, state, load, Tank, Bird, Person } = game();
    const [, bird] = [new Bird(1), new Bird(2)];
    bird.mesh.position.x = 4;
    const bytes = saves.saveInMemory();
    expect([scene.children.length, state.tanks.length, state.birds.length]).toEqual([7, 1, 2]);
    scene.add(new Person(), new Tank(), new Bird(3).mesh);
    load(bytes);
    load(bytes);
    expect([scene.children.length, state.tanks.length]).toEqual([7, 1]);
    expect(
      state.birds.map(({ mesh }) => [
        (mesh.geometry as BoxGeometry).parameters.width,
        mesh.position.x,
        mesh.parent === scene,
      ]),
    ).toEqual([
      [1, 0, true],
      [2, 4, true],
    ]);
    saves.newGame();
    expect([scene.children.length, state.birds.length]).toEqual([5, 0]);
  });

  test('a factory gets its arguments again, and tears down what a load drops', () => {
    const [a, b] = [game(), game()];
    const empty = a.saves.saveInMemory();
    const red = a.crate.create('red');
    a.player.getObjectByName('muzzle')!.add(red, a.crate.create('blue'));
    red.scale.x = 2;
    b.load(a);
    const crates = b.player.getObjectByName('muzzle')!.children as Mesh<BoxGeometry, MeshBasicMaterial>[];
    expect(crates.map(({ material, scale }) => [material.color.getStyle(), scale.x])).toEqual([
      ['rgb(255,0,0)', 2],
      ['rgb(0,0,255)', 1],
    ]);
    a.load(empty);
    expect([a.disposed.length, red.parent]).toEqual([2, null]);
  });

  describe.each([true, false])(
    'an object with arguments that the game starts with (dispose: %s)',
    (disposes) => {
      function yard(color: string) {
        const saves = makeSaves({ plugins: [threeObjects] });
        const project = 'project' in saves ? saves.project : saves.tree.project;
        const make = (paint: string) => new Mesh(undefined, new MeshBasicMaterial({ color: paint }));
        const crate = defineFactory(project, 'crate', make, disposes ? { dispose() {} } : {});
        const [door, loose] = [crate.create(color), crate.create(color)];
        const state = { door, scene: new Scene().add(door, loose) };
        saves.track('state', state);
        const look = () =>
          state.scene.children.map((each: any) => `${each.material.color.getHexString()} ${each.position.x}`);
        return { saves, state, door, loose, look };
      }

      test('is loaded in place', () => {
        const [a, b] = [yard('red'), yard('red')];
        [a.door.position.x, a.loose.position.x] = [1, 2];
        const bytes = a.saves.saveInMemory();
        for (const { saves, state, door, loose, look } of [a, b]) {
          saves.loadFromMemory(bytes);
          expect(
            [state.door, ...state.scene.children].map((each) => [door, loose].indexOf(each as never)),
          ).toEqual([0, 0, 1]);
          expect(look()).toEqual(['ff0000 1', 'ff0000 2']);
        }
      });

      test('gives way to one that was saved with other arguments', () => {
        const [a, b] = [yard('red'), yard('blue')];
        [a.door.position.x, a.loose.position.x] = [1, 2];
        b.saves.loadFromMemory(a.saves.saveInMemory());
        expect(b.look()).toEqual(['ff0000 1', 'ff0000 2']);
        b.saves.loadFromMemory(b.saves.saveInMemory());
        expect(b.look()).toEqual(['ff0000 1', 'ff0000 2']);
        expect(b.state.door).toBe(b.state.scene.children[0]);
        b.saves.newGame();
        expect(b.look()).toEqual(['0000ff 0', '0000ff 0']);
      });
    },
  );

  test('what play destroyed stays gone, comes back with an older save, and a patch’s object survives', () => {
    const [a, b] = [game(), game({ hasMerchant: true })];
    const whole = a.saves.saveInMemory();
    const [first, second] = b.state.coins;
    a.state.coins.shift()!.removeFromParent();
    a.smith.removeFromParent();
    b.load(a);
    expect([first.parent, b.smith.parent]).toEqual([null, null]);
    expect([second, b.merchant!, b.floor].map(({ parent }) => parent === b.scene)).toEqual([
      true,
      true,
      true,
    ]);
    b.load(whole);
    expect([first, b.smith, b.merchant!].map(({ parent }) => parent === b.scene)).toEqual([true, true, true]);
  });

  test('an object that has left its list but not the scene stays, or the save says to track the scene', () => {
    const [a, b, c] = [game(), game(), game({ tracksScene: false })];
    const [coin] = b.state.coins;
    a.state.coins.shift()!.position.x = 2;
    b.load(a);
    expect([coin.position.x, coin.parent === b.scene]).toEqual([2, true]);
    c.state.coins.shift();
    expect(() => c.saves.saveInMemory()).toThrow("saves.track('scene', scene)");
  });

  test('a model that arrives after the load gets its state, its references and its riders, or stays gone', () => {
    const [a, b] = [game(), game()];
    const arrive = ({ scene, saves }, name) => {
      const mesh = new Mesh();
      scene.add(mesh);
      saves.track(name, mesh);
      return mesh;
    };
    arrive(a, 'door').removeFromParent();
    a.player.target = arrive(a, 'horse').translateX(3).add(a.smith);
    b.load(a);
    b.load(b);
    const [door, horse] = [arrive(b, 'door'), arrive(b, 'horse')];
    expect([door.parent, horse.position.x]).toEqual([null, 3]);
    expect(b.player.target).toBe(horse);
    expect(b.smith.parent).toBe(horse);
    expect(b.scene.children).toHaveLength(a.scene.children.length);
  });

  test('cameras and instance matrices come back', () => {
    const [a, b] = [game(), game()].map((each) => {
      const view = { camera: new PerspectiveCamera(), crowd: new InstancedMesh(undefined, undefined, 3) };
      each.saves.track('view', view);
      return { ...each, ...view };
    });
    Object.assign(a.camera, { fov: 20, zoom: 2 }).updateProjectionMatrix();
    a.crowd.setMatrixAt(1, new Matrix4().makeTranslation(1, 2, 3));
    a.crowd.setColorAt(1, new Color('red'));
    a.crowd.count = 2;
    const { version } = b.crowd.instanceMatrix;
    b.load(a);
    expect(b.camera.projectionMatrix).toEqual(a.camera.projectionMatrix);
    expect([b.crowd.count, b.crowd.instanceMatrix.array, b.crowd.instanceColor!.array]).toEqual([
      2,
      a.crowd.instanceMatrix.array,
      a.crowd.instanceColor!.array,
    ]);
    expect(b.crowd.instanceMatrix.version).toBeGreaterThan(version);
  });

  test('a parent and its child can swap, and siblings keep their order', () => {
    const { saves, scene, player, smith, load } = game();
    player.add(smith);
    const order = scene.children.map(({ id }) => id);
    const bytes = saves.saveInMemory();
    scene.add(smith.add(player.remove(smith)));
    load(bytes);
    expect([smith.parent === player, scene.children.map(({ id }) => id)]).toEqual([true, order]);
  });

  test('what a load could not give back is refused by the save', () => {
    const [a, b] = [game(), game({ tracksScene: false })];
    a.state.things.push(new Mesh());
    expect(() => a.saves.saveInMemory()).toThrow(
      /things\[0\] is a Mesh that a load could not make.*defineFactory/,
    );
    b.state.things.push(new b.Tank());
    expect(() => b.saves.saveInMemory()).toThrow("saves.track('scene', scene)");
  });

  describe('the testing helpers', () => {
    const games = new WeakMap<object, ReturnType<typeof game>>();
    const start = () => {
      const each = game();
      games.set(each.saves, each);
      return each.saves;
    };
    function play(saves, step = 0) {
      const { state, scene, crate, Tank, Bird } = games.get(saves)!;
      if (step % 2 === 0) scene.add(new Tank(), new Bird(step).mesh, crate.create('red'));
      if (step === 3) state.birds[0].remove();
      for (const tank of state.tanks) tank.translateOnAxis(new Vector3(1, 0, 0), 1).reload(tank.shells + 1);
    }

    test('pass a whole game', async () => {
      await assertResumes(start, { steps: 4, play });
      await assertLoadsFourWays(start, { arrange: play, disturb: play });
      expect(audit(start())).toEqual([]);
    });

    test('notice a mesh that no save holds, and a changed part', async () => {
      const litter = (saves, step) => step === 0 && games.get(saves)!.scene.add(new Mesh());
      await expect(assertResumes(start, { steps: 2, play: litter })).rejects.toThrow('children.length');
      const { saves, player } = game();
      const before = worldHash(saves);
      player.turret.rotation.y = 1;
      expect(worldHash(saves)).not.toBe(before);
    });
  });
});
