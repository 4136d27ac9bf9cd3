import { createSaves, memoryStorage, type Migration } from 'savekit/state';
import { expect, onTestFinished, test, vi } from 'vitest';
import { example, program } from '../example.ts';
import { captureLog, outputOf } from '../support.ts';

const newSaves = () => createSaves('existing', { storage: memoryStorage() });

test('the first example prints 90, and then 80', async () => {
  const path = program('Saves for a game that you already have');
  const home = process.env.XDG_DATA_HOME!;
  const env = { XDG_DATA_HOME: `${home}/existing`, HOME: `${home}/existing`, APPDATA: `${home}/existing` };
  expect([await outputOf(path, env), await outputOf(path, env)]).toEqual(['90', '80']);
});

test('a load keeps the objects of the start, and makes the others anew', async () => {
  const [saves, canvas, log] = [newSaves(), new WeakMap(), captureLog()];
  await example('Tracking objects');
  expect(log).toEqual([[true], [false]]);
});

test('private state comes back, and a list that no entry holds has no spare or ghost', async () => {
  const { saves, Enemy, enemies } = await example('Classes');
  const cave = { dwellers: [] as object[] };
  saves.track('cave', cave);
  cave.dwellers.push(new Enemy('bat'));
  enemies[0]!.provoke(3);
  const bytes = saves.saveInMemory();
  cave.dwellers.push(new Enemy('rat'));
  saves.loadFromMemory(bytes);
  expect(enemies.map(({ kind, anger }) => [kind, anger])).toEqual([['bat', 3]]);
  expect(cave.dwellers[0]).toBe(enemies[0]);
});

test('each guard is in the world and listens once, and the count of ids is the saved one', async () => {
  const { saves, world, Guard } = await example('Constructors that take the world, and event emitters');
  const guard = new Guard(world);
  const bytes = saves.saveInMemory();
  guard.remove();
  for (let i = 0; i < 2; i++) saves.loadFromMemory(bytes);
  world.events.emit('alarm');
  expect([...world.guards].map(({ id, alarms }) => [id, alarms])).toEqual([[1, 1]]);
  expect([world.nextId, world.events.listenerCount('alarm')]).toEqual([2, 1]);
});

test('a constant comes back as itself', async () => {
  const { saves, hero, WEAPONS } = await example('Constants');
  const bytes = saves.saveInMemory();
  saves.newGame();
  saves.loadFromMemory(bytes);
  expect(hero.weapon).toBe(WEAPONS.sword);
});

test('a bound variable is loaded and saved', async () => {
  const [other, saves] = [newSaves(), newSaves()];
  const load = vi.fn();
  other.bind('score', { save: () => 7, load });
  await example('Binding anything else');
  saves.loadFromMemory(other.saveInMemory());
  other.loadFromMemory(saves.saveInMemory());
  expect(load).toHaveBeenCalledWith(7);
});

test('Continue loads first and builds afterwards', async () => {
  const saves = newSaves();
  const stop = saves.track('hero', { health: 40 });
  await saves.saveGame('Slot 1');
  stop();
  const { hero } = await example('Menus and new games');
  const next = { health: 100 };
  saves.track('hero', next);
  expect([hero.health, next.health]).toEqual([40, 100]);
});

test('play time stands still in a pause', async () => {
  const saves = newSaves();
  const { auto } = await example('Autosave');
  onTestFinished(() => void auto.stop({ save: false }));
  const before = saves.playTime;
  await auto.saveNow();
  expect([saves.playTime, await saves.slots.has('Auto')]).toEqual([before, true]);
});

test('a migration changes an entry', async () => {
  const old = newSaves();
  old.track('purse', { coins: 2 });
  const { saves } = await example('Patching your game');
  const purse = { coins: 0 };
  saves.track('purse', purse);
  saves.loadFromMemory(old.saveInMemory());
  expect(purse.coins).toBe(200);
});

test('a migration can take a purse from before and after its class was listed', () => {
  class Purse {
    coins = 2;
  }
  const migrations: Migration[] = [({ entries: { purse } }) => ((purse.props ?? purse).coins *= 100)];
  for (const classes of [{}, { Purse }]) {
    const old = createSaves('existing', { storage: memoryStorage(), classes });
    const saves = createSaves('existing', { storage: memoryStorage(), classes: { Purse }, migrations });
    const purse = new Purse();
    old.track('purse', new Purse());
    saves.track('purse', purse);
    saves.loadFromMemory(old.saveInMemory());
    expect(purse.coins).toBe(200);
  }
});

test('the helpers pass a whole game, and name a field that a save lacks', async () => {
  const { assertResumes } = await example('Proving that nothing is lost');
  class Clock {
    _ticks = 0;
  }
  function makeGame() {
    const [saves, clock] = [newSaves(), new Clock()];
    saves.track('clock', clock);
    return Object.assign(saves, { clock });
  }
  await expect(assertResumes(makeGame, { play: ({ clock }) => clock._ticks++ })).rejects.toThrow(
    'entries.clock._ticks',
  );
});
