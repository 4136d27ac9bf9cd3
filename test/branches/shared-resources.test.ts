import { loadBranch, registerCodec, saveBranch, SaveKitResource, SaveManager } from 'savekit';
import { Node } from 'savekit/engine';
import { Vector3 } from 'three';
import { expect, test } from 'vitest';
import { describeValue, type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';

class Holder extends Node {
  bag: any = null;
}

class Bag extends SaveKitResource {
  items: any[] = ['old'];
}

class Teller extends Node {
  #bag: Bag | null = null;
  get bag() {
    return this.#bag;
  }
  set bag(bag) {
    this.#bag = bag;
  }
}

class Vault extends Node {
  #bag: Bag | null = null;
  keep(bag: Bag | null) {
    this.#bag = bag;
  }
  saveToDict() {
    return { bag: this.#bag };
  }
  loadFromDict() {}
}

/** Counts the searches that reach it. */
class Sentry extends Node {
  _reads = 0;
  get post() {
    this._reads++;
    return 0;
  }
  set post(_) {}
}

class Thief extends Node {
  _ready() {
    this.getParent<Holder>()!.bag.items[0].worth = 0;
  }
}

const project = projectWith(
  { Holder, Bag, Teller, Vault, Sentry, Thief },
  { shop: { name: 'Shop', type: Holder, ...SAVED }, yard: { name: 'Yard' } },
);

class Parcel {
  #bag: Bag;
  constructor(bag: Bag) {
    this.#bag = bag;
  }
  open() {
    return this.#bag;
  }
}

const parcels = {
  save: (parcel: Parcel) => ({ bag: parcel.open() }),
  load: ({ bag }: any) => new Parcel(bag),
};
registerCodec(project, Parcel, 'Parcel', parcels);

class ModHolder extends Holder {}
class ModPouch {
  bag: any = null;
}

/** The same game after a restart without the mod that `hold` used. */
function withoutMod(hold: (game: Game, bag: Bag) => unknown) {
  class WiderHolder extends Holder {
    spare: any = null;
  }
  class WiderBag extends Bag {
    spare: any = null;
  }
  const modded = projectWith({ Holder: WiderHolder, Bag: WiderBag, ModHolder, ModPouch });
  registerCodec(modded, Parcel, 'ModParcel', parcels);
  const game = launch(modded);
  const bag = new WiderBag();
  spawn(game.root, new WiderHolder(), 'Plot', { bag });
  spawn(game.root, new WiderHolder(), 'Player', { bag: new WiderBag() });
  hold(game, bag);
  const plain = launch(project, { allowMissing: true });
  plain.load(game.save());
  return plain;
}

function start() {
  const game = launch(project);
  const bag = new Bag();
  const plot = spawn(game.root, new Holder(), 'Plot', { bag });
  for (const name of ['Shed', 'Barn']) spawn(plot, new Holder(), name, { bag });
  spawn(game.root, new Holder(), 'Player');
  return game;
}

const sharers: Record<string, (game: Game, bag: Bag) => Game> = {
  'a global': (game, bag) => {
    game.saves.globals.bags = [bag];
    return game;
  },
  'a remembered level': (game, bag) => {
    game.enter('shop');
    game.at('Shop').bag = bag;
    game.enter('yard');
    return game;
  },
  'a node, after a save': (game, bag) => {
    game.at('Player').bag = bag;
    game.save();
    return game;
  },
  'a node that took it after the last load of a branch': (game, bag) => {
    const bytes = saveBranch(game.saves, game.at('Plot'));
    bag.items.push('undone');
    loadBranch(game.saves, bytes, game.at('Plot'));
    game.at('Player').bag = new Map([['spare', new Set([bag])]]);
    return game;
  },
  'a node that waits for its level': (game, bag) => {
    game.enter('shop');
    const shop = (game.saves.globals.shop = game.at('Shop'));
    game.enter('yard');
    shop.bag = bag;
    return game;
  },
  'a getter': (game, bag) => {
    spawn(game.root, new Teller(), 'Teller', { bag });
    return game;
  },
  'a private field, through a dictionary': (game, bag) => {
    spawn(game.root, new Vault(), 'Vault').keep(bag);
    return game;
  },
  "another manager's node": (game, bag) => {
    new SaveManager(game.tree, { group: 'profile', world: false, storage: game.saves.storage }).markStart();
    Object.assign(game.root.addChild(new Holder()), { bag }).addToGroup('profile');
    return game;
  },
  'an object that a codec saves': (game, bag) => {
    game.at('Player').bag = new Parcel(bag);
    return game;
  },
  "a missing mod's node": () => withoutMod((game, bag) => spawn(game.root, new ModHolder(), 'Mule', { bag })),
  "a node below a missing mod's": () =>
    withoutMod((game, bag) =>
      spawn(spawn(game.at('Player'), new ModHolder(), 'Mule'), new ModHolder(), 'Pack', { bag }),
    ),
  "a missing mod's object": () =>
    withoutMod((game, bag) => (game.at('Player').bag = Object.assign(new ModPouch(), { bag }))),
  "a missing mod's codec": () => withoutMod((game, bag) => (game.at('Player').bag = new Parcel(bag))),
  "a node's left-over field": () => withoutMod((game, bag) => (game.at('Player').spare = bag)),
  "an object's left-over field": () => withoutMod((game, bag) => (game.at('Player').bag.spare = bag)),
  'a node, straight after a restart': (game, bag) => {
    game.at('Player').bag = { pockets: [bag] };
    const restarted = start();
    restarted.load(game.save());
    return restarted;
  },
};

test.each(Object.keys(sharers))('loadBranch leaves alone a resource that is shared with %s', (sharer) => {
  const first = start();
  const game = sharers[sharer](first, first.at('Plot').bag);
  const plot = game.at('Plot');
  const { bag } = plot;
  const bytes = saveBranch(game.saves, plot);
  bag.items.push('new');
  loadBranch(game.saves, bytes, plot);
  expect(plot.bag).toBe(bag);
  expect(bag.items).toEqual(['old', 'new']);
});

test('one that is no longer shared is loaded in place', () => {
  const game = start();
  const plot = game.at('Plot');
  const { bag } = plot;
  const vault = spawn(game.root, new Vault(), 'Vault');
  vault.keep((game.at('Player').bag = bag));
  game.save();
  vault.keep((game.at('Player').bag = null));
  const bytes = saveBranch(game.saves, plot);
  bag.items.push('new');
  loadBranch(game.saves, bytes, plot);
  expect(plot.bag).toBe(bag);
  expect(bag.items).toEqual(['old']);
});

function stocked() {
  const game = start();
  const plot = game.at('Plot');
  const sword = {
    worth: 5,
    at: new Vector3(1, 2, 3),
    since: new Date(7),
    runes: new Map([[1, new Set('ab')]]),
  };
  plot.bag.items = [sword, plot, new Bag()];
  game.at('Plot/Shed').bag = sword;
  return { game, plot, sword, sentry: spawn(game.root, new Sentry(), 'Sentry') };
}

test('a load that changes no resource looks at nothing outside the branch', () => {
  const { game, plot, sword, sentry } = stocked();
  const bytes = saveBranch(game.saves, plot);
  let loads = 0;
  plot.bag.loaded.connect(() => loads++);
  game.at('Plot/Shed').free();
  loadBranch(game.saves, bytes, plot);
  expect([sentry._reads, loads]).toEqual([0, 1]);
  expect(plot.bag.items[0]).toBe(sword);
  expect(game.at('Plot/Shed').bag).toBe(sword);
});

const edits: Record<string, (items: any[]) => unknown> = {
  'a number': ([sword]) => sword.worth++,
  'a new key': ([sword]) => (sword.isCursed = true),
  'a vector': ([sword]) => sword.at.setX(9),
  'a date': ([sword]) => sword.since.setTime(8),
  'a set in a map': ([sword]) => sword.runes.get(1).delete('a'),
  'a reference': (items) => (items[1] = null),
  'an inner resource': (items) => items[2].items.pop(),
  'a class': (items) => (items[2] = { items: ['old'] }),
  'a length': (items) => items.push(1),
};

test.each(Object.keys(edits))('a load undoes a change of %s within a resource', (edit) => {
  const { game, plot } = stocked();
  const bytes = saveBranch(game.saves, plot);
  const { bag } = plot;
  const before = describeValue(project, bag);
  edits[edit](bag.items);
  loadBranch(game.saves, bytes, plot);
  expect(plot.bag).toBe(bag);
  expect(describeValue(project, bag)).toEqual(before);
});

test.each([
  ['own', 5],
  ['shared', 0],
])("start-up code's change to an unchanged resource that is %s leaves it at %i", (whose, worth) => {
  const { game, plot, sword } = stocked();
  const thief = spawn(plot, new Thief(), 'Thief');
  sword.worth = 5;
  if (whose === 'shared') game.at('Player').bag = plot.bag;
  const bytes = saveBranch(game.saves, plot);
  thief.free();
  loadBranch(game.saves, bytes, plot);
  expect(plot.bag.items[0].worth).toBe(worth);
  expect(game.at('Plot/Shed').bag).toBe(plot.bag.items[0]);
});

test("the search for other holders does not hide a node's change from the next save", () => {
  class Terrain extends Node {
    _height = 0;
    _packed = 0;
    _isDirty = true;
    needsSave() {
      return this._isDirty;
    }
    beforeSave() {
      this._packed = this._height;
    }
    saveToDict() {
      this._isDirty = false;
      return { height: this._packed };
    }
    loadFromDict(_: unknown, { height }: any) {
      this._height = height;
    }
  }
  const game = launch(projectWith({ Holder, Bag, Terrain }));
  const plot = spawn(game.root, new Holder(), 'Plot', { bag: new Bag() });
  const terrain = spawn(game.root, new Terrain(), 'Terrain');
  const bytes = saveBranch(game.saves, plot);
  game.save();
  Object.assign(terrain, { _height: 7, _isDirty: true });
  plot.bag.items.pop();
  loadBranch(game.saves, bytes, plot);
  game.load(game.save());
  expect(terrain._height).toBe(7);
});
