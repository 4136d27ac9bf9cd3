import { memoryStorage, SaveError } from 'savekit';
import { faultyStorage } from 'savekit/testing';
import { afterEach, expect, test, vi } from 'vitest';
import { adventure, at } from './adventure.ts';

afterEach(() => vi.useRealTimers());

function setUp(options) {
  const inner = memoryStorage();
  const storage = faultyStorage(inner, options);
  const saves = adventure({ storage });
  const save = (gold, slot = 'A') => {
    at(saves, 'Party').gold = gold;
    return saves.saveGame(slot).then(
      () => 'saved',
      (error) => error.code,
    );
  };
  const storedGold = async () => {
    const reader = adventure({ storage: inner });
    await reader.loadGame('A');
    return at(reader, 'Party').gold;
  };
  return { storage, saves, save, storedGold };
}

test('a failure meets the next write only, and keeps the old save', async () => {
  const { storage, save, storedGold } = setUp();
  await save(1);
  storage.fail('storage-full');
  expect([await save(2), await storedGold()]).toEqual(['storage-full', 1]);
  expect([await save(3), await storedGold()]).toEqual(['saved', 3]);
});

test('a failure that lands has written all the same', async () => {
  const { storage, save, storedGold } = setUp();
  storage.fail(new Error('The line dropped.'), { lands: true });
  expect([await save(2), await storedGold()]).toEqual(['unavailable', 2]);
});

test('a fault can choose its operation, slot and turn', async () => {
  const { storage, saves, save } = setUp();
  storage.fail('unavailable', { slot: 'A', skip: 1, times: 2 });
  const results = [];
  for (const slot of 'ABABAA') results.push(await save(1, slot));
  expect(results).toEqual(['saved', 'saved', 'unavailable', 'saved', 'unavailable', 'saved']);
  storage.fail('unavailable', { on: ['read', 'list'], times: Infinity });
  await expect(saves.loadGame('A')).rejects.toMatchObject({ code: 'unavailable' });
  await expect(saves.slots.list()).rejects.toMatchObject({ code: 'unavailable' });
  storage.heal();
  expect(await saves.slots.list()).toHaveLength(2);
});

test('chance follows the seed', async () => {
  const run = async (seed) => {
    const storage = faultyStorage(memoryStorage(), { seed });
    storage.fail('unavailable', { on: 'read', chance: 0.5 });
    const results = await Promise.allSettled(Array.from({ length: 40 }, () => storage.read(['saves', 'A'])));
    return results.map(({ status }) => status);
  };
  expect(await run(1)).toEqual(await run(1));
  expect(await run(1)).not.toEqual(await run(2));
});

test('a delay holds a call for its time', async () => {
  vi.useFakeTimers();
  const storage = faultyStorage();
  const done = vi.fn();
  storage.delay([100, 200]);
  void storage.read(['saves', 'A']).then(done);
  await vi.advanceTimersByTimeAsync(99);
  expect(done).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(102);
  expect(done).toHaveBeenCalled();
});

test('a hold stops a load in the middle, until it is released', async () => {
  const { storage, saves, save } = setUp();
  await save(1);
  const hold = storage.hold({ on: 'read' });
  const load = saves.loadGame('A');
  expect(await hold.reached).toEqual({ operation: 'read', key: ['saves', 'A'] });
  expect(await save(2)).toBe('conflict');
  hold.release();
  await load;
  expect(at(saves, 'Party').gold).toBe(1);
  expect(storage.calls.filter(({ operation }) => operation === 'write')).toHaveLength(1);
});

test("a rival wins the race, and the rival's save stays", async () => {
  const other = (storage) => {
    const saves = adventure({ storage });
    at(saves, 'Party').gold = 77;
    return saves;
  };
  const writers = [
    [() => undefined, 1],
    [() => other(memoryStorage()).saveSceneTreeInMemory(), 77],
    [(storage) => () => other(storage).saveGame('A'), 77],
  ];
  for (const [writer, gold] of writers) {
    const { storage, save, storedGold } = setUp();
    await save(1);
    storage.rival(writer(storage), { times: Infinity });
    expect([await save(2), await storedGold()]).toEqual(['conflict', gold]);
  }
});

test("a lease of the inner storage stops a delete before the slot's backups go", async () => {
  const assertUnowned = () => Promise.reject(new SaveError('conflict', 'A session owns it.'));
  const saves = adventure({ storage: faultyStorage({ ...memoryStorage(), assertUnowned }) });
  await saves.saveGame('A');
  await saves.saveGame('A');
  await expect(saves.slots.delete('A')).rejects.toMatchObject({ code: 'conflict' });
  expect(await saves.slots.backups('A')).toHaveLength(1);
});

test('a fault that could never happen is refused', () => {
  const storage = faultyStorage();
  expect(() => storage.fail('unavailable', { on: 'save' })).toThrow(/on takes read/);
  expect(() => storage.fail('unavailable', { chance: 50 })).toThrow(/chance/);
  for (const code of ['nope', 'read']) expect(() => storage.fail(code)).toThrow(/takes an Error or a code/);
  expect(() => storage.delay(-1)).toThrow(/milliseconds/);
});

test('a misspelt option is refused', () => {
  expect(() => faultyStorage().fail('unavailable', { time: 3 })).toThrow('"time" is not an option');
});

test('options in place of the first argument are refused, as the fault would meet other calls', () => {
  const storage = faultyStorage();
  expect(() => storage.fail({ on: 'read' })).toThrow(/fail takes an Error or a code/);
  expect(() => storage.rival({ on: 'read' })).toThrow(/rival takes bytes or a function/);
  expect(() => storage.delay({ on: 'read' })).toThrow(/delay needs milliseconds/);
});
