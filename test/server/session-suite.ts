import { binaryFormat, gzip, jsonFormat, SaveManager, type SaveStorage } from 'savekit';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { playBuildingPlots } from './building-plots.ts';
import { Lamp, Player, saveable } from './game.ts';
import { endOf, eventually, failure, type Link, type Place, seed, startServer, stored } from './support.ts';

/** The tests that sessions pass on every storage. */
export function sessionSuite(create: () => Place) {
  const slot = ['saves', 'players', 'ann'];
  let storage: SaveStorage;
  let direct: SaveStorage;
  let link: Link;
  const goldOf = async (key = 'ann') => (await stored(direct, key))?.gold;
  const revision = async () => (await direct.read(slot))?.revision;

  beforeEach(() => void ({ storage, direct, link } = create()));

  test.each([jsonFormat(), binaryFormat()])('building plots, in $extension files', (format) =>
    playBuildingPlots({ storage, direct, link }, { format }),
  );

  test('slots cannot replace or delete a player who is online', async () => {
    await seed(storage, 'ann', { gold: 1 });
    await seed(storage, 'bob', { gold: 2 });
    const ann = await startServer(storage).join('ann');
    const { slots } = startServer(storage).saves;
    await expect(slots.delete(['players', 'ann'])).rejects.toMatchObject(failure('conflict'));
    const copying = slots.copy(['players', 'bob'], ['players', 'ann'], { overwrite: true });
    await expect(copying).rejects.toThrow(/session owns it/);
    expect(await goldOf()).toBe(1);
    await ann.close();
    await slots.delete(['players', 'ann']);
    expect(await goldOf()).toBeUndefined();
  });

  test("an online player's slot is refused at once, with its name and backups as they were", async () => {
    const { saves } = startServer(storage);
    const name = ['players', 'ann'];
    await seed(storage, 'ann', { gold: 1 });
    await saves.slots.copy(name, 'spare');
    await saves.slots.copy('spare', name, { overwrite: true });
    await startServer(storage).join('ann');
    const calls: string[] = [];
    link.before = (action) => calls.push(action);
    await expect(saves.slots.rename(name, ['players', 'anna'])).rejects.toThrow(/session owns it/);
    await expect(saves.slots.delete(name)).rejects.toThrow(/session owns it/);
    expect([await saves.slots.has(['players', 'anna']), calls.includes('write')]).toEqual([false, false]);
    expect(await saves.slots.backups(name)).toHaveLength(1);

    calls.length = 0;
    await expect(saves.saveGame(name)).rejects.toThrow(/session owns it/);
    expect(calls.filter((action) => action === 'read').length).toBeLessThan(3);
  });

  describe('opening', () => {
    test('a new player starts fresh, and comes back as they left', async () => {
      const { join, sessions } = startServer(storage);
      const first = await join('ann');
      expect(first).toMatchObject({ key: ['ann'], isNew: true, isOpen: true, report: undefined });
      expect(await goldOf()).toBeUndefined();
      first.node.gold = 7;
      first.node.position.x = 3;
      first.node.addChild(saveable(new Lamp(), 'Torch')).isOn = true;
      await first.close();
      expect([sessions.get('ann'), sessions.list()]).toEqual([undefined, []]);

      const second = await join('ann', { rootTransform: true });
      expect(second).toMatchObject({ isNew: false, node: { gold: 7, position: { x: 3 } } });
      expect(second.report!.created).toEqual([second.node.getNode('Torch').getPath()]);
      expect(sessions.get('ann')).toBe(second);
    });

    test('a player joins after the world has loaded: only that branch is restored', async () => {
      await seed(direct, 'ann', { gold: 7 });
      const { tree, saves, join } = startServer(storage);
      const beacon = tree.root.addChild(saveable(new Lamp(), 'Beacon'));
      await saves.saveGame('world');
      await saves.loadGame('world');
      const bob = await join('bob');
      bob.node.gold = 1;
      beacon.isOn = true;
      tree.step(1);
      const loaded: unknown[] = [];
      saves.nodeLoaded.connect((node) => loaded.push(node));

      const ann = await join('ann');
      expect([ann.node.gold, bob.node.gold, beacon.isOn, tree.time]).toEqual([7, 1, true, 1]);
      expect(loaded.length === 1 && loaded[0]).toBe(ann.node);
    });

    test.each(['signal', 'free', 'queueFree', 'shutdown'])(
      'a player who leaves during a slow load (%s) writes nothing, and frees the key',
      async (how) => {
        await seed(direct, 'ann', { gold: 7 });
        const before = await revision();
        const { sessions, spawn } = startServer(storage, { every: 0.01 });
        const gate = link.hold('read');
        const [node, left] = [spawn(), new AbortController()];
        const outcome = sessions.open('ann', node, { signal: left.signal }).catch((error) => error);
        await gate.reached;
        if (how === 'signal') left.abort();
        else if (how === 'shutdown') void sessions.closeAll();
        else node[how as 'free']();
        gate.open();
        expect(await outcome).toMatchObject(failure(how === 'shutdown' ? 'unavailable' : 'conflict'));
        expect((await startServer(storage).join('ann', { timeout: 25 })).node.gold).toBe(7);
        expect([node.gold, await revision()]).toEqual([0, before]);
      },
    );

    test('an outage is not read as "no save", and one that ends is waited out', async () => {
      await seed(direct, 'ann', { gold: 7 });
      const { join } = startServer(storage);
      link.cut('read');
      await expect(join('ann', { timeout: 0.2 })).rejects.toMatchObject(failure('unavailable'));
      let refusals = 0;
      link.before = (action) => action === 'read' && ++refusals < 4 && Promise.reject(new Error('down'));
      expect((await join('ann')).node.gold).toBe(7);
    });

    test.each([
      ['corrupt', (bytes: Uint8Array) => bytes.subarray(0, -20)],
      ['corrupt', () => new Uint8Array()],
      [
        'missing-content',
        (bytes: Uint8Array) => Buffer.from(String(Buffer.from(bytes)).replaceAll('Player', 'Wizard')),
      ],
    ])('a save that fails as %s stays as it is', async (code, damage) => {
      await seed(direct, 'ann', { gold: 7 });
      const good = (await direct.read(slot))!;
      const bad = await direct.write(slot, damage(good.bytes), {
        extension: '.json',
        replaces: good.revision,
      });
      const { join, sessions } = startServer(storage, { every: 0.01 });
      // The second try shows that the first let go of the key.
      for (const _ of [1, 2])
        await expect(join('ann', { takeOver: false })).rejects.toMatchObject(failure(code));
      expect(await sessions.closeAll()).toEqual({ saved: [], failed: [] });
      expect(await revision()).toBe(bad);
    });

    test('a load that game code breaks opens nothing, and spoils the node', async () => {
      await seed(direct, 'ann', { gold: 7 });
      const { sessions, spawn } = startServer(storage);
      const node = Object.assign(spawn(), { afterLoad: () => JSON.parse('{') });
      await expect(sessions.open('ann', node)).rejects.toThrow(/^Session \["ann"\]: The game's code threw/);
      await expect(sessions.open('bob', node)).rejects.toMatchObject(failure('conflict'));
    });
  });

  describe('saving', () => {
    test('a save captures at the call, and is a slot that the manager lists', async () => {
      const { join, saves } = startServer(storage);
      const ann = await join('ann', { meta: () => ({ level: 3 }) });
      ann.node.gold = 1;
      const saving = ann.save();
      ann.node.gold = 2;
      const info = await saving;
      expect(await goldOf()).toBe(1);
      expect(info).toMatchObject({ name: ['players', 'ann'], meta: { level: 3 } });
      expect(await saves.slots.list('players')).toEqual([info]);
      expect((await (await join('ann')).save()).createdAt).toBe(info.createdAt);
    });

    test('rapid saves do not pile up, and the last wins', async () => {
      const ann = await startServer(storage).join('ann');
      const gate = link.hold('write');
      const writes = vi.fn();
      link.after = (action) => action === 'write' && writes();
      const saves = [ann.save()];
      await gate.reached;
      while (++ann.node.gold < 100) saves.push(ann.save());
      gate.open();
      await Promise.all(saves);
      expect([await goldOf(), writes.mock.calls.length]).toEqual([99, 2]);
    });

    test('a large branch and a wrapped format come back', async () => {
      const { join } = startServer(storage, { format: gzip(binaryFormat()) });
      const items = Array.from({ length: 20_000 }, (_, at) => `item ${at}`);
      const ann = await join('ann');
      ann.node.items = items;
      await ann.close();
      expect((await join('ann')).node.items).toEqual(items);
    });

    test('autosaves wait for `when`, report failures, and go on after them', async () => {
      const { join, failures } = startServer(storage, { every: 0.01, retryFor: 0 });
      const when = vi.fn(() => false);
      const ann = await join('ann', { when });
      ann.node.gold = 5;
      await eventually(() => expect(when.mock.calls.length).toBeGreaterThan(2));
      expect(await goldOf()).toBeUndefined();
      link.cut('write');
      when.mockReturnValue(true);
      await eventually(() => expect(failures).toContain('ann: unavailable'));
      link.mend();
      await eventually(async () => expect(await goldOf()).toBe(5));
    });

    test('a write whose answer is lost is confirmed by a retry', async () => {
      const { join, failures } = startServer(storage);
      const ann = await join('ann');
      for (const gold of [1, 2]) {
        ann.node.gold = gold;
        link.loseAnswers(2);
        await ann.save();
        expect(await goldOf()).toBe(gold);
      }
      expect([ann.isOpen, failures]).toEqual([true, []]);
    });

    test('a write that landed but was reported as failed does not block the next', async () => {
      const ann = await startServer(storage, { retryFor: 0 }).join('ann');
      link.loseAnswers(1);
      await expect(ann.save()).rejects.toMatchObject(failure('unavailable'));
      ann.node.gold = 2;
      await eventually(() => ann.save());
      expect(await goldOf()).toBe(2);
    });

    test('an unsaveable value fails by name, and the session stays open', async () => {
      const ann = await startServer(storage).join('ann');
      ann.node.gold = 1;
      const earlier = ann.save();
      ann.node.items = [Symbol()];
      await expect(ann.save()).rejects.toThrow(/^Session \["ann"\]: \/root\/Player.items\[0\]/);
      await earlier;
      expect([await goldOf(), ann.isOpen]).toEqual([1, true]);
    });
  });

  describe('ending', () => {
    test('close captures at the call, so the node can be freed at once', async () => {
      const ann = await startServer(storage).join('ann');
      const reasons: string[] = [];
      ann.ended.connect((reason) => (reasons.push(reason), ann.node.free()));
      ann.node.gold = 9;
      const closing = ann.close();
      expect([reasons, ann.isOpen]).toEqual([['closed'], false]);
      await Promise.all([closing, ann.close()]);
      await expect(ann.save()).rejects.toMatchObject(failure('conflict'));
      expect([await goldOf(), reasons]).toEqual([9, ['closed']]);
    });

    test('close works from _exitTree, and from a hook of a save', async () => {
      const { join, saves } = startServer(storage);
      const [ann, bob] = [await join('ann'), await join('bob')];
      const closings: Promise<void>[] = [];
      ann.node.gold = bob.node.gold = 4;
      ann.node.treeExiting.connect(() => closings.push(ann.close()));
      ann.node.free();
      saves.nodeSaved.connect(() => closings.push(bob.close()), { once: true });
      await bob.save();
      await Promise.all(closings);
      expect([await goldOf(), await goldOf('bob'), bob.isOpen]).toEqual([4, 4, false]);
    });

    test('close without saving keeps the last save', async () => {
      const { join } = startServer(storage);
      const ann = await join('ann');
      ann.node.gold = 1;
      void ann.save();
      ann.node.gold = 2;
      await Promise.all([ann.close({ save: false }), ann.close()]);
      expect((await join('ann', { takeOver: false })).node.gold).toBe(1);
    });

    test.each<[string, (session: any, room: any) => unknown]>([
      ['freed', ({ node }) => node.free()],
      ['freed with its parent', (_, room) => room.free()],
      ['queued', ({ node }) => [node.queueFree(), node.getTree().step(0)]],
      ['queued and then freed with its parent', ({ node }, room) => [node.queueFree(), room.free()]],
      ['queued and then closed', (session) => [session.node.queueFree(), session.close()]],
    ])('a node that is %s is stored as it was', async (_, free) => {
      const { join, spawn, failures } = startServer(storage);
      const [ann, room] = [await join('ann'), spawn()];
      ann.node.reparent(room);
      Object.assign(ann.node, { gold: 7, items: [ann.node] });
      const ended = endOf(ann);
      free(ann, room);
      expect(await ended).toBe('closed');
      await ann.close();
      const { node } = await join('ann');
      expect([node.gold, node.items[0] === node, failures]).toEqual([7, true, []]);
    });

    test('a node that is freed outside the tree writes nothing, and the game is told', async () => {
      await seed(direct, 'ann', { gold: 7 });
      const { join, failures, tree } = startServer(storage);
      const ann = await join('ann');
      tree.root.removeChild(ann.node);
      ann.node.free();
      expect(await endOf(ann)).toBe('lost');
      await expect(ann.close()).rejects.toThrow(/Close a session before/);
      await eventually(() => expect(failures).toEqual(['ann: unsaveable']));
      expect((await join('ann')).node.gold).toBe(7);
    });

    test.each(['loadGame', 'newGame'])('%s closes the sessions before it resets their nodes', async (how) => {
      const { join, saves } = startServer(storage);
      const ann = await join('ann');
      saves.markStart();
      await saves.saveGame('world');
      ann.node.gold = 7;
      await (how === 'loadGame' ? saves.loadGame('world') : saves.newGame());
      expect([ann.isOpen, ann.node.gold]).toEqual([false, 0]);
      await ann.close();
      expect(await goldOf()).toBe(7);
    });

    test('a load of the world by a manager of another group leaves the sessions alone', async () => {
      const { join, tree } = startServer(storage, { world: false });
      const world = new SaveManager(tree, { storage, group: 'world' });
      const ann = await join('ann');
      await world.saveGame('world');
      ann.node.gold = 7;
      await world.loadGame('world');
      await ann.save();
      expect(await goldOf()).toBe(7);
    });

    test('a final state outlasts an outage, and whoever asks for the key gets it', async () => {
      const ann = await startServer(storage, { retryFor: 0 }).join('ann');
      ann.node.gold = 9;
      link.cut('write');
      await expect(ann.close()).rejects.toMatchObject(failure('unavailable'));
      ann.node.free();
      const next = startServer(storage).join('ann');
      link.mend();
      expect((await next).node.gold).toBe(9);
      await expect(ann.close()).resolves.toBeUndefined();
    });

    test.each(['the same', 'another'])(
      'a second opening on %s server gets the final state',
      async (where) => {
        const first = startServer(storage);
        const second = where === 'another' ? startServer(storage) : first;
        const old = await first.join('ann');
        const ended = endOf(old);
        await expect(second.join('ann', { takeOver: false })).rejects.toMatchObject(failure('conflict'));
        old.node.gold = 3;
        expect((await second.join('ann')).node.gold).toBe(3);
        expect([await ended, first.failures]).toEqual(['handed-over', []]);
      },
    );

    test('of servers that open one key at once, each gets what the one before left', async () => {
      await Promise.all(
        [1, 2, 3, 4].map(async () => {
          const { node } = await startServer(storage).join('ann');
          node.gold++;
        }),
      );
      expect((await startServer(storage).join('ann')).node.gold).toBe(4);
    });

    test('an opening gives up on an owner that does not let go', async () => {
      await startServer(storage).join('ann');
      link.hold('write');
      await eventually(() =>
        expect(startServer(storage).join('ann', { timeout: 0.3 })).rejects.toMatchObject(failure('conflict')),
      );
    });

    test('closeAll saves everyone it can, names the rest, and refuses new players', async () => {
      const { join, sessions } = startServer(storage);
      const players = await Promise.all(['ann', 'bob', 'cat'].map((key) => join(key)));
      for (const { node } of players) node.gold = 5;
      players[1]!.node.items.push(Symbol());
      let refusals = 0;
      link.before = (action) => action === 'write' && ++refusals < 3 && Promise.reject(new Error('down'));
      const { saved, failed } = await sessions.closeAll({ within: 50 });
      expect(saved.flat().sort()).toEqual(['ann', 'cat']);
      expect(failed).toMatchObject([{ key: ['bob'], error: failure('unsaveable') }]);
      expect([await goldOf(), await goldOf('bob'), await goldOf('cat')]).toEqual([5, undefined, 5]);
      await expect(join('dan')).rejects.toThrow(/shutting down/);
      expect((await startServer(storage).join('bob', { takeOver: false })).node).toBeInstanceOf(Player);
    });

    test.each(['hangs', 'fails'])('closeAll ends at its deadline when the storage %s', async (how) => {
      const { join, sessions } = startServer(storage, { retryFor: 3600 });
      await join('ann');
      if (how === 'hangs') link.hold('write');
      else link.cut();
      expect(await sessions.closeAll({ within: 0.1 })).toMatchObject({
        saved: [],
        failed: [{ key: ['ann'], error: failure('unavailable') }],
      });
    });
  });
}
