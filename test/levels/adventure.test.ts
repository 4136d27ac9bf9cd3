import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileStorage } from 'savekit';
import { expect, onTestFinished, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { startAdventure, SWORD } from './adventure.ts';
import { portrait } from './portrait.ts';
import type { Game } from './support.ts';

const tour = (game: Game) => ['village', 'forest', 'crypt'].map((level) => portrait(game.go(level).tree, {}));

function playToTheSave(game: Game): Game {
  game.saves.newGame('res://village');
  const [party, quests] = [game.at('/root/Party'), game.at('/root/Game').accepted];
  quests.push({ title: 'Find Mira', about: null });
  game.at('Till').coins = party.gold;
  party.gold = 0;
  party.equipped = party.bag.items[0];

  game.go('forest').at('Gate').locked = false;
  game.at('Wolf1').die();
  game.at('Wolf3').die();
  game.at('Wolf2').hp = 4;
  const mira = (quests[0].about = game.at('Mira'));
  mira.reparent(party);
  game.run(1);

  mira.reparent(game.go('crypt').at('.'));
  mira.order = 'wait';
  game.at('Door').open();
  game.run(3);
  game.go('village');
  expect(quests[0].about).toBe(mira);
  expect(mira.isFreed()).toBe(false);
  return game;
}

function expectPatchedWorld(game: Game) {
  const party = game.at('/root/Party');
  expect([game.at('.').name, party.gold, game.at('Till').coins]).toEqual(['Village', 0, 30]);
  expect(party.equipped).toBe(party.bag.items[0]);
  expect(party.equipped.kind).toBe(SWORD);
  expect(game.go('forest').names().toSorted()).toEqual(['Chest', 'Gate', 'Loot', 'Loot2', 'Wolf2']);
  expect([game.at('Gate').locked, game.at('Wolf2').health, game.at('Chest').coins]).toEqual([false, 4, 50]);
  expect([game.at('Loot').position.x, game.at('Loot2').position.x]).toEqual([1, 3]);
  expect(game.go('crypt').at('Mira')).toBe(game.at('/root/Game').accepted[0].about);
  expect([game.at('Mira').order, game.at('Door/Timer').timeLeft]).toEqual(['wait', 7]);
  expect(game.names('/root/Party')).toEqual([]);
  game.run(7.125);
  expect(game.at('Door').isOpen).toBe(false);
}

test.each(FORMATS.map(([name, make], index) => ({ name, make, index })))(
  'an adventure from the village to a patch and a new game, in $name',
  async ({ make, index }) => {
    const directory = mkdtempSync(join(tmpdir(), 'savekit-adventure-'));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    const start = (version) => startAdventure(version, { storage: fileStorage(directory), format: make() });

    const game = playToTheSave(start('1.0'));
    await game.saves.saveGame('hero');
    game.at('/root/Party').gold = -5;
    game.at('/root/Party').bag.items.pop();
    game.go('forest').at('Wolf2').die();
    game.go('crypt').at('Mira').reparent(game.at('/root/Party'));
    game.run(9);
    await game.saves.loadGame('hero');
    expect(tour(game)).toEqual(tour(playToTheSave(start('1.0'))));

    const patched = start('1.1');
    expect(await patched.saves.loadGame('hero')).toMatchObject({ leftOver: [], unresolved: [] });
    expectPatchedWorld(patched);

    if (index < 2) {
      const script = join(import.meta.dirname, 'second-process.ts');
      const flags = ['--import', 'tsx', '--conditions=savekit-source'];
      const printed = execFileSync(process.execPath, [...flags, script, directory, `${index}`]).toString();
      await patched.saves.loadGame('hero');
      expect(JSON.parse(printed)).toEqual(tour(patched));
      await patched.saves.loadGame('again');
      expectPatchedWorld(patched);
    }

    patched.saves.newGame('res://village');
    expect(tour(patched)).toEqual(tour(start('1.1')));
  },
);
