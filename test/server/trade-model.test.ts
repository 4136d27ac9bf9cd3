import fc from 'fast-check';
import { memoryStorage, type SaveStorage } from 'savekit';
import type { FencedWrite, Lease, Leases, PlayerSession } from 'savekit/server';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { give, makeServer, type Player } from './game.ts';
import { stored } from './support.ts';

const KEYS = ['ann', 'bob', 'cat', 'dan'];
const ACTIONS = ['trade', 'trade', 'trade', 'save', 'trade', 'save', 'spoil', 'end'] as const;
const ANSWERS = ['confirm', 'confirm', 'confirm', 'fail', 'lose the answer'] as const;

/** Leases of a game's own, whose writes wait until the test answers them. */
function scriptedLeases(storage: SaveStorage) {
  const taken = new Set<string>();
  const waiting: ((answer: (typeof ANSWERS)[number]) => Promise<void>)[] = [];
  async function store(writes: readonly FencedWrite[]) {
    for (const { lease, bytes, extension } of writes) {
      await storage.delete(lease.key);
      await storage.write(lease.key, bytes, { extension });
    }
  }
  const isTaken = ({ key }: Lease) => taken.has(key[2]!);
  const leases: Leases = {
    canTrade: true,
    acquire: async (key) => ({ key, token: 1n }),
    ask: async () => {},
    release: async () => {},
    renew: async (all) => all.map((lease) => (isTaken(lease) ? 'lost' : 'held')),
    write: (writes) =>
      new Promise((resolve, reject) =>
        waiting.push(async (answer) => {
          const lost = writes.map(({ lease }) => lease).filter(isTaken);
          if (answer !== 'fail' && lost.length === 0) await store(writes);
          if (answer === 'confirm') resolve(lost);
          else reject(new Error('No answer came.'));
        }),
      ),
  };
  return { leases, taken, waiting };
}

test('in any order of trades, ends and failures, each item is stored once and every call ends', async () => {
  const step = fc.tuple(fc.constantFrom(...ACTIONS, ...ANSWERS), fc.nat(3), fc.nat(2), fc.boolean());
  const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 40 }), async (steps) => {
    const storage = memoryStorage();
    const { leases, taken, waiting } = scriptedLeases(storage);
    const { sessions, join } = makeServer(storage, { leases, retryFor: 0, checkEvery: 5 });
    const players: PlayerSession<Player>[] = await Promise.all(KEYS.map((key) => join(key)));
    const confirmed = KEYS.map(() => 0);
    let calls = 0;
    function call(action: () => Promise<unknown>, ...who: number[]) {
      const golds = who.map((at) => (players[at]!.isOpen ? ++players[at]!.node.gold : 0));
      const confirm = () => who.forEach((at, i) => (confirmed[at] = Math.max(confirmed[at]!, golds[i]!)));
      calls++;
      void action()
        .then(confirm, (error) => expect(error.name).toBe('SaveError'))
        .then(() => calls--);
    }
    async function confirmAll() {
      for (await nextTurn(); waiting.length > 0; await nextTurn()) await waiting.shift()!('confirm');
    }
    async function audit() {
      const states = await Promise.all(KEYS.map((key) => stored(storage, key)));
      expect(states.flatMap((state) => state!.items.map(String)).sort()).toEqual(KEYS);
      expect(states.filter((state, at) => state!.gold < confirmed[at]!)).toEqual([]);
    }
    for (const player of players) call(() => (player.node.items.push(player.key[0]), player.save()));
    await confirmAll();

    for (const [action, one, offset, waits] of steps) {
      const other = (one + offset + 1) % KEYS.length;
      const [from, to] = [players[one]!, players[other]!];
      const exchange = () => give(from.node.items[0], from, to);
      if (action === 'trade') call(() => sessions.trade([from, to], exchange), one, other);
      else if (action === 'save') call(() => from.save(), one);
      else if (action === 'spoil') from.node.steps = from.node.steps.bad ? {} : { bad: Symbol() as never };
      else if (action === 'end') {
        if (offset === 0) taken.add(KEYS[one]!);
        else if (offset === 1) call(() => from.close(), one);
        else call(() => from.close({ save: false }));
      } else if (waiting.length > 0) await waiting.splice(one % waiting.length, 1)[0]!(action).then(audit);
      if (waits) await nextTurn();
    }
    for (const player of players) call(() => player.close());
    await confirmAll();
    await audit();
    expect(calls).toBe(0);
    await sessions.closeAll({ within: 0.001 });
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});
