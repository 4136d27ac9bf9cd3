import { memoryStorage, type Migration } from 'savekit';
import { describe, expect, test } from 'vitest';
import { start as startLevels, Thing } from '../levels/game.ts';
import { portrait } from '../levels/portrait.ts';
import { type Game, placed, spawn, thrownBy } from '../levels/support.ts';
import { add, type Content, define, Holder, release, SITUATIONS } from './releases.ts';

const full: Content = (project) => {
  const Wolf = define(project, 'Wolf', { hp: 10, mood: 'calm' });
  return [
    placed('Wolf', Wolf),
    placed('Well', Holder, { children: [placed('Bucket', Holder)] }),
    placed('Dead', Holder),
  ];
};
const trimmed: Content = (project) => [placed('Wolf', define(project, 'Wolf', { hp: 10 }))];

let Gem;
const base: Content = () => [placed('Shrine', Holder)];
const modded: Content = (project) => {
  Gem = define(project, 'Gem', { carats: 1, setIn: null }, {}, Object);
  project.defineAsset('res://mod/ruby', {});
  const Dragon = define(project, 'Dragon', { hoard: null, age: 100 });
  project.defineScene('res://mod/dragon', placed('Dragon', Dragon, { children: [placed('Saddle', Holder)] }));
  project.defineScene('res://mod/lair', { name: 'Lair', children: [placed('Egg', Holder)] });
  return base(project);
};

function playFull(game: Game): Game {
  game.go('forest').at('Wolf').mood = { about: game.at('Well') };
  game.at('Well').link = game.at('Wolf');
  game.at('Well/Bucket').link = 'water';
  game.at('Dead').free();
  return game;
}

function playModded(game: Game): Game {
  game.go('mod/lair').at('Egg').link = 'warm';
  const dragon = add(game.go('forest'), 'res://mod/dragon', { age: 7 });
  dragon.hoard = Object.assign(new Gem(), { carats: 9, setIn: game.at('Shrine') });
  spawn(game.at('Dragon/Saddle'), new Holder(), 'Pack', { link: 'rope' });
  game.at('Shrine').link = dragon;
  game.at('/root/Hero').link = ['bread', dragon.hoard, game.tree.project.assetAt('res://mod/ruby')];
  return game;
}

describe.each(SITUATIONS)('%s', (_, { start, save, forest }) => {
  /** Several sessions, each of which visits the forest, or does not, and saves. */
  function playOn(bytes: Uint8Array, restart: () => Game): Uint8Array {
    for (const levels of [[], ['forest', 'town', 'forest'], ['town'], []])
      bytes = restart()
        .load(bytes)
        .go(...levels)
        .save();
    return bytes;
  }

  test('a removed field and placed node are reported', () => {
    const game = start(trimmed);
    const { leftOver } = game.saves.loadSceneTreeFromMemory(save(playFull(start(full))));
    expect(leftOver).toEqual(expect.arrayContaining([`${forest}/Well`, `${forest}/Wolf.mood`]));
    expect(game.go('forest').names()).toEqual(['Wolf']);
    expect('mood' in game.at('Wolf')).toBe(false);
  });

  test('they are written back by every later save', () => {
    const game = start(full)
      .load(playOn(save(playFull(start(full))), () => start(trimmed)))
      .go('forest');
    expect(game.at('Wolf').mood.about).toBe(game.at('Well'));
    expect(game.at('Well').link).toBe(game.at('Wolf'));
    expect([game.at('Well/Bucket').link, ...game.names()]).toEqual(['water', 'Wolf', 'Well']);
  });

  test('a later migration can still read them, and drop them', () => {
    const drop: Migration = (data) => {
      data.globals.rescued = data
        .records('Holder')
        .find(({ placedId }) => placedId === 'Well/Bucket')!.props.link;
      for (const wolf of data.records('Wolf')) delete wolf.props.mood;
      data
        .records()
        .find(({ placedId }) => placedId === 'Well')!
        .remove();
    };
    const game = start(trimmed, { migrations: [drop] });
    const bytes = playOn(save(playFull(start(full))), () => start(trimmed));
    expect(game.saves.loadSceneTreeFromMemory(bytes).leftOver).toEqual([]);
    expect(game.saves.loadSceneTreeFromMemory(game.save()).leftOver).toEqual([]);
    expect(game.saves.globals.rescued).toBe('water');
  });

  test('they do not leak into another save or a new game', () => {
    const game = start(trimmed).go('forest');
    const [clean, old] = [game.save(), save(playFull(start(full)))];
    const leftOver = () => start(trimmed).saves.loadSceneTreeFromMemory(game.save()).leftOver;
    game.load(old).go('forest').load(clean);
    expect(leftOver()).toEqual([]);
    game.load(old).go('forest').saves.newGame('res://forest');
    expect(leftOver()).toEqual([]);
  });

  test('what the player moved under a removed node stays in the game', () => {
    const old = start(full).go('forest');
    old.at('Wolf').hp = 4;
    old.at('Wolf').reparent(old.at('Well'));
    const game = start(full)
      .load(playOn(save(old), () => start(trimmed)))
      .go('forest');
    expect([game.names().sort(), game.at('Wolf').hp]).toEqual([['Dead', 'Well', 'Wolf'], 4]);
  });

  test('missing content is all named, and the load works once the game has it', () => {
    const bytes = save(playModded(start(modded)));
    const game = start(base).go('town');
    const before = portrait(game.tree, {});
    const { code, missing, message } = thrownBy(() => game.load(bytes));
    expect({ code, ...missing }).toEqual({
      code: 'missing-content',
      classes: ['Dragon', 'Gem'],
      scenes: ['res://mod/dragon', 'res://mod/lair'],
      assets: ['res://mod/ruby'],
    });
    for (const name of Object.values(missing).flat()) expect(message).toContain(name);
    expect(portrait(game.tree, {})).toEqual(before);
    modded(game.tree.project);
    expect(game.load(bytes).go('forest').at('Dragon').age).toBe(7);
  });

  test("with allowMissing a mod's content is reported, and comes back with the mod", () => {
    const bytes = save(playModded(start(modded)));
    const without = start(base, { allowMissing: true });
    const { leftOver } = without.saves.loadSceneTreeFromMemory(bytes);
    const dragon = forest.startsWith('/root') ? `${forest}/Dragon` : '(unloaded)/Dragon';
    expect(leftOver).toEqual(expect.arrayContaining([dragon, 'res://mod/lair', '/root/Hero.link[2]']));
    expect(without.go('forest').names()).toEqual(['Shrine']);
    without.at('/root/Hero').link.push('cheese');

    const game = start(modded).load(playOn(save(without), () => start(base, { allowMissing: true })));
    const [bread, gem, ruby, cheese] = game.go('forest').at('/root/Hero').link;
    expect([bread, cheese, gem.carats, gem instanceof Gem]).toEqual(['bread', 'cheese', 9, true]);
    expect(ruby).toBe(game.tree.project.assetAt('res://mod/ruby'));
    expect(gem.setIn).toBe(game.at('Shrine'));
    expect(game.at('Shrine').link).toBe(game.at('Dragon'));
    expect(game.at('Dragon').hoard).toBe(gem);
    expect([game.at('Dragon').age, game.at('Dragon/Saddle/Pack').link]).toEqual([7, 'rope']);
    expect(game.go('mod/lair').at('Egg').link).toBe('warm');
  });
});

