import { instantiateBranch, SaveKitResource, saveBranch } from 'savekit';
import { describe, expect, test } from 'vitest';
import { placed, spawn } from '../levels/support.ts';
import { add, type Content, define, Holder, release, SITUATIONS } from './releases.ts';

describe.each(SITUATIONS)('%s', (_, { start, save }) => {
  test('a new chest is there and full, and what was destroyed stays gone', () => {
    const forest =
      (...names: string[]): Content =>
      (project) => {
        const Chest = define(project, 'Chest', { coins: 0 });
        return names.map((name) => placed(name, Chest, { props: { coins: 50 } }));
      };
    const old = start(forest('Emptied', 'Smashed')).go('forest');
    old.at('Emptied').coins = 0;
    old.at('Smashed').free();
    const bytes = save(old);
    const game = start(forest('Emptied', 'New', 'Smashed')).go('forest');
    // Whatever became of the new chest before the load, it starts as in a new game.
    for (const meddle of [(chest) => (chest.coins = 1), (chest) => chest.free(), () => game.go('town')]) {
      meddle(game.at('New'));
      expect(game.load(bytes).go('forest').names()).toEqual(['Emptied', 'New']);
      expect([game.at('Emptied').coins, game.at('New').coins]).toEqual([0, 50]);
    }
    game.at('New').free();
    expect(game.load(save(game)).go('forest').names()).toEqual(['Emptied']);
  });

  test('a scene that is spawned gains the node that a patch adds to it', () => {
    const cart =
      (...names: string[]): Content =>
      (project) => {
        project.defineScene(
          'res://cart',
          placed('Cart', Holder, { children: names.map((name) => placed(name, Holder)) }),
        );
        return [];
      };
    const old = start(cart('Wheel')).go('forest');
    add(old, 'res://cart');
    old.at('/root/Hero').link = add(old, 'res://cart');
    old.at('Cart2/Wheel').free();
    const game = start(cart('Wheel', 'Lamp')).load(save(old)).go('forest');
    expect([game.names('Cart'), game.names('Cart2')]).toEqual([['Wheel', 'Lamp'], ['Lamp']]);
  });

  test('a changed default leaves saved state alone, and a new field takes its default', () => {
    const wolves =
      (fields: object): Content =>
      (project) => [placed('Wolf', define(project, 'Wolf', fields))];
    const bytes = save(start(wolves({ hp: 10 })).go('forest'));
    const game = start(wolves({ hp: 99, mood: 'calm' })).go('forest');
    game.at('Wolf').mood = 'angry';
    expect(game.load(bytes).go('forest').at('Wolf')).toMatchObject({ hp: 10, mood: 'calm' });
  });

  test("a scene's new props reach the fields that play had not changed, and a new global has its initial value", () => {
    const signs =
      (link: string): Content =>
      () =>
        ['Kept', 'Changed'].map((name) => placed(name, Holder, { props: { link } }));
    const old = start(signs('old')).go('forest');
    old.at('Changed').link = 'mine';
    const game = start(signs('new'), { globals: { day: 1 } });
    game.saves.globals.day = 9;
    game.load(save(old)).go('forest');
    expect([game.at('Kept').link, game.at('Changed').link, game.saves.globals.day]).toEqual([
      'new',
      'mine',
      1,
    ]);
  });

  test('classes, fields, scenes and assets are found by former names, and saved under the new', () => {
    let Fang;
    const old = start((project) => {
      const Wolf = define(project, 'Wolf', { hp: 10, loot: null });
      Fang = define(project, 'Fang', { len: 1, kind: null }, {}, SaveKitResource);
      project.defineAsset('res://bone', {});
      project.defineScene(
        'res://cub',
        placed('Cub', Wolf, { props: { hp: 3 }, children: [placed('Flea', Holder)] }),
      );
      return [placed('Alpha', Wolf, { props: { hp: 20 } }), placed('Dead', Wolf)];
    }).go('forest');
    const fang = Object.assign(new Fang(), { len: 7, kind: old.tree.project.assetAt('res://bone') });
    old.at('Alpha').loot = ['res://bone', fang];
    old.at('Dead').free();
    old.at('/root/Hero').link = add(old, 'res://cub', { hp: 2 });
    add(old, 'res://cub').getNode('Flea').free();

    const ivory = {};
    const patched =
      (declares: boolean): Content =>
      (project) => {
        const was = (name: string, renamed?: object) =>
          declares ? { formerly: [name], ...(renamed && { renamed }) } : {};
        const Beast = define(project, 'Beast', { health: 10, loot: null }, was('Wolf', { hp: 'health' }));
        define(project, 'Tooth', { size: 1, kind: null }, was('Fang', { len: 'size' }), SaveKitResource);
        project.defineAsset('res://ivory', ivory, was('res://bone'));
        const pup = placed('Cub', Beast, { props: { health: 3 }, children: [placed('Flea', Holder)] });
        project.defineScene('res://pup', pup, was('res://cub'));
        const children = [placed('Alpha', Beast, { props: { health: 20 } }), placed('Dead', Beast)];
        project.defineScene('res://woods', { name: 'Forest', children }, was('res://forest'));
      };
    const first = start(patched(true));
    expect(first.saves.loadSceneTreeFromMemory(save(old)).leftOver).toEqual([]);
    for (const game of [first, start(patched(false)).load(first.save())]) {
      expect(game.go('woods').names()).toEqual(['Alpha', 'Cub', 'Cub2']);
      expect(game.names().map((name) => game.at(name).health)).toEqual([20, 2, 3]);
      expect([game.names('Cub'), game.names('Cub2')]).toEqual([['Flea'], []]);
      expect(game.at('Alpha').loot).toMatchObject(['res://bone', { size: 7 }]);
      expect(game.at('Alpha').loot[1].kind).toBe(ivory);
      expect(game.at('/root/Hero').link).toBe(game.at('Cub'));
    }
  });

  test('a field that a base class renames is found in its subclasses', () => {
    const animals =
      (fields: object, options = {}): Content =>
      (project) => [
        placed('Wolf', define(project, 'Wolf', { pack: 0 }, {}, define(project, 'Animal', fields, options))),
      ];
    const old = start(animals({ hp: 10 })).go('forest');
    old.at('Wolf').hp = 4;
    const game = start(animals({ health: 10 }, { renamed: { hp: 'health' } })).load(save(old));
    expect(game.go('forest').at('Wolf').health).toBe(4);
  });

  test('a placed node that a patch renames or moves keeps its state by id', () => {
    const old = start(() => ['Renamed', 'Moved', 'Dead', 'Pet'].map((name) => placed(name, Holder))).go(
      'forest',
    );
    old.at('Renamed').link = old.at('Moved');
    old.at('Moved').link = 5;
    old.at('Dead').free();
    old.at('Pet').name = 'Rex';
    const game = start(() => [
      placed('Oak', Holder, { id: 'Renamed' }),
      {
        name: 'Grove',
        children: [placed('Moved', Holder, { id: 'Moved' }), placed('Ash', Holder, { id: 'Dead' })],
      },
      placed('Dog', Holder, { id: 'Pet' }),
    ]);
    expect(game.saves.loadSceneTreeFromMemory(save(old)).leftOver).toEqual([]);
    const paths = game
      .go('forest')
      .tree.getNodesInGroup('saveable')
      .map((node) => node.getPath());
    expect(paths.slice(1).toSorted()).toEqual([
      '/root/Forest/Grove/Moved',
      '/root/Forest/Oak',
      '/root/Forest/Rex',
    ]);
    expect(game.at('Oak').link).toBe(game.at('Grove/Moved'));
    expect(game.at('Grove/Moved').link).toBe(5);
  });

  test('a placed node that a patch gives another class keeps the fields that both have', () => {
    const door =
      (name: string): Content =>
      (project) => {
        const types = {
          Door: define(project, 'Door', { open: false }),
          Vault: define(project, 'Vault', { open: false }),
        };
        return [placed('Door', types[name])];
      };
    const old = start(door('Door')).go('forest');
    old.at('Door').open = true;
    const game = start(door('Vault')).load(save(old)).go('forest');
    expect([game.names(), game.at('Door').open]).toEqual([['Door'], true]);
  });
});

