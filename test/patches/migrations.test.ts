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

  test('omitted fields are filled in from the class, the scene and the placement', () => {
    const game = migrated([double, each('Wolf', (wolf) => (wolf.props.position.y += 1))]);
    expect(hps(game)).toEqual([20, 40, 6]);
    expect(game.names().map((name) => game.at(name).position.y)).toEqual([1, 3, 1]);
  });

  test('migrations run in order, and each only once', () => {
    const addOne = each('Wolf', (wolf) => wolf.props.hp++);
    const second = start(wolves, { migrations: [double, addOne] }).load(save(migrated([double])));
    expect(hps(second.load(save(second)))).toEqual([21, 41, 7]);
    expect(hps(migrated([addOne, double]))).toEqual([22, 42, 8]);
  });

  test('a node that waits for its level is migrated once', () => {
    const game = migrated([double], (old) => (old.at('/root/Hero').link = old.at('Alpha')));
    expect(hps(game)).toEqual([20, 40, 6]);
    expect(game.at('/root/Hero').link).toBe(game.at('Alpha'));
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
    expect([game.go('forest').at('Plain').health, game.at('Alpha').health]).toEqual([21, 41]);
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
  expect(hps(game)).toEqual([20, 40]);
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
