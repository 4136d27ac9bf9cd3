import { type Checkpoint, checkpoint, SaveKitResource, SaveManager } from 'savekit';
import { Node, Node3D, Signal } from 'savekit/engine';
import { expect, test } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';

class Thing extends Node3D {
  count = 0;
  held: any = null;
}

class Bag extends SaveKitResource {
  items: string[] = [];
}

/** A game with a player, in which the root of the level `keep` runs `ready` as it starts. */
function gameWith(ready: (keep: Node, game: Game) => void) {
  class Keep extends Thing {
    _ready() {
      ready(this, game);
    }
  }
  const scenes = {
    keep: { name: 'Keep', type: Keep, ...SAVED },
    yard: { name: 'Yard', children: [{ name: 'Dog', type: Thing, ...SAVED }] },
  };
  const game: Game = launch(projectWith({ Thing, Keep, Bag }, scenes), { globals: { boss: null } });
  spawn(game.root, new Thing(), 'Player');
  return game;
}

test.each(['at once', 'deferred'])('a level that takes the player in %s does so on return too', (when) => {
  const game = gameWith((keep) => {
    const takeIn = () => void player.reparent(keep);
    if (when === 'deferred') keep.callDeferred(takeIn);
    else takeIn();
  });
  const player = game.at('Player');
  const sword = spawn(player, new Thing(), 'Sword');
  game.enter('keep');
  player.reparent(game.root);
  game.enter('yard');
  game.enter('keep');
  expect(game.at('Keep/Player')).toBe(player);
  expect(game.at('Keep/Player/Sword')).toBe(sword);
});

test('a node that start-up code spawns elsewhere and then takes in is still its own', () => {
  const game = gameWith((keep, { root }) => spawn(root, new Thing(), 'Rat').reparent(keep));
  game.enter('keep');
  game.at('Keep/Rat').free();
  game.enter('yard');
  game.enter('keep');
  expect(game.childNames('Keep')).toEqual([]);
});

test('references that start-up code sets to a spawned node lead to the one that waited', () => {
  const start = () =>
    gameWith((keep, { saves, at }) => {
      const boss = (saves.globals.boss = spawn(keep, new Thing(), 'Boss'));
      at('Player').held = { targets: new Set([boss]), byName: new Map([['boss', boss]]) };
    });
  const game = start();
  game.enter('keep');
  game.at('Keep/Boss').count = 4;
  game.enter('yard');
  const restarted = start();
  restarted.load(game.save());
  for (const each of [game, restarted]) {
    const { at, saves, childNames } = each;
    each.enter('keep');
    const boss = at('Keep/Boss');
    expect([childNames('Keep'), boss.count]).toEqual([['Boss'], 4]);
    const { targets, byName } = at('Player').held;
    for (const reference of [saves.globals.boss, ...targets, byName.get('boss')])
      expect(reference).toBe(boss);
  }
});

test('a resource that start-up code links again is the live one', () => {
  const bag = new Bag();
  const game = gameWith((keep) => void ((keep as Thing).held = bag));
  game.enter('keep');
  game.enter('yard');
  bag.items.push('bone');
  game.enter('keep');
  expect(game.at('Keep').held).toBe(bag);
  expect(bag.items).toEqual(['bone']);
});

test('a return does not roll back a resource that a class gives to all its instances', () => {
  const bag = new Bag();
  class Chest extends Node {
    bag = bag;
  }
  const scenes = { vault: { children: [{ type: Chest, ...SAVED }] }, yard: {} };
  const game = launch(projectWith({ Chest, Bag }, scenes));
  game.enter('vault');
  game.enter('yard');
  bag.items.push('bone');
  game.enter('vault');
  expect(bag.items).toEqual(['bone']);
});

test('a checkpoint that a level takes as it starts works on return, and in its own restore', () => {
  const taken: Checkpoint[] = [];
  const game = gameWith((keep, { saves }) => keep.callDeferred(() => taken.push(checkpoint(saves))));
  game.enter('keep');
  game.at('Keep').count = 1;
  game.enter('yard');
  game.enter('keep');
  for (const index of [1, 2]) {
    game.at('Keep').count = 2;
    game.enter('yard');
    taken[index].restore();
    expect(game.at('Keep').count).toBe(1);
  }
});

test.each(['saveToDict', 'afterSave'])(
  "another manager's save does not hide a change, cleared in %s",
  (where) => {
    class Terrain extends Node {
      _height = 1;
      _isDirty = true;
      needsSave() {
        return this._isDirty;
      }
      saveToDict() {
        if (where === 'saveToDict') this._isDirty = false;
        return { height: this._height };
      }
      loadFromDict(_: unknown, data: any) {
        this._height = data.height;
      }
      afterSave() {
        if (where === 'afterSave') this._isDirty = false;
      }
    }
    const project = projectWith({ Terrain });
    const game = launch(project);
    const terrain = spawn(game.root, new Terrain(), 'Terrain');
    if (where === 'saveToDict') terrain.addToGroup('profile');
    const profile = new SaveManager(game.tree, {
      group: 'profile',
      world: false,
      storage: game.saves.storage,
    });
    game.save();
    Object.assign(terrain, { _height: 9, _isDirty: true });
    profile.saveSceneTreeInMemory();
    const restarted = launch(project);
    restarted.load(game.save());
    expect(restarted.at('Terrain')._height).toBe(9);
  },
);

