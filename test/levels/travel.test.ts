import { describe, expect, test } from 'vitest';
import { Inventory, start, Thing } from './game.ts';
import { spawn, waysOf } from './support.ts';

describe.each(waysOf(start))('%s', (_, { start, resume }) => {
  /** The quest refers to a node of level A, and the player is in B. */
  function leaveBehind(path: string, play = (_node: any) => {}) {
    const game = start().go('a');
    play((game.at('/root/Quest').link = game.at(path)));
    return resume(game.go('b'));
  }

  test('a character led from A into B is only in B, and the quest refers to her', () => {
    let game = start().go('a');
    const mira = (game.at('/root/Quest').link = game.at('Mira'));
    game.at('Mira/Hat').count = 4;
    mira.reparent(game.at('/root/Player'));
    mira.reparent(game.go('b').at('.'));
    game = resume(resume(game).go('a'));
    expect(game.names()).not.toContain('Mira');
    expect(game.go('b').names()).toEqual(['Key', 'Chest', 'Mira']);
    expect(game.at('/root/Quest').link).toBe(game.at('Mira'));
    expect([...game.names('Mira'), game.at('Mira/Hat').count]).toEqual(['Mesh', 'Hat', 4]);
  });

  test("a field that holds the position of a level's node follows it on return", () => {
    let game = start().go('a');
    game.at('/root/Quest').link = game.at('Crate').position;
    game = resume(game.go('b')).go('a');
    expect(game.at('/root/Quest').link).toBe(game.at('Crate').position);
    expect(game.at('Crate').position.toArray()).toEqual([1, 0, 2]);
  });

  test('a character who is led home again is there once', () => {
    let game = start().go('a');
    game.at('Mira').reparent(game.at('/root/Player'));
    game = resume(game.go('b')).go('a');
    game.at('/root/Player/Mira').reparent(game.at('.'));
    game = resume(game.go('b')).go('a');
    expect(game.names().filter((name) => name.startsWith('Mira'))).toEqual(['Mira']);
    expect(game.names('/root/Player')).toEqual([]);
  });

  test('a player who is put into each level is carried along with what refers to him', () => {
    let game = start().go('a');
    const player = game.at('/root/Player');
    game.at('Guard').link = player;
    player.reparent(game.at('.'));
    game = resume(game);
    game.at('Player').reparent(game.tree.root);
    game.go('b').at('/root/Player').reparent(game.at('.'));
    game = resume(game);
    expect(game.names('/root')).toEqual(['Quest', 'Hud', 'B']);
    game.at('Player').reparent(game.tree.root);
    expect(game.go('a').at('Guard').link).toBe(game.at('/root/Player'));
  });

  test('the player and a chest share one inventory, and the live one wins', () => {
    let game = start().go('b');
    game.at('Chest').inventory = game.at('/root/Player').inventory;
    game = resume(game.go('a'));
    game.at('/root/Player').inventory.items.push('gem');
    game = resume(game).go('b');
    expect(game.at('Chest').inventory).toBe(game.at('/root/Player').inventory);
    expect(game.at('Chest').inventory.items).toEqual(['gem']);
  });

  test.each([
    ['a resource', () => new Inventory()],
    ['a plain object', () => ({ items: [] })],
  ])('%s that only two unloaded levels share is still one', (_, make) => {
    let game = start().go('a');
    game.at('Crate').link = game.at('/root/Quest').link = make();
    game.go('b').at('Key').link = game.at('/root/Quest').link;
    game.at('/root/Quest').link = null;
    game = resume(game.go('casino')).go('a');
    game.at('Crate').link.items.push('gem');
    expect(resume(game.go('casino')).go('b').at('Key').link.items).toEqual(['gem']);
  });

  test('an inventory that the player leaves in a level stays apart from his new one', () => {
    let game = start().go('a');
    game.at('Guard/Dog').link = game.at('/root/Player').inventory;
    game.at('Guard/Dog').link.items.push('old');
    game.at('/root/Player').inventory = Object.assign(new Inventory(), { items: ['new'] });
    game = resume(game.go('b')).go('a');
    expect([game.at('Guard/Dog').link.items, game.at('/root/Player').inventory.items]).toEqual([
      ['old'],
      ['new'],
    ]);
  });

  test('a node in an unloaded level waits outside the tree, and the same object goes back in', () => {
    let game = leaveBehind('Mira', (mira) => (mira.count = 4));
    expect(game.at('/root/Quest').link.isInsideTree()).toBe(false);
    expect(game.at('/root/Quest').link.count++).toBe(4);
    game = resume(game);
    const mira = game.at('/root/Quest').link;
    expect(game.go('a').at('Mira')).toBe(mira);
    expect([mira.count, ...game.names('Mira')]).toEqual([5, 'Mesh', 'Hat']);
    expect(game.names()).toEqual(start().go('a').names());
  });

  test('a waiting node keeps its fields and children against its own _ready', () => {
    const game = leaveBehind('Guard', (guard) => {
      guard.health = 7;
      guard.getNode('Dog').count = 2;
      guard.getNode('../Crate').link = guard.getNode('Dog');
      spawn(guard, new Thing(), 'Spear');
    });
    const guard = game.at('/root/Quest').link;
    expect(guard.health).toBe(7);
    expect(game.go('a').at('Guard')).toBe(guard);
    expect([guard.health, guard._readies, game.at('Guard/Dog').count]).toEqual([7, 1, 2]);
    expect(game.names('Guard')).toEqual(['Dog', 'Spear']);
    expect(game.at('Crate').link).toBe(game.at('Guard/Dog'));
  });

  test('a waiting child that start-up code had spawned is not spawned twice', () => {
    const game = leaveBehind('Guard/Dog', (dog) => (dog.count = 2));
    expect(game.go('a').names('Guard')).toEqual(['Dog']);
    expect(game.at('/root/Quest').link).toBe(game.at('Guard/Dog'));
    expect(game.at('Guard/Dog').count).toBe(2);
  });

  test('a waiting node with dictionary methods shows its state, and keeps an edit to it', () => {
    let game = leaveBehind('Safe', (safe) => Object.assign(safe, { _code: 1234, count: 4 }));
    expect([game.at('/root/Quest').link._code++, game.at('/root/Quest').link.count++]).toEqual([1234, 4]);
    game = resume(game).go('a');
    expect(game.at('/root/Quest').link).toBe(game.at('Safe'));
    expect([game.at('Safe')._code, game.at('Safe').count]).toEqual([1235, 5]);
    expect(game.at('Safe')._loads.at(-1)).toBe(true);
  });

  test('a waiting door closes once when its level is back', () => {
    const game = leaveBehind('Door', (door) => door.open());
    game.run(11);
    expect(game.go('a').at('Door').isOpen).toBe(true);
    game.run(11);
    expect(game.at('Door').closings).toBe(1);
  });

  test('a waiting timer still closes the door that is made anew around it', () => {
    const game = leaveBehind('Door/Closer', (timer) => timer.getParent().open()).go('a');
    expect(game.at('/root/Quest').link).toBe(game.at('Door/Closer'));
    game.run(11);
    expect(game.at('Door')).toMatchObject({ isOpen: false, closings: 1 });
  });

  test.each(['Statue', 'Mira/Mesh', '.'])('a reference to the unsaved node %s holds on return', (path) => {
    const game = leaveBehind(path, (node) => (node.getNode('/root/A/Crate').count = 8)).go('a');
    expect(game.at('/root/Quest').link).toBe(game.at(path));
    expect([game.at('Crate').count, ...game.names()]).toEqual([8, ...start().go('a').names()]);
  });

  test('a waiting node that is freed is gone from its level', () => {
    const game = leaveBehind('Mira');
    game.at('/root/Quest').link.free();
    expect(resume(game).go('a').names()).not.toContain('Mira');
  });

  test('a waiting node that nothing refers to any more keeps its last state', () => {
    const game = leaveBehind('Mira');
    game.at('/root/Quest').link.count = 4;
    game.at('/root/Quest').link = null;
    expect(resume(game).go('a').at('Mira').count).toBe(4);
  });

  test('a waiting node that the game adds to another level moves there', () => {
    let game = leaveBehind('Mira', (mira) => (mira.count = 4));
    game.at('.').addChild(game.at('/root/Quest').link);
    game = resume(game);
    expect(game.go('a').names()).not.toContain('Mira');
    expect(game.go('b').at('Mira').count).toBe(4);
  });

  test('a waiting node that the game adds by itself keeps its state against its own _ready', () => {
    const game = leaveBehind('Guard', (guard) => (guard.health = 7));
    game.at('.').addChild(game.at('/root/Quest').link);
    game.run(1);
    expect([game.at('Guard').health, ...game.names('Guard')]).toEqual([7, 'Dog']);
  });

  test('a waiting node that the game adds by itself gets its dictionary', () => {
    const game = leaveBehind('Safe', (safe) => (safe._code = 1234));
    game.at('.').addChild(game.at('/root/Quest').link);
    expect(resume(game).go('b').at('Safe')._code).toBe(1234);
  });

  test('a child of a waiting node can be fetched alone', () => {
    let game = leaveBehind('Mira', (mira) => (mira.getNode('/root/Player').link = mira.getNode('Hat')));
    game.at('/root/Quest').link.removeChild(game.at('/root/Player').link);
    game.at('.').addChild(game.at('/root/Player').link);
    game = resume(game.go('a'));
    expect(game.names('Mira')).toEqual(['Mesh']);
    expect(game.go('b').at('Hat')).toBe(game.at('/root/Player').link);
  });

  test('two unloaded levels refer to each other, and to nodes beside the level', () => {
    let game = leaveBehind('Mira');
    const mira = game.at('/root/Quest').link;
    game.at('/root/Quest').link = null;
    game.at('Key').link = mira;
    mira.link = [game.at('Key'), game.at('/root/Player'), game.at('/root/Hud')];
    game = resume(game.go('casino')).go('a');
    const [back, key, player, hud] = [game.at('Mira'), ...game.at('Mira').link];
    expect(key.link).toBe(back);
    expect([player.getPath(), hud.getPath()]).toEqual(['/root/Player', '/root/Hud']);
    expect(game.go('b').at('Key')).toBe(key);
  });

  test('an unloaded level refers to a node that has died since', () => {
    const game = start().go('a');
    game.at('Crate').link = game.at('/root/Quest');
    game.go('b').at('/root/Quest').free();
    expect(resume(game).go('a').at('Crate').link).toBeNull();
  });

  test('a reference into a forgotten level or a menu does not stop a save', () => {
    let game = leaveBehind('Mira', (mira) => (mira.count = 4));
    game.saves.levels.forget('res://a');
    game.go('title').at('/root/Player').link = game.at('Cursor');
    game = resume(game.go('b')).go('a');
    expect([game.at('Mira').count, ...game.names()]).toEqual([0, ...start().go('a').names()]);
  });
});

test('an object that levels share is stored once', () => {
  const game = start();
  const shared = (game.at('/root/Quest').link = new Float64Array(2000).map((_, i) => Math.sin(i)));
  const alone = game.save().length;
  for (const level of ['a', 'b', 'casino'])
    spawn(game.go(level).at('.'), new Thing(), 'Holder', { link: shared });
  expect(game.go('elsewhere').save().length).toBeLessThan(alone * 1.5);
});
