import { memoryStorage, type Migration, SavedAsset, SavedObject } from 'savekit';
import { describe, expect, test } from 'vitest';
import { start as startLevels } from '../levels/game.ts';
import { portrait } from '../levels/portrait.ts';
import { type Game, placed, thrownBy } from '../levels/support.ts';
import { launch, projectWith } from '../support/world.ts';
import { add, type Content, define, Holder, release, SITUATIONS } from './releases.ts';

const wolves: Content = (project) => {
  const Wolf = define(project, 'Wolf', { hp: 10, prey: null });
  define(project, 'Bear', { hp: 1, prey: null, fur: 'brown' });
  define(project, 'Trap', { teeth: 0 }, {}, Object);
  project.defineAsset('res://bone', { name: 'bone' });
  project.defineScene(
    'res://cub',
    placed('Cub', Wolf, { props: { hp: 3 }, children: [placed('Flea', Holder)] }),
  );
  return [placed('Plain', Wolf), placed('Alpha', Wolf, { props: { hp: 20, position: [1, 2, 3] } })];
};

const each =
  (type: string, edit: (record: any) => unknown): Migration =>
  (save) =>
    save.records(type).forEach(edit);
const double = each('Wolf', (wolf) => (wolf.props.hp *= 2));
const hps = (game: Game) =>
  game
    .go('forest')
    .names()
    .map((name) => game.at(name).hp);

