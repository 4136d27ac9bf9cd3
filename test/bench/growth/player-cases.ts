import type { SaveManager } from 'savekit';
import { type PlayerSessions, playerSessions } from 'savekit/server';
import { type Case, inTurn, type Prepare, times } from './case.ts';
import { add, newGame } from './game.ts';
import { fill, type StorageKind } from './storage-kind.ts';

const join = (saves: SaveManager, sessions: PlayerSessions, count: number): Promise<unknown> =>
  Promise.all(times(count, (i) => sessions.open(`${i}`, add(saves.tree.root))));

export function playerCases(kind: StorageKind): Case[] {
  /** One player comes, saves and goes, among the others that `crowd` brings. */
  const visits =
    (crowd: (saves: SaveManager, sessions: PlayerSessions, n: number) => Promise<unknown>): Prepare =>
    async (n) => {
      const saves = newGame(undefined, { storage: kind.create() });
      const sessions = playerSessions(saves);
      await crowd(saves, sessions, n);
      return () =>
        inTurn(20, async (round) => {
          const player = add(saves.tree.root);
          const session = await sessions.open('visitor', player);
          player.hp = round;
          await session.save();
          await session.close();
        });
    };
  const growth = kind.readsFolders ? undefined : 'constant';
  return [
    [
      `${kind.name}: players: all come and go`,
      kind.many / 4,
      (n) => async () => {
        const saves = newGame(undefined, { storage: kind.create() });
        const sessions = playerSessions(saves);
        await join(saves, sessions, n);
        await sessions.closeAll();
      },
    ],
    [
      `${kind.name}: players stored: one visits`,
      kind.many,
      visits((saves, _, n) =>
        fill(
          kind,
          saves.storage,
          times(n, (i) => ['saves', 'players', `${i}`]),
          saves.saveSceneTreeInMemory(),
        ),
      ),
      growth,
    ],
    [`${kind.name}: players online: one visits`, kind.many / 4, visits(join), 'constant'],
  ];
}
