import { memoryStorage, SaveManager } from 'savekit';
import { describe, expect, test } from 'vitest';
import { Safe, start, Thing } from './game.ts';
import { spawn, thrownBy, waysOf } from './support.ts';

describe.each(waysOf(start))('%s', (_, { start, resume }) => {
  test('an item taken in one level is in the bag, and not in that level', () => {
    let game = start().go('b');
    game.at('/root/Player').inventory.items.push('key');
    game.at('Key').queueFree();
    game = resume(game.go('a'));
    expect(game.tree.currentScene!.sceneFilePath).toBe('res://a');
    expect(game.go('b').names()).toEqual(['Chest']);
    expect(game.at('/root/Player').inventory.items).toEqual(['key']);
  });

  test('a level returns with its fields, spawns, names, order and groups', () => {
    let game = start().go('a');
    game.at('Crate').count = 0;
    game.at('Crate').position.set(0, 0, 0);
    game.at('Crate').addToGroup('burning');
    game.at('Guard').health = 7;
    game.at('Guard/Dog').count = 2;
    game.at('Safe')._code = 1234;
    game.at('Mira').name = 'Lady';
    game.at('.').moveChild(spawn(game.at('.'), new Thing(), 'Loot', { count: 9 }), 1);
    game = resume(game.go('b')).go('a');
    expect(game.names()).toEqual(['Crate', 'Loot', 'Lady', 'Door', 'Guard', 'Safe', 'Statue']);
    expect([game.at('Crate').count, ...game.at('Crate').position]).toEqual([0, 0, 0, 0]);
    expect(game.tree.getNodesInGroup('burning')).toEqual([game.at('Crate')]);
    expect(game.at('Guard')).toMatchObject({ health: 7, _readies: 1 });
    expect(game.names('Guard')).toEqual(['Dog']);
    expect([game.at('Guard/Dog').count, game.at('Loot').count]).toEqual([2, 9]);
    expect(game.at('Safe')).toMatchObject({ _code: 1234, _loads: [true] });
  });

  test('a return leaves the clock, the generator, the globals and the player alone', () => {
    const game = resume(start().go('a', 'b'));
    game.run(2);
    game.at('/root/Player').count = 5;
    game.saves.globals.day = 4;
    game.tree.random.next();
    const { state } = game.tree.random;
    game.go('a');
    expect([game.tree.time, game.at('/root/Player').count, game.saves.globals.day]).toEqual([2, 5, 4]);
    expect(game.tree.random.state).toEqual(state);
  });

  test('reloadCurrentScene starts that level afresh, and no other', () => {
    let game = start().go('b');
    game.at('Key').free();
    game.go('a').at('Crate').count = 8;
    game.at('Mira').free();
    game.at('/root/Player').count = 5;
    game = resume(game.go('b', 'a'));
    game.tree.reloadCurrentScene();
    game.tree.step(0);
    expect(game.names()).toEqual(start().go('a').names());
    expect([game.at('Crate').count, game.at('/root/Player').count]).toEqual([3, 5]);
    expect(game.go('b').names()).toEqual(['Chest']);
    expect(game.go('a').at('Crate').count).toBe(3);
  });

  test('changeScene to the current level keeps its state', () => {
    const game = start().go('a');
    game.at('Crate').count = 8;
    expect(resume(game).go('a').at('Crate').count).toBe(8);
  });

  test('a forgotten level starts afresh', () => {
    let game = start().go('a');
    game.at('Crate').count = 8;
    game.go('b', 'casino');
    expect([game.saves.levels.forget('res://a'), game.saves.levels.forget('res://a')]).toEqual([true, false]);
    game = resume(game);
    expect(game.saves.levels.list()).toEqual(['res://b']);
    expect(game.go('a').at('Crate').count).toBe(3);
  });

  test('a menu is never remembered, and the level behind it is', () => {
    let game = start();
    game.at('Cursor').count = 2;
    game.go('a').at('Crate').count = 8;
    expect(game.go('title').at('Cursor').count).toBe(0);
    game = resume(game.go('b'));
    expect(game.saves.levels.list()).toEqual(['res://a']);
    expect(game.go('a').at('Crate').count).toBe(8);
  });

  test('a self-closing door is still open on return, and its timer goes on', () => {
    let game = start().go('a');
    game.at('Door').open();
    game.run(4);
    game.go('b').run(20);
    game = resume(game).go('a');
    expect([game.at('Door').isOpen, game.at('Door/Closer').timeLeft]).toEqual([true, 6]);
    game.run(6.125);
    expect(game.at('Door')).toMatchObject({ isOpen: false, closings: 1 });
  });

  test('a timer saved 3 seconds into 10 fires once, 7 seconds later', () => {
    let game = start().go('a');
    game.at('Door').open();
    game.run(3);
    game = resume(game);
    game.run(6.875);
    expect(game.at('Door').closings).toBe(0);
    game.run(0.25);
    expect(game.at('Door').closings).toBe(1);
    game.run(25);
    expect(game.at('Door').closings).toBe(1);
  });

  test('the rolls after a load are those after the save, though hooks roll too', () => {
    const rolls = ({ tree }) => [tree.random.next(), tree.random.next()];
    const [game, twin] = [start().go('casino'), start().go('casino')];
    expect(rolls(game)).toEqual(rolls(twin));
    expect(rolls(resume(game))).toEqual(rolls(twin));
  });

  test('a save just after changeScene goes on to that level', () => {
    let game = start().go('a');
    game.at('Crate').count = 8;
    game.tree.changeScene('res://b');
    game = resume(game);
    game.tree.step(0);
    expect(game.tree.currentScene!.name).toBe('B');
    expect(game.go('a').at('Crate').count).toBe(8);
  });

  test('globals keep their types and references, and a deleted one stays deleted', () => {
    let game = start().go('a');
    game.saves.globals.flags.add('met');
    game.saves.globals.link = game.at('Mira');
    game.saves.globals.extra = 5n;
    delete game.saves.globals.day;
    game = resume(game.go('b')).go('a');
    expect(Object.keys(game.saves.globals).toSorted()).toEqual(['extra', 'flags', 'link']);
    expect(game.saves.globals).toMatchObject({ flags: new Set(['met']), extra: 5n });
    expect(game.saves.globals.link).toBe(game.at('Mira'));
  });
});