describe.each(SITUATIONS)('%s', (_, { start, save }) => {
  function migrated(migrations: Migration[], play = (_game: Game): unknown => null) {
    const old = start(wolves, { globals: { day: 1 } }).go('forest');
    add(old, 'res://cub');
    play(old);
    return start(wolves, { globals: { day: 1 }, migrations }).load(save(old));
  }

  /** Play hurts the wolves whose health their scenes give. */
  const hurt = (old: Game) => [old.at('Alpha').hp--, old.at('Cub').hp--];

  test('omitted fields are filled in from the class, the scene and the placement', () => {
    const game = migrated([each('Wolf', ({ props }) => (props.prey = [props.hp, props.position.y]))]);
    expect(
      game
        .go('forest')
        .names()
        .map((name) => game.at(name).prey),
    ).toEqual([
      [10, 0],
      [20, 2],
      [3, 0],
    ]);
  });

  test('migrations run in order, and each only once', () => {
    const addOne = each('Wolf', (wolf) => wolf.props.hp++);
    const second = start(wolves, { migrations: [double, addOne] }).load(save(migrated([double], hurt)));
    expect(hps(second.load(save(second)))).toEqual([21, 39, 5]);
    expect(hps(migrated([addOne, double], hurt))).toEqual([22, 40, 6]);
  });

  test('a node that waits for its level is migrated once', () => {
    const game = migrated([double], (old) => [hurt(old), (old.at('/root/Hero').link = old.at('Alpha'))]);
    expect(hps(game)).toEqual([20, 38, 4]);
    expect(game.at('/root/Hero').link).toBe(game.at('Alpha'));
  });

  describe('a patch that has changed the scene too', () => {
    const den =
      (factor: number, kind: unknown): Content =>
      (project) => {
        const Wolf = define(project, 'Wolf', { hp: 10 * factor, most: 0, kind: null, isCaged: false });
        const props = {
          hp: 30 * factor,
          position: [factor, 0, 0],
          rotation: [0, factor / 10, 0],
          kind,
          isCaged: true,
        };
        return [placed('Plain', Wolf), placed('Alpha', Wolf, { props }), placed('Hurt', Wolf, { props })];
      };
    function patched(...edits: ((record: any) => unknown)[]) {
      const old = start(den(1, 0)).go('forest');
      Object.assign(old.at('Hurt'), { hp: 7, kind: 1 }).position.x = 2;
      return start(den(10, 'grey'), { migrations: edits.map((edit) => each('Wolf', edit)) })
        .load(save(old))
        .go('forest');
    }
    const scale = ({ props }) => (props.hp *= 10);

    test.each<[string, (record: any) => unknown]>([
      ['in place', scale],
      ['in new props', (wolf) => (wolf.props = { ...wolf.props, hp: wolf.props.hp * 10 })],
    ])('a number is scaled once, %s', (_, edit) => {
      expect(hps(patched(edit))).toEqual([100, 300, 70]);
    });

    test('a place, a turn and a new type are converted once, and further fields follow from the result', () => {
      const game = patched(({ props }) => {
        props.position.multiplyScalar(10);
        props.quaternion.multiply(props.quaternion.clone());
        props.kind = ['grey', 'black'][props.kind] ?? null;
        props.hp *= 10;
        props.most = props.hp;
      });
      expect(game.at('Alpha')).toMatchObject({ position: { x: 10 }, kind: 'grey', most: 300 });
      expect(game.at('Alpha').rotation.y).toBeCloseTo(1);
      expect(game.at('Hurt')).toMatchObject({ position: { x: 20 }, kind: 'black', most: 70 });
    });

    test('the field goes on following its scene', () => {
      const later = start(den(20, 'grey'), { migrations: [() => {}] });
      expect(hps(later.load(save(patched(scale))))).toEqual([100, 600, 70]);
    });

    test('a value that is set outright counts, and the next migration converts it', () => {
      expect(hps(patched(({ props }) => (props.hp = 1), scale))).toEqual([10, 10, 10]);
    });

    test('a flag that is tested and then set counts', () => {
      const game = patched(({ props }) => props.isCaged && (props.isCaged = false));
      expect(game.at('Alpha').isCaged).toBe(false);
    });

    test('a field that is taken out of unchanged is changed like any other', () => {
      const game = patched(({ props, unchanged }) => {
        for (const key of ['hp', 'position']) unchanged.delete(key);
        props.hp += 5;
        props.position.y++;
      });
      expect(game.at('Alpha')).toMatchObject({ hp: 305, position: { x: 10, y: 1 } });
    });
  });

  test('globals are edited, and new objects, assets and references can be put in', () => {
    const game = migrated([
      (data) => {
        data.globals.hours = data.globals.day * 24;
        data.globals.version = data.gameVersion;
        const [plain, alpha] = data.records('Wolf');
        plain.props.prey = [alpha, new SavedObject('Trap', { teeth: 8 }), new SavedAsset('res://bone')];
      },
    ]).go('forest');
    const [alpha, trap, bone] = game.at('Plain').prey;
    expect(game.saves.globals).toEqual({ day: 1, hours: 24, version: '1.0' });
    expect(alpha).toBe(game.at('Alpha'));
    expect([trap.teeth, trap.constructor === Object]).toEqual([8, false]);
    expect(bone).toBe(game.tree.project.assetAt('res://bone'));
  });

  test('a removed record takes its branch, leaves lists, and stays gone', () => {
    const cull = each('Wolf', (wolf) => wolf.props.hp !== 10 && wolf.remove());
    const game = migrated([cull], (old) => {
      old.at('Plain').prey = { one: old.at('Cub/Flea'), all: [old.at('Alpha'), old.at('Plain')] };
    });
    for (const each of [game, game.load(game.save())]) {
      expect(each.go('forest').names()).toEqual(['Plain']);
      expect(each.at('Plain').prey).toEqual({ one: null, all: [each.at('Plain')] });
    }
  });

  test('a removed record that was waiting for its level stays gone', () => {
    const cull = each('Wolf', (wolf) => wolf.props.hp === 20 && wolf.remove());
    const game = migrated([cull], (old) => (old.at('/root/Hero').link = old.at('Alpha')));
    expect([game.at('/root/Hero').link, ...game.go('forest').names()]).toEqual([null, 'Plain', 'Cub']);
  });

  test('a spawned record is retyped, and a placed one takes the class that its scene gives', () => {
    const retype = each('Wolf', (wolf) => Object.assign(wolf, { type: 'Bear', scene: '' }));
    const game = migrated([retype], (old) => (old.at('Plain').prey = old.at('Cub')));
    for (const each of [game, game.load(game.save())]) {
      expect(hps(each)).toEqual([10, 20, 3]);
      expect(each.names().map((name) => each.at(name).fur)).toEqual([undefined, undefined, 'brown']);
      expect(each.at('Plain').prey).toBe(each.at('Cub'));
    }
  });

  test('a migration rescues a save from a class that is gone', () => {
    const old = start((project) => {
      project.defineScene('res://ghost', placed('Ghost', define(project, 'Ghost', {})));
      return [];
    }).go('forest');
    add(old, 'res://ghost');
    const game = start(() => [], { migrations: [each('Ghost', (ghost) => ghost.remove())] });
    expect(game.load(save(old)).go('forest').names()).toEqual([]);
  });

  test('an early migration still works after its class and field are renamed', () => {
    const beasts: Content = (project) => {
      const Beast = define(
        project,
        'Beast',
        { health: 10, prey: null },
        { formerly: ['Wolf'], renamed: { hp: 'health' } },
      );
      return [placed('Plain', Beast), placed('Alpha', Beast, { props: { health: 20 } })];
    };
    const migrations = [double, each('Beast', (beast) => beast.props.health++)];
    const game = start(beasts, { migrations }).load(save(start(wolves).go('forest')));
    expect([game.go('forest').at('Plain').health, game.at('Alpha').health]).toEqual([21, 20]);
  });

  test('a migration can leave a field that play had not changed to the new scene', () => {
    const hearts: Content = (project) => {
      const Wolf = define(project, 'Wolf', { hearts: 1, prey: null });
      return [placed('Plain', Wolf), placed('Alpha', Wolf, { props: { hearts: 2 } })];
    };
    const convert = each('Wolf', ({ props, unchanged }) => {
      if (!unchanged.has('hp')) props.hearts = props.hp / 10;
      delete props.hp;
    });
    const old = start(wolves).go('forest');
    old.at('Plain').hp = 5;
    const game = start(hearts, { migrations: [convert] }).load(save(old));
    expect([game.go('forest').at('Plain').hearts, game.at('Alpha').hearts]).toEqual([0.5, 2]);
  });

  test.each([
    ['throws', (data) => (double(data), JSON.parse('{')), 'hook-failed'],
    ['is async', async () => {}, 'hook-failed'],
    ['stores a function', each('Wolf', (wolf) => (wolf.props.prey = () => {})), 'unsaveable'],
    ['names an unknown class', each('Wolf', (wolf) => (wolf.type = 'Yeti')), 'missing-content'],
  ])('one that %s changes nothing', (_, migration, code) => {
    const bytes = save(start(wolves).go('forest'));
    const game = start(wolves, { migrations: [migration] }).go('forest');
    game.at('Plain').hp = 1;
    const before = game.save();
    expect(thrownBy(() => game.load(bytes)).code).toBe(code);
    expect(portrait(game.tree, {})).toEqual(portrait(game.load(before).tree, {}));
    expect(game.at('Plain').hp).toBe(1);
  });

  test('a save from a later build is too new', () => {
    const bytes = save(migrated([double, double]));
    const game = start(wolves, { migrations: [double] }).go('town');
    expect([thrownBy(() => game.load(bytes)).code, game.at('.').name]).toEqual(['too-new', 'Town']);
  });
});

