import { fileStorage, memoryStorage, type SaveStorage } from 'savekit';
import { Node3D } from 'savekit/engine';
import { playerSessions } from 'savekit/server';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { filesIn, temporaryFolder } from '../storage/support.ts';
import { Player, saveable } from './game.ts';
import { sessionSuite } from './session-suite.ts';
import { endOf, eventually, failure, Link, startServer, stored } from './support.ts';

function placeOf(direct: SaveStorage) {
  const link = new Link();
  return { direct, link, storage: link.toStorage(direct) };
}

describe('on memory storage', () => sessionSuite(() => placeOf(memoryStorage())));
describe('on file storage', () => sessionSuite(() => placeOf(fileStorage(temporaryFolder()))));

test('a second process on the same folder never has its save written over', async () => {
  const folder = temporaryFolder();
  const [first, second] = [startServer(fileStorage(folder)), startServer(fileStorage(folder))];
  const [late, early] = [await first.join('ann'), await second.join('ann')];
  early.node.gold = 7;
  await early.close();
  const ended = endOf(late);
  await expect(late.save()).rejects.toMatchObject(failure('conflict'));
  expect([await ended, first.failures]).toEqual(['lost', ['ann: conflict']]);
  expect(await stored(fileStorage(folder), 'ann')).toMatchObject({ gold: 7 });
  expect(filesIn(folder)).toEqual(['players/ann.json']);
});

test('a trade is refused before anything changes hands', async () => {
  const { join, sessions } = startServer(memoryStorage());
  const exchange = vi.fn();
  await expect(sessions.trade([await join('ann'), await join('bob')], exchange)).rejects.toThrow(
    /postgresStorage/,
  );
  expect(exchange).not.toHaveBeenCalled();
});

test('a node serves one session, and branches do not overlap', async () => {
  const { join, sessions, tree } = startServer(memoryStorage());
  const ann = await join('ann');
  await expect(sessions.open('bob', ann.node)).rejects.toThrow(/Use a new node/);
  await expect(sessions.open('bob', ann.node.addChild(saveable(new Player())))).rejects.toThrow(/overlaps/);
  await expect(sessions.open('bob', tree.root)).rejects.toThrow(/overlaps/);
  await ann.close();
  await expect(sessions.open('bob', ann.node)).rejects.toThrow(/Use a new node/);
});

test('a branch is not saved while another session has moved into it', async () => {
  const storage = memoryStorage();
  const { join, tree } = startServer(storage);
  const [plot, ann] = [await join('plot'), await join('ann')];
  ann.node.reparent(plot.node);
  await expect(plot.save()).rejects.toThrow(/would be stored twice/);
  await ann.save();
  ann.node.reparent(tree.root);
  await plot.close();
  expect((await join('plot')).node.getChildren()).toEqual([]);
});

test('a change of scene closes the sessions within the level, and no others', async () => {
  const storage = memoryStorage();
  const { join, project, saves, sessions, tree, failures } = startServer(storage);
  for (const path of ['res://arena', 'res://lobby']) project.defineScene(path, { type: Node3D });
  saves.newGame('res://arena');
  const ann = await sessions.open('ann', tree.currentScene!.addChild(saveable(new Player())));
  const bob = await join('bob');
  ann.ended.connect(() => ann.node.queueFree());
  ann.node.gold = 7;
  for (const path of ['res://lobby', 'res://arena']) {
    tree.changeScene(path);
    tree.step(1);
  }
  expect([ann.isOpen, bob.isOpen, tree.currentScene!.getChildren().length]).toEqual([false, true, 0]);
  await ann.close();
  expect([await stored(storage, 'ann'), failures]).toMatchObject([{ gold: 7 }, []]);
});

test('a node whose opening was cancelled can be used again', async () => {
  const { sessions, spawn } = startServer(memoryStorage());
  const node = spawn();
  const signal = AbortSignal.abort();
  await expect(sessions.open('ann', node, { signal })).rejects.toMatchObject({ cause: signal.reason });
  expect((await sessions.open('ann', node)).node).toBe(node);
});

test('bad arguments are refused by name', async () => {
  const { saves, sessions, join } = startServer(memoryStorage());
  for (const option of ['every', 'lease', 'checkEvery', 'retryFor']) {
    for (const value of [-1, NaN, 1e10, '5'])
      expect(() => playerSessions(saves, { [option]: value })).toThrow(`${option} must be`);
  }
  expect(() => playerSessions({} as never)).toThrow(/SaveManager/);
  await expect(join('')).rejects.toMatchObject(failure('invalid-name'));
  await expect(join(42 as never)).rejects.toMatchObject(failure('invalid-name'));
  await expect(join('ann', { timeout: 0 })).rejects.toThrow('timeout must be');
  await expect(sessions.open('ann', null as never)).rejects.toThrow(/needs the node/);
  await expect(sessions.open('ann', new Player())).rejects.toThrow(/Add it first/);
  await expect(sessions.closeAll({ within: 0 })).rejects.toThrow('within must be');
});

test('a prefix keeps kinds of keys apart', async () => {
  const storage = memoryStorage();
  const { join, saves } = startServer(storage, { prefix: ['eu', 'guilds'] });
  await (await join(['red', '1'])).close();
  expect(await saves.slots.list()).toMatchObject([{ name: ['eu', 'guilds', 'red', '1'] }]);
});

test('failures go to the console while nothing listens, and a handler that throws stops nothing', async () => {
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const storage = memoryStorage();
  const { saves, spawn } = startServer(storage);
  const sessions = playerSessions(saves, { every: 0.01 });
  const ann = await sessions.open('ann', spawn());
  ann.node.items.push(Symbol());
  await eventually(() => expect(logged.mock.calls[0]![1]).toMatchObject(failure('unsaveable')));
  ann.node.items = ['sword'];
  sessions.saved.connect(() => JSON.parse('{'));
  ann.ended.connect(() => JSON.parse('{'));
  await ann.close();
  expect(await stored(storage, 'ann')).toMatchObject({ items: ['sword'] });
});
