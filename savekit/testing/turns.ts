import type { Catalogue } from '../values/catalogue.ts';

/**
 * The copies of a game run in one process, so a default that a class's instances share is one object for them
 * all. They take turns with it: each finds it as it left it, and so does the test.
 */

interface Player {
  /** Each puts back one object that it had changed. */
  changes: readonly (() => void)[];
}

const test: Player = { changes: [] };
let current = test;
/** Of the game that ran last. */
let catalogue: Catalogue | undefined;

/** `next` is that of the player's game. What its classes do not share stays, as a comparison reads two copies at once. */
function giveTurnTo(player: Player, next?: Catalogue): void {
  if (player === current) return;
  const changed = catalogue?.constants.changed() ?? [];
  current.changes = changed.map((constant) => constant.remember());
  for (const constant of changed) if (next?.constants.has(constant.object) ?? true) constant.restore();
  for (const redo of player.changes) redo();
  current = player;
}

export function giveTurnToTest(): void {
  giveTurnTo(test);
}

/** Builds a copy from the test's own state. It has its turn whenever one of its members is used. */
export async function takingTurns<Game extends { readonly catalogue: Catalogue }>(
  build: () => Promise<Game>,
): Promise<Game> {
  giveTurnToTest();
  const player: Player = { changes: [] };
  giveTurnTo(player);
  for (const redo of test.changes) redo();
  const game = await build();
  ({ catalogue } = game);
  return new Proxy(game, {
    get(_, key) {
      giveTurnTo(player, game.catalogue);
      ({ catalogue } = game);
      const member: unknown = Reflect.get(game, key);
      return typeof member === 'function' ? member.bind(game) : member;
    },
  });
}