test('loadGame goes from the title screen to the saved level, and says so once', async () => {
  const storage = memoryStorage();
  const first = start({ storage }).go('a', 'b');
  first.at('Key').count = 2;
  await first.saves.saveGame('slot');
  const game = start({ storage });
  const arrivals: string[] = [];
  game.tree.sceneChanged.connect((scene) => arrivals.push(scene.name));
  game.tree.changeScene('res://casino');
  await game.saves.loadGame('slot');
  game.run(1);
  expect(game.names('/root')).toEqual(['Player', 'Quest', 'Hud', 'B']);
  expect([game.at('Key').count, ...arrivals]).toEqual([2, 'B']);
});

test('a load forgets the levels that were visited since the save, and keeps the globals object', () => {
  const game = start().go('a');
  const { globals } = game.saves;
  const bytes = game.save();
  game.go('b').at('Key').free();
  Object.assign(globals, { day: 9, extra: 1 });
  game.go('casino').load(bytes);
  expect(game.saves.levels.list()).toEqual([]);
  expect(game.saves.globals).toBe(globals);
  expect(globals).toEqual({ day: 1, flags: new Set(), link: null });
  expect(game.go('b').names()).toEqual(['Key', 'Chest']);
});

test('a save does not capture remembered levels again', () => {
  const game = start().go('a');
  const safe = game.at('Safe');
  game.go('b');
  const saved: string[] = [];
  game.saves.nodeSaved.connect((node) => saved.push(node.name));
  game.save();
  expect(saved).toEqual(['Player', 'Quest', 'Key', 'Chest']);
  expect([safe._saves, safe.isFreed()]).toEqual([1, true]);
});

