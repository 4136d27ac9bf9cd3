import { memoryStorage, SaveKitResource } from 'savekit';
import { Node } from 'savekit/engine';
import { playerSessions } from 'savekit/server';
import { expect, test } from 'vitest';
import { launch, projectWith, spawn } from '../support/world.ts';

class Purse extends SaveKitResource {
  gold = 0;
}

class Member extends Node {
  purses = [new Purse()];
  bank = new Purse();
}

class Guild extends Node {
  _searches = 0;
  #bank: Purse | null = null;
  get bank() {
    this._searches++;
    return this.#bank;
  }
  set bank(bank) {
    this.#bank = bank;
  }
}

/** A server whose player `ann` was saved with 5 gold in each purse. */
async function serverWithAnn() {
  const game = launch(projectWith({ Purse, Member, Guild }), { storage: memoryStorage() });
  const sessions = playerSessions(game.saves, { every: Infinity });
  const first = await sessions.open('ann', spawn(game.root, new Member()));
  first.node.purses[0].gold = first.node.bank.gold = 5;
  await first.close();
  return { sessions, guild: spawn(game.root, new Guild()), ann: spawn(game.root, new Member()) };
}

test('a player who joins gets her own resources filled in place, with no search of the world', async () => {
  const { sessions, guild, ann } = await serverWithAnn();
  const [purse] = ann.purses;
  const session = await sessions.open('ann', ann);
  expect(ann.purses[0]).toBe(purse);
  expect([purse.gold, guild._searches]).toEqual([5, 0]);
  await session.close();
});

test('her save is not written into a resource that she was handed', async () => {
  const { sessions, guild, ann } = await serverWithAnn();
  ann.bank = guild.bank = new Purse();
  const session = await sessions.open('ann', ann);
  expect([guild.bank.gold, ann.bank.gold]).toEqual([0, 5]);
  await session.close();
});