test('allowMissing cannot go on in a level that is missing', () => {
  const bytes = release(modded).go('mod/lair').save();
  expect(thrownBy(() => release(base, { allowMissing: true }).load(bytes)).missing.scenes).toEqual([
    'res://mod/lair',
  ]);
});

describe('previewLoad', () => {
  async function expectTruePreview(old: Game, game: Game) {
    await old.saves.saveGame('slot');
    await game.saves.slots.import('slot', await old.saves.slots.export('slot'));
    let signals = 0;
    for (const signal of [
      game.saves.beforeLoad,
      game.saves.afterLoad,
      game.tree.nodeAdded,
      game.tree.nodeRemoved,
    ])
      signal.connect(() => signals++);
    const before = game.save();
    const preview = await game.saves.previewLoad('slot');
    expect([game.save(), signals]).toEqual([before, 0]);
    expect(preview).toEqual(await game.saves.loadGame('slot'));
    return preview;
  }

  test.each(['forest', 'town'])('equals the report of a patched load from the %s', async (level) => {
    const preview = await expectTruePreview(playFull(release(full)), release(trimmed).go(level));
    expect(preview.leftOver).toContain('/root/Forest/Well');
  });

  test('equals the report of a load with missing content', async () => {
    const game = release(base, { allowMissing: true, migrations: [() => {}] });
    expect((await expectTruePreview(playModded(release(modded)), game)).leftOver).toContain(
      '/root/Forest/Dragon',
    );
  });

  test.each(['title', 'a', 'b'])(
    'equals the report of created, removed and unresolved nodes, from %s',
    async (level) => {
      const [old, game] = [startLevels().go('a'), startLevels().go(level)];
      spawn(old.at('.'), new Thing(), 'Loot', { link: [old.at('/root/Hud'), old.at('Statue')] });
      old.at('Crate').free();
      game.at('/root/Hud').free();
      spawn(game.tree.root, new Thing(), 'Pet');
      const { created, removed, unresolved } = await expectTruePreview(old, game);
      expect([created, removed]).toEqual([
        expect.arrayContaining(['/root/A/Loot']),
        expect.arrayContaining(['/root/Pet']),
      ]);
      expect(unresolved).toEqual(['/root/A/Loot.link[0]']);
    },
  );

  test('fails as the load would, and does not bar the slot as a failed load does', async () => {
    const storage = memoryStorage();
    await playModded(release(modded, { storage })).saves.saveGame('slot');
    const { saves } = release(base, { storage });
    await expect(saves.previewLoad('slot')).rejects.toMatchObject({ code: 'missing-content' });
    await expect(saves.saveGame('slot')).resolves.toMatchObject({ name: ['slot'] });
  });
});