test('a save on the way to a menu leads back to the level', () => {
  const game = start().go('a');
  game.tree.changeScene('res://title');
  const next = start().load(game.save());
  next.run(1);
  expect(next.at('.').name).toBe('A');
});

test('a level that cannot be saved is not left, and the error names the field', () => {
  const game = start().go('a');
  Object.assign(game.at('Crate'), { count: 8, link: () => {} });
  const error = thrownBy(() => game.go('b'));
  expect([error.code, game.tree.currentScene!.name]).toEqual(['unsaveable', 'A']);
  expect(error.message).toContain('/root/A/Crate.link');
  game.at('Crate').link = null;
  expect(game.go('b', 'a').at('Crate').count).toBe(8);
});

test('a level can save from its _ready, on the first visit and on return', async () => {
  const storage = memoryStorage();
  const game = start({ storage });
  const writes: Promise<unknown>[] = [];
  game.tree.nodeAdded.connect((node) => {
    if (node.name === 'A') node.ready.connect(() => void writes.push(game.saves.saveGame('slot')));
  });
  game.go('a').at('Guard').health = 7;
  game.go('b', 'a');
  expect(await Promise.all(writes)).toHaveLength(2);
  const next = start({ storage });
  await next.saves.loadGame('slot');
  expect([next.at('Guard').health, ...next.saves.levels.list()]).toEqual([7, 'res://b']);
});

test('a further manager leaves levels and the clock to the first', () => {
  const game = start().go('a');
  const profile = new SaveManager(game.tree, { group: 'profile', world: false, storage: memoryStorage() });
  game.at('/root/Hud').addToGroup('profile');
  const bytes = profile.saveSceneTreeInMemory();
  game.at('/root/Hud').count = 2;
  game.go('b').run(1);
  profile.loadSceneTreeFromMemory(bytes);
  expect([game.at('/root/Hud').count, game.tree.time, game.tree.currentScene!.name]).toEqual([0, 1, 'B']);
  expect(game.saves.levels.list()).toEqual(['res://a']);
  expect(thrownBy(() => profile.levels.load('res://chunk')).code).toBe('conflict');
});

describe('needsSave', () => {
  class Terrain extends Safe {
    _isDirty = true;
    needsSave() {
      return this._isDirty;
    }
  }
  start().tree.project.register(Terrain, 'Terrain');

  function startClean() {
    const game = start().go('b');
    const terrain = spawn(game.at('.'), new Terrain(), 'Terrain', { _code: 1, _isDirty: false });
    return { game, terrain, first: game.save() };
  }

  test('the last record is used while it is false, and a node with none is captured', () => {
    const { game, terrain } = startClean();
    terrain._code = 2;
    expect([start().load(game.save()).at('Terrain')._code, terrain._saves]).toEqual([1, 1]);
    terrain._isDirty = true;
    expect([start().load(game.save()).at('Terrain')._code, terrain._saves]).toEqual([2, 2]);
  });

  test('a load replaces the last record', () => {
    const { game, terrain, first } = startClean();
    Object.assign(terrain, { _code: 2, _isDirty: true });
    game.save();
    terrain._isDirty = false;
    expect(start().load(game.load(first).save()).at('Terrain')._code).toBe(1);
  });

  test('a reused record follows its node and its references, also into a remembered level', () => {
    const game = start().go('b');
    const link = [game.at('Chest'), game.at('Key')];
    const terrain = spawn(game.at('.'), new Terrain(), 'Terrain', { link, _isDirty: false });
    game.save();
    game.at('Key').free();
    terrain.reparent(game.at('Chest'));
    const next = start().load(game.go('a').save()).go('b');
    expect(next.at('Chest/Terrain').link.map((node) => node?.getPath())).toEqual([
      '/root/B/Chest',
      undefined,
    ]);
  });
});
