import { onTestFinished } from 'vitest';
import { memoryStorage, type SaveStorage } from '../../savekit/index.ts';
import { type ServeOptions, serveStorage } from '../../savekit/server/index.ts';
import { type SyncFailure, type SyncOptions, syncSlots } from '../../savekit/sync/index.ts';
import { type GameOptions, makeGame } from '../slots/game.ts';
import { listen } from './listen.ts';

/** A game that syncs only when the test says so, each time as a new run of the game would. */
export function makeDevice(remote: SaveStorage, options: GameOptions = {}) {
  const game = makeGame(options);
  const failures: SyncFailure[] = [];

  function start(syncOptions?: SyncOptions, other = remote) {
    const sync = syncSlots(game.saves, other, syncOptions);
    sync.failed.connect((failure) => failures.push(failure));
    onTestFinished(() => sync.stop({ within: 0 }));
    return sync;
  }

  return {
    ...game,
    failures,
    start,
    async sync(syncOptions?: SyncOptions, other = remote) {
      const sync = start(syncOptions, other);
      const state = await sync.now();
      await sync.stop({ within: 0 });
      return state;
    },
    async keep(side: 'local' | 'remote') {
      const sync = start();
      await (await sync.now()).forks[0].keep(side);
      await sync.stop({ within: 0 });
    },
    /** Goes on from a slot. */
    async play(name: string | string[], ...golds: number[]) {
      await game.saves.loadGame(name);
      for (const gold of golds) await game.save(name, gold);
    },
    /** By name, the gold in each slot. */
    async gold() {
      const names = (await game.slots.list()).map(({ name }) => name);
      return Object.fromEntries(
        await Promise.all(names.map(async (name) => [name.join('/'), await game.goldIn(name)])),
      );
    },
    async kept(name: string | string[] = 'a') {
      const kept = (await game.slots.backups(name)).filter(({ isKept }) => isKept);
      return Promise.all(kept.map(({ id }) => game.goldIn(name, id)));
    },
  };
}

export type Device = ReturnType<typeof makeDevice>;

export async function syncInTurn(...devices: Device[]) {
  const statuses: string[] = [];
  for (const device of devices) statuses.push((await device.sync()).status);
  return statuses;
}

/** Three devices that have 1 gold in the slot `a`, and a view of the other side. */
export async function inStep(remote = memoryStorage(), options: () => GameOptions = () => ({})) {
  const [home, away, third] = [1, 2, 3].map(() => makeDevice(remote, options()));
  await home.save('a', 1);
  await syncInTurn(home, away, third);
  return { home, away, third, remote, cloud: makeDevice(memoryStorage(), { ...options(), storage: remote }) };
}

export const playerOf = (request: Request) => {
  const header = request.headers.get('authorization');
  return header ? decodeURIComponent(header) : undefined;
};

export const as = (player: string) => ({ headers: { authorization: encodeURIComponent(player) } });

/** One that lasts as long as the running test. */
export async function temporaryServer(storage = memoryStorage(), options: Partial<ServeOptions> = {}) {
  const running = await listen(serveStorage(storage, { authorize: playerOf, ...options }));
  onTestFinished(() => running.close());
  return running;
}