test('a player who is taken out of the tree between levels is added by each, also after a load', () => {
  const start = () => {
    const game = gameWith((keep) => void keep.addChild(player));
    const player = game.at('Player');
    const travel = (scene: string) => {
      player.getParent()?.removeChild(player);
      game.enter(scene);
    };
    return { ...game, player, travel };
  };
  const game = start();
  for (const scene of ['keep', 'yard', 'keep']) game.travel(scene);
  expect(game.at('Keep/Player')).toBe(game.player);
  game.player.count = 4;

  const restarted = start();
  restarted.travel('yard');
  restarted.load(game.save());
  expect(restarted.at('Keep/Player')).toBe(restarted.player);
  expect([restarted.childNames('Keep'), restarted.player.count]).toEqual([['Player'], 4]);
});

test.each([true, false])('start-up code can add the nodes in its fields (saveable: %s)', (isSaveable) => {
  class Cart extends Node {
    horse = new Thing();
    wheels = [new Thing(), new Thing()];
    _ready() {
      for (const part of [this.horse, ...this.wheels]) {
        if (isSaveable) part.addToGroup('saveable');
        this.addChild(part);
      }
    }
  }
  const project = projectWith({ Thing, Cart }, { road: { name: 'Cart', type: Cart, ...SAVED }, yard: {} });
  const game = launch(project);
  game.enter('road');
  game.at('Cart').wheels[1].count = 3;
  const restarted = launch(project);
  restarted.load(game.save());
  game.enter('yard');
  game.enter('road');
  for (const cart of [game.at('Cart'), restarted.at('Cart')]) {
    expect([cart.horse, ...cart.wheels].map((part) => cart.getChildren().indexOf(part))).toEqual([0, 1, 2]);
    expect([cart.getChildCount(), cart.wheels[1].count]).toEqual([3, isSaveable ? 3 : 0]);
  }
});

test("a waiting node's parts get the connections that the level makes, and not its double's own", () => {
  const heard: string[] = [];
  class Bell extends Node {
    rang = new Signal();
    _ready() {
      this.rang.connect(() => heard.push('bell'));
    }
  }
  const game = gameWith((keep, { saves }) => {
    const boss = new Thing();
    const bell = boss.addChild(new Bell());
    saves.globals.boss = spawn(keep, boss, 'Boss');
    bell.rang.connect(() => heard.push('keep'), { owner: keep });
  });
  for (const scene of ['keep', 'yard', 'keep']) game.enter(scene);
  game.at('Keep/Boss/Bell').rang.emit();
  expect(heard).toEqual(['bell', 'keep']);
});

test.each(['its level', 'the game'])(
  'a restart does not change the rolls when %s brings a node back',
  (who) => {
    const start = () => gameWith((_, { tree }) => void tree.random.next());
    const game = start();
    game.enter('keep');
    game.saves.globals.boss = game.at('Keep');
    game.enter('yard');
    const restarted = start();
    restarted.load(game.save());
    const [rolled, rolledAfterRestart] = [game, restarted].map((each) => {
      const { root, saves, tree } = each;
      if (who === 'the game') root.addChild(saves.globals.boss);
      else each.enter('keep');
      return tree.random.next();
    });
    expect(rolledAfterRestart).toBe(rolled);
  },
);

test('the seed of a new game reaches its first level', () => {
  const rolls: number[] = [];
  const { saves } = gameWith((_, { tree }) => rolls.push(tree.random.next()));
  for (const seed of [5, 6, 5]) saves.newGame('res://keep', { seed });
  expect(rolls.map((roll) => rolls.indexOf(roll))).toEqual([0, 1, 0]);
});

test.each(['_ready', 'afterLoad'])(
  'a level that saves in %s does so when that slot is loaded',
  async (where) => {
    const writes: Promise<unknown>[] = [];
    const save = (): unknown => writes.push(game.saves.saveGame('Auto', { meta: writes.length }));
    const game: Game = gameWith(() => where === '_ready' && save());
    if (where === 'afterLoad') game.saves.afterLoad.connect(save);
    game.saves.newGame('res://keep');
    await writes[0];
    game.enter('yard');
    await game.saves.loadGame('Auto');
    expect(await Promise.all(writes)).toMatchObject([{ meta: 0 }, { meta: 1 }]);
  },
);

test("one group's manager refuses the save of another, and changes nothing", () => {
  const game = gameWith(() => {});
  game.root.addChild(new Thing()).addToGroup('profile');
  const profile = new SaveManager(game.tree, { group: 'profile', world: false, storage: game.saves.storage });
  const [world, unlocks] = [game.save(), profile.saveSceneTreeInMemory()];
  expect(() => game.load(unlocks)).toThrow('a save of the group "profile"');
  expect(() => profile.loadSceneTreeFromMemory(world)).toThrow('a save of the group "saveable"');
  expect(game.childNames()).toEqual(['Player', 'Thing']);

  const renamed = launch(game.project, { group: 'persist' });
  renamed.load(world);
  expect(renamed.at('Player').getGroups()).toEqual(['persist']);
});

test('a former path leads to the scene, and to what is remembered of it', () => {
  const project = projectWith({ Thing }, { yard: {} });
  project.defineScene(
    'res://castle',
    { name: 'Castle', type: Thing, ...SAVED },
    { formerly: ['res://keep'] },
  );
  const game = launch(project);
  game.saves.newGame('res://keep');
  game.at('Castle').count = 3;
  game.enter('yard');
  expect(game.saves.levels.has('res://keep')).toBe(true);
  game.enter('keep');
  expect([game.at('Castle').count, game.at('Castle').sceneFilePath]).toEqual([3, 'res://castle']);
});
