// Three devices play, delete and sync at random through a faulty network. Each save holds the numbers of all saves
// that it was played on from, so what is checked does not rest on lineages.
import { expect, vi } from 'vitest';
import { Random } from '../../engine/random.ts';
import { jsonFormat, memoryStorage, openSettings, type SaveStorage } from '../../savekit/index.ts';
import { httpStorage, syncSlots } from '../../savekit/sync/index.ts';
import { makeGame } from '../slots/game.ts';
import { as } from './support.ts';

export interface Network {
  /** Of the servers, any of which a request may reach. */
  readonly urls: readonly string[];
  fetch(url: string, init: RequestInit): Promise<Response>;
  /** After each step, with a seeded roll. It may kill a server or its database, until `mended`. */
  disturb?(chance: number): void;
  mended?(): Promise<void>;
}

/** The devices play far faster than people do. */
export const NO_RATES = { requestsPerMinute: 1e9, writesPerMinute: 1e9 };

const NAMES = ['a', 'b', 'c'];
const MOST_KEPT = 5;
const YEAR = 365 * 86_400_000;
const format = jsonFormat();
const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const never = new Promise<never>(() => {});

/** The save's own number comes last. */
function historyIn(bytes: Uint8Array): number[] {
  return /"cargo":"([\d ]*)"/.exec(new TextDecoder().decode(bytes))![1].split(' ').map(Number);
}

const isKeptKey = (key: readonly string[]) => key[0] === 'saves-backups' && /replaced|fork/.test(key.at(-1)!);

/** The slots and the kept saves. */
async function savesIn(storage: SaveStorage) {
  const listed = [...(await storage.list(['saves'], 0)), ...(await storage.list(['saves-backups'], 0))];
  const keys = listed.map(({ key }) => key).filter((key) => key[0] === 'saves' || isKeptKey(key));
  const saves = await Promise.all(keys.map((key) => storage.read(key)));
  return saves.flatMap((save) => (save ? { key: save.key, history: historyIn(save.bytes) } : []));
}

const slotsIn = async (storage: SaveStorage) =>
  Object.fromEntries(
    (await savesIn(storage)).flatMap(({ key, history }) => (key[0] === 'saves' ? [[key[1], history]] : [])),
  );

