import { instantiateBranch, saveBranch } from 'savekit';
import { Node } from 'savekit/engine';
import { playerSessions } from 'savekit/server';
import { expect, test } from 'vitest';
import { launch, projectWith, SAVED, spawn } from '../support/world.ts';

class Player extends Node {
  friend: any = null;
}

test('a reference that left a branch does not lead into its copy', () => {
  const { saves, root } = launch(projectWith({ Player }));
  const first = spawn(root, new Player());
  first.friend = spawn(root, new Player());
  const bytes = saveBranch(saves, first);
  first.friend.free();
  const { node, unresolved } = instantiateBranch<Player>(saves, bytes, root);
  expect([node.friend, unresolved]).toEqual([null, ['/root/Player2.friend']]);
});

test.each([true, false])(
  "a reference into an unnamed player's branch goes by that player's key (online: %s)",
  async (isOnline) => {
    const { saves, root } = launch(projectWith({ Player }));
    const sessions = playerSessions(saves);
    const join = (key: string) => sessions.open(key, spawn(root, new Player()));
    const [ann, bob] = [await join('ann'), await join('b/ob')];
    ann.node.friend = [bob.node, spawn(bob.node, new Player(), 'Pet')];
    for (const session of [ann, bob]) await session.close();
    for (const { node } of [ann, bob]) node.free();
    for (const key of ['cy', 'dee']) await join(key);
    const friend = isOnline ? (await join('b/ob')).node : null;
    const { node, report } = await join('ann');
    expect(node.friend[0]).toBe(friend);
    expect(node.friend[1]).toBe(friend && friend.getNode('Pet'));
    expect(report!.unresolved).toHaveLength(isOnline ? 0 : 2);
    await sessions.closeAll();
  },
);

test.each(['text', new ArrayBuffer(9)])(
  'a branch that is %o, not bytes, is refused by name',
  (bytes: any) => {
    const { saves, root } = launch(projectWith());
    expect(() => instantiateBranch(saves, bytes, root)).toThrow('must be a Uint8Array');
  },
);

test('a reference to a placed node goes by its path, also if that node has had a session', async () => {
  const game = launch(
    projectWith({ Player }, { town: { name: 'Town', children: [{ name: 'Hall', ...SAVED }] } }),
  );
  game.enter('town');
  const sessions = playerSessions(game.saves);
  await sessions.open('guild', game.at('Town/Hall'));
  const bytes = saveBranch(
    game.saves,
    spawn(game.root, new Player(), 'Ann', { friend: game.at('Town/Hall') }),
  );
  await sessions.closeAll();
  expect(instantiateBranch<Player>(game.saves, bytes, game.root).node.friend).toBe(game.at('Town/Hall'));
});
