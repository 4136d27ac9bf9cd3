import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fileStorage, openSettings } from '../../savekit/index.ts';
import { makeGame } from '../slots/game.ts';
import { temporaryFolder } from '../storage/support.ts';
import { makeDevice } from './support.ts';

/** A computer with a folder that some tool copies between computers. */
function computer() {
  const [own, shared] = [temporaryFolder(), temporaryFolder()];
  return { ...makeDevice(fileStorage(shared), { storage: fileStorage(own) }), own, shared };
}

type Computer = ReturnType<typeof computer>;

describe('through a folder that a tool replaces as a whole', () => {
  async function carry(from: Computer, to: Computer) {
    await from.sync();
    rmSync(to.shared, { recursive: true });
    cpSync(from.shared, to.shared, { recursive: true });
    return to.sync();
  }

  test('saves, deletes and unlocks travel, and an overwritten save is a fork with both sides whole', async () => {
    const [home, away] = [computer(), computer()];
    const settings = await Promise.all(
      [home, away].map(({ storage }) => openSettings(storage, { endings: [''] })),
    );
    for (const name of ['a', 'b']) await home.save(name, 1);
    await carry(home, away);
    for (const [at, device] of [home, away].entries()) {
      await device.play('a', 2 + at);
      await settings[at].set({ endings: [`${at}`] });
    }
    await home.slots.delete('b');
    await home.sync();
    expect((await carry(away, home)).forks).toMatchObject([{ name: ['a'] }]);
    await home.keep('local');
    expect((await carry(home, away)).status).toBe('synced');
    expect([await away.gold(), await away.kept(), settings[1].values]).toEqual([
      { a: 2 },
      [3],
      { endings: ['1', '0'] },
    ]);
  });
});

test("a folder in or around the game's own is refused, unless it is hidden", async () => {
  const own = join(temporaryFolder(), 'game');
  const game = makeDevice(fileStorage(join(own, '.cloud')), { storage: fileStorage(own) });
  for (const path of ['.', '..', 'cloud'])
    expect(() => game.start({}, fileStorage(join(own, path)))).toThrow(/beside/);
  await game.save('a', 1);
  await game.sync();
  await game.sync({}, fileStorage(`${own}-cloud`));
  expect(await game.gold()).toEqual({ a: 1 });
});

describe("when a tool replaces a slot's own file", () => {
  const carry = (from: Computer, to: Computer) => cpSync(join(from.own, 'a.json'), join(to.own, 'a.json'));

  test.each([
    ['by a fork, its last backup is kept', [2, 3], [2]],
    ['by a later save, nothing is', [], []],
  ])('%s', async (_, played, kept) => {
    const [home, away] = [computer(), computer()];
    for (const gold of [0, 1]) await home.save('a', gold);
    carry(home, away);
    await home.play('a', ...played);
    await away.play('a', 10);
    carry(away, home);
    expect(await home.kept()).toEqual(kept);
    await home.play('a', 11, 12);
    await makeGame({ storage: home.storage }).earn('a', 2);
    expect([await home.gold(), await home.kept()]).toEqual([{ a: 14 }, kept]);
  });
});