/** Resolves to how often each thing happened. Odd seeds delete nothing, so there no fork may be a false one. */
export async function playModel(network: Network, seed: number, steps: number) {
  const random = new Random(seed);
  const chance = (odds: number) => random.next() < odds;
  const pick = <T>(items: readonly T[]) => items[Math.floor(random.next() * items.length)];
  // Requests come in an order that no seed fixes, so they roll their own dice.
  const weather = new Random(seed + 1e6);
  const player = `player ${seed} ${crypto.randomUUID()}`;
  const cloud = httpStorage(network.urls[0], { ...as(player), fetch: (...args) => network.fetch(...args) });
  const deletes = seed % 2 === 0;
  const counts: Record<string, number> = {};
  const count = (what: string) => void (counts[what] = (counts[what] ?? 0) + 1);
  const trace: string[] = [];
  const faults: string[] = [];
  const late: Promise<unknown>[] = [];

  const confirmed = new Set<number>();
  /** Knowingly deleted, evicted with their only device, or past the bound on kept saves. */
  const excused = new Set<number>();
  /** As `name number`: the saves whose delete was confirmed, and those that anything but play put in a slot. */
  const [deleted, placed] = [new Map<string, object>(), new Set<string>()];
  const unlocks = new Map<string, object>();
  const exports: Uint8Array[] = [];
  let numbers = 0;
  let isCalm = false;

  class Device {
    disk = memoryStorage();
    clock = (random.next() - 0.5) * 20 * YEAR;
    isOffline = false;
    run!: Awaited<ReturnType<Device['start']>>;

    async start() {
      const { disk } = this;
      /** A killed run makes no more calls, and gets no more answers. */
      const life = { callsLeft: Infinity, deleting: '', end: () => {} };
      const ended = new Promise<void>((resolve) => (life.end = resolve));
      async function mortal<T>(call: () => Promise<T>): Promise<T> {
        const outcome = life.callsLeft-- > 0 ? call() : undefined;
        await outcome?.catch(() => {});
        if (outcome && life.callsLeft > 0) return outcome;
        life.end();
        return never;
      }
      const remove = async (key: readonly string[], revision?: string) => {
        const save = key[0].startsWith('saves') && (await disk.read(key));
        const isPastBound =
          isKeptKey(key) &&
          (await disk.list(key.slice(0, 2), 0)).filter((each) => isKeptKey(each.key)).length > MOST_KEPT;
        await disk.delete(key, revision);
        if (isPastBound) count('past the bound');
        if (save && (key[1] === life.deleting || isPastBound))
          for (const number of historyIn(save.bytes)) excused.add(number);
      };
      const storage: SaveStorage = {
        read: (...args) => mortal(() => disk.read(...args)),
        list: (...args) => mortal(() => disk.list(...args)),
        write: (...args) => mortal(() => disk.write(...args)),
        delete: (...args) => mortal(() => remove(...args)),
      };
      const fetch = (url: string, init: RequestInit) => mortal(() => this.fetch(url, init));
      const game = makeGame({ storage, format });
      const settings = await openSettings(storage, { unlocks: [] as string[] });
      const sync = syncSlots(game.saves, httpStorage(network.urls[0], { ...as(player), fetch }));
      sync.failed.connect(({ error }) => error.code === 'conflict' || faults.push(error.message));
      sync.forked.connect(({ local, remote }) => {
        count('forks');
        const [one, other] = [local.meta as number[], remote.meta as number[]];
        if (!deletes && (one.includes(other.at(-1)!) || other.includes(one.at(-1)!)))
          faults.push(`A false fork: ${one.join()} and ${other.join()}`);
      });
      return (this.run = { ...game, settings, sync, life, ended, slot: '' });
    }

    async fetch(url: string, init: RequestInit) {
      const server = network.urls[Math.floor(weather.next() * network.urls.length)];
      const send = () => network.fetch(url.replace(network.urls[0], server), { ...init, signal: null });
      const roll = isCalm ? 1 : weather.next() * (init.method === 'GET' ? 5 : 1);
      if (this.isOffline || roll < 0.05) throw new TypeError('fetch failed');
      if (roll > 0.2) return send();
      count(roll < 0.1 ? 'late requests' : 'lost answers');
      if (roll < 0.1)
        late.push(
          sleep(weather.next() * 100)
            .then(send)
            .then((answer) => answer.arrayBuffer())
            .catch(() => {}),
        );
      else await (await send()).arrayBuffer();
      throw new TypeError('fetch failed');
    }

    async kill() {
      this.run.life.callsLeft = 0;
      void this.run.sync.stop({ within: 0 });
      await this.start();
    }
  }

  type Run = Device['run'];

  async function save(run: Run, overwrite?: boolean) {
    const number = ++numbers;
    run.player.cargo = `${run.player.cargo} ${number}`.trim();
    run.tree.step(1);
    await run.saves.saveGame(run.slot, { overwrite, meta: run.player.cargo.split(' ').map(Number) });
    confirmed.add(number);
  }

  async function open(run: Run, name: string, isNew = false) {
    run.slot = '';
    if (isNew || !(await run.slots.has(name))) run.saves.newGame();
    else await run.saves.loadGame(name);
    run.slot = name;
  }

  /** Whatever is in any slot may be what a rename, import or choice puts in this one. */
  async function notePlaced({ disk }: Device, name: string, more: number[] = []) {
    for (const history of [more, ...Object.values<number[]>(await slotsIn(disk))])
      placed.add(`${name} ${history.at(-1)}`);
  }

  const actions: Record<string, [weight: number, act: (device: Device, run: Run) => Promise<unknown>]> = {
    play: [
      30,
      async (_, run) => {
        if (!run.slot || chance(0.4)) await open(run, pick(NAMES));
        await save(run).catch((error) =>
          error.code === 'conflict' && deletes && chance(0.5) ? save(run, true) : open(run, run.slot),
        );
      },
    ],
    newGame: [2, (_, run) => open(run, pick(NAMES), true).then(() => save(run))],
    sync: [22, (_, { sync }) => sync.now()],
    syncAside: [10, async (_, { sync }) => void sync.now()],
    choose: [
      14,
      async (device, { sync }) => {
        const fork = pick(sync.forks);
        if (!fork) return;
        await notePlaced(device, fork.name[0], fork.remote.meta as number[]);
        await fork.keep(pick(['local', 'remote'] as const));
        // The chosen side may have been played on since the fork was shown.
        await notePlaced(device, fork.name[0]);
        count('choices');
      },
    ],
    outage: [6, async (device) => (device.isOffline = !device.isOffline && chance(0.6))],
    clock: [2, async (device) => (device.clock = (random.next() - 0.5) * 20 * YEAR)],
    kill: [5, async (_, { life }) => (life.callsLeft = 1 + Math.floor(random.next() * 30))],
    unlock: [
      5,
      async ({ disk }, { settings }) => {
        const unlock = `unlock ${++numbers}`;
        await settings.update((values) => ({ unlocks: [...values.unlocks, unlock] }));
        unlocks.set(unlock, disk);
      },
    ],
    delete: [
      deletes ? 4 : 0,
      async ({ disk }, run) => {
        const name = pick(NAMES);
        const before = (await slotsIn(disk))[name];
        run.life.deleting = name;
        await run.slots.delete(name).finally(() => (run.life.deleting = ''));
        if (before) deleted.set(`${name} ${before.at(-1)}`, disk);
        if (before) count('deletes');
      },
    ],
    rename: [
      deletes ? 4 : 0,
      async (device, run) => {
        const [from, to] = [pick(NAMES), pick(NAMES)];
        await notePlaced(device, to);
        // A game that saves on would knowingly replace what it has just put there.
        if (run.slot === to) run.slot = '';
        await run.slots.rename(from, to, { overwrite: chance(0.5) });
        await notePlaced(device, to);
        count('renames');
      },
    ],
    export: [deletes ? 2 : 0, async (_, { slots }) => exports.push(await slots.export(pick(NAMES)))],
    import: [
      deletes ? 2 : 0,
      async (device, run) => {
        const [file, name] = [pick(exports), pick(NAMES)];
        if (!file) return;
        await notePlaced(device, name, historyIn(file));
        if (run.slot === name) run.slot = '';
        await run.slots.import(name, file, { overwrite: true });
        count('imports');
      },
    ],
    evict: [
      deletes ? 0.7 : 0,
      async (device) => {
        const { disk } = device;
        const safe = Object.values<number[]>(await slotsIn(cloud)).flat();
        device.disk = memoryStorage();
        await device.kill();
        for (const { history } of await savesIn(disk))
          for (const number of history) if (!safe.includes(number)) excused.add(number);
        for (const promises of [deleted, unlocks])
          for (const [id, where] of promises) if (where === disk) promises.delete(id);
        count('evictions');
      },
    ],
  };
  const lots = Object.entries(actions).flatMap(([name, [weight]]) => Array<string>(weight * 10).fill(name));

  const devices = [new Device(), new Device(), new Device()];
  let acting = devices[0];
  const realNow = Date.now;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => Math.round(realNow() + acting.clock));
  try {
    for (const device of devices) await device.start();
    for (let step = 0; step < steps; step++) {
      const [device, name] = [(acting = pick(devices)), pick(lots)];
      if (device.run.life.callsLeft <= 0) await device.kill().then(() => count('kills'));
      const { run } = device;
      trace.push(`${devices.indexOf(device)} ${name}`);
      const acted = actions[name][1](device, run).catch((error) => {
        if (!['conflict', 'not-found', 'unavailable'].includes(error.code)) throw error;
      });
      await (name === 'evict' ? acted : Promise.race([acted, run.ended]));
      const roll = random.next();
      network.disturb?.(roll);
    }

    isCalm = true;
    await network.mended?.();
    await Promise.all(late);
    for (const device of devices) {
      device.isOffline = false;
      await device.kill();
    }
    for (let quiet = 0, round = 0; quiet < 3; round++) {
      expect(round, 'rounds until all are in step').toBeLessThan(25);
      quiet++;
      for (const device of devices) {
        const { status, forks } = await device.run.sync.now();
        if (status !== 'synced') quiet = 0;
        if (forks.length > 0) await actions.choose[1](device, device.run).catch(() => {});
      }
    }

    const storages = [cloud, ...devices.map(({ disk }) => disk)];
    const slots = await slotsIn(cloud);
    const alive = new Set(
      (await Promise.all(storages.map(savesIn))).flat().flatMap(({ history }) => history),
    );
    const unlocked = devices.map(({ run }) => run.settings.values.unlocks);
    expect({
      faults,
      lost: [...confirmed].filter((number) => !alive.has(number) && !excused.has(number)),
      slots: await Promise.all(storages.map(slotsIn)),
      cameBack: Object.entries<number[]>(slots)
        .map(([name, history]) => `${name} ${history.at(-1)}`)
        .filter((id) => deleted.has(id) && !placed.has(id)),
      lostUnlocks: [...unlocks.keys()].filter((unlock) => !unlocked[0].includes(unlock)),
      unlocked,
    }).toEqual({
      faults: [],
      lost: [],
      slots: storages.map(() => slots),
      cameBack: [],
      lostUnlocks: [],
      unlocked: devices.map(() => [...new Set(unlocked[0])]),
    });
    return {
      ...counts,
      saves: confirmed.size,
      excused: [...confirmed].filter((number) => !alive.has(number)).length,
    };
  } catch (error) {
    error.message = `Seed ${seed}, after ${trace.slice(-40).join(', ')}: ${error.message}`;
    throw error;
  } finally {
    clock.mockRestore();
    for (const { run } of devices) void run?.sync.stop({ within: 0 });
  }
}

/** Adds up what happened. */
export async function playSeeds(network: Network, from: number, to: number, steps: number) {
  const totals: Record<string, number> = {};
  for (let seed = from; seed < to; seed++)
    for (const [what, times] of Object.entries(await playModel(network, seed, steps)))
      totals[what] = (totals[what] ?? 0) + times;
  return totals;
}