test('a blueprint from an earlier release is renamed and migrated too', () => {
  let Wolf;
  const old = release((project) => void (Wolf = define(project, 'Wolf', { hp: 10 })));
  const bytes = saveBranch(old.saves, spawn(old.tree.root, new Wolf()));
  const game = release(
    (project) =>
      void define(project, 'Beast', { health: 1 }, { formerly: ['Wolf'], renamed: { hp: 'health' } }),
    { migrations: [(save) => save.records('Beast').forEach((beast) => (beast.props.health *= 2))] },
  );
  expect(instantiateBranch<any>(game.saves, bytes, game.tree.root).node.health).toBe(20);
});

test.each(SITUATIONS)(
  'two scenes that a patch has merged keep the state of their instances: %s',
  (_, { start, save }) => {
    const hut = (...names) => ({
      children: names.map((name) => ({ name, type: Holder, groups: ['saveable'] })),
    });
    const old = start((project) => {
      project.defineScene('res://hut', hut('Bed', 'Pot'));
      project.defineScene('res://shed', hut('Pot'));
      return [
        { name: 'Hut', scene: 'res://hut' },
        { name: 'Shed', scene: 'res://shed' },
      ];
    }).go('forest');
    old.at('Hut/Bed').free();
    old.at('Shed/Pot').link = 'soup';
    const game = start((project) => {
      project.defineScene('res://house', hut('Bed', 'Pot'), { formerly: ['res://hut', 'res://shed'] });
      return ['Hut', 'Shed'].map((name) => ({ name, scene: 'res://house' }));
    });
    game.load(save(old)).load(game.save()).go('forest');
    expect([game.names('Hut'), game.names('Shed'), game.at('Shed/Pot').link]).toEqual([
      ['Pot'],
      ['Bed', 'Pot'],
      'soup',
    ]);
  },
);

test('the first saveable node that a patch places in unsaved scenery stays', () => {
  const withPond = (children) => {
    const game = release((project) => project.defineScene('res://pond', { name: 'Pond', children }));
    game.tree.root.addChild(game.tree.project.instantiate('res://pond'));
    return game;
  };
  const game = withPond([{ name: 'Frog', type: Holder, groups: ['saveable'] }]);
  expect(game.saves.loadSceneTreeFromMemory(withPond([]).save()).removed).toEqual([]);
  expect(game.tree.root.getNodeOrNull('Pond/Frog')).not.toBeNull();
});