test('loading never rewrites the save', async () => {
  const storage = memoryStorage();
  await release(wolves, { storage }).go('forest').saves.saveGame('slot');
  const game = release(wolves, { storage, migrations: [double] });
  const before = await game.saves.slots.export('slot');
  await game.saves.loadGame('slot');
  await game.saves.loadGame('slot');
  expect(hps(game)).toEqual([20, 20]);
  expect(await game.saves.slots.export('slot')).toEqual(before);
});

test('a migration that does nothing changes nothing in a tangled world', () => {
  const old = startLevels().go('a');
  old.at('Door').open();
  old.at('Crate').rotation.y = 4;
  old.at('Crate').link = [
    old.at('Statue'),
    old.at('/root/Player').position,
    old.at('/root/Hud'),
    new Set([1n]),
  ];
  old.at('Guard').link = old.at('/root/Player').inventory;
  old.at('Safe')._code = 1234;
  old.saves.globals.link = [old.at('Safe'), old.at('Guard/Dog')];
  old.at('Mira').reparent(old.at('/root/Player'));
  const bytes = old.go('b').save();
  const [plain, migrated] = [[], [() => {}]].map((migrations) =>
    startLevels({ migrations }).load(bytes).go('a'),
  );
  expect(portrait(migrated.tree, migrated.saves.globals)).toEqual(portrait(plain.tree, plain.saves.globals));
  expect(migrated.at('Crate').rotation.y).toBe(4);
  expect(migrated.at('Crate').link[1]).toBe(migrated.at('/root/Player').position);
});

test("a base class's records include those of its subclasses", () => {
  class Card {
    power = 1;
  }
  class Attack extends Card {}
  class Relic {
    power = 1;
  }
  const project = projectWith({ Card, Attack, Relic });
  const old = launch(project, { globals: { deck: [new Card(), new Attack(), new Relic()] } });
  const game = launch(project, { migrations: [each('Card', (card) => card.props.power++)] });
  game.load(old.save());
  expect(game.saves.globals.deck.map((card) => card.power)).toEqual([2, 2, 1]);
});
